"""LSIF and KLIEP, whose coefficients cannot be negative, by multiplicative updates.

Kanamori, Hido and Sugiyama (2009), JMLR 10; Sugiyama et al. (2008), AISM 60. Each update
multiplies a coefficient by the ratio of the two parts of its gradient, which never worsens the
objective and costs two matrix products for a whole batch of splits.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from divcore.arrays import Floats
from divcore.ratios.counts import Counts
from divcore.ratios.learner import Learner

_TUNING_STEPS = 20
_STEPS = 100
_FLOOR = 1e-30


class Nonnegative(Learner):
    """The penalty is on the sum of the coefficients. A fixed baseline of 1 is not possible."""

    @abstractmethod
    def _factor(self, ratio: Floats, p: Floats, q: Floats, fixed: Floats, cost: Floats) -> Floats:
        """What to multiply the coefficients by. It may overwrite ``ratio``."""

    @abstractmethod
    def _fixed(self, p: Floats, q: Floats) -> Floats:
        """The part of the gradient that does not depend on the coefficients."""

    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        return np.multiply(float(self.design[:, -len(self.centres) :].mean()), [0.3, 0.03])

    def fit(self, counts: Counts, penalties: Floats) -> Floats:
        return self._solve(counts, penalties, _STEPS * self.settings.effort)

    def path(self, counts: Counts, penalties: Floats) -> Sequence[Floats]:
        steps = int(_TUNING_STEPS * self.settings.effort**0.5)
        coefficients = self._solve(*counts.for_each(penalties), steps)
        return np.hsplit(self.predict(coefficients), len(penalties))

    def _solve(self, counts: Counts, penalties: Floats, steps: int) -> Floats:
        # The number of steps is fixed, so that no split's fit depends on the rest of its batch.
        p, q = (np.ascontiguousarray(share) for share in counts.shares)
        fixed, cost = self._fixed(p, q), self.penalised[:, None] * penalties + _FLOOR
        coefficients: Floats = np.ones_like(fixed) / (self.design.T @ (p + q)).sum(axis=0)
        coefficients[self.penalised == 0] = 0.5
        # Where x has values and y none the optimum is infinite, which no sample can support.
        most = 10.0 * float(np.add(*counts.sizes)[0])
        for _ in range(steps):
            coefficients *= self._factor(self.design @ coefficients, p, q, fixed, cost)
            np.clip(coefficients, _FLOOR, most, out=coefficients)
        return coefficients


class Lsif(Nonnegative):
    """Minimise sum(q r^2 / 2 - p r) + penalty sum(a)."""

    def _fixed(self, p: Floats, q: Floats) -> Floats:
        return self.design.T @ p

    def _factor(self, ratio: Floats, p: Floats, q: Floats, fixed: Floats, cost: Floats) -> Floats:
        return fixed / (self.design.T @ np.multiply(ratio, q, out=ratio) + cost)


class Kliep(Nonnegative):
    """Maximise sum(p log r - q r) - penalty sum(a). With no penalty, r then averages 1 over y."""

    def divergence(self, ratio: Floats, p: Floats, q: Floats) -> Floats:
        """The Kullback-Leibler divergence."""
        return np.asarray((p * np.log(np.maximum(ratio, _FLOOR)) - q * ratio).sum(axis=0) + 1)

    def _fixed(self, p: Floats, q: Floats) -> Floats:
        return self.design.T @ q

    def _factor(self, ratio: Floats, p: Floats, q: Floats, fixed: Floats, cost: Floats) -> Floats:
        return self.design.T @ np.divide(p, ratio, out=ratio) / (fixed + cost)
