"""Moment matching for r = exp(polynomial), with Qin's optimal moment function.

The paper's equations (3) to (5) are then the score equations of a logistic regression of the
label on the polynomial's terms, so Newton's method solves a whole batch of splits together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.divergences.estimators import Estimand
from divcore.ratios.counts import Counts
from divcore.ratios.protocol import RatioModel, VariableMethod, direct_estimates
from divcore.resampling.splits import Splits

# In robust SDs. The square of a value further out would swamp the Hessian.
_FURTHEST = 1e4
_LARGEST_LOG_RATIO = 40.0
_MOST_STEPS = 60
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class MomentRatio(VariableMethod):
    """log r as a polynomial of this degree."""

    degree: int
    caveats = ("The estimate relies on the ratio model; the p-value does not.",)

    def prepare(
        self, pooled: Pooled, rng: np.random.Generator, bandwidth_factor: float = 1.0
    ) -> "MomentModel":
        return MomentModel(pooled, self.degree)


class MomentModel(RatioModel):
    """Past ``most_cells`` levels, neighbours merge. The model is trusted beyond either sample."""

    def __init__(self, pooled: Pooled, degree: int, most_cells: int = 1024) -> None:
        self.pooled, self._edges = pooled, pooled.cut(most_cells)
        self._totals = np.diff(self._edges)[:, None]
        self.degree = min(degree, self.row_elements - 1)
        means = self._standardise(pooled.runs.means(self._edges))
        # Products of two terms are the higher powers, so these give the Hessian too.
        self._powers = np.vander(means, 2 * self.degree + 1, increasing=True)
        self._terms = np.ascontiguousarray(self._powers[:, : self.degree + 1])

    @property
    def row_elements(self) -> int:
        return len(self._totals)

    def notes(self, names: tuple[str, str]) -> Iterator[str]:
        in_x = Counts.of(self.pooled.observed, self._edges).x.astype(float)
        if self.degree and self._evaluate(self._observed, in_x)[0][0] <= 1e-3:
            yield "The ratio model separates the samples completely, so its ratio is unbounded."

    def estimates(self, splits: Splits, estimands: Sequence[Estimand]) -> list[Floats]:
        counts = Counts.of(splits, self._edges)
        return direct_estimates(self.at_cells(counts), counts, splits, estimands, trusted=True)

    def at_cells(self, counts: Counts) -> Floats:
        """Each split's ratio: shape (cells, splits)."""
        return _ratio(self._terms @ self._fit(counts), *counts.sizes)

    def at(self, points: Floats) -> Floats:
        terms = np.vander(self._standardise(points), self.degree + 1, increasing=True)
        return _ratio(terms @ self._observed[:, 0], *self.pooled.sizes)

    @cached_property
    def _observed(self) -> Floats:
        return self._fit(Counts.of(self.pooled.observed, self._edges))

    def _standardise(self, values: Floats) -> Floats:
        return np.clip(self.pooled.standardise(values), -_FURTHEST, _FURTHEST)

    def _fit(self, counts: Counts) -> Floats:
        """Coefficients of the log odds, a column a split. A step that does not help is halved."""
        in_x, best = counts.x.astype(float), np.zeros((self.degree + 1, len(counts)))
        best[0] = np.log(np.divide(*counts.sizes))
        step, loss = np.zeros_like(best), np.full(len(counts), np.inf)
        active = np.arange(len(counts))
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


def _ratio(log_odds: Floats, n_x: Ints | int, n_y: Ints | int) -> Floats:
    odds = np.exp(np.clip(log_odds, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
    return np.asarray(odds * (n_y / n_x))
