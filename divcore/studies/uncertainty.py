"""How far a simulation's own noise lets its results be trusted."""

import pandas as pd
import scipy
from scipy.special import ndtri

from divcore.arrays import Bools

Z_95 = float(ndtri(0.975))


def wilson(share: float, count: int) -> tuple[float, float]:
    """Wilson's (1927) 95% interval for a share of ``count`` trials."""
    interval = scipy.stats.binomtest(round(share * count), count).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def level_with_best(scores: pd.DataFrame) -> Bools:
    """Which columns' means are not clearly below the highest. A row holds paired scores."""
    behind = scores.rsub(scores[scores.mean().idxmax()], axis=0)
    return ~(behind.mean() > Z_95 * behind.sem()).to_numpy()
