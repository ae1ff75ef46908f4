"""Independent tasks on all cores, or on a Dask cluster, with results as they arrive."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice, takewhile
from typing import Any, TypeVar

from divcore.errors import InputError
from divcore.options import check_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10
_TASKS_IN_A_CLUSTER = 1024


def run_tasks(
    work: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[Outcome, None, None]:
    """``work(task)`` for each task, in order, on one process for each core by default.

    ``scheduler``, the address of a Dask scheduler, sends the tasks to its cluster instead. Each
    task carries its own seed, so the results do not depend on where they are made. Closing the
    iterator stops this caller's work, and nobody else's.
    """
    jobs = -1 if workers is None else check_count(workers, "workers", 1024)
    if scheduler is not None:
        yield from _on_cluster(work, iter(tasks), scheduler)
    elif jobs == 1:
        yield from map(work, tasks)
    else:
        yield from _on_cores(work, tasks, jobs)


def _on_cores(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int
) -> Iterator[Outcome]:
    """All callers share joblib's processes, which it kills if a task raises or a caller leaves.

    So errors travel back as values, and a caller that leaves lets its started tasks finish.
    """
    from joblib import Parallel, delayed  # Slow to import, and most pages never need it.

    stopped = threading.Event()
    wanted = takewhile(lambda _: not stopped.is_set(), tasks)
    parallel = Parallel(jobs, return_as="generator", batch_size=1, max_nbytes=None)
    results = parallel(delayed(_attempt)(work, task) for task in wanted)
    try:
        for outcome, error in results:
            if error:
                raise error
            yield outcome
    finally:
        stopped.set()
        threading.Thread(target=deque, args=(results, 0)).start()


def _attempt(work: Callable[[Task], Any], task: Task) -> tuple[Any, Exception | None]:
    try:
        return work(task), None
    except Exception as error:
        return None, error


def _on_cluster(
    work: Callable[[Task], Outcome], tasks: Iterator[Task], scheduler: str
) -> Iterator[Outcome]:
    with _connect(scheduler) as client:
        futures = (client.submit(work, task, pure=False) for task in tasks)
        waiting = deque(islice(futures, _TASKS_IN_A_CLUSTER))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(islice(futures, 1))


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Run: pip install "divcore[dask]"') from None
    try:
        return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from None
