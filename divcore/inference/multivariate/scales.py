"""The relative Pearson divergence at many kernel widths, for all shuffles at once.

Against the pooled sample as denominator, uLSIF's matrix H does not depend on the labels. With
the centred features' mean difference d, the estimate is proportional to d' (H + penalty)^-1 d,
whichever sample is the numerator. So one eigendecomposition a width serves every shuffle.
"""

import numpy as np

from divcore.arrays import Floats
from divcore.inference.multivariate.columns import rank_functions
from divcore.inference.multivariate.sums import precision, z_scores
from divcore.permutation.splits import Splits
from divcore.ratios.fitting import pick_centres
from divcore.ratios.kernels import eigenpairs, gaussian, squared_distances, typical_distances
from divcore.tables.rows import Rows, midranks

_WIDTHS = 7
_CENTRES = 200
_MOST_ENTRIES = 100_000_000
_SAMPLE = 4000
# As a share of H's largest eigenvalue.
_PENALTY = 5e-4


class Scales:
    """Call it on splits for two statistics a width.

    One has a light penalty, and weighs all directions alike. The other divides by the square
    root of H, which favours the main directions about as MMD does.
    """

    def __init__(self, rows: Rows, points: Floats, rng: np.random.Generator) -> None:
        count = min(_CENTRES, _MOST_ENTRIES // (_WIDTHS * rows.size))
        centres = pick_centres(rows.edges[:-1], count, rng)
        squares = squared_distances(points[centres], points).astype(precision(rows))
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
        z = z_scores(self._features.reshape(-1, splits.size), splits.labels())
        parts = zip(np.hsplit(z, _WIDTHS), self._filters, strict=True)
        return np.hstack([(part @ vectors) ** 2 @ weights for part, (vectors, weights) in parts])


def radial_functions(rows: Rows, points: Floats) -> Floats:
    """The location and spread functions of each row's distance from the pooled centre."""
    # Rounded, so that equal distances stay tied whatever the units.
    squares = np.einsum("ij,ij->i", points, points).astype(np.float32)
    return rank_functions(midranks(squares[None])[1], precision(rows))[:2, 0]
