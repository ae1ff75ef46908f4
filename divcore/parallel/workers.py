"""Independent tasks on all cores, or on a Dask cluster, with results as they arrive."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from multiprocessing import Pipe
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from divcore.errors import InputError
from divcore.options import check_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS, _IDLE_SECONDS = 10, 300
_AHEAD_FOR_EACH_WORKER, _AHEAD_IN_A_CLUSTER = 3, 1024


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
    from joblib import cpu_count  # Slow to import, and most pages never need it.

    count = cpu_count() if workers is None else check_count(workers, "workers", 1024)
    if scheduler is not None:
        with _connect(scheduler) as client:
            submit = partial(client.submit, work, pure=False)
            yield from _in_order(map(submit, tasks), _AHEAD_IN_A_CLUSTER)
    elif count == 1:
        yield from map(work, tasks)
    else:
        try:
            submit = partial(_pool(count).submit, work)
            yield from _in_order(map(submit, tasks), _AHEAD_FOR_EACH_WORKER * count)
        except BrokenExecutor:
            _pool.cache_clear()
            raise


def _in_order(futures: Iterator[Any], ahead: int) -> Iterator[Any]:
    """Only a few tasks wait at a time, so callers take turns and one that leaves is soon gone."""
    waiting = deque(islice(futures, ahead))
    while waiting:
        outcome = waiting.popleft().result()
        waiting.extend(islice(futures, 1))
        yield outcome


@cache
def _pool(workers: int) -> Any:
    """Processes for all callers. ``joblib.Parallel`` would kill them when one caller stops."""
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=_lifeline()[:1]
    )


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that nobody writes to. It closes when this process ends, even if that is killed."""
    return Pipe(duplex=False)


def _end_with_parent(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)


def _start_worker(lifeline: Any) -> None:
    """Leave Ctrl-C to the caller, and the cores to whoever is waiting for a page."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(5)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        install = 'In the project folder, run: pip install ".[dask]"'
        raise InputError(f"A scheduler needs Dask. {install}") from None
    try:
        return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from None
