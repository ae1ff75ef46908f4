"""Lesson 1: from two known densities to their ratio, its penalty, and the area that results."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.divergences.functions import Divergence, as_divergence
from divcore.results import Result
from divcore.studies.distributions import Distribution, true_divergence
from divcore.wording import number

# Ratios beyond this factor count as lopsided. The share of the area that they give tells fs apart.
LOPSIDED = 3
_POINTS, _REACH_IN_SDS = 4801, 4.5


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy(Result):
    """Both densities at evenly spaced ``points``, and the divergence over the whole line."""

    divergence: Divergence
    points: Floats
    p: Floats
    q: Floats
    value: float
    notes: tuple[str, ...] = ()

    @property
    def ratio(self) -> Floats:
        return self.p / self.q

    @property
    def integrand(self) -> Floats:
        return self.q * self.divergence(self.ratio)

    @property
    def area(self) -> float:
        """The part of the divergence that lies within ``points``."""
        return float(np.trapezoid(self.integrand, self.points))

    @property
    def tilted(self) -> bool:
        """Whether the penalty is f less its tangent at 1, and so not the formula itself."""
        two = np.array([2.0])
        return not np.allclose(self.divergence(two), self.divergence.f(two))

    def sentences(self) -> list[str]:
        label = self.divergence.label
        if np.array_equal(self.p, self.q):
            return [
                f"The {label} is 0.",
                "P and Q are the same, so the ratio is 1 everywhere and nothing is penalised.",
            ]
        far_out = "where values hardly ever fall but this f punishes the ratio hardest"
        if np.isinf(self.value):
            return [
                f"The {label} is infinite.",
                f"It comes from far out, {far_out}.",
            ]
        if self.area < 0.95 * self.value:
            return [
                f"The {label} is {number(self.value)}.",
                f"The area in step 4 is only {number(self.area)}. The rest lies further out, "
                f"{far_out}.",
            ]
        return [f"The {label} is {number(self.value)}: the area in step 4.", *self._shares()]

    def _shares(self) -> list[str]:
        share = self.integrand / self.integrand.sum()
        sides = f"{share[self.p > self.q].sum():.0%} of it comes from where P is the more common."
        lopsided = np.abs(np.log(self.ratio)) > np.log(LOPSIDED)
        values = (self.p + self.q)[lopsided].sum() / (self.p + self.q).sum()
        if values < 0.005:
            return [sides]
        return [
            sides,
            f"Places where one density is over {LOPSIDED} times the other hold {values:.0%} "
            f"of the values, and give {share[lopsided].sum():.0%} of the area.",
        ]


def anatomy(mean: float, sd: float, divergence: str | Divergence) -> Anatomy:
    """A Gaussian P with this mean and SD against a standard Gaussian Q.

    Examples
    --------
    >>> anatomy(1, 1, "kl").sentences()[0]
    'The symmetric Kullback-Leibler divergence is 1: the area in step 4.'
    """
    p, q = Distribution(location=mean, scale=sd), Distribution()
    reach = _REACH_IN_SDS * np.array([-1, 1])
    ends = np.concatenate([reach, mean + sd * reach])
    points = np.linspace(ends.min(), ends.max(), _POINTS)
    densities = np.exp(p.log_density(points)), np.exp(q.log_density(points))
    return Anatomy(as_divergence(divergence), points, *densities, true_divergence(p, q, divergence))
