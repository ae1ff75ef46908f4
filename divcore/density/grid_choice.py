"""Which grids each split's kernel density estimates take.

Small grids are shared widely, since each one in use has a fixed cost. Long tails make large
grids, and those are fitted closely to the bandwidths: one for both samples if their bandwidths
are alike, and otherwise one each.
"""

from collections.abc import Iterator

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.grid import LARGE
from divcore.density.grids import BASE, GridLevel, Grids

# Bandwidths further apart than this many octaves get a large grid each.
_WIDEST_SPAN = 1.5


def choose_levels(
    grids: Grids, widths: Floats
) -> Iterator[tuple[tuple[GridLevel, GridLevel], Ints]]:
    """Pairs of levels, x's and y's, with the splits that take them. The base level comes first."""
    octaves = grids.octave(widths)
    low, high = np.floor(octaves.min(axis=0)), np.floor(octaves.max(axis=0)) + 1
    at_base = (low >= BASE[0]) & (high <= BASE[1])
    low[at_base], high[at_base] = BASE
    large = np.zeros_like(at_base)
    for level in sorted(set(zip(low.tolist(), high.tolist(), strict=True)), key=BASE.__ne__):
        here = (low == level[0]) & (high == level[1])
        if grids.points(level) <= LARGE:
            yield (level, level), np.flatnonzero(here)
        else:
            large |= here
    if large.any():
        close = _close_levels(octaves)
        for bounds in np.unique(close[large], axis=0):
            rows = np.flatnonzero(large & (close == bounds).all(axis=(1, 2)))
            yield _within_limit(grids, *map(tuple, bounds.tolist())), rows


def _close_levels(octaves: Floats) -> Floats:
    """Rungs to the nearest quarter of an octave: shape (splits, x and y, low and high)."""
    quarters = np.floor(4 * octaves) / 4
    low, high = quarters.min(axis=0), quarters.max(axis=0) + 0.25
    apart = high - low > _WIDEST_SPAN
    # Beside a wide kernel, the narrow one's square root counts, and that reaches further.
    narrow = np.column_stack([low, np.where(apart, low + 0.75, high)])
    wide = np.floor(high - 0.25)[:, None] + [0, 1]
    is_wide = (apart & (quarters > low)).T[:, :, None]
    return np.where(is_wide, wide[:, None], narrow[:, None])


def _within_limit(grids: Grids, x: GridLevel, y: GridLevel) -> tuple[GridLevel, GridLevel]:
    """The levels, coarsened until they fit. If that brings them together, they become one."""
    x, y = grids.within_limit(x), grids.within_limit(y)
    if abs(x[0] - y[0]) < _WIDEST_SPAN / 2:
        x = y = grids.within_limit((min(x[0], y[0]), max(x[1], y[1])))
    return x, y
