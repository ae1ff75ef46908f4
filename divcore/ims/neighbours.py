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


def block_size(count: int) -> int:
    """In a short run, the slices change too fast to start from one that is far away."""
    return next((size for size in (31, 15, 7) if count >= 8 * size), 1)


def lineage(index: int, count: int) -> list[int]:
    """The slices that are fitted on the way to one of ``count``, ending with that one."""
    size = block_size(count)
    low = index - index % size
    high, path = min(low + size, count), [-1]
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
