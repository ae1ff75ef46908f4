"""Many statistics on the same shuffles: one combined score, or step-down p-values for each."""

import numpy as np
from scipy.special import log_ndtr

from divcore.arrays import Floats
from divcore.permutation.pvalues import as_extreme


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
