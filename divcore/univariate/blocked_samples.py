"""Two samples with subjects or strata, made ready for shuffling within their blocks."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.data.blocks import Blocks, in_blocks, of_kept
from divcore.data.samples import Sample, SampleLike, as_sample
from divcore.data.thinning import sizes_differ, thinned
from divcore.errors import InputError
from divcore.options import Seed
from divcore.ratios.protocol import RatioModel
from divcore.ratios.registry import ADAPTIVE
from divcore.ratios.score_cells import ScoreCells
from divcore.ratios.weighted_adaptive import WeightedAdaptiveModel
from divcore.resampling.block_shuffling import BlockShuffling
from divcore.resampling.cell_shares import CellShares
from divcore.resampling.splits import Splits
from divcore.univariate.block_ranks import MOST_CELLS, BlockRanks, BlockScores
from divcore.univariate.ranks import RankCells
from divcore.univariate.statistics import Method, PooledSamples


def pooled_by_design(x: SampleLike, y: SampleLike, rng: Seed) -> PooledSamples:
    """Two samples, pooled under the design that their roles give them."""
    (first, second), blocks = in_blocks([as_sample(x, "x"), as_sample(y, "y")])
    if blocks is None:
        return PooledSamples(first, second, rng)
    if not sizes_differ(blocks):
        return BlockedSamples(first, second, rng, blocks)
    whole = BlockedSamples(first, second, 0, blocks)
    content = np.unique(np.concatenate([whole.x.values, whole.y.values]), return_inverse=True)[1]
    kept, blocks = thinned(blocks, content)
    first, second = of_kept([whole.x, whole.y], kept)
    samples = BlockedSamples(replace(first, ties=()), replace(second, ties=()), rng, blocks)
    samples.thinned_from = whole
    return samples


class BlockedSamples(PooledSamples):
    """The design's rows are the pooled values in their order."""

    design: BlockShuffling

    def __init__(self, x: Sample, y: Sample, rng: Seed, blocks: Blocks) -> None:
        super().__init__(x, y, rng)
        pooled = self.pooled
        ranks = (pooled.edges[:-1] + pooled.edges[1:])[pooled.level_of] / 2
        order = np.argsort(np.concatenate(pooled.samples))
        self.design = BlockShuffling(blocks.of_rows(order), pooled.level_of, ranks)
        self._score_cells = ScoreCells.of(pooled)
        edges = np.union1d(self.cells.edges, self._score_cells.edges)
        self._shares = CellShares(self.design, edges)

    @cached_property
    def cells(self) -> RankCells:
        return RankCells.of(self.pooled, MOST_CELLS)

    @cached_property
    def scores(self) -> BlockScores:
        return BlockScores(self.pooled, self._shares, self.cells)

    @cached_property
    def effective_sizes(self) -> tuple[float, float]:
        """The expected sizes over the design effect, which is taken to be at least 1.

        That is the larger of the effects on the location and on the spread of the normal scores,
        or else what unequal weights alone would cause. It does not depend on the labels.
        """
        design, cells = self.design, self._score_cells
        shares = self._shares.expected(cells.edges)
        scores = np.array([cells.scores, cells.scores**2])
        scores -= (scores @ shares)[:, None]
        shuffled = self._shares.variances(scores, cells.edges)
        variances = shuffled / np.maximum(scores**2 @ shares, 1e-12)
        of_weights = design.mass**2 / design.blocks.unit_sizes @ (design.chance - design.chance**2)
        n_x, n_y = design.expected_sizes
        effect = max(float(np.append(variances, of_weights).max()) / (1 / n_x + 1 / n_y), 1)
        return n_x / effect, n_y / effect

    def ranks_of(self, splits: Splits) -> BlockRanks:
        return BlockRanks(self.cells, splits, self._shares, self.scores)

    def shares_between(self, starts: Ints, stops: Ints) -> Floats:
        first, last = (self._shares.below(self.design.observed, at) for at in (starts, stops))
        return np.asarray((last - first)[:, :, 0].clip(0, 1))

    def _prepare(self, method: Method) -> RatioModel:
        if method.ratio == ADAPTIVE:
            cells, sizes = self._score_cells, self.effective_sizes
            return WeightedAdaptiveModel(self.pooled, cells, self._shares, sizes)
        if self.design.study.strata and not self.design.balanced:
            raise InputError(
                "The samples are spread unevenly over the strata, and only the adaptive estimator "
                "adjusts for that. Use it, with the default ratio method."
            )
        return super()._prepare(method)
