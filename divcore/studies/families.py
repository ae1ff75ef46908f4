"""Families of distributions to simulate from, each before it is shifted and scaled.

Two densities are written out: the Gaussian, so that the opening page need not wait for
``scipy.stats`` to load, and the Laplace, whose logarithm in SciPy underflows in the tails.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.random import Generator

from divcore.arrays import Floats


@dataclass(frozen=True)
class Shape:
    """A family's own parameter, with the range and step of its slider."""

    label: str
    default: float
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class Family:
    """``draw(rng, n, shape)`` and ``log_density(z, shape)``.

    A ``standardised`` family has mean 0 and SD 1. A ``discrete`` one lives on 0, 1, 2, ...
    """

    name: str
    label: str
    draw: Callable[[Generator, int, float], Floats]
    log_density: Callable[[Floats, float], Floats]
    shape: Shape | None = None
    standardised: bool = True
    discrete: bool = False

    @property
    def terms(self) -> tuple[str, str]:
        """What its location and its scale are called."""
        return ("mean", "SD") if self.standardised else ("shift", "scale")


def _log_normal(z: Floats, mean: float = 0.0, sd: float = 1.0) -> Floats:
    return np.asarray(-0.5 * ((z - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi)))


def _skew_moments(slant: float) -> tuple[float, float]:
    mean = np.sqrt(2 / np.pi) * slant / np.hypot(1, slant)
    return mean, np.sqrt(1 - mean**2)


def _draw_skew(rng: Generator, n: int, slant: float) -> Floats:
    mean, sd = _skew_moments(slant)
    folded, free = rng.standard_normal((n, 2)).T
    return np.asarray(((slant * np.abs(folded) + free) / np.hypot(1, slant) - mean) / sd)


def _log_skew(z: Floats, slant: float) -> Floats:
    mean, sd = _skew_moments(slant)
    return np.asarray(scipy.stats.skewnorm.logpdf(z, slant, -mean / sd, 1 / sd))


def _mixture(name: str, label: str, shape: Shape, parts: Callable[[float], object]) -> Family:
    """A standardised mixture of Gaussians; ``parts(shape)`` gives weights, means and SDs."""

    def standardised(value: float) -> tuple[Floats, Floats, Floats]:
        weights, means, sds = np.array(parts(value), dtype=float)
        means -= weights @ means
        sd = np.sqrt(weights @ (means**2 + sds**2))
        return weights, means / sd, sds / sd

    def draw(rng: Generator, n: int, value: float) -> Floats:
        weights, means, sds = standardised(value)
        part = rng.choice(len(weights), size=n, p=weights)
        return np.asarray(rng.normal(means[part], sds[part]))

    def log_density(z: Floats, value: float) -> Floats:
        terms = [np.log(w) + _log_normal(z, m, s) for w, m, s in np.transpose(standardised(value))]
        return np.asarray(np.logaddexp.reduce(terms))

    return Family(name, label, draw, log_density, shape)


FAMILIES = {
    family.name: family
    for family in (
        Family(
            "gaussian",
            "Gaussian",
            lambda rng, n, _: rng.normal(size=n),
            lambda z, _: _log_normal(z),
        ),
        Family(
            "t",
            "Student t",
            lambda rng, n, freedom: rng.standard_t(freedom, n) * np.sqrt(1 - 2 / freedom),
            lambda z, freedom: scipy.stats.t.logpdf(z, freedom, scale=np.sqrt(1 - 2 / freedom)),
            Shape("Degrees of freedom", 5.0, 2.5, 30.0, 0.5),
        ),
        Family(
            "skew_normal",
            "Skew normal",
            _draw_skew,
            _log_skew,
            Shape("Slant", 5.0, -50.0, 50.0, 0.5),
        ),
        Family(
            "laplace",
            "Laplace",
            lambda rng, n, _: rng.laplace(0, np.sqrt(0.5), n),
            lambda z, _: -np.sqrt(2) * np.abs(z) - np.log(2) / 2,
        ),
        Family(
            "exponential",
            "Exponential",
            lambda rng, n, _: rng.exponential(size=n),
            lambda z, _: scipy.stats.expon.logpdf(z),
            standardised=False,
        ),
        Family(
            "gamma",
            "Gamma",
            lambda rng, n, k: rng.standard_gamma(k, n),
            lambda z, k: scipy.stats.gamma.logpdf(z, k),
            Shape("Shape", 2.0, 0.5, 20.0, 0.1),
            standardised=False,
        ),
        Family(
            "lognormal",
            "Lognormal",
            lambda rng, n, sd: rng.lognormal(0, sd, n),
            lambda z, sd: scipy.stats.lognorm.logpdf(z, sd),
            Shape("SD of the logarithm", 0.5, 0.1, 2.5, 0.05),
            standardised=False,
        ),
        _mixture(
            "two_peaks",
            "Mixture: two peaks",
            Shape("Separation in peak SDs", 4.0, 0.0, 10.0, 0.1),
            lambda distance: [[0.5, 0.5], [0, distance], [1, 1]],
        ),
        _mixture(
            "side_peak",
            "Mixture: a narrow side peak",
            Shape("Share in the side peak", 0.1, 0.01, 0.5, 0.01),
            lambda share: [[1 - share, share], [0, 1], [1, 0.1]],
        ),
        Family(
            "poisson",
            "Poisson counts",
            lambda rng, n, mean: rng.poisson(mean, n).astype(float),
            lambda z, mean: scipy.stats.poisson.logpmf(z, mean),
            Shape("Mean count", 3.0, 0.1, 50.0, 0.1),
            standardised=False,
            discrete=True,
        ),
    )
}
