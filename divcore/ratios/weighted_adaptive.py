"""The adaptive estimator for pairs, clusters and strata: the same fit, on weighted shares."""

import numpy as np
from scipy.special import stdtrit

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.ratios.adaptive import AdaptiveModel
from divcore.ratios.score_cells import ScoreCells
from divcore.resampling.cell_shares import CellShares
from divcore.resampling.sandwich import Sandwich
from divcore.resampling.splits import Splits


class WeightedAdaptiveModel(AdaptiveModel):
    """The shares count as samples of the effective ``sizes``, so clusters' noise is not fitted."""

    def __init__(
        self, pooled: Pooled, cells: ScoreCells, shares: CellShares, sizes: tuple[float, float]
    ) -> None:
        self._shares, self._sizes = shares, sizes
        self._totals = shares.expected(cells.edges) * sum(sizes)
        super().__init__(pooled, cells)

    @property
    def sizes(self) -> tuple[float, float]:
        return self._sizes

    @property
    def totals(self) -> Floats:
        return self._totals

    @property
    def observed(self) -> Splits:
        return self._shares.design.observed

    def observed_counts(self, edges: Ints) -> Floats:
        shares = np.add.reduceat(self._shares.design.sample_weights, edges[:-1], axis=1)
        return np.asarray(shares * np.array(self.sizes)[:, None])

    def half_width(self, influences: Floats, masses: Floats, level: float) -> float:
        """As for independent samples of these sizes, corrected by what the units show."""
        design, rows = self._shares.design, np.diff(self.cells.edges)
        sandwich, (of_x, of_y) = Sandwich(design), np.repeat(influences, rows, axis=1)
        variance = sandwich.variances(np.where(design.observed.labels[0], of_x, -of_y))[2]
        # Where the samples do not overlap, the units show no variance at all. The fit's does.
        counts = self.observed_counts(self.cells.edges) / np.array(self.sizes)[:, None]
        centred = influences - (counts * influences).sum(axis=1, keepdims=True)
        seen, fitted = (
            (weights * values**2).sum(axis=1) @ (1 / np.array(self.sizes))
            for weights, values in ((counts, centred), (masses, influences))
        )
        variance += max(fitted - seen, 0)
        return float(stdtrit(max(sandwich.freedom, 1), (1 + level) / 2) * np.sqrt(variance))

    def counts(self, splits: Splits) -> tuple[Floats, Floats]:
        p, q = self._shares(splits, self.cells.edges)
        in_x = self.sizes[0] * p
        weights = in_x + self.sizes[1] * q
        return self.totals[:, None] * (in_x / weights), weights

    def _log_ratios(self, in_x: Floats) -> Floats:
        return self._process.log_ratios(in_x, self.sizes[0])
