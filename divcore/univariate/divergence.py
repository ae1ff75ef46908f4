"""Estimate a divergence, and test whether it is more than chance gives."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.data.samples import Sample, SampleLike
from divcore.divergences.functions import Divergence
from divcore.options import Progress, Seed, generator
from divcore.parallel.blas import single_threaded_blas
from divcore.resampling.runner import Permutations
from divcore.resampling.verdict import PermutationTest, outcome
from divcore.results import Result
from divcore.univariate.blocked_samples import pooled_by_design
from divcore.univariate.notes import method_notes
from divcore.univariate.statistics import Method, PooledSamples, as_method
from divcore.wording import number


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(Result):
    """A divergence estimate, and how it was made."""

    value: float
    method: Method
    notes: tuple[str, ...]
    _samples: tuple[Sample, Sample]
    _rng: np.random.Generator

    @cached_property
    def chance(self) -> float:
        """The mean estimate over 999 shuffles of the labels: what chance alone gives."""
        run = self._pooled().permute({"divergence": self.method}, n_resamples=999)
        return float(run["divergence"][1:].mean())

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Limits for the true divergence, which allow for bias and always hold ``value``."""
        return self._pooled().interval(self.method, level)

    def sentences(self) -> list[str]:
        return [f"The estimated {self.method.divergence.label} is {number(self.value)}."]

    def _pooled(self) -> PooledSamples:
        """Made again, since keeping the sorted values and their grids would take much memory."""
        return pooled_by_design(*self._samples, copy.deepcopy(self._rng))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DivergenceTest(PermutationTest):
    """A permutation test whose statistic is the estimate of a divergence."""

    method: Method

    @classmethod
    def of(cls, samples: PooledSamples, method: Method, run: Permutations) -> "DivergenceTest":
        """The test on a run that has this method's estimates as "divergence"."""
        values, value = run["divergence"].copy(), samples.model(method).value(method)
        # Users quote the double-precision estimate. Scaling every split alike keeps the p-value.
        # A larger factor means an estimate that is all rounding, below every shuffle in any case.
        if abs(value - values[0]) > 1e-12:
            values *= np.clip(value / max(values[0], 1e-300), 0.8, 1.25)
        values[0] = value
        return cls(method=method, **outcome(values, run, tuple(method_notes(samples, method))))

    def sentences(self) -> list[str]:
        return [
            f"The {self.method.divergence.label} is {number(self.statistic)}, "
            f"where chance alone gives about {number(self.chance, 2)}.",
            f"{self.reached:,} of {self.n_resamples:,} shuffles reach it "
            f"({self._quoted_pvalue()}).",
        ]


@single_threaded_blas()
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
        "adaptive", or the paper's "numerical", "natural" or "decomposed". The default is
        "adaptive", which fits its own ratio, or "decomposed" if ``ratio`` is not "kde".
    ratio
        A name from ``RATIOS``.
    rng
        A seed or a NumPy generator.
    bandwidth_factor
        Multiplies both Sheather-Jones bandwidths. The adaptive estimator has none.
    smooth
        Use the numerical estimator with the paper's smoothing spline. It is far slower, and agrees.

    Examples
    --------
    >>> round(estimate_divergence([1] * 800 + [2] * 200, [1] * 200 + [2] * 800).value, 2)
    0.2
    """
    method = as_method(divergence, estimator, ratio, bandwidth_factor, smooth)
    source = generator(rng)
    unused, samples = copy.deepcopy(source), pooled_by_design(x, y, source)
    value, notes = samples.model(method).value(method), tuple(method_notes(samples, method))
    return Estimate(value, method, notes, (samples.whole.x, samples.whole.y), unused)


@single_threaded_blas()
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
    Fried (2014), section 3.1. The smoothing is chosen anew on every shuffle.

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
    samples, methods = pooled_by_design(x, y, rng), {"divergence": method}
    run = samples.permute(methods, n_resamples=n_resamples, progress=progress, workers=workers)
    return DivergenceTest.of(samples, method, run)
