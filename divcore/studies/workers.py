"""Independent tasks on all cores, or on a Dask cluster, with results as they arrive."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from divcore.options import check_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def run_tasks(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], *, workers: int | None = None
) -> Iterator[Outcome]:
    """``work(task)`` for each task, in order, on one process for each core by default.

    Each task carries its own seed, so the results do not depend on ``workers``. Closing the
    iterator stops the work.
    """
    from joblib import Parallel, delayed  # Slow to import, and most pages never need it.

    jobs = -1 if workers is None else check_count(workers, "workers", 1024)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*tasks which were still being processed")
        yield from Parallel(jobs, return_as="generator")(delayed(work)(task) for task in tasks)
