"""Differences between the samples' means of many features, on every split of a design.

The features are summed over the units that a shuffle moves whole, and centred within their blocks.
After that, a batch of splits costs one matrix product whatever the design.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy

from divcore.arrays import Bools, Floats, Ints
from divcore.data.blocks import Blocks
from divcore.resampling.block_shuffling import BlockShuffling, UnitSplits
from divcore.resampling.designs import Design
from divcore.resampling.splits import Splits

# From some rows to their features, with shape (rows, features).
Features = Callable[[Ints | slice], Floats]

# Rows whose features fit in the cache, and units whose labels do.
_ROWS, _UNITS = 512, 4096
# With this many bundles in the smaller sample, their shuffles are as fine as those of rows.
_BUNDLES = 500


class MeanDifferences:
    """``on(totals(features), splits)`` has mean 0 over the design's splits.

    Each unit's ``mass`` multiplies its mean, and ``variances`` add up to 1. A ``bundled`` design
    has units of independent rows, so that there a unit counts as much as it has rows.
    """

    def __init__(self, design: Design, dtype: type[np.floating], *, bundled: bool = False) -> None:
        self.design, self.dtype, self.bundled = design, dtype, bundled
        self.size = design.observed.size
        self._blocks = design.blocks if isinstance(design, BlockShuffling) else None
        if isinstance(design, BlockShuffling):
            blocks = design.blocks
            self._chance, sizes = design.chance, blocks.block_sizes[blocks.block]
            mass = design.mass * blocks.unit_sizes if bundled else design.mass
        else:
            self._chance = np.full(self.size, design.observed.n_x[0] / self.size)
            sizes, mass = np.full(self.size, self.size), np.ones(self.size)
        self._variances = (self._chance * (1 - self._chance) * sizes / (sizes - 1)).astype(dtype)
        self._mass = (mass / np.sqrt(mass**2 @ self._variances)).astype(dtype)
        self._pieces = list(self._cut())

    def totals(self, features: Features, count: int) -> Floats:
        """Shape (units, features), for so many features."""
        totals = np.zeros((len(self._mass), count), self.dtype)
        for rows, units, averaging in self._pieces if count else ():
            totals[units] += features(rows) if averaging is None else averaging @ features(rows)
        if self._blocks is None:
            totals -= totals.mean(axis=0, dtype=float).astype(self.dtype)
        else:
            block, sizes = self._blocks.block, self._blocks.block_sizes
            # Without a common offset, a long sum in single precision loses nothing.
            totals -= totals[0].copy()
            totals -= (self._summing(block, 1 / sizes[block]) @ totals)[block]
        totals *= self._mass[:, None]
        return totals

    def scores(self, features: Features, count: int) -> Floats:
        """The totals of features of about unit size, scaled to give z-scores. Constants give 0."""
        totals = self.totals(features, count)
        variance = np.einsum("u,uf,uf->f", self._variances, totals, totals)
        totals /= np.sqrt(np.where(variance > 1e-10, variance, np.inf))
        return totals

    def scores_of(self, features: Floats) -> Floats:
        """``scores`` for features that are at hand, with shape (features, rows)."""
        by_row = np.ascontiguousarray(features.T)
        return self.scores(by_row.__getitem__, len(features))

    def root(self, totals: Floats, most: int) -> Floats:
        """R such that R'R is the differences' covariance, judged from at most so many units."""
        step = -(-len(totals) // most)
        return np.asarray(
            totals[::step] * np.sqrt(step * self._variances[::step, None], dtype=float)
        )

    def on(self, totals: Floats, splits: Splits) -> Floats:
        """The differences, with shape (splits, features)."""
        labels = splits.units.T if isinstance(splits, UnitSplits) else splits.labels
        result = np.zeros((len(splits), totals.shape[1]), self.dtype)
        for start in range(0, len(totals), _UNITS) if totals.size else ():
            part = slice(start, start + _UNITS)
            result += labels[:, part].astype(self.dtype) @ totals[part]
        return result

    def studentised(self, scores: Floats, splits: Splits) -> Floats:
        """Z-scores as t statistics. A z-score cannot pass the root of the number of units.

        So where a difference is gross, all features look about as significant, and t does not.
        """
        z, largest = self.on(scores, splits), self._chance * (1 - self._chance) / self._variances
        return np.asarray(z / np.sqrt(np.maximum(1 - z**2 / largest.sum(), 1e-6)))

    def of_levels(self, codes: Ints) -> Callable[[Splits], Floats]:
        """Z-scores for each level's share, with shape (levels, splits). Rows with -1 have none.

        The indicators stay sparse, so that the cost hardly grows with the number of levels.
        """
        rows, blocks = np.flatnonzero(codes >= 0), self._blocks
        unit = rows if blocks is None else blocks.unit[rows]
        block = np.zeros(self.size, int) if blocks is None else blocks.block
        each = self._mass if blocks is None else self._mass / blocks.unit_sizes
        shape = (int(codes.max()) + 1, len(self._mass))
        sums = scipy.sparse.csr_array((each[unit].astype(float), (codes[rows], unit)), shape)
        roots = np.sqrt(self._variances / np.bincount(block)[block])
        squares = sums.power(2) @ self._variances
        variance = squares - (sums @ self._summing(block, roots).T).power(2).sum(axis=1)
        scale = 1 / np.sqrt(np.where(variance > 1e-5 * squares, variance, np.inf))
        sums = (scipy.sparse.diags_array(scale) @ sums).tocsr()
        means, sums = (sums @ self._chance).astype(self.dtype)[:, None], sums.astype(self.dtype)

        def z_scores(splits: Splits) -> Floats:
            labels = splits.units if isinstance(splits, UnitSplits) else splits.labels.T
            z = sums @ np.ascontiguousarray(labels).astype(self.dtype)
            return np.asarray(np.subtract(z, means, out=z))

        return z_scores

    def _cut(self) -> Iterator[tuple[Ints | slice, slice, Any]]:
        """A few rows at a time, their units, and the matrix that takes the units' means."""
        blocks = self._blocks
        order = None if blocks is None else np.argsort(blocks.unit, kind="stable")
        for start in range(0, self.size, _ROWS):
            part = slice(start, start + _ROWS)
            if blocks is None or order is None:
                yield part, part, None
            else:
                unit = blocks.unit[order[part]]
                averaging = self._summing(unit - unit[0], 1 / blocks.unit_sizes[unit])
                yield order[part], slice(unit[0], unit[-1] + 1), averaging

    def _summing(self, groups: Ints, weights: Floats) -> Any:
        """The sparse matrix of weighted sums over groups, which are numbered in rising order."""
        starts = groups.searchsorted(np.arange(groups[-1] + 2))
        return scipy.sparse.csr_array((weights.astype(self.dtype), np.arange(len(groups)), starts))


