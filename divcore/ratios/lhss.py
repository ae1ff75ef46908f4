"""Least-squares hetero-distributional subspace search: uLSIF on the best few directions.

Sugiyama et al. (2011), Neural Networks 24, 183-198. The subspace climbs the gradient of uLSIF's
objective, from the directions in which the means and covariances differ most.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.ratios.counts import Counts
from divcore.ratios.kernels import gaussian, principal_axes, squared_distances
from divcore.ratios.learner import Learner

_STEPS = 8


class Lhss(Learner):
    """A split's coefficients are the kernels' weights, followed by its directions."""

    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        return np.array([0.1])

    def fit(self, counts: Counts, penalties: Floats) -> Floats:
        return self._search(counts, penalties, _STEPS + self.settings.effort)

    def path(self, counts: Counts, penalties: Floats) -> Sequence[Floats]:
        coefficients = self._search(*counts.for_each(penalties), _STEPS)
        return np.hsplit(self.predict(coefficients), len(penalties))

    def _search(self, counts: Counts, penalties: Floats, steps: int) -> Floats:
        p, q = (share.T for share in counts.shares)
        basis = self._start(p, q)
        state = (basis, *self._evaluate(basis, p, q, penalties))
        step = np.full((len(counts), 1, 1), 0.3)
        for _ in range(steps):
            basis, _, objective, slope = state
            trial = np.linalg.qr(basis + step * slope)[0]
            tried = (trial, *self._evaluate(trial, p, q, penalties))
            better = tried[2] > objective + 1e-12
            for kept, new in zip(state, tried, strict=True):
                kept[better] = new[better]
            step *= np.where(better, 1.3, 0.4)[:, None, None]
        return np.hstack([state[1], state[0].reshape(len(counts), -1)]).T

    def predict(self, coefficients: Floats, points: Floats | None = None) -> Floats:
        size = len(self.penalised)
        basis = coefficients[size:].T.reshape(coefficients.shape[1], -1, self._dimensions)
        scores = self._scores[0] if points is None else points @ self._axes
        values = self._kernels(scores, basis) @ coefficients[:size].T[:, :, None]
        return np.asarray(self.offset + values[:, :, 0].T)

    @staticmethod
    def default_widths(nodes: Floats, centres: Floats, count: int) -> Floats:
        """Its distances are within a subspace of a few directions."""
        return np.geomspace(2.8, 0.7, count) * ((nodes @ principal_axes(nodes)).std() or 1)

    def used(self, penalty: float, counts: Counts, coefficients: Floats) -> dict[str, Any]:
        """With the orthonormal directions, a column each."""
        directions = self._axes @ coefficients[len(self.penalised) :].reshape(-1, self._dimensions)
        subspace = {"components": self._dimensions, "directions": directions}
        return super().used(penalty, counts, coefficients) | subspace

    def _kernels(self, scores: Floats, basis: Floats) -> Floats:
        squares = squared_distances(scores @ basis, self._scores[1] @ basis)
        return self.with_baseline(gaussian(squares, self.sigma))

    def _start(self, p: Floats, q: Floats) -> Floats:
        scores = self._scores[0] - self._scores[0].mean(axis=0)
        scores /= np.sqrt((scores**2).mean()) or 1
        shift = ((p - q) @ scores)[:, :, None]
        spread = (scores.T * (p - q)[:, None, :]) @ scores
        vectors = np.linalg.eigh(shift * shift.swapaxes(1, 2) + spread @ spread / 2)[1]
        return np.array(vectors[:, :, -self._dimensions :])

    def _evaluate(
        self, basis: Floats, p: Floats, q: Floats, penalties: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """uLSIF's coefficients, its objective, and the unit direction in which that rises."""
        nodes, centres = self._scores
        design = self._kernels(nodes, basis)
        target = ((p - self.offset * q)[:, None, :] @ design)[:, 0]
        weights = self.ridge((design.swapaxes(1, 2) * q[:, None, :]) @ design, target, penalties).T
        pull = design[:, :, -len(centres) :] * weights[:, None, -len(centres) :]
        pull *= (p - q * (self.offset + (design @ weights[:, :, None])[:, :, 0]))[:, :, None]
        near, far = nodes @ basis, centres @ basis
        slope = nodes.T @ (pull @ far - pull.sum(axis=2)[:, :, None] * near)
        slope += centres.T @ (pull.swapaxes(1, 2) @ near - pull.sum(axis=1)[:, :, None] * far)
        slope -= basis @ (basis.swapaxes(1, 2) @ slope)
        slope /= np.linalg.norm(slope, axis=(1, 2), keepdims=True) + 1e-12
        return weights, (target * weights).sum(axis=1), slope

    @cached_property
    def _axes(self) -> Floats:
        return principal_axes(self.nodes)

    @cached_property
    def _scores(self) -> tuple[Floats, Floats]:
        return self.nodes @ self._axes, self.centres @ self._axes

    @property
    def _dimensions(self) -> int:
        available = self._axes.shape[1]
        return int(min(self.settings.dimensions or min(int(available**0.5), 3), available))
