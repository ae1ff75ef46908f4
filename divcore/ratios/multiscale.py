"""The relative Pearson divergence at many kernel widths, for all shuffles at once.

Against the pooled sample as denominator, uLSIF's matrix H does not depend on the labels. With
the centred features' mean difference d, the estimate is proportional to d' (H + penalty)^-1 d,
whichever sample is the numerator. So one eigendecomposition a width serves every shuffle. Under a
design, H is the covariance of d over the design's own shuffles.
"""

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.data.rows import Rows
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.kernels import (
    eigenpairs,
    gaussian,
    pick_centres,
    squared_distances,
    typical_distances,
)
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.splits import Splits

_WIDTHS = 4
_CENTRES = 200
_MOST_ENTRIES = 60_000_000
_SAMPLE = 4000
# As a share of H's largest eigenvalue.
_PENALTY = 5e-4


class Multiscale(KernelMethod):
    """Tests at all widths at once, and fits the relative ratio at the best of them."""

    screens, most_rows, tuning_rows, widening = True, np.inf, 4000, 3.0

    def statistic(
        self, rows: Rows, points: Floats, differences: MeanDifferences, rng: np.random.Generator
    ) -> "Scales":
        return Scales(rows, points, differences, rng)


class Scales:
    """Call it on splits for two statistics a width.

    One has a light penalty, and weighs all directions alike. The other divides by the square
    root of H, which favours the main directions about as MMD does. ``density`` is each row's sum
    of the narrowest kernels.
    """

    def __init__(
        self, rows: Rows, points: Floats, differences: MeanDifferences, rng: np.random.Generator
    ) -> None:
        count = min(_CENTRES, _MOST_ENTRIES // (_WIDTHS * rows.size))
        squares = _centre_distances(rows, points, pick_centres(rows.edges[:-1], count, rng))
        near, middle = typical_distances(squares[:: -(-rows.size // 500)], [0.01, 0.5])
        # Wider kernels see little but means and spreads, which other parts of the test look at.
        widths = np.geomspace(1.1 * middle, 0.42 * near, 7)[2 : 2 + _WIDTHS].astype(squares.dtype)
        self.row_elements, self._on = _WIDTHS * squares.shape[1], differences.on
        self.density = _densities(squares, widths[-1])[rows.edges[:-1]][rows.content]

        def features(some: Ints | slice) -> Floats:
            return gaussian(squares[some][:, None], widths[:, None]).reshape(-1, self.row_elements)

        self._totals, self._filters = differences.totals(features, self.row_elements), []
        for totals in np.hsplit(self._totals, _WIDTHS):
            root = differences.root(totals, _SAMPLE)
            values, vectors = eigenpairs(root.T @ root, 1e-6)
            weights = 1 / (values + _PENALTY * values.max(initial=0)), values**-0.5
            self._filters.append(
                (vectors.astype(totals.dtype), np.transpose(weights).astype(totals.dtype))
            )

    def __call__(self, splits: Splits) -> Floats:
        parts = zip(np.hsplit(self._on(self._totals, splits), _WIDTHS), self._filters, strict=True)
        return np.hstack([(part @ vectors) ** 2 @ weights for part, (vectors, weights) in parts])


def _densities(squares: Floats, width: float) -> Floats:
    parts = np.array_split(squares, 1 + len(squares) // 1000)
    return np.concatenate([gaussian(part, width).sum(axis=1) for part in parts])


def _centre_distances(rows: Rows, points: Floats, centres: Ints) -> Floats:
    """Squared distances to the rows at ``centres``, with shape (rows, centres).

    A narrow kernel would see little but its own row, which so counts as its nearest neighbour.
    """
    squares, own = np.empty((rows.size, len(centres)), rows.precision), points[centres]
    for start in range(0, rows.size, _SAMPLE):
        squares[start : start + _SAMPLE] = squared_distances(points[start : start + _SAMPLE], own)
    diagonal = centres, np.arange(len(centres))
    squares[diagonal] = np.inf
    squares[diagonal] = squares.min(axis=0)
    return squares
