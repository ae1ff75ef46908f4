"""The one runner: named statistics on the observed split and on the same shuffles."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.options import Progress, Seed, check_count, generator
from divcore.parallel.blas import single_threaded_blas
from divcore.resampling.designs import Design
from divcore.resampling.splits import Splits

MAX_RESAMPLES = 100_000
_BATCH_ROWS = 512
_BATCH_ELEMENTS = 2**20

# From a batch of splits to each statistic's values, by name, with a row for each split.
Statistics = Callable[[Splits], Mapping[str, Floats]]


@dataclass(frozen=True, eq=False)
class Permutations:
    """Each statistic's values by name, a row a split. Row 0 is the observed split."""

    values: Mapping[str, Floats]
    design: Design
    exhaustive: bool

    def __getitem__(self, name: str) -> Floats:
        return self.values[name]


def permute(
    statistics: Statistics,
    design: Design,
    *,
    n_resamples: int,
    rng: Seed,
    row_elements: int = 0,
    progress: Progress | None = None,
    workers: int | None = None,
) -> Permutations:
    """Evaluate the statistics in batches of the design's splits, on all if there are few enough.

    ``row_elements``, the length of their longest array for one split, bounds the memory of a
    batch. Batches and their seeds do not depend on ``workers``, so neither does the result.
    ``progress(done, total)`` runs in the calling thread; if it raises, work stops.
    """
    total = check_count(n_resamples, "n_resamples", MAX_RESAMPLES) + 1
    observed = design.observed
    threads = _threads(workers, observed.size, row_elements)
    entropy = generator(rng).integers(2**63, size=2).tolist()
    everything = design.enumerate() if design.count(total) else None
    total = total if everything is None else len(everything)
    # The FFT likes rows in eights.
    longest = max(design.row_elements, row_elements, 1)
    rows = min(8 * max(_BATCH_ELEMENTS // 8 // longest, 1), _BATCH_ROWS)
    starts = range(0, total, rows)

    def batch(start: int) -> Mapping[str, Floats]:
        if everything is not None:
            return statistics(everything[start : start + rows])
        source = np.random.Generator(np.random.SFC64([*entropy, start]))
        splits = design.draw(min(rows, total - start), source)
        return statistics(splits if start else splits.led_by(observed))

    # Freeing one large block, never touched, makes glibc keep the batches' freed memory for reuse.
    # Mapping it afresh for every temporary array would take a quarter of the time.
    np.empty(2**25 - 2**20, dtype=np.uint8)
    parts = []
    with single_threaded_blas(), _mapper(min(threads, len(starts))) as run:
        for start, part in zip(starts, run(batch, starts), strict=True):
            parts.append(_finite(part))
            if progress:
                progress(min(start + rows, total), total)
    values = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Permutations(values, design, exhaustive=everything is not None)


def _finite(part: Mapping[str, Floats]) -> Mapping[str, Floats]:
    """NaN compares as less than nothing, so it would pass for a shuffle that is not extreme."""
    for name, values in part.items():
        if not np.isfinite(values).all():
            raise InputError(
                f"The statistic “{name}” is not finite on some splits of these data, so it gives "
                "no p-value. Try another divergence or ratio method."
            )
    return part


def _threads(workers: int | None, size: int, row_elements: int) -> int:
    """By default one for each core, as long as they would not just queue for the interpreter."""
    if workers is not None:
        return check_count(workers, "workers", 1024)
    if 0 < row_elements < 500 and size < 10_000:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


@contextmanager
def _mapper(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    if threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
