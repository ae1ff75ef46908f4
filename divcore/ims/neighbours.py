"""Fits that start from a neighbouring slice's fit, which is several times faster.

The slices of a file are taken in blocks. The middle one of a block is fitted from scratch, the
middle of each half starts from it, and so on. What a slice starts from depends on its number
alone, so neither a crop across the slices nor the number of workers changes its fit.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from divcore.ims.fitting import fit_automatically
from divcore.ims.mixture import Mixture
from divcore.ims.slices import Slice

BLOCK = 15


def lineage(index: int, count: int) -> list[int]:
    """The slices that are fitted on the way to one of ``count``, ending with that one."""
    low = index - index % BLOCK
    high, path = min(low + BLOCK, count), [-1]
    while path[-1] != index:
        path.append(middle := (low + high) // 2)
        low, high = (low, middle) if index < middle else (middle + 1, high)
    return path[1:]


def needed(indices: Iterable[int], count: int) -> set[int]:
    return {step for index in indices for step in lineage(index, count)}


def fit_block(slices: Mapping[int, Slice], count: int) -> dict[int, Mixture]:
    """The fits of the ``needed`` slices, but for those that are blank or fail."""
    fits: dict[int, Mixture] = {}
    for *earlier, index in sorted((lineage(index, count) for index in slices), key=len):
        if slices[index].blank:
            continue
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                start = fits.get(earlier[-1]) if earlier else None
                fits[index] = fit_automatically(slices[index], start)
        except ArithmeticError:
            continue
    return fits
