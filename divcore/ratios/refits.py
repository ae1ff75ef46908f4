"""The test for a named method: its fit on every shuffle, in both directions."""

import numpy as np

from divcore.arrays import Floats
from divcore.data.rows import Rows
from divcore.ratios.counts import Counts
from divcore.ratios.kernels import eigenpairs, pick_centres
from divcore.ratios.learner import Learner, Settings
from divcore.ratios.lhss import Lhss
from divcore.ratios.spectral import Spectral
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.splits import Splits

_CENTRES = 50
# Which of the seven widths that a fit would choose from.
_WIDTHS = [1, 3, 5]


class Refits:
    """The larger of both directions' divergences, at a few widths and penalties.

    Those come from the pooled rows, so nothing is tuned with the labels; the test combines them.
    """

    def __init__(
        self,
        learner: type[Learner],
        settings: Settings,
        rows: Rows,
        points: Floats,
        rng: np.random.Generator,
    ) -> None:
        nodes, sizes = points[rows.edges[:-1]], rows.sizes
        searching = learner is Lhss
        centres = pick_centres(nodes, _CENTRES // 2 if searching else _CENTRES, rng)
        widths = learner.default_widths(nodes, centres, 7)[[3] if searching else _WIDTHS]
        learners = [learner(nodes, centres, width, settings) for width in widths]
        self._fits = [(one, one.untuned_penalties(sizes)) for one in learners]
        self._edges = rows.edges
        self.row_elements = (
            len(centres) * len(nodes) if searching else 4 * len(centres) ** 2 + len(nodes)
        )

    def __call__(self, splits: Splits) -> Floats:
        counts = Counts.of(splits, self._edges)
        return np.maximum(self._divergences(counts), self._divergences(counts.swapped())).T

    def _divergences(self, counts: Counts) -> Floats:
        shares = counts.shares
        return np.array(
            [
                learner.divergence(ratio, *shares)
                for learner, penalties in self._fits
                for ratio in learner.path(counts, penalties)
            ]
        )


class Series:
    """The spectral estimator with the pooled rows as its denominator, at a few widths and lengths.

    Its eigenfunctions then ignore the labels, and the divergence is the sum of their squared
    means over either sample, up to a factor: the two directions are one test.
    """

    def __init__(
        self, rows: Rows, points: Floats, differences: MeanDifferences, rng: np.random.Generator
    ) -> None:
        nodes, self._on = points[rows.edges[:-1]], differences.on
        centres = pick_centres(nodes, 4 * _CENTRES, rng)
        self._series, self.row_elements = [], rows.size
        for width in Spectral.default_widths(nodes, centres, 7)[_WIDTHS]:
            learner = Spectral(points, centres, width, Settings())
            lengths = np.rint(1 / learner.untuned_penalties(rows.sizes))
            values, vectors = eigenpairs(learner.design.T @ learner.design / rows.size, 1e-9)
            functions = learner.design @ (vectors / np.sqrt(values))[:, : int(lengths.max())]
            count = functions.shape[1]
            within = np.arange(count)[:, None] < lengths
            self._series.append((differences.totals(functions.__getitem__, count), within))

    def __call__(self, splits: Splits) -> Floats:
        return np.hstack([self._on(terms, splits) ** 2 @ within for terms, within in self._series])
