"""The clear maxima of a curve. SciPy's ``find_peaks`` would cost every worker a second to load."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats


@dataclass(frozen=True)
class Maximum:
    """A maximum at ``top``, and the points from ``start`` up to ``stop`` in its upper half."""

    top: int
    prominence: float
    start: int
    stop: int


def prominent_maxima(y: Floats, least: float) -> list[Maximum]:
    """The highest point, then the maxima that rise ``least`` over the valley to any higher one.

    The curve must be above zero.
    """
    y = np.concatenate([[0], y, [0]])
    is_top = (y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:]) & (y[1:-1] >= min(least, y.max()))
    tops = 1 + np.flatnonzero(is_top)
    valleys = np.minimum.reduceat(y, np.append(0, tops)).tolist()
    heights = y[tops].tolist()
    left = _lowest_since_higher(heights, valleys[:-1], operator.ge)
    right = _lowest_since_higher(heights[::-1], valleys[:0:-1], operator.gt)[::-1]
    prominences = y[tops] - np.maximum(left, right)
    order = np.argsort(-prominences, kind="stable")
    maxima = []
    for k in order[: max(int((prominences >= least).sum()), 1)]:
        start, stop = run_above(y, int(tops[k]), y[tops[k]] - prominences[k] / 2)
        maxima.append(Maximum(int(tops[k]) - 1, float(prominences[k]), start - 1, stop - 1))
    return maxima


def run_above(y: Floats, top: int, level: float) -> tuple[int, int]:
    """The start and stop of the points around ``top`` that exceed a level."""
    under = np.flatnonzero(np.concatenate([[True], y <= level, [True]])) - 1
    after = np.searchsorted(under, top)
    return int(under[after - 1]) + 1, max(int(under[after]), top + 1)


def _lowest_since_higher(
    heights: list[float], valleys: list[float], higher: Callable[[float, float], bool]
) -> list[float]:
    """For each maximum, the lowest valley back to the last higher maximum."""
    standing: list[tuple[float, float]] = []
    lowest = []
    for height, valley in zip(heights, valleys, strict=True):
        while standing and not higher(standing[-1][0], height):
            valley = min(valley, standing.pop()[1])
        standing.append((height, valley))
        lowest.append(valley)
    return lowest
