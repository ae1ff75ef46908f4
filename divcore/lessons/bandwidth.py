"""Lesson 2: the same two samples smoothed too little, too much, and by Sheather and Jones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.arrays import Floats
from divcore.divergences.functions import TINY
from divcore.options import generator
from divcore.results import Result
from divcore.studies.distributions import Distribution, true_divergence
from divcore.studies.settings import Setting
from divcore.univariate.statistics import PooledSamples, as_method
from divcore.wording import number

FACTORS = (0.1, 0.15, 0.25, 0.4, 0.6, 1.0, 1.5, 2.5, 4.0, 6.0, 10.0)
# Peaks this far apart make the bandwidth matter more to the divergence than the samples' luck does.
SOURCES = Distribution("two_peaks", shape=6.0), Distribution()
# Far wider than the samples, so that the error counts what a wide kernel spills.
POINTS = np.linspace(-12, 12, 4801)
TRUTH = np.exp([source.log_density(POINTS) for source in SOURCES])

_METHOD = as_method("hellinger", "numerical")
_NEARLY_BEST = 1.2
_EMPTY = 1e-6
_CANCELLING = "It is close only because errors cancel: noise raises it, and blur lowers it."


@dataclass(frozen=True, eq=False)
class Smoothed:
    """Both KDEs at ``POINTS`` with their bandwidths, and the divergence between them."""

    bandwidths: Floats
    densities: Floats
    estimate: float

    @property
    def ratio(self) -> Floats:
        """Undefined where no bump of either sample reaches."""
        p, q = np.maximum(self.densities, TINY)
        return np.where(np.maximum(p, q) > _EMPTY, p / q, np.nan)

    @cached_property
    def error(self) -> float:
        """The share of a KDE's area that is not under the true density, averaged over both."""
        return float(1 - np.trapezoid(np.minimum(self.densities, TRUTH), POINTS).mean())


@dataclass(frozen=True, eq=False, repr=False)
class Smoothing(Result):
    """Two samples, smoothed with each of ``FACTORS``. The sentences are about ``factor``."""

    samples: tuple[Floats, Floats]
    by_factor: dict[float, Smoothed]
    true_value: float
    factor: float = 1.0
    notes: tuple[str, ...] = ()

    @property
    def chosen(self) -> Smoothed:
        return self.by_factor[self.factor]

    def sentences(self) -> list[str]:
        chosen, (a, b) = self.chosen, self.chosen.bandwidths
        rule = f" (Sheather-Jones: {self.by_factor[1].error:.0%})" if self.factor != 1 else ""
        return [
            self._judgement(),
            f"Bandwidths of {number(a, 2)} for A and {number(b, 2)} for B put {chosen.error:.0%} "
            f"of the area in the wrong place{rule}.",
            f"The {_METHOD.divergence.label} comes out as {number(chosen.estimate, 2)}; "
            f"the truth is {number(self.true_value, 2)}.",
            *([_CANCELLING] if self._close_by_accident() else []),
        ]

    def _is_about_right(self, smoothed: Smoothed) -> bool:
        return smoothed.error <= _NEARLY_BEST * min(each.error for each in self.by_factor.values())

    def _close_by_accident(self) -> bool:
        """Whether poor curves give a better divergence than some good ones do."""
        good = [each for each in self.by_factor.values() if self._is_about_right(each)]
        miss = max(abs(each.estimate - self.true_value) for each in good)
        return self.chosen not in good and abs(self.chosen.estimate - self.true_value) < miss

    def _judgement(self) -> str:
        """By the error on these samples, so Sheather-Jones is not called right by decree."""
        best = min(self.by_factor, key=lambda factor: self.by_factor[factor].error)
        if self._is_about_right(self.chosen):
            return "About right: no bandwidth does much better on these samples."
        if self.factor < best:
            return "Too narrow: the curves follow chance, and the ratio invents differences."
        return "Too wide: the peaks blur, and the ratio misses real differences."


def smoothing(n: int, seed: int) -> Smoothing:
    """n values from two peaks (A) and from one (B), smoothed with multiples of Sheather-Jones.

    Examples
    --------
    >>> by_factor = smoothing(200, seed=0).by_factor
    >>> by_factor[0.1].error > by_factor[1].error < by_factor[10].error
    True
    """
    rng = generator(seed)
    samples = Setting(*SOURCES, n, n).draw(rng)
    both = PooledSamples(*samples, rng)

    def smoothed(factor: float) -> Smoothed:
        model = both.kde(factor)
        widths = model.observed_fit.widths[:, 0] * both.pooled.scale
        return Smoothed(widths, model.observed_fit.density(POINTS)[:, :, 0], model.value(_METHOD))

    by_factor = {factor: smoothed(factor) for factor in FACTORS}
    return Smoothing(samples, by_factor, true_divergence(*SOURCES, _METHOD.divergence))
