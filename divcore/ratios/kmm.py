"""Kernel mean matching: reweigh y so that its kernel mean is that of x.

Huang et al. (2007), NIPS 19. Minimise |sum((q r - p) k(., node))|^2 + penalty |a|^2, in the
kernel's own norm.
"""

from functools import cached_property, partial

import numpy as np
import scipy

from divcore.arrays import Floats
from divcore.ratios.counts import Counts
from divcore.ratios.kernels import inverse_root, kernel, top_eigenvalue
from divcore.ratios.learner import DirectLearner, Solver

# The norm is measured at this many nodes, so that there is no nodes x nodes matrix.
_LANDMARKS = 100
_STIFF = 1e4


class Kmm(DirectLearner):
    """The plain form, which is a ridge regression."""

    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        matched = self._witness.T @ (self.design - self.design.mean(axis=0)) / len(self.nodes)
        return np.multiply(top_eigenvalue(matched.T @ matched), [0.3, 3e-3])

    def divergence(self, ratio: Floats, p: Floats, q: Floats) -> Floats:
        """Adds a lower bound for what is left unmatched: no weights on y reach an x beyond it."""
        centred = self._witness - self._witness.mean(axis=0)
        spread = top_eigenvalue(centred.T @ centred / len(centred))
        left = ((centred.T @ (p - q * ratio)) ** 2).sum(axis=0) / (2 * spread)
        return np.asarray(super().divergence(ratio, p, q) + left)

    def solver(self, counts: Counts) -> Solver:
        """Least squares, with a matrix and a target for each split."""
        p, q = counts.shares
        members = (np.flatnonzero(column) for column in q.T)
        matrices = [
            self._witness[rows].T @ (self.design[rows] * share[rows, None])
            for rows, share in zip(members, q.T, strict=True)
        ]
        targets = (p - self.offset * q).T @ self._witness
        return partial(self._solve, counts, np.array(matrices), targets)

    def _solve(self, counts: Counts, matrix: Floats, target: Floats, penalties: Floats) -> Floats:
        across = matrix.swapaxes(1, 2)
        return self.ridge(across @ matrix, (across @ target[:, :, None])[:, :, 0], penalties)

    @cached_property
    def _witness(self) -> Floats:
        """Z, with Z Z' the kernel matrix of the nodes."""
        landmarks = self.nodes[:: -(-len(self.nodes) // _LANDMARKS)]
        return kernel(self.nodes, landmarks, self.sigma) @ inverse_root(landmarks, self.sigma)


class ConstrainedKmm(Kmm):
    """No coefficient is negative, and r averages within 1 / sqrt(n) of 1 over y."""

    def _solve(self, counts: Counts, matrix: Floats, target: Floats, penalties: Floats) -> Floats:
        nnls, ridge = scipy.optimize.nnls, np.diag(self.penalised)
        means, solutions = counts.shares[1].T @ self.design, []
        problems = zip(matrix, target, means, penalties, counts.sizes[1] ** -0.5, strict=True)
        for rows, wanted, mean, penalty, slack in problems:
            rows, wanted = np.vstack([rows, penalty**0.5 * ridge]), np.append(wanted, 0 * mean)
            best = nnls(rows, wanted, maxiter=30 * len(mean))[0]
            bound = np.clip(mean @ best, 1 - slack, 1 + slack)
            # The problem is convex, so if the free optimum breaks a bound, the true one is on it.
            if bound != mean @ best:
                rows, wanted = np.vstack([rows, _STIFF * mean]), np.append(wanted, _STIFF * bound)
                best = nnls(rows, wanted, maxiter=30 * len(mean))[0]
            solutions.append(best)
        return np.array(solutions).T
