"""Estimate a divergence, and test whether it is more than chance gives."""

from dataclasses import dataclass

from divcore.arrays import Floats
from divcore.divergences import Divergence
from divcore.inference.notes import data_notes, fit_notes
from divcore.inference.statistic import DivergenceStatistic, Method, as_method
from divcore.options import Seed, generator
from divcore.permutation.engine import Progress, permute
from divcore.permutation.pvalues import as_extreme
from divcore.results import Result, number, probability
from divcore.samples import SampleLike


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(Result):
    """A divergence estimate, and how it was made."""

    value: float
    method: Method
    notes: tuple[str, ...]

    def sentences(self) -> list[str]:
        return [f"The estimated {self.method.divergence.label} is {number(self.value)}."]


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
        return (1 + self.reached) / (1 + len(self.null_distribution))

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
    statistic = DivergenceStatistic(x, y, method, generator(rng))
    value = float(statistic(statistic.pooled.observed)[0])
    return Estimate(value, method, (*data_notes(statistic), *fit_notes(statistic)))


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
    run = permute(
        statistic,
        statistic.pooled.observed,
        n_resamples=n_resamples,
        rng=source,
        row_elements=statistic.row_elements,
        progress=progress,
        workers=workers,
    )
    return build_test(statistic, run.values, run.exhaustive)


def build_test(statistic: DivergenceStatistic, values: Floats, exhaustive: bool) -> DivergenceTest:
    """The result for a statistic's values over the splits, the observed one first."""
    notes = [*data_notes(statistic), *fit_notes(statistic)]
    if exhaustive:
        notes.append(f"There are only {len(values):,} ways to split the data, and all were used.")
    return DivergenceTest(float(values[0]), values[1:], exhaustive, statistic.method, tuple(notes))
