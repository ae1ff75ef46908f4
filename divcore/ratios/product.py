"""The baseline for many columns: a product of KDE ratios along the pooled principal axes."""

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.density.kde import Kde
from divcore.density.pooled import pool
from divcore.divergences import DIVERGENCES
from divcore.estimators import ESTIMATORS
from divcore.permutation.splits import Splits
from divcore.ratios.kde import KdeDivergence
from divcore.ratios.kernels import principal_axes

_PEARSON = KdeDivergence(DIVERGENCES["pearson"], ESTIMATORS["numerical"])


class ProductKde:
    """Treats the principal components as independent within each sample."""

    def __init__(self, points: Floats, in_x: Bools) -> None:
        self._axes = principal_axes(points)
        scores = self._scores(points)
        self._orders = np.argsort(scores, axis=1, kind="stable")
        self._kdes = [Kde(pool(score[in_x], score[~in_x])) for score in scores]

    @property
    def row_elements(self) -> int:
        return max(self._orders.shape[1], *(kde.row_elements for kde in self._kdes))

    def __call__(self, points: Floats) -> Floats:
        """The observed ratio at points."""
        logs = np.zeros(len(points))
        for kde, score in zip(self._kdes, self._scores(points), strict=True):
            # Half an observation keeps one empty tail from ruling the whole product.
            p, q = kde.fit(kde.pooled.observed).at(score)[:, :, 0] + 0.5 / kde.pooled.size
            logs += np.log(p / q)
        return np.exp(logs)

    def pearson(self, splits: Splits) -> Floats:
        """The larger of both directions' divergences. 1 + chi-squared multiplies over the axes."""
        labels, logs = splits.labels(), np.zeros((2, len(splits)))
        for kde, order in zip(self._kdes, self._orders, strict=True):
            for total, members in zip(logs, (labels, ~labels), strict=True):
                total += np.log1p(_PEARSON(kde.fit(Splits.from_labels(members[:, order]))))
        return np.asarray(np.expm1(logs.max(axis=0)) / 2)

    def _scores(self, points: Floats) -> Floats:
        # Rounded, so that equal rows stay tied whatever the order of the additions.
        return np.asarray((points @ self._axes).T.astype(np.float32), dtype=float)