def bundles(in_x: Bools, strata: Ints, rng: np.random.Generator) -> Blocks | None:
    """Independent rows in random bundles of one size, or None if there are too few to gain by it.

    If nothing differs, a bundle from x is as likely as one from y, so that shuffling whole bundles
    is an exact test too. The observed means are the same, and a shuffle's cost no longer grows
    with the rows. The rows left over in a stratum make a block of their own.
    """
    # Whichever sample has the first row counts as the first, so that swapping them changes nothing.
    label = (in_x != in_x[0]).astype(int)
    cell = 2 * strata + label
    counts = np.bincount(cell, minlength=2 * strata.max() + 2).reshape(-1, 2)
    size = int(counts.min(axis=1).sum()) // _BUNDLES
    if size < 2:
        return None
    whole = counts // size
    # Rows that are left over in one sample need some of the other to change places with.
    whole -= (counts % size == 0) & (counts % size != 0)[:, ::-1]
    whole[whole.min(axis=1) < 10] = 0
    # Each row's number within its cell picks its lot, so equal samples get equal bundles.
    lots = rng.permutation(counts.max())[_places(cell, np.argsort(cell, kind="stable"))]
    place = _places(cell, np.argsort(cell * counts.max() + lots))
    loose = place >= size * whole.ravel()[cell]
    subjects = np.where(loose, place, place // size) * counts.size + cell
    return Blocks.of(label, np.unique(subjects, return_inverse=True)[1], 2 * strata + loose)


def _places(groups: Ints, order: Ints) -> Ints:
    """Each row's number within its group, from an order that sorts the groups."""
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places
