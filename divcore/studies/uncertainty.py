"""How far a simulation's own noise lets its results be trusted."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from divcore.arrays import Bools, Floats

Z_95 = float(ndtri(0.975))


def wilson(share: Floats, count: int) -> tuple[Floats, Floats]:
    """Wilson's (1927) 95% interval for a share of ``count`` trials.

    SciPy's ``binomtest`` takes one share at a time, and a page asks for dozens every second.
    """
    pull = Z_95**2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)


def level_with_best(scores: pd.DataFrame) -> Bools:
    """Which columns' means are not clearly below the highest. A row holds paired scores."""
    behind = scores.rsub(scores[scores.mean().idxmax()], axis=0)
    return ~(behind.mean() > Z_95 * behind.sem()).to_numpy()
