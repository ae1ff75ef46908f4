"""Pairs of distributions with known divergences: one set to tune on, and one to publish."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.stats import beta, cauchy, expon, gamma, laplace, lognorm, norm, poisson, t, uniform

from divcore.arrays import Floats
from divcore.divergences.functions import DIVERGENCES


class Mixture:
    """SciPy's frozen distributions, each after its weight."""

    def __init__(self, *parts: Any) -> None:
        self.weights, self.parts = np.array(parts[::2]), parts[1::2]

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        counts = random_state.multinomial(size, self.weights)
        drawn = (
            part.rvs(size=count, random_state=random_state)
            for part, count in zip(self.parts, counts, strict=True)
        )
        return np.concatenate(list(drawn))

    def cdf(self, points: Floats) -> Floats:
        return np.asarray(self.weights @ [part.cdf(points) for part in self.parts])

    def ppf(self, shares: Floats) -> Floats:
        """Every part's quantiles, which is all that a grid needs."""
        return np.concatenate([part.ppf(shares) for part in self.parts])


@dataclass(frozen=True)
class KnownPair:
    """P and Q. They are ``awkward`` if skewed, heavy-tailed or of two scales."""

    p: Any
    q: Any
    awkward: bool = False

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        x, y = (one.rvs(size=n, random_state=rng).astype(float) for one in (self.p, self.q))
        return x, y

    def divergence(self, name: str = "hellinger") -> float:
        """A sum over some 40,000 intervals between quantiles of both."""
        shares = norm.cdf(np.linspace(-6, 6, 20_001))
        cuts = np.union1d(self.p.ppf(shares), self.q.ppf(shares))
        p, q = (
            np.maximum(np.diff(one.cdf(cuts), prepend=0, append=1), 1e-18)
            for one in (self.p, self.q)
        )
        return round(float(q @ DIVERGENCES[name](p / q)), 6)

    def share(self, points: Floats) -> Floats:
        """r / (1 + r) at points that were drawn from either."""
        step = 1e-6 * np.abs(points) + 1e-30
        p, q = (one.cdf(points + step) - one.cdf(points - step) for one in (self.p, self.q))
        return np.asarray(p / (p + q))


_ZERO = stats.randint(0, 1)

TUNING = {
    "Gaussian, equal": KnownPair(norm(), norm()),
    "Gaussian, shift 0.3": KnownPair(norm(), norm(0.3)),
    "Gaussian, shift 1": KnownPair(norm(), norm(1)),
    "Gaussian, shift 3": KnownPair(norm(), norm(3)),
    "Gaussian, SD 2": KnownPair(norm(), norm(0, 2)),
    "Gaussian, shift 3 and SD 2": KnownPair(norm(), norm(3, 2)),
    "One peak against two": KnownPair(norm(0, 5**0.5), Mixture(0.5, norm(-2), 0.5, norm(2))),
    "A side peak": KnownPair(norm(), Mixture(0.85, norm(), 0.15, norm(1, 0.1))),
    "Uniform, shift 0.1": KnownPair(uniform(), uniform(0.1)),
    "Uniform, shift 0.3": KnownPair(uniform(), uniform(0.3)),
    "No overlap": KnownPair(norm(), norm(12)),
    "Poisson, 3 and 5": KnownPair(poisson(3), poisson(5)),
    "Lognormal (log SD 2), equal": KnownPair(lognorm(2), lognorm(2), True),
    "Lognormal (log SD 2), twice": KnownPair(lognorm(2), lognorm(2, 0, 2), True),
    "Lognormal, log SD 0.5 and 1.5": KnownPair(lognorm(0.5), lognorm(1.5), True),
    "Cauchy, shift 1": KnownPair(cauchy(), cauchy(1), True),
    "Gaussian against t (3)": KnownPair(norm(), t(3), True),
    "Gamma, shapes 0.3 and 0.5": KnownPair(gamma(0.3), gamma(0.5), True),
    "Exponential, twice": KnownPair(expon(), expon(0, 2), True),
    "Exponential, shift 0.5": KnownPair(expon(), expon(0.5), True),
    "60% at 1 or 2, the rest near 300": KnownPair(
        Mixture(0.6, norm(1, 0.1), 0.4, norm(300, 50)),
        Mixture(0.6, norm(2, 0.1), 0.4, norm(300, 50)),
        True,
    ),
    "Gaussian, shift 0.1": KnownPair(norm(), norm(0.1)),
    "Gaussian, SD 1.25": KnownPair(norm(), norm(0, 1.25)),
    "Two close peaks": KnownPair(norm(0, 3.25**0.5), Mixture(0.5, norm(-1.5), 0.5, norm(1.5))),
    "Uniform, 1.5 times as wide": KnownPair(uniform(), uniform(0, 1.5)),
    "Exponential, shift 0.1": KnownPair(expon(), expon(0.1), True),
    "5% outliers": KnownPair(norm(), Mixture(0.95, norm(), 0.05, norm(20, 3)), True),
}

