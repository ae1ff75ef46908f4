"""Statistics that depend on the ranks alone, for batches of splits. All are right under ties."""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property
from scipy.special import entr, ndtri

from divcore.arrays import Bools, Floats, Ints
from divcore.density.pooled import Pooled
from divcore.density.runs import Runs, blocks
from divcore.resampling.splits import Splits

_MOST_CELLS = 1024


class RankCells:
    """Cells of the order of ``size`` pooled values, cut at ``edges``. Tied values share a cell.

    ``one_level`` marks the cells whose values are all equal; by default, every cell.
    """

    def __init__(self, edges: Ints, size: int, one_level: Bools | None = None) -> None:
        self.edges, self.size = edges, size
        self.totals = np.diff(edges).astype(float)
        self.one_level = np.ones(len(self.totals), dtype=bool) if one_level is None else one_level
        self.midranks = edges[:-1] + self.totals / 2

    @classmethod
    def of(cls, pooled: Pooled, most: int = _MOST_CELLS) -> "RankCells":
        """A cell for each level or, past ``most`` levels, that many cells, finest in the tails."""
        edges = pooled.cut(most)
        return cls(edges, pooled.size, pooled.runs[edges[:-1]] == pooled.runs[edges[1:] - 1])

    def merged(self, positions: Floats) -> "RankCells":
        """Fewer cells, cut only at the edges nearest to these positions and at both ends."""
        nearest = np.interp(positions, self.edges, np.arange(len(self.edges)))
        kept = np.union1d(np.rint(nearest).astype(int), [0, len(self.totals)])
        one_level = self.one_level[kept[:-1]] & (np.diff(kept) == 1)
        return RankCells(self.edges[kept], self.size, one_level)

    @cached_property
    def shares(self) -> Floats:
        """Each cell's share of the pooled sample."""
        return np.asarray(self.totals / self.size)

    def standardised(self, scores: Floats) -> Floats:
        """Rows of scores with mean 0 and variance 1 over the pooled sample, or 0 if constant."""
        centred = scores - (scores @ self.shares)[..., None]
        variance = centred * centred @ self.shares
        return np.asarray(
            centred / np.sqrt(np.where(variance > 1e-18, variance, np.inf))[..., None]
        )

    @cached_property
    def scores(self) -> Floats:
        """Each cell's normal score."""
        return np.asarray(ndtri(self.midranks / self.size))

    @cached_property
    def anderson_weights(self) -> Floats:
        """Scholz and Stephens (1987), equation (7), without the samples' sizes."""
        spread = self.midranks * (self.size - self.midranks) - self.size * self.totals / 4
        return np.asarray(self.totals / np.where(spread > 0, spread, np.inf))

    @cached_property
    def score_basis(self) -> Floats:
        """The scores' first four powers, made orthonormal over the pooled sample."""
        root = np.sqrt(self.totals)[:, None]
        basis, _ = np.linalg.qr(np.vander(self.scores, 5, increasing=True) * root)
        return np.asarray((basis / root).T[1:])


