"""Each sample's weighted share of some cells of the rows, on the splits of a block design."""

import numpy as np
import pandas as pd
from scipy import sparse

from divcore.arrays import Floats, Ints
from divcore.resampling.block_shuffling import BlockShuffling, UnitSplits
from divcore.resampling.splits import Splits

_FULL_BYTE = 255


class Counter:
    """Counts the members of x in runs of rows that have one key, from each row's ``unit``.

    A run has at most 255 rows. Its count then fits a byte, and one addition serves eight splits.
    ``firsts`` holds a row of each run, and ``sizes`` their lengths.
    """

    def __init__(self, unit: Ints, keys: Ints, units: int) -> None:
        order = np.argsort(keys)
        opens = np.diff(keys[order], prepend=-1) != 0
        opens[::_FULL_BYTE] = True
        bounds = np.append(np.flatnonzero(opens), len(keys))
        self.firsts, self.sizes = order[bounds[:-1]], np.diff(bounds)
        ones = np.ones(len(keys), dtype=np.uint64)
        self._members = sparse.csr_array((ones, unit[order], bounds), (len(self.sizes), units))

    def __call__(self, splits: Splits) -> Floats:
        """Shape (runs, splits)."""
        assert isinstance(splits, UnitSplits)
        units, spare = splits.units, -len(splits) % 8
        units = np.pad(units, ((0, 0), (0, spare))) if spare else np.ascontiguousarray(units)
        counts = (self._members @ units.view(np.uint64)).view(np.uint8)
        return np.asarray(counts[:, : len(splits)], dtype=float)


class CellShares:
    """Cell k holds the rows from ``edges[k]`` up to ``edges[k + 1]``, or those of that ``cell``.

    Every method takes some of those edges, and joins the cells between them.
    """

    def __init__(self, design: BlockShuffling, edges: Ints, cell: Ints | None = None) -> None:
        self.design, self._edges = design, edges
        blocks, cells = design.blocks, len(edges) - 1
        self._cell = cell = np.repeat(np.arange(cells), np.diff(edges)) if cell is None else cell
        mass = design.mass / blocks.unit_sizes
        kind, kinds = pd.factorize(mass + 1j * design.chance)
        self._counter = Counter(blocks.unit, cell * len(kinds) + kind[blocks.unit], len(mass))
        firsts = self._counter.firsts
        mass, chance = mass[blocks.unit[firsts]], design.chance[blocks.unit[firsts]]
        runs = np.arange(len(firsts))
        self._of_x, self._of_y = (
            sparse.csr_array((mass * weight, (cell[firsts], runs)), (cells, len(runs)))
            for weight in (1 - chance, chance)
        )
        self._expected = self._of_x @ (self._counter.sizes * chance)

    def below(self, splits: Splits, edges: Ints) -> Floats:
        """Both weighted distribution functions at the edges: shape (2, edges, splits)."""
        assert isinstance(splits, UnitSplits)
        if self not in splits.memo:
            in_x = self._counter(splits)
            below = np.zeros((2, len(self._edges), len(splits)))
            np.cumsum(self._of_x @ in_x, axis=0, out=below[0, 1:])
            in_y = np.subtract(self._counter.sizes[:, None], in_x, out=in_x)
            np.cumsum(self._of_y @ in_y, axis=0, out=below[1, 1:])
            splits.memo[self] = below
        return np.asarray(splits.memo[self].take(self._edges.searchsorted(edges), axis=1))

    def __call__(self, splits: Splits, edges: Ints) -> Floats:
        """The shares of x and of y: shape (2, cells, splits). One without rows is exactly 0."""
        return np.diff(self.below(splits, edges), axis=1)

    def expected(self, edges: Ints) -> Floats:
        """Either sample's mean share over the shuffles."""
        return np.add.reduceat(self._expected, self._edges.searchsorted(edges[:-1]))

    def sds(self, scores: Floats, edges: Ints) -> Floats:
        """Of each row's mean in x less that in y, over the shuffles. Infinite if it cannot vary."""
        variances = self.variances(scores, edges)
        weights = self.design.shuffle_variances
        least = 1e-12 * weights[weights > 0].min()
        return np.asarray(np.sqrt(np.where(variances > least, variances, np.inf)))

    def variances(self, scores: Floats, edges: Ints) -> Floats:
        """The squares of those, exactly, from rows of scores for the cells."""
        return np.asarray(((scores @ self._covariance(edges)) * scores).sum(axis=1))

    def _covariance(self, edges: Ints) -> Floats:
        design, blocks = self.design, self.design.blocks
        cell = (edges.searchsorted(self._edges[:-1], "right") - 1)[self._cell]
        weights = (np.sqrt(design.shuffle_variances) / blocks.unit_sizes)[blocks.unit]
        block = blocks.block[blocks.unit]
        of_blocks = weights / np.sqrt(blocks.block_sizes)[block]
        count = len(edges) - 1
        return _gram(weights, blocks.unit, cell, count) - _gram(of_blocks, block, cell, count)


def _gram(weights: Floats, row: Ints, column: Ints, columns: int) -> Floats:
    """M'M, for the matrix M that sums the weights at their rows and columns."""
    rows = int(row.max()) + 1
    if rows == len(row):
        return np.diag(np.bincount(column, weights**2, columns))
    if rows * columns < 8 * len(row):
        dense = np.bincount(row * columns + column, weights, rows * columns).reshape(rows, columns)
        return np.asarray(dense.T @ dense)
    matrix = sparse.csr_array((weights, (row, column)), (rows, columns))
    return np.asarray((matrix.T @ matrix).toarray())
