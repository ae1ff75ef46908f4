"""The whole comparison of two samples, from one set of shuffles."""

from dataclasses import replace

import numpy as np

from divcore.data.samples import SampleLike
from divcore.divergences.functions import Divergence
from divcore.divergences.interval import confidence_interval
from divcore.options import Progress, Seed, check_between, seeded
from divcore.parallel.blas import single_threaded_blas
from divcore.resampling.verdict import outcome
from divcore.univariate.curves import curves
from divcore.univariate.divergence import DivergenceTest
from divcore.univariate.hypothesis_tests import TESTS, rank_statistics, run_tests
from divcore.univariate.regions import RatioBand
from divcore.univariate.sample_comparison import Comparison
from divcore.univariate.statistics import PooledSamples, as_method
from divcore.wording import number


@single_threaded_blas()
def compare(
    x: SampleLike,
    y: SampleLike,
    *,
    divergence: str | Divergence = "hellinger",
    estimator: str | None = None,
    ratio: str = "kde",
    n_resamples: int = 999,
    alpha: float = 0.05,
    rng: Seed = None,
    bandwidth_factor: float = 1.0,
    progress: Progress | None = None,
    workers: int | None = None,
) -> Comparison:
    """Do x and y come from one distribution, and if not, where do they differ?

    The verdict comes from one test: a Bayes factor on the ranks over several kinds of difference,
    judged against the shuffles. The other tests are there for comparison.

    Parameters
    ----------
    alpha
        The false alarm rate, for the verdict and for the regions taken together.
    x, y, divergence, estimator, ratio, n_resamples, rng, bandwidth_factor, progress, workers
        As in ``divergence_test``.

    Examples
    --------
    >>> rng = np.random.default_rng(1)
    >>> result = compare(rng.normal(0, 1, 200), rng.normal(0, 2, 200), rng=1)
    >>> result.verdict()
    '“x” and “y” differ (p = 0.001, the resolution limit).'
    >>> result.regions["excess"].tolist()
    ['y', 'x', 'y']
    """
    alpha = check_between(alpha, "alpha", 0, 1)
    method = as_method(divergence, estimator, ratio, bandwidth_factor)
    source, seed = seeded(rng)
    samples, reference = PooledSamples(x, y, source), method.default()
    band = RatioBand(samples.pooled, samples.cells, method.bandwidth_factor)
    run = samples.permute(
        {"divergence": method, "reference": reference},
        rank_statistics(TESTS.values()) | {"band": band.angles},
        n_resamples=n_resamples,
        progress=progress,
        workers=workers,
    )
    test = DivergenceTest.of(samples, method, run)
    quoted = {**run.values, "divergence": np.append(test.statistic, test.null_distribution)}
    run = replace(run, values=quoted)
    tests = run_tests(samples, run, method.divergence)
    ratios, notes = band.table(run["band"], alpha), test.notes
    drawn, summary = curves(samples, method.bandwidth_factor)
    if reference != method:
        notes += (
            "The interval comes from the numerical estimator at the automatic bandwidths, "
            f"which gives {number(samples.kde().value(reference))}.",
        )
    return Comparison(
        **outcome(run["combined"], run, notes),
        tests=tests,
        regions=band.regions(ratios)[: None if tests["pvalue"]["combined"] <= alpha else 0],
        divergence=test,
        samples=summary,
        band=ratios,
        curves=drawn,
        identities=(samples.x.identity, samples.y.identity),
        names=samples.names,
        alpha=alpha,
        confidence_interval=confidence_interval(
            samples.kde(), reference, run["reference"][1:], 1 - alpha
        ),
        seed=seed,
    )
