"""Estimate a divergence, and test whether it is more than chance gives."""

import copy
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.divergences import Divergence
from divcore.inference.interval import confidence_interval
from divcore.inference.notes import data_notes, fit_notes, split_notes
from divcore.inference.statistic import DivergenceStatistic, Method, as_method
from divcore.options import Seed, generator
from divcore.permutation.engine import Progress
from divcore.permutation.pvalues import as_extreme, pvalue
from divcore.results import Result
from divcore.samples import Sample, SampleLike
from divcore.wording import number, probability


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(Result):
    """A divergence estimate, and how it was made. Noise makes ``value`` too large on average."""

    value: float
    method: Method
    notes: tuple[str, ...]
    _samples: tuple[Sample, Sample]
    _rng: np.random.Generator

    @property
    def chance(self) -> float:
        """The mean estimate over shuffles of the labels: what chance alone gives."""
        return float(self._shuffled(self.method)[1].mean())

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Limits for the true divergence that allow for the bias.

        They come from the default estimator, whichever gave ``value``, and take 999 shuffles.
        """
        return confidence_interval(*self._shuffled(self.method.default()), level)

    def sentences(self) -> list[str]:
        return [f"The estimated {self.method.divergence.label} is {number(self.value)}."]

    def _shuffled(self, method: Method) -> tuple[DivergenceStatistic, Floats]:
        source = copy.deepcopy(self._rng)
        statistic = DivergenceStatistic(*self._samples, method, source)
        run = statistic.permute(statistic, n_resamples=999, rng=source)
        return statistic, run.values[1:]


@dataclass(frozen=True, eq=False, repr=False)
class DivergenceTest(Result):
    """A permutation test. If ``exhaustive``, the null distribution holds every other split."""

    statistic: float
    null_distribution: Floats
    exhaustive: bool
    method: Method
    notes: tuple[str, ...]

    @property
    def reached(self) -> int:
        """How many shuffles gave at least the observed divergence."""
        return int(as_extreme(self.null_distribution, self.statistic).sum())

    @property
    def pvalue(self) -> float:
        return pvalue(np.append(self.statistic, self.null_distribution))

    @property
    def chance(self) -> float:
        """The mean estimate over the shuffles: what chance alone gives."""
        return float(self.null_distribution.mean())

    def sentences(self) -> list[str]:
        limit = "" if self.reached else ", the resolution limit"
        return [
            f"The {self.method.divergence.label} is {number(self.statistic)}, "
            f"where chance alone gives about {number(self.chance, 2)}.",
            f"{self.reached:,} of {len(self.null_distribution):,} shuffles reach it "
            f"(p = {probability(self.pvalue)}{limit}).",
        ]


def estimate_divergence(
    x: SampleLike,
    y: SampleLike,
    *,
    divergence: str | Divergence = "hellinger",
    estimator: str | None = None,
    ratio: str = "kde",
    rng: Seed = None,
    bandwidth_factor: float = 1.0,
    smooth: bool = False,
) -> Estimate:
    """Estimate D(P, Q), the integral of q f(p / q), from x drawn from P and y from Q.

    See Wornowizki and Fried (2014), section 2.2.

    Parameters
    ----------
    x, y
        Arrays, Series or one-column frames. Missing and infinite values are dropped and counted.
    divergence
        A name from ``DIVERGENCES``, or a ``Divergence``.
    estimator
        "numerical", "natural" or "decomposed". The default is "numerical" for the KDE ratio and
        "decomposed" for the others, which have no densities to integrate.
    ratio
        A name from ``RATIOS``.
    rng
        A seed or a NumPy generator.
    bandwidth_factor
        Multiplies both Sheather-Jones bandwidths.
    smooth
        Put the report's smoothing spline before the integral. It is far slower, and agrees.

    Examples
    --------
    >>> round(estimate_divergence([1] * 8 + [2] * 2, [1] * 2 + [2] * 8).value, 6)
    0.2
    """
    method = as_method(divergence, estimator, ratio, bandwidth_factor, smooth)
    source = generator(rng)
    unused = copy.deepcopy(source)
    statistic = DivergenceStatistic(x, y, method, source)
    notes = (*data_notes(statistic), *fit_notes(statistic))
    return Estimate(statistic.value, method, notes, (statistic.x, statistic.y), unused)


def divergence_test(
    x: SampleLike,
    y: SampleLike,
    *,
    divergence: str | Divergence = "hellinger",
    estimator: str | None = None,
    ratio: str = "kde",
    n_resamples: int = 999,
    rng: Seed = None,
    bandwidth_factor: float = 1.0,
    smooth: bool = False,
    progress: Progress | None = None,
    workers: int | None = None,
) -> DivergenceTest:
    """Test P = Q by estimating the divergence again on shuffles of the labels.

    p = (1 + shuffles that reach the observed estimate) / (1 + shuffles), as in Wornowizki and
    Fried (2014), section 3.1. Bandwidths are chosen anew on every shuffle.

    Parameters
    ----------
    x, y, divergence, estimator, ratio, rng, bandwidth_factor, smooth
        As in ``estimate_divergence``.
    n_resamples
        Shuffles to draw. If there are no more splits than that, each is used once.
    progress
        Called with (done, total) after each batch.
    workers
        Threads; by default one for each core. The result does not depend on it.

    Examples
    --------
    >>> divergence_test(range(20), range(100, 120), rng=1).pvalue
    0.001
    """
    method = as_method(divergence, estimator, ratio, bandwidth_factor, smooth)
    source = generator(rng)
    statistic = DivergenceStatistic(x, y, method, source)
    run = statistic.permute(
        statistic,
        n_resamples=n_resamples,
        rng=source,
        progress=progress,
        workers=workers,
    )
    return build_test(statistic, run.values, run.exhaustive)


def build_test(
    statistic: DivergenceStatistic, values: Floats, exhaustive: bool, alpha: float = 1.0
) -> DivergenceTest:
    """The result for a statistic's values over the splits, the observed one first.

    ``values`` may be rescaled in place. A note says so if no p-value can reach ``alpha``.
    """
    splits = split_notes(len(values), exhaustive=exhaustive, alpha=alpha)
    notes = *data_notes(statistic), *fit_notes(statistic), *splits
    if statistic.model is None and values[0] != statistic.value:
        # Users quote the double-precision estimate. Scaling every split alike keeps the p-value.
        # A larger factor means an estimate that is all rounding, below every shuffle in any case.
        values *= np.clip(statistic.value / max(values[0], 1e-300), 0.95, 1.05)
        values[0] = statistic.value
    return DivergenceTest(float(values[0]), values[1:], exhaustive, statistic.method, notes)
