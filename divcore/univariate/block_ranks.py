"""Rank statistics for pairs, clusters and strata, centred and scaled under that design."""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled, pool
from divcore.resampling.block_shuffling import BlockShuffling, UnitSplits
from divcore.resampling.cell_shares import CellShares, Counter
from divcore.resampling.splits import Splits
from divcore.univariate.combined import Alternatives
from divcore.univariate.combined_parts import PARTS
from divcore.univariate.ranks import RankCells, Ranks

MOST_CELLS = 256
# Studies with a design are mostly after a shift. The verdict gives one this much more weight: as
# signed ranks where subjects are matched, and elsewhere as its usual scores for a shift.
SIGNED_RANK_WEIGHT, SHIFT_WEIGHT = 0.5, 0.4
# Differences this close, as a share of the largest value, are tied but for rounding.
_ROUNDING = 2.0**-40


def midranks(keys: Floats | Ints) -> Floats:
    """Ranks from 1, with ties at their mean."""
    _, level, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[level])


class SignedRanks:
    """Wilcoxon's signed ranks of the matched subjects' mean in x less their mean in y.

    Zero ``differences`` get no rank, as in R and SciPy. ``positive`` sums the ranks of those
    above 0. For the shuffles, more than 256 different ranks are rounded to that many.
    """

    def __init__(self, design: BlockShuffling, values: Floats) -> None:
        blocks = design.blocks
        units = np.flatnonzero(blocks.matched & design.in_x)
        self.differences = 2 * blocks.centred(blocks.means(values - values[0]))[units]
        noise = _ROUNDING * max(abs(values[0]), abs(values[-1]))
        self.differences[np.abs(self.differences) <= noise] = 0
        order = np.argsort(np.abs(self.differences))
        order = order[self.differences[order] != 0]
        signs, sizes = np.sign(self.differences[order]), np.abs(self.differences[order])
        ranks = midranks(np.cumsum(np.diff(sizes, prepend=0) > noise))
        self.positive = float(ranks[signs > 0].sum())
        keys = np.ceil(ranks * (2 if len(ranks) <= MOST_CELLS else MOST_CELLS / len(ranks)))
        keys = keys.astype(int)
        self._counter = Counter(units[order], 2 * keys + (signs > 0), len(design.in_x))
        scale = np.sqrt(np.square(keys, dtype=float).sum())
        self._scores = (signs * keys / (scale or 1))[self._counter.firsts]

    def z_scores(self, splits: Splits) -> Floats:
        assert isinstance(splits, UnitSplits)
        if self not in splits.memo:
            kept = self._scores @ self._counter(splits)
            splits.memo[self] = 2 * kept - self._scores @ self._counter.sizes
        return np.asarray(splits.memo[self])


def stratum_cells(stratum: Ints, levels: Ints) -> tuple[RankCells, Ints, Floats]:
    """Cells of each value's rank within its stratum, over the stratum's size plus 1.

    Also each value's cell, and each cell's mean of that place.
    """
    sizes = np.bincount(stratum)
    ranks = midranks(stratum * (levels[-1] + 1) + levels) - (sizes.cumsum() - sizes)[stratum]
    places = ranks / (sizes + 1)[stratum]
    pooled = pool(places, places[:0])
    cells = RankCells.of(pooled, MOST_CELLS)
    cell = pooled.runs[cells.edges[:-1]].searchsorted(places, "right") - 1
    return cells, cell, pooled.runs.means(cells.edges)


class StratumRanks:
    """The ranks within strata, and the samples' ``shares`` of their ``cells``."""

    def __init__(self, design: BlockShuffling, levels: Ints) -> None:
        cells, cell, places = stratum_cells(design.blocks.stratum, levels)
        self.cells, self.shares = cells, CellShares(design, cells.edges, cell)
        scores = places[None] - 0.5
        self._scores = scores[0] / self.shares.sds(scores, cells.edges)

    def z_scores(self, splits: Splits) -> Floats:
        """Van Elteren's statistic."""
        p, q = self.shares(splits, self.cells.edges)
        return np.asarray(self._scores @ (p - q))


class BlockScores:
    """What the verdict needs of the pooled sample, whose ``shares`` lie in rank ``cells``.

    With strata it reads the ranks within them, where the strata's own differences are gone. A
    category means the same in every stratum, so discrete data keep their pooled ranks.
    """

    def __init__(self, pooled: Pooled, shares: CellShares, cells: RankCells) -> None:
        design = shares.design
        self.sizes = design.expected_sizes
        self.signed_ranks = SignedRanks(design, pooled.values) if design.study.matched else None
        self.stratum_ranks = StratumRanks(design, pooled.level_of) if design.study.strata else None
        if self.stratum_ranks and not pooled.discrete:
            shares, cells = self.stratum_ranks.shares, self.stratum_ranks.cells
        self._shares, self._alternatives = shares, Alternatives(cells)
        scores = self._alternatives.scores
        self._scores = scores / shares.sds(scores, self._alternatives.cells.edges)[:, None]
        self._matched = float(design.weights @ design.blocks.matched / 2)

    def combined(self, splits: Splits) -> Floats:
        """log(1 + Bayes factor), as for independent samples but with more weight on a shift."""
        p, q = self._shares(splits, self._alternatives.cells.edges)
        z = self._scores @ (p - q)
        log_odds = round(float(np.log(self.sizes[0] / self.sizes[1])), 1)
        logs = [self._alternatives.log_bayes_factor(z, log_odds), _either_way(z[0])]
        weights = [SHIFT_WEIGHT * (1 - self._matched)]
        if self.signed_ranks:
            logs.append(_either_way(self.signed_ranks.z_scores(splits)))
            weights.append(SIGNED_RANK_WEIGHT * self._matched)
        shares = np.log(np.maximum([1 - sum(weights), *weights], 1e-300))
        return np.asarray(np.logaddexp(0, np.logaddexp.reduce(logs + shares[:, None])))


@dataclass(frozen=True, eq=False)
class BlockRanks(Ranks):
    """The weighted distribution functions stand in for those of samples of the expected sizes."""

    shares: CellShares
    scores: BlockScores

    @cached_property
    def surplus(self) -> Floats:
        of_x, of_y = self.shares.below(self.splits, self.cells.edges)
        return np.asarray((of_x - of_y) / self._scale)

    def local_share(self, kernel: Floats) -> Floats:
        p, q = kernel @ self.shares(self.splits, self.cells.edges)
        return np.asarray(p / (p + q * (self.scores.sizes[1] / self.scores.sizes[0])))

    @property
    def _scale(self) -> Floats:
        return np.asarray(sum(1 / n for n in self.scores.sizes))


def _either_way(z: Floats) -> Floats:
    """The log likelihood ratio of a shift, up or down."""
    effect = PARTS["shift"].effect
    return np.asarray(np.logaddexp(effect * z, -effect * z) - np.log(2) - effect**2 / 2)
