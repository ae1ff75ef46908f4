"""Unconstrained least-squares importance fitting, plain and relative.

Kanamori, Hido and Sugiyama (2009), JMLR 10; Yamada et al. (2013), Neural Computation 25. With
weights w = mix p + (1 - mix) q on the nodes, minimise sum(w r^2 / 2 - p r) + penalty |a|^2 / 2.
"""

from functools import partial

import numpy as np

from divcore.arrays import Floats
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.kernels import top_eigenvalue
from divcore.ratios.learner import DirectLearner, Solver
from divcore.ratios.tuning import GivenFolds


class Ulsif(DirectLearner):
    """The penalty is a ridge, and the leave-one-out loss has a closed form."""

    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        centred = self.design - self.design.mean(axis=0)
        return np.multiply(top_eigenvalue(centred.T @ centred / len(centred)), [1, 0.03])

    def solver(self, counts: Counts) -> Solver:
        return partial(self.ridge, *self._equations(counts))

    def losses(self, counts: Counts, penalties: Floats, folds: Folds) -> Floats:
        """Drop one value's term from the objective, by the Sherman-Morrison formula."""
        if isinstance(folds, GivenFolds):
            return super().losses(counts, penalties, folds)
        ratio, leverage = self._ratios_and_leverages(counts, penalties)
        (n_x, n_y), mix = (n[:, None, None] for n in counts.sizes), self.settings.mix
        # At a node where a sample has no value its formula means nothing, and has no weight.
        at_x = (ratio - leverage / n_x) / np.maximum(1 - leverage * (mix / n_x), 1e-12)
        at_y = ratio / np.maximum(1 - leverage * ((1 - mix) / n_y), 1e-12)
        p, q = (share.T[:, :, None] for share in counts.shares)
        return np.asarray(self.loss(at_x, at_y, p, q).sum(axis=1).T)

    def _ratios_and_leverages(self, counts: Counts, penalties: Floats) -> tuple[Floats, Floats]:
        """r and k' (H + penalty)^-1 k at each node, with shape (splits, nodes, penalties)."""
        gram, target = self._equations(counts)
        if self.settings.baseline == "fitted":
            # The ridge skips the baseline, so no one rotation serves every penalty.
            inverses = np.linalg.inv(
                gram + penalties[:, None, None, None] * np.diag(self.penalised)
            )
            solved = self.design @ inverses
            ratio = np.einsum("lsnb,sb->snl", solved, target)
            return ratio, np.einsum("lsnb,nb->snl", solved, self.design)
        values, vectors = np.linalg.eigh(gram)
        rotated, inverse = self.design @ vectors, 1 / (values[:, :, None] + penalties)
        ratio = self.offset + rotated @ (vectors.swapaxes(1, 2) @ target[:, :, None] * inverse)
        return ratio, np.square(rotated, out=rotated) @ inverse

    def _equations(self, counts: Counts) -> tuple[Floats, Floats]:
        """H and h of the normal equations, a split at a time along the first axis."""
        p, q = counts.shares
        weights = q + self.settings.mix * (p - q)
        return self.gram(weights), (p - self.offset * weights).T @ self.design
