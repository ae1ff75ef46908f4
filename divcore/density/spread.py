"""The spread of the continuous part of both samples of every split, in standardised units."""

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.grids import Batch, Binned

_QUARTILES = np.array([[0.25], [0.75]])


def interquartile_ranges(batch: Batch) -> Floats:
    """Exact IQRs, by NumPy's and R's default rule; 0 for fewer than two values."""
    pooled = batch.grids.pooled
    ranges = np.zeros(batch.continuous_sizes.shape)
    for side, n in enumerate(batch.continuous_sizes):
        if not n.any():
            continue
        last = np.maximum(n - 1, 0)
        exact = _QUARTILES * last
        below = exact.astype(int)
        ranks = _skip_atoms(batch, side, np.concatenate([below, np.minimum(below + 1, last)]))
        values = pooled.standardise(pooled.runs[batch.splits.position(ranks, in_x=side == 0)])
        low, high = values[:2] + (exact - below) * (values[2:] - values[:2])
        ranges[side] = high - low
    # Quartiles this close differ only by rounding, as 0.3 does from 0.1 + 0.2.
    return np.where(ranges > 1e-12, ranges, 0.0)


def standard_deviations(part: Binned) -> Floats:
    """SDs from the cells' true positions; NaN where rounding error would swamp them."""
    powers = np.vander(part.grid.values, 3, increasing=True).T
    n, total, squares = np.stack([powers @ counts.astype(float) for counts in part.counts], axis=1)
    scatter = squares - total**2 / np.maximum(n, 1)
    scatter[scatter <= 1e-12 * squares] = np.nan
    return np.asarray(np.sqrt(scatter / np.maximum(n - 1, 1)))


def _skip_atoms(batch: Batch, side: int, ranks: Ints) -> Ints:
    """Turn ranks within a sample's continuous part into ranks within the whole sample."""
    starts = batch.grids.atom_starts
    if not len(starts):
        return ranks
    in_x = batch.splits.below(starts)
    before = starts[:, None] - in_x if side else in_x
    for first, copies in zip(before, batch.atom_counts[side], strict=True):
        ranks = ranks + copies * (ranks >= first)
    return np.asarray(np.minimum(ranks, batch.sizes[side] - 1))
