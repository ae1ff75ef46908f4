"""P-values from statistics over the splits, the observed one first: alone, combined, adjusted."""

import numpy as np
import scipy
from scipy.special import log_ndtr

from divcore.arrays import Bools, Floats, Ints

# Equal splits can differ by rounding, and must still count as ties.
_RELATIVE_TOLERANCE = 2e-5
_ABSOLUTE_TOLERANCE = 1e-12


def as_extreme(values: Floats, observed: float | Floats) -> Bools:
    """Which values reach the observed one."""
    return values >= _lowered(np.asarray(observed))


def pvalue(values: Floats) -> float:
    """(1 + shuffles that reach the observed value) / (1 + shuffles)."""
    return float(as_extreme(values, values[0]).mean())


def critical_value(values: Floats, alpha: float) -> float:
    """The level that a split must exceed for its p-value to be at most ``alpha``."""
    level = float(np.sort(values)[-1 - int(alpha * len(values) + 1e-9)])
    return level + abs(level) * _RELATIVE_TOLERANCE + _ABSOLUTE_TOLERANCE


def combined_score(statistics: Floats, weights: Floats) -> Floats:
    """sqrt(2 log(weighted mean of 1/p)) for each split, from shape (splits, statistics).

    Each p is from a gamma curve with the statistic's first three moments over the splits. Ranks
    would stop at the number of shuffles, and a difference that one statistic alone sees would
    tie with every other's luckiest shuffle. The curve need not be right: it treats all splits
    alike, so the shuffles still calibrate the result exactly.
    """
    # With the largest value pulled in, a real difference does not stretch its own yardstick.
    tame = np.minimum(statistics, np.partition(statistics, -2, axis=0)[-2])
    mean = tame.mean(axis=0)
    spread = np.maximum(tame.std(axis=0), 1e-4 * np.abs(mean) + 1e-9)
    sixth = np.maximum((((tame - mean) / spread) ** 3).mean(axis=0), 1e-3) / 6
    # Wilson and Hilferty's cube root makes a gamma variable nearly Gaussian.
    z = (np.cbrt(1 + 3 * sixth * (statistics - mean) / spread) - 1) / sixth + sixth
    logs = np.log(weights / weights.sum()) - log_ndtr(-z)
    return np.asarray(np.sqrt(2 * np.maximum(np.logaddexp.reduce(logs, axis=1), 0)))


def step_down(scores: Floats) -> tuple[Floats, Floats]:
    """Plain and Westfall-Young (max T) p-values, from a row a split, the observed first."""
    observed = scores[0]
    order = np.argsort(observed, kind="stable")
    largest = np.maximum.accumulate(scores.take(order, axis=1), axis=1)
    adjusted = np.empty(len(order))
    reached = as_extreme(largest, observed[order]).mean(axis=0)
    adjusted[order[::-1]] = np.maximum.accumulate(reached[::-1])
    return as_extreme(scores, observed).mean(axis=0), adjusted


def holm(pvalues: Floats, most_true: Ints) -> Floats:
    """Holm's step-down, where after i rejections at most ``most_true[i]`` hypotheses can be true.

    With one fewer at each step it is Holm's own; Shaffer (1986) showed that logic allows less.
    """
    order, adjusted = np.argsort(pvalues, kind="stable"), np.empty(len(pvalues))
    adjusted[order] = np.minimum(np.maximum.accumulate(pvalues[order] * most_true), 1)
    return adjusted


def benjamini_hochberg(pvalues: Floats) -> Floats:
    """P-values adjusted for the false discovery rate. NaN marks what was not tested."""
    tested, adjusted = np.isfinite(pvalues), np.full(len(pvalues), np.nan)
    if tested.any():
        adjusted[tested] = scipy.stats.false_discovery_control(pvalues[tested])
    return adjusted


def _lowered(values: Floats) -> Floats:
    return values - np.abs(values) * _RELATIVE_TOLERANCE - _ABSOLUTE_TOLERANCE