PUBLISHED = {
    "Logistic, equal": KnownPair(stats.logistic(), stats.logistic()),
    "Gaussian, shift 0.5": KnownPair(norm(), norm(0.5)),
    "Gaussian, shift 2": KnownPair(norm(), norm(2)),
    "Gaussian, SD 1.5": KnownPair(norm(), norm(0, 1.5)),
    "Gaussian, shift 1 and SD 3": KnownPair(norm(), norm(1, 3)),
    "Laplace, shift 1": KnownPair(laplace(), laplace(1)),
    "Beta (2, 2) against uniform": KnownPair(beta(2, 2), uniform()),
    "Uniform, 1.25 times as wide": KnownPair(uniform(), uniform(0, 1.25)),
    "Two peaks, weights 50% and 25%": KnownPair(
        Mixture(0.5, norm(), 0.5, norm(5)), Mixture(0.25, norm(), 0.75, norm(5))
    ),
    "One peak against three": KnownPair(
        norm(0, 2), Mixture(0.3, norm(-2.5, 0.6), 0.4, norm(0, 0.6), 0.3, norm(2.5, 0.6))
    ),
    "Uniform, no overlap": KnownPair(uniform(), uniform(2)),
    "Binomial (10), 40% and 50%": KnownPair(stats.binom(10, 0.4), stats.binom(10, 0.5)),
    "Pareto (1.5), equal": KnownPair(stats.lomax(1.5), stats.lomax(1.5), True),
    "Pareto, 1 and 2": KnownPair(stats.lomax(1), stats.lomax(2), True),
    "Lognormal (log SD 1), 1.5 times": KnownPair(lognorm(1), lognorm(1, 0, 1.5), True),
    "Lognormal (log SD 3), 10 times": KnownPair(lognorm(3), lognorm(3, 0, 10), True),
    "Lognormal, log SD 1 and 2": KnownPair(lognorm(1), lognorm(2), True),
    "Weibull, shapes 0.5 and 0.8": KnownPair(stats.weibull_min(0.5), stats.weibull_min(0.8), True),
    "Gamma, shapes 2 and 4": KnownPair(gamma(2), gamma(4), True),
    "Exponential, shift 0.2": KnownPair(expon(), expon(0.2), True),
    "t (2), shift 0.7": KnownPair(t(2), t(2, 0.7), True),
    "Cauchy, scale 3": KnownPair(cauchy(), cauchy(0, 3), True),
    "80% near 5 or 6, the rest near 2000": KnownPair(
        Mixture(0.8, norm(5, 0.5), 0.2, norm(2000, 400)),
        Mixture(0.8, norm(6, 0.5), 0.2, norm(2000, 400)),
        True,
    ),
    "30% or 50% zeros, the rest lognormal": KnownPair(
        Mixture(0.3, _ZERO, 0.7, lognorm(1.5)), Mixture(0.5, _ZERO, 0.5, lognorm(1.5)), True
    ),
}
