"""Moment matching for r = exp(polynomial), with Qin's optimal moment function.

The report's equations (3) to (5) are then the score equations of a logistic regression of the
label on the polynomial's terms, so Newton's method solves a whole batch of splits together.
"""

from functools import cached_property

import numpy as np

from divcore.arrays import Floats
from divcore.density.pooled import Pooled
from divcore.permutation.splits import Splits
from divcore.ratios.base import DataRatios

# In robust SDs. The square of a value further out would swamp the Hessian.
_FURTHEST = 1e4
_LARGEST_LOG_RATIO = 40.0
_MOST_STEPS = 60
_TOLERANCE = 1e-7


class MomentModel:
    """log r as a polynomial of this degree. Past ``most_cells`` levels, neighbours merge."""

    def __init__(self, pooled: Pooled, degree: int, most_cells: int = 1024) -> None:
        self._pooled, self._edges = pooled, pooled.cut(most_cells)
        self._totals = np.diff(self._edges)[:, None]
        self.row_elements = len(self._totals)
        self.degree = min(degree, self.row_elements - 1)
        sums = np.add.reduceat(self._standardise(pooled.values), self._edges[:-1])
        # Products of two terms are the higher powers, so these give the Hessian too.
        self._powers = np.vander(sums / self._totals[:, 0], 2 * self.degree + 1, increasing=True)
        self._terms = np.ascontiguousarray(self._powers[:, : self.degree + 1])

    @property
    def notes(self) -> tuple[str, ...]:
        in_x = self._counts(self._pooled.observed)
        if self._evaluate(self._observed, in_x)[0][0] > 1e-3 or not self.degree:
            return ()
        return ("The ratio model separates the samples completely, so its ratio is unbounded.",)

    def at_data(self, splits: Splits) -> DataRatios:
        in_x = self._counts(splits)
        ratio = self._ratio(self._terms @ self._fit(in_x, splits))
        return DataRatios(ratio, in_x.astype(int), (self._totals - in_x).astype(int))

    def at(self, points: Floats) -> Floats:
        terms = np.vander(self._standardise(points), self.degree + 1, increasing=True)
        return self._ratio(terms @ self._observed[:, 0])

    @cached_property
    def _observed(self) -> Floats:
        return self._fit(self._counts(self._pooled.observed), self._pooled.observed)

    def _counts(self, splits: Splits) -> Floats:
        return np.diff(splits.below(self._edges), axis=0).astype(float)

    def _standardise(self, values: Floats) -> Floats:
        return np.clip(self._pooled.standardise(values), -_FURTHEST, _FURTHEST)

    def _ratio(self, log_odds: Floats) -> Floats:
        observed = self._pooled.observed
        odds = np.exp(np.clip(log_odds, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
        return np.asarray(odds * (observed.n_y / observed.n_x))

    def _fit(self, in_x: Floats, splits: Splits) -> Floats:
        """Coefficients of the log odds, a column a split. A step that does not help is halved."""
        best = np.zeros((self.degree + 1, len(splits)))
        best[0] = np.log(splits.n_x / splits.n_y)
        step, loss = np.zeros_like(best), np.full(len(splits), np.inf)
        active = np.arange(len(splits))
        for _ in range(_MOST_STEPS):
            trial = best[:, active] + step[:, active]
            value, newton, gain = self._evaluate(trial, in_x[:, active])
            better, done = value <= loss[active], (value <= loss[active]) & (gain < _TOLERANCE)
            best[:, active] = np.where(better, trial + newton * done, best[:, active])
            step[:, active] = np.where(better, newton, step[:, active] / 2)
            loss[active] = np.minimum(value, loss[active])
            active = active[~done]
            if not len(active):
                break
        return best

    def _evaluate(self, coefficients: Floats, in_x: Floats) -> tuple[Floats, Floats, Floats]:
        """Minus the log likelihood, Newton's step, and the gain that the step promises."""
        log_odds = self._terms @ coefficients
        small = np.exp(-np.minimum(np.abs(log_odds), 200))
        softplus = np.log1p(small) + np.maximum(log_odds, 0)
        loss = self._totals[:, 0] @ softplus - np.einsum("ks,ks->s", in_x, log_odds)
        likelier = self._totals / (1 + small)
        rarer = likelier * small
        score = (in_x - np.where(log_odds > 0, likelier, rarer)).T @ self._terms
        moments = (rarer / (1 + small)).T @ self._powers
        order = np.arange(self.degree + 1)
        hessian = moments[:, order[:, None] + order] * (1 + 1e-12 * np.eye(len(order)))
        step = np.linalg.solve(hessian, score[:, :, None])[:, :, 0]
        return loss, step.T, np.abs((step * score).sum(axis=1))
