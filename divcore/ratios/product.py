"""The baseline for many columns: a product of KDE ratios along the pooled principal axes."""

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.data.rows import Rows
from divcore.density.pooled import pool
from divcore.divergences.estimators import ESTIMATORS, Estimand
from divcore.divergences.functions import DIVERGENCES
from divcore.ratios.kde import KdeModel
from divcore.ratios.kernels import principal_axes
from divcore.ratios.protocol import Fitted, Predictor, TableMethod
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.splits import Splits

_PEARSON = Estimand(DIVERGENCES["pearson"], ESTIMATORS["numerical"])


class ProductRatio(TableMethod):
    """Nothing is tuned but the bandwidths, which are chosen again on every shuffle."""

    def fit(self, rows: Rows, points: Floats, members: Bools, rng: np.random.Generator) -> Fitted:
        def on(chosen: Bools) -> Predictor:
            return ProductKde(points[chosen], rows.in_x[chosen]).at

        return Fitted(on(members), on)

    def statistic(
        self, rows: Rows, points: Floats, differences: MeanDifferences, rng: np.random.Generator
    ) -> "ProductKde":
        return ProductKde(points, rows.in_x)


class ProductKde:
    """Treats the principal components as independent within each sample."""

    def __init__(self, points: Floats, in_x: Bools) -> None:
        self._axes = principal_axes(points)
        scores = self._scores(points)
        self._orders = np.argsort(scores, axis=1, kind="stable")
        self._models = [KdeModel(pool(score[in_x], score[~in_x])) for score in scores]
        self.row_elements = max(len(points), *(model.row_elements for model in self._models))

    def at(self, points: Floats) -> Floats:
        """The observed ratio at points."""
        logs = np.zeros(len(points))
        for model, score in zip(self._models, self._scores(points), strict=True):
            # Half an observation keeps one empty tail from ruling the whole product.
            p, q = model.kde.fit(model.pooled.observed).at(score)[:, :, 0] + 0.5 / model.pooled.size
            logs += np.log(p / q)
        return np.exp(logs)

    def __call__(self, splits: Splits) -> Floats:
        """From the larger direction's divergence. 1 + chi-squared multiplies over the axes."""
        labels, logs = splits.labels, np.zeros((2, len(splits)))
        for model, order in zip(self._models, self._orders, strict=True):
            for total, members in zip(logs, (labels, ~labels), strict=True):
                along = Splits.from_labels(members[:, order])
                total += np.log1p(model.estimates(along, [_PEARSON])[0])
        return np.asarray(np.log1p(np.expm1(logs.max(axis=0)) / 2)[:, None])

    def _scores(self, points: Floats) -> Floats:
        # Rounded, so that equal rows stay tied whatever the order of the additions.
        return np.asarray((points @ self._axes).T.astype(np.float32), dtype=float)
