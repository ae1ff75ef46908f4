"""The spectral series estimator of Izbicki, Lee and Schafer (2014), AISTATS.

r is a series in the leading eigenfunctions of the kernel under q. They are orthonormal under q,
so each coefficient is a mean over x. They are found within the span of the centres (Nyström),
which is exact when every row is a centre.
"""

from functools import cached_property, partial
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.ratios.counts import Counts
from divcore.ratios.kernels import eigenpairs, inverse_root, kernel
from divcore.ratios.learner import DirectLearner, Solver

_LEAST_EIGENVALUE = 1e-9


class Spectral(DirectLearner):
    """The penalty is 1 over the number of terms."""

    def features(self, points: Floats) -> Floats:
        return kernel(points, self.centres, self.sigma) @ self._root

    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        return np.asarray(1 / np.unique(np.minimum([3, 7, 16, 40], sum(sizes) // 2)))

    def used(self, penalty: float, counts: Counts, coefficients: Floats) -> dict[str, Any]:
        """The number of terms, of which the rows of y may support fewer than were asked for."""
        used = super().used(penalty, counts, coefficients)
        del used["penalty"], used["coefficients"]
        most = len(eigenpairs(self.gram(counts.shares[1])[0], _LEAST_EIGENVALUE)[0])
        return used | {"components": min(round(1 / penalty), most)}

    def solver(self, counts: Counts) -> Solver:
        """Cuts short the series in each split's eigenvectors, the largest first."""
        p, q = counts.shares
        values, vectors = np.linalg.eigh(self.gram(q))
        means = ((p - self.offset * q).T @ self.design)[:, None, :] @ vectors
        usable = values > _LEAST_EIGENVALUE * values[:, -1:]
        weights = means[:, 0] / np.where(usable, values, np.inf)
        return partial(self._series, vectors[:, :, ::-1], weights[:, ::-1])

    def _series(self, vectors: Floats, weights: Floats, penalties: Floats) -> Floats:
        kept = weights * (np.arange(weights.shape[1]) < np.rint(1 / penalties[:, None]))
        return np.asarray((vectors @ kept[:, :, None])[:, :, 0].T)

    @cached_property
    def _root(self) -> Floats:
        return inverse_root(self.centres, self.sigma)
