"""How sure a share of trials is."""

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats


def wilson(share: Floats, count: float, alpha: float = 0.05) -> tuple[Floats, Floats]:
    """Wilson's (1927) interval for a share of ``count`` trials, which need not be a whole number.

    SciPy's ``binomtest`` takes one share at a time, and a page asks for dozens every second.
    """
    pull = ndtri(1 - alpha / 2) ** 2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)
