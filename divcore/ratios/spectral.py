"""The spectral series estimator of Izbicki, Lee and Schafer (2014), AISTATS.

r is a series in the leading eigenfunctions of the kernel under q. They are orthonormal under q,
so each coefficient is a mean over x. They are found within the span of the centres (Nyström),
which is exact when every row is a centre.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.ratios.counts import Counts
from divcore.ratios.kernels import eigenpairs, inverse_root, kernel
from divcore.ratios.learner import Learner

_LEAST_EIGENVALUE = 1e-9


class Spectral(Learner):
    """The penalty is 1 over the number of terms."""

    def features(self, points: Floats) -> Floats:
        return kernel(points, self.centres, self.sigma) @ self._root

    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        return np.asarray(1 / np.unique(np.minimum([3, 7, 16, 40], sum(sizes) // 2)))

    def fit(self, counts: Counts, penalties: Floats) -> Floats:
        return self._series(*self._terms(counts), penalties[:, None])

    def path(self, counts: Counts, penalties: Floats) -> Sequence[Floats]:
        terms = self._terms(counts)
        return [self.predict(self._series(*terms, each)) for each in penalties]

    def used(self, penalty: float, counts: Counts, coefficients: Floats) -> dict[str, Any]:
        """The number of terms, of which the rows of y may support fewer than were asked for."""
        used = super().used(penalty, counts, coefficients)
        del used["penalty"], used["coefficients"]
        most = len(eigenpairs(self.gram(counts.shares[1])[0], _LEAST_EIGENVALUE)[0])
        return used | {"components": min(round(1 / penalty), most)}

    def _terms(self, counts: Counts) -> tuple[Floats, Floats]:
        """Each split's eigenvectors, largest first, and their coefficients."""
        p, q = counts.shares
        values, vectors = np.linalg.eigh(self.gram(q))
        means = ((p - self.offset * q).T @ self.design)[:, None, :] @ vectors
        usable = values > _LEAST_EIGENVALUE * values[:, -1:]
        return vectors[:, :, ::-1], (means[:, 0] / np.where(usable, values, np.inf))[:, ::-1]

    def _series(self, vectors: Floats, weights: Floats, penalty: Floats) -> Floats:
        kept = weights * (np.arange(weights.shape[1]) < np.rint(1 / penalty))
        return np.asarray((vectors @ kept[:, :, None])[:, :, 0].T)

    @cached_property
    def _root(self) -> Floats:
        return inverse_root(self.centres, self.sigma)
