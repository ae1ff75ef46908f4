"""The relative Pearson divergence at many kernel widths, for all shuffles at once.

Against the pooled sample as denominator, uLSIF's matrix H does not depend on the labels. With
the centred features' mean difference d, the estimate is proportional to d' (H + penalty)^-1 d,
whichever sample is the numerator. So one eigendecomposition a width serves every shuffle.
"""

import numpy as np

from divcore.arrays import Floats
from divcore.data.rows import Rows
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.kernels import (
    eigenpairs,
    gaussian,
    pick_centres,
    squared_distances,
    typical_distances,
)
from divcore.resampling.scores import z_scores
from divcore.resampling.splits import Splits

_WIDTHS = 7
_CENTRES = 200
_MOST_ENTRIES = 100_000_000
_SAMPLE = 4000
# As a share of H's largest eigenvalue.
_PENALTY = 5e-4


class Multiscale(KernelMethod):
    """Tests at all widths at once, and fits the relative ratio at the best of them."""

    screens, most_rows = True, np.inf

    def statistic(self, rows: Rows, points: Floats, rng: np.random.Generator) -> "Scales":
        return Scales(rows, points, rng)


class Scales:
    """Call it on splits for two statistics a width.

    One has a light penalty, and weighs all directions alike. The other divides by the square
    root of H, which favours the main directions about as MMD does.
    """

    def __init__(self, rows: Rows, points: Floats, rng: np.random.Generator) -> None:
        count = min(_CENTRES, _MOST_ENTRIES // (_WIDTHS * rows.size))
        centres = pick_centres(rows.edges[:-1], count, rng)
        squares = squared_distances(points[centres], points).astype(rows.precision)
        near, middle = typical_distances(squares[:, :: -(-rows.size // 500)], [0.01, 0.5])
        # A narrow kernel would see little but its own row, which counts as its nearest neighbour.
        own = np.arange(len(centres)), centres
        squares[own] = np.inf
        squares[own] = squares.min(axis=1)
        self._features = np.empty((_WIDTHS, *squares.shape), dtype=squares.dtype)
        self._filters = []
        widths = np.geomspace(1.1 * middle, 0.42 * near, _WIDTHS)
        for features, width in zip(self._features, widths, strict=True):
            features[:] = gaussian(squares, float(width))
            features -= features.mean(axis=1, keepdims=True)
            seen = features[:, :: -(-rows.size // _SAMPLE)].astype(float)
            values, vectors = eigenpairs(seen @ seen.T / seen.shape[1], 1e-6)
            weights = 1 / (values + _PENALTY * values.max(initial=0)), values**-0.5
            self._filters.append((vectors, np.transpose(weights)))
        self.row_elements = _WIDTHS * len(centres)

    def __call__(self, splits: Splits) -> Floats:
        z = z_scores(self._features.reshape(-1, splits.size), splits)
        parts = zip(np.hsplit(z, _WIDTHS), self._filters, strict=True)
        return np.hstack([(part @ vectors) ** 2 @ weights for part, (vectors, weights) in parts])
