"""The alternatives that the combined test's parts and weights were chosen on.

None is among those of ``benchmarks.power``, which runs these too if given ``tuning``.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats
from divcore.studies.distributions import Distribution
from divcore.studies.settings import Setting, Source

GAUSSIAN = Distribution()


@dataclass(frozen=True)
class Contaminated:
    """A standard Gaussian, with a ``share`` of its values from another Gaussian."""

    share: float
    mean: float
    sd: float

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        values = rng.normal(size=n)
        return np.where(rng.random(n) < self.share, self.mean + self.sd * values, values)


@dataclass(frozen=True)
class Latencies:
    """A ``share`` of lognormal values, times a ``factor`` past the quantile ``start``; else 0."""

    share: float = 1.0
    factor: float = 1.0
    start: float = 0.0

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        quantiles = rng.random(n)
        values = np.exp(ndtri(quantiles)) * np.where(quantiles >= self.start, self.factor, 1)
        return np.where(rng.random(n) < self.share, values, 0)


def _t(freedom: float, mean: float = 0, sd: float = 1) -> Distribution:
    return Distribution("t", mean, sd, freedom)


def _of(family: str, shape: float, scale: float = 1) -> Distribution:
    return Distribution(family, scale=scale, shape=shape)


_KINDS: dict[str, list[tuple[Source, Source, int, int]]] = {
    "Shift": [
        (GAUSSIAN, Distribution(location=0.75), 25, 25),
        (GAUSSIAN, Distribution(location=0.28), 150, 150),
        (GAUSSIAN, Distribution(location=0.5), 30, 120),
        (GAUSSIAN, Distribution(location=0.7), 15, 60),
        (_t(10), _t(10, 0.38), 80, 80),
        (_t(4), _t(4, 0.45), 40, 40),
        (_t(6), _t(6, 0.15), 500, 500),
        (_t(7), _t(7, 0.27), 150, 150),
        (_of("gamma", 2), _of("gamma", 2, 1.3), 80, 80),
        (_of("gamma", 0.8), _of("gamma", 0.8, 1.35), 200, 200),
        (_of("poisson", 1.2), _of("poisson", 1.65), 80, 80),
    ],
    "Spread": [
        (GAUSSIAN, Distribution(scale=1.9), 25, 25),
        (GAUSSIAN, Distribution(scale=1.28), 150, 150),
        (GAUSSIAN, Distribution(scale=0.6), 30, 120),
        (GAUSSIAN, Distribution(scale=1.5), 30, 120),
        (_t(10), _t(10, 0, 1.45), 80, 80),
        (_t(4), _t(4, 0, 1.35), 200, 200),
        (_t(7), _t(7, 0, 1.17), 500, 500),
    ],
    "Shift and spread": [
        (GAUSSIAN, Distribution("gaussian", 0.3, 1.3), 80, 80),
        (GAUSSIAN, Distribution("gaussian", 0.5, 1.6), 30, 30),
        (_t(8), _t(8, 0.15, 1.2), 200, 200),
        (_t(4), _t(4, 0.3, 1.3), 80, 80),
        (_of("gamma", 4), _of("gamma", 2.5, 1.6), 150, 150),
    ],
    "Skew": [
        (GAUSSIAN, _of("skew_normal", 4), 200, 200),
        (GAUSSIAN, _of("skew_normal", -2.2), 600, 600),
        (GAUSSIAN, _of("skew_normal", 10), 120, 120),
        (GAUSSIAN, Distribution("gamma", -(6**0.5), 6**-0.5, 6), 250, 250),
    ],
    "Heavy tails": [
        (GAUSSIAN, _t(3.5), 200, 200),
        (GAUSSIAN, _t(6), 800, 800),
        (GAUSSIAN, Distribution("laplace"), 200, 200),
        (GAUSSIAN, _t(2.5, 0, 1.6), 300, 300),
    ],
    "Two peaks": [
        (GAUSSIAN, _of("two_peaks", 3.5), 120, 120),
        (GAUSSIAN, _of("two_peaks", 6), 40, 40),
        (GAUSSIAN, _of("two_peaks", 2.3), 800, 800),
    ],
    "Narrow peak": [
        (GAUSSIAN, _of("side_peak", 0.16), 250, 250),
        (GAUSSIAN, _of("side_peak", 0.33), 60, 60),
        (GAUSSIAN, _of("side_peak", 0.2), 150, 150),
        (GAUSSIAN, _of("side_peak", 0.08), 900, 900),
        (GAUSSIAN, Contaminated(0.2, 0, 0.1), 150, 150),
        (GAUSSIAN, Contaminated(0.1, -0.5, 0.05), 400, 400),
        (GAUSSIAN, Contaminated(0.08, -1.6, 0.15), 300, 300),
    ],
    "Far tail": [
        (GAUSSIAN, Contaminated(0.006, 8, 1), 2000, 2000),
        (GAUSSIAN, Contaminated(0.04, -6, 1), 300, 300),
        (GAUSSIAN, Contaminated(0.02, 8, 1), 2000, 150),
        (Latencies(), Latencies(1, 2, 0.99), 2000, 2000),
    ],
    "Mostly zeros": [
        (Latencies(0.3), Latencies(0.43), 150, 150),
        (Latencies(0.2), Latencies(0.2, 2.2), 200, 200),
    ],
}


def tuning_alternatives() -> Iterator[Setting]:
    """The settings, each with its kind as the scenario and its number as the parameter."""
    for kind, rows in _KINDS.items():
        yield from (Setting(*row, kind, number) for number, row in enumerate(rows))
