"""How far a simulation's own noise lets its results be trusted."""

import pandas as pd
from scipy.special import ndtri

from divcore.arrays import Bools

Z_95 = float(ndtri(0.975))


def level_with_best(scores: pd.DataFrame) -> Bools:
    """Which columns' means are not clearly below the highest. A row holds paired scores."""
    behind = scores.rsub(scores[scores.mean().idxmax()], axis=0)
    return ~(behind.mean() > Z_95 * behind.sem()).to_numpy()
