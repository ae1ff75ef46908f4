"""The relative Pearson divergence at many kernel widths, for all shuffles at once.

Against the pooled sample as denominator, uLSIF's matrix H does not depend on the labels. With
the centred features' mean difference d, the estimate is proportional to d' (H + penalty)^-1 d,
whichever sample is the numerator. So one eigendecomposition a width serves every shuffle.
"""

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.inference.multivariate.sums import precision, z_scores
from divcore.ratios.fitting import pick_centres
from divcore.ratios.kernels import eigenpairs, gaussian, squared_distances, typical_distances
from divcore.ratios.rows import Rows

_WIDTHS = 8
_CENTRES = 200
_MOST_ENTRIES = 100_000_000
_SAMPLE = 4000
# As shares of H's largest eigenvalue.
_PENALTIES = np.array([1, 0.03, 5e-4])


class Scales:
    """Call it on labels, a row a split, for a column a width and penalty."""

    def __init__(self, rows: Rows, points: Floats, rng: np.random.Generator) -> None:
        count = min(_CENTRES, _MOST_ENTRIES // (_WIDTHS * rows.size))
        centres = pick_centres(points[rows.edges[:-1]], count, rng)
        squares = squared_distances(centres, points).astype(precision(rows))
        sample = slice(None, None, -(-rows.size // _SAMPLE))
        near, middle = typical_distances(squares[:, :: -(-rows.size // 500)], [0.01, 0.5])
        self._features = np.empty((_WIDTHS, *squares.shape), dtype=squares.dtype)
        self._filters = []
        for features, width in zip(
            self._features, np.geomspace(1.5 * middle, 0.6 * near, _WIDTHS), strict=True
        ):
            features[:] = gaussian(squares, float(width))
            features -= features.mean(axis=1, keepdims=True)
            seen = features[:, sample].astype(float)
            values, vectors = eigenpairs(seen @ seen.T / seen.shape[1], 1e-6)
            self._filters.append(
                (vectors, 1 / (values[:, None] + _PENALTIES * values.max(initial=0)))
            )

    def __call__(self, labels: Bools) -> Floats:
        z = z_scores(self._features.reshape(-1, labels.shape[1]), labels)
        parts = zip(np.hsplit(z, _WIDTHS), self._filters, strict=True)
        return np.hstack([(part @ vectors) ** 2 @ weights for part, (vectors, weights) in parts])
