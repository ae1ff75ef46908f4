"""Which grids each split's kernel density estimates take.

Small grids are shared widely, since each one in use has a fixed cost. Long tails make large
grids, and those are fitted closely to the bandwidths: one for both samples if their bandwidths
are alike, and otherwise one each.
"""

from collections.abc import Iterator

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.grid import LARGE
from divcore.density.ladder import HOME, Ladder, Rung

# Bandwidths further apart than this many octaves get a large grid each.
_WIDEST_SPAN = 1.5


def choose_rungs(ladder: Ladder, widths: Floats) -> Iterator[tuple[tuple[Rung, Rung], Ints]]:
    """Pairs of rungs, x's and y's, with the splits that take them. The home rung comes first."""
    octaves = ladder.octave(widths)
    low, high = np.floor(octaves.min(axis=0)), np.floor(octaves.max(axis=0)) + 1
    at_home = (low >= HOME[0]) & (high <= HOME[1])
    low[at_home], high[at_home] = HOME
    large = np.zeros_like(at_home)
    for rung in sorted(set(zip(low.tolist(), high.tolist(), strict=True)), key=HOME.__ne__):
        here = (low == rung[0]) & (high == rung[1])
        if ladder.points(rung) <= LARGE:
            yield (rung, rung), np.flatnonzero(here)
        else:
            large |= here
    if large.any():
        close = _close_rungs(octaves)
        for bounds in np.unique(close[large], axis=0):
            rows = np.flatnonzero(large & (close == bounds).all(axis=(1, 2)))
            yield _within_limit(ladder, *map(tuple, bounds.tolist())), rows


def _close_rungs(octaves: Floats) -> Floats:
    """Rungs to the nearest quarter of an octave: shape (splits, x and y, low and high)."""
    quarters = np.floor(4 * octaves) / 4
    low, high = quarters.min(axis=0), quarters.max(axis=0) + 0.25
    apart = high - low > _WIDEST_SPAN
    # Beside a wide kernel, the narrow one's square root counts, and that reaches further.
    narrow = np.column_stack([low, np.where(apart, low + 0.75, high)])
    wide = np.floor(high - 0.25)[:, None] + [0, 1]
    is_wide = (apart & (quarters > low)).T[:, :, None]
    return np.where(is_wide, wide[:, None], narrow[:, None])


def _within_limit(ladder: Ladder, x: Rung, y: Rung) -> tuple[Rung, Rung]:
    """The rungs, coarsened until they fit. If that brings them together, they become one."""
    x, y = ladder.within_limit(x), ladder.within_limit(y)
    if abs(x[0] - y[0]) < _WIDEST_SPAN / 2:
        x = y = ladder.within_limit((min(x[0], y[0]), max(x[1], y[1])))
    return x, y