@dataclass(frozen=True, eq=False)
class Ranks:
    """A batch of splits over rank cells. Each statistic has one value for each split."""

    cells: RankCells
    splits: Splits

    @cached_property
    def surplus(self) -> Floats:
        """Members of x below each edge, less the number expected: shape (edges, splits)."""
        surplus = np.dot(self.cells.edges[:, None], -self.splits.n_x[None] / self.cells.size)
        surplus += self.splits.below(self.cells.edges)
        return np.asarray(surplus)

    def z_scores(self, scores: Floats) -> Floats:
        """The sum over x of each row of ``standardised`` scores: shape (rows, splits).

        This is where linear rank statistics are centred and scaled. Over free shuffles, each has
        mean 0 and variance 1 exactly, whatever the ties.
        """
        size = self.cells.size
        return np.asarray(scores @ (self.in_cells * np.sqrt(self._scale * (size - 1) / size)))

    def local_share(self, kernel: Floats) -> Floats:
        """x's share of the values under each row of a kernel that averages over the values."""
        return np.asarray(kernel @ self.in_cells + self.splits.n_x / self.splits.size)

    def anderson_darling(self) -> Floats:
        """The midrank version of Scholz and Stephens (1987), not yet standardised."""
        doubled = self.surplus[1:] + self.surplus[:-1]
        doubled *= doubled
        return np.asarray(
            self.cells.anderson_weights @ doubled * ((self.cells.size - 1) * self._scale / 4)
        )

    def kolmogorov_smirnov(self) -> Floats:
        """The largest gap between the two ECDFs."""
        gap = np.maximum(self.surplus.max(axis=0), -self.surplus.min(axis=0))
        return np.asarray(gap * self._scale)

    def wilcoxon(self) -> Floats:
        """Mann and Whitney's U for x, less its mean."""
        return np.asarray(self.cells.midranks @ self.in_cells)

    def zhang(self) -> Floats:
        """Zhang's (2006) ZA, taken from its value for equal ECDFs so that large is extreme."""
        cells, splits = self.cells, self.splits
        pooled = (cells.midranks / cells.size)[:, None]
        surplus = (self.surplus[1:] + self.surplus[:-1]) / 2
        lost = cells.size * _entropy(pooled) - splits.n_x * _entropy(pooled + surplus / splits.n_x)
        lost -= splits.n_y * _entropy(pooled - surplus / splits.n_y)
        return np.asarray(cells.totals / (cells.midranks * (cells.size - cells.midranks)) @ lost)

    def location_scale(self) -> Floats:
        """The squared differences in the mean and in the spread of the normal scores."""
        return np.asarray(self._moments[:2].sum(axis=0))

    def shape(self) -> Floats:
        """The squared differences in the skewness and in the kurtosis of the normal scores."""
        return np.asarray(self._moments[2:].sum(axis=0))

    @cached_property
    def _moments(self) -> Floats:
        return np.square(self.cells.score_basis @ self.in_cells)

    @cached_property
    def in_cells(self) -> Floats:
        """The surplus within each cell: shape (cells, splits)."""
        return np.diff(self.surplus, axis=0)

    @property
    def _scale(self) -> Floats:
        return 1 / self.splits.n_x + 1 / self.splits.n_y


@dataclass(frozen=True)
class TextbookRanks:
    """The observed split's statistics with a cell for every level, as the textbooks define them.

    The ECDFs are furthest apart at ``ks_value``. ``ties`` is the sum of t^3 - t over the levels.
    """

    anderson_darling: float
    kolmogorov_smirnov: float
    ks_value: float
    wilcoxon: float
    ties: float

    @classmethod
    def of(cls, pooled: Pooled) -> "TextbookRanks":
        """Work through the levels in blocks that fit the processor's cache.

        The surplus of x is taken times the size, which makes it a whole number and exact.
        """
        (n_x, n_y), size, counts = pooled.sizes, pooled.size, pooled.runs.counts
        sums, widest, before = np.zeros(2), (0, 0), 0
        for part in blocks(len(pooled.levels)):
            steps = pooled.in_x[part].astype(np.int64)
            steps *= size
            steps -= n_x if counts is None else n_x * counts[part]
            surplus = steps.cumsum()
            surplus += before
            for level in sorted((int(surplus.argmax()), int(surplus.argmin()))):
                if abs(surplus[level]) > widest[0]:
                    widest = abs(int(surplus[level])), part.start + level
            before = int(surplus[-1])
            surplus <<= 1
            surplus -= steps
            sums += _block_sums(pooled.runs, part, surplus.astype(float))
        return cls(
            anderson_darling=float(sums[0]) * (size - 1) / (4 * size * n_x * n_y),
            kolmogorov_smirnov=widest[0] / (n_x * n_y),
            ks_value=float(pooled.levels[widest[1]]),
            wilcoxon=float(sums[1]) / (2 * size),
            ties=0.0 if counts is None else float(counts @ (np.square(counts, dtype=float) - 1)),
        )


def _block_sums(runs: Runs, part: slice, surplus: Floats) -> tuple[float, float]:
    """What some levels add to Anderson-Darling's sum and to U, from the surplus at the midranks."""
    size = len(runs)
    if runs.counts is None:
        midranks, weighted = np.arange(part.start + 0.5, part.stop), surplus
        tied: Floats | float = size / 4
    else:
        totals = runs.counts[part]
        midranks, weighted, tied = (
            runs.edges[part] + totals / 2,
            surplus * totals,
            size / 4 * totals,
        )
    spread = size - midranks
    spread *= midranks
    spread -= tied
    # The spread is 0 only if all values are equal.
    squares = np.divide(weighted, spread, out=spread) @ surplus if len(runs.levels) > 1 else 0
    return float(squares), -float(weighted.sum())


def _entropy(shares: Floats) -> Floats:
    shares = np.clip(shares, 0, 1)
    return np.asarray(entr(shares) + entr(1 - shares))
