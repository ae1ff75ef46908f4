"""The parts of the default test that look at the encoded rows, where the others look at ranks."""

import numpy as np

from divcore.arrays import Floats
from divcore.data.rows import Rows, midranks
from divcore.multivariate.column_scores import rank_functions
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.scores import standardised
from divcore.resampling.splits import Splits

# The columns' correlations are judged from so many units.
_SAMPLE = 500


class RowSummaries:
    """From the rows' ``points``, their local ``density``, and the ``total`` of their scores."""

    def __init__(
        self,
        rows: Rows,
        points: Floats,
        density: Floats,
        total: Floats,
        differences: MeanDifferences,
    ) -> None:
        self._on, dtype = differences.on, rows.precision
        distance = np.einsum("ij,ij->i", points, points)
        features = [
            *_ranked(distance, dtype),
            _ranked(density, dtype)[0],
            total,
            (distance / (distance.mean() or 1)) ** 2,
        ]
        self._single = differences.scores_of(np.array(features, dtype))
        coordinates = np.ascontiguousarray(points.T, dtype)
        # A level's indicator keeps its small spread, so that a column counts once in all.
        self._means = differences.scores_of(coordinates) * coordinates.std(axis=1)
        self._root = differences.root(self._means, _SAMPLE).astype(dtype)
        numeric = int(np.count_nonzero(rows.joint & ~rows.categorical))
        self._tails = differences.scores_of(_tail_functions(coordinates[:numeric]))

    def __call__(self, splits: Splits) -> dict[str, Floats]:
        squares, z = self._on(self._single, splits) ** 2, self._on(self._means, splits)
        return {
            "distance from the centre": squares[:, 0] + squares[:, 1],
            "local density": squares[:, 2],
            "a common shift": squares[:, 3],
            "far rows": squares[:, 4],
            # This is z' (I + R) z. Real shifts tend to follow the columns' correlations R.
            "all means": (z**2).sum(axis=1) + ((z @ self._root.T) ** 2).sum(axis=1),
            "all tails": (self._on(self._tails, splits) ** 2).sum(axis=1),
        }


def _ranked(values: Floats, dtype: type[np.floating]) -> Floats:
    """The functions of their ranks that show location and spread."""
    # Rounded, so that equal distances stay tied whatever the units.
    return rank_functions(midranks(values.astype(np.float32)[None])[1], dtype)[:2, 0]


def _tail_functions(columns: Floats) -> Floats:
    """The absolute deviation, less what the variance explains: Geary's measure of kurtosis."""
    sizes = np.abs(standardised(columns))
    squares, sizes = standardised(sizes**2), standardised(sizes)
    return np.asarray(sizes - squares * (sizes * squares).mean(axis=1, keepdims=True))
