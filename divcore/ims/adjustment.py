"""P-values adjusted across slices, and which of them need more shuffles for it."""

import numpy as np

from divcore.arrays import Bools, Floats, Ints

# With this few shuffles as extreme, a p-value is too coarse to be trusted near its floor.
_FEW = 4


def adjust(pvalues: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment. NaN marks what was not tested."""
    order = np.argsort(pvalues)[: np.isfinite(pvalues).sum()]
    scaled = pvalues[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.full(len(pvalues), np.nan)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def undecided(pvalues: Floats, reached: Ints, shuffles: Ints, alpha: float) -> Bools:
    """The slices to shuffle further for one test: all with a coarse p-value, or none.

    A lone misfit among m slices must reach alpha / m, far below the usual floor of a p-value.
    Shuffling goes on until the coarse ones are all rejected, or can reach a quarter of that. The
    rule takes only small p-values further, which keeps each of them valid.
    """
    tested = np.isfinite(pvalues)
    coarse = tested & (reached < _FEW) & (shuffles == shuffles.max(initial=0))
    coarse &= (shuffles + 1) * alpha < _FEW * tested.sum()
    return np.asarray(coarse & (adjust(pvalues)[coarse] > alpha).any())
