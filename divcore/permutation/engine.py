"""The permutation engine: a statistic on the observed split and on every shuffle."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.options import Seed, check_count, generator
from divcore.permutation.blas import single_threaded_blas
from divcore.permutation.shuffles import every_split, random_splits, split_count
from divcore.permutation.splits import Splits, word_count

MAX_RESAMPLES = 100_000
_BATCH_ROWS = 512
_BATCH_ELEMENTS = 2**20

Statistic = Callable[[Splits], Floats]
Progress = Callable[[int, int], object]


@dataclass(frozen=True, eq=False)
class Permutations:
    """A statistic's values, a row a split. Row 0 is the observed split."""

    values: Floats
    exhaustive: bool


def permute(
    statistic: Statistic,
    observed: Splits,
    *,
    n_resamples: int,
    rng: Seed,
    row_elements: int = 0,
    progress: Progress | None = None,
    workers: int | None = None,
) -> Permutations:
    """Evaluate ``statistic`` in batches, on all splits if there are few enough.

    ``row_elements``, the length of the statistic's longest array for one split, bounds the
    memory of a batch. Batches and their seeds do not depend on ``workers``, so neither does
    the result. ``progress(done, total)`` runs in the calling thread; if it raises, work stops.
    """
    total = check_count(n_resamples, "n_resamples", MAX_RESAMPLES) + 1
    threads = _threads(workers, observed.size, row_elements)
    entropy = generator(rng).integers(2**63, size=2).tolist()
    n_x, size = observed.n_x, observed.size
    everything = every_split(observed) if split_count(n_x, size, total) else None
    total = total if everything is None else len(everything)
    # A split's words have few temporaries, so they count half. The FFT likes rows in eights.
    longest = max(word_count(size) // 2, row_elements, 1)
    rows = min(8 * max(_BATCH_ELEMENTS // 8 // longest, 1), _BATCH_ROWS)
    starts = range(0, total, rows)

    def batch(start: int) -> Floats:
        if everything is not None:
            return statistic(everything[start : start + rows])
        source = np.random.Generator(np.random.SFC64([*entropy, start]))
        splits = random_splits(n_x, size, min(rows, total - start), source)
        if start == 0:
            splits.words[0] = observed.words[0]
        return statistic(splits)

    # Freeing one large block, never touched, makes glibc keep the batches' freed memory for reuse.
    # Mapping it afresh for every temporary array would take a quarter of the time.
    np.empty(2**25 - 2**20, dtype=np.uint8)
    parts = []
    with single_threaded_blas(), _mapper(min(threads, len(starts))) as run:
        for start, part in zip(starts, run(batch, starts), strict=True):
            parts.append(part)
            if progress:
                progress(start + len(part), total)
    return Permutations(np.concatenate(parts), exhaustive=everything is not None)


def _threads(workers: int | None, size: int, row_elements: int) -> int:
    """By default one for each core, as long as they would not just queue for the interpreter."""
    if workers is not None:
        return check_count(workers, "workers", 1024)
    if 0 < row_elements < 500 and size < 10_000:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


@contextmanager
def _mapper(threads: int) -> Iterator[Callable[..., Iterator[Floats]]]:
    if threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
