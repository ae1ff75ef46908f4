"""The test for a named method: its fit on every shuffle, in both directions."""

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.permutation.splits import Splits
from divcore.ratios.catalogue import TableMethod
from divcore.ratios.counts import Counts
from divcore.ratios.fitting import pick_centres
from divcore.ratios.lhss import Lhss
from divcore.ratios.product import ProductKde
from divcore.ratios.rows import Rows
from divcore.ratios.tuning import default_widths

MOST_ROWS = 10_000
_CENTRES = 50


class Refits:
    """The larger of both directions' divergences, at a few widths and penalties.

    Those come from the pooled rows, so nothing is tuned with the labels; the test combines them.
    """

    def __init__(
        self, method: TableMethod, rows: Rows, points: Floats, rng: np.random.Generator
    ) -> None:
        assert method.learner is not None
        nodes, sizes = points[rows.edges[:-1]], (rows.observed.n_x, rows.observed.n_y)
        searching = method.learner is Lhss
        centres = pick_centres(nodes, _CENTRES // 2 if searching else _CENTRES, rng)
        widths = default_widths(method.learner, nodes, centres, 7)[[3] if searching else [1, 3, 5]]
        learners = [method.learner(nodes, centres, width, method.settings) for width in widths]
        self._fits = [(learner, learner.untuned_penalties(sizes)) for learner in learners]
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


class Products:
    """The same for the product of KDEs, which has one setting. Its null is nearly lognormal."""

    def __init__(self, rows: Rows, points: Floats) -> None:
        self._product = ProductKde(points, rows.in_x)
        self.row_elements = self._product.row_elements

    def __call__(self, splits: Splits) -> Floats:
        return np.log1p(self._product.pearson(splits))[:, None]


def refits(
    method: TableMethod, rows: Rows, points: Floats, rng: np.random.Generator
) -> Refits | Products:
    """The statistics of any method but the multiscale one."""
    if rows.size > MOST_ROWS:
        raise InputError(
            f"{method.label} is fitted again on every shuffle, so it takes at most "
            f"{MOST_ROWS:,} rows, not {rows.size:,}. Use the multiscale method."
        )
    return Refits(method, rows, points, rng) if method.learner else Products(rows, points)
