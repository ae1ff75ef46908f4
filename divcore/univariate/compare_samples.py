"""The whole comparison of two samples, from one set of shuffles."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from divcore.data.roles import ArrayPair, with_roles
from divcore.data.samples import SampleLike
from divcore.data.units import Units
from divcore.divergences.functions import Divergence
from divcore.options import Progress, Seed, check_between, seeded
from divcore.parallel.blas import single_threaded_blas
from divcore.ratios.kde import KdeModel
from divcore.resampling.verdict import outcome
from divcore.univariate.blocked_samples import pooled_by_design
from divcore.univariate.curves import curves, summary, used_widths
from divcore.univariate.differences import differences, shift_function
from divcore.univariate.divergence import DivergenceTest
from divcore.univariate.hypothesis_tests import TESTS, rank_statistics, run_tests, suited
from divcore.univariate.margin import MarginLike, as_margin, judge
from divcore.univariate.notes import interval_notes
from divcore.univariate.regions import RatioBand
from divcore.univariate.sample_comparison import Comparison
from divcore.univariate.statistics import Method, PooledSamples, as_method
from divcore.univariate.weighted_differences import ordered_by_design


@single_threaded_blas()
def compare(
    x: SampleLike,
    y: SampleLike,
    *,
    paired: bool = False,
    subjects: ArrayPair | None = None,
    strata: ArrayPair | None = None,
    counts: ArrayPair | None = None,
    divergence: str | Divergence = "hellinger",
    estimator: str | None = None,
    ratio: str = "kde",
    n_resamples: int = 999,
    alpha: float = 0.05,
    margin: MarginLike | None = None,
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
    paired
        Whether x and y go together by position, as before and after do.
    subjects
        Whose each value is: one array for x and one for y. A subject may have any number of
        values, in one sample or in both, and counts once in each.
    strata
        Each value's site, batch or the like. Samples are compared within them.
    counts
        How often each value occurs.
    alpha
        The false alarm rate, for the verdict and for the regions taken together.
    margin
        The largest difference that does not matter, in the data's units; for dates and times,
        a ``timedelta`` or text such as "3 days". The verdict then says whether the samples
        differ by more, are equivalent within it, or cannot tell.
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
    both = with_roles(x, y, paired=paired, subjects=subjects, strata=strata, counts=counts)
    samples = pooled_by_design(*both, source)
    margin = None if margin is None else as_margin(margin, samples.x.units)
    band = RatioBand(samples, method.bandwidth_factor)
    with samples.describing(workers):
        run = samples.permute(
            {"divergence": method},
            rank_statistics(suited(TESTS.values(), samples.design.study)) | {"band": band.angles},
            n_resamples=n_resamples,
            progress=progress,
            workers=workers,
        )
    test = DivergenceTest.of(samples, method, run)
    quoted = {**run.values, "divergence": np.append(test.statistic, test.null_distribution)}
    tests = run_tests(samples, replace(run, values=quoted), method.divergence)
    ratios = band.table(run["band"], alpha, samples.model(method))
    regions = band.regions(ratios)[: None if tests["pvalue"]["combined"] <= alpha else 0]
    interval = samples.interval(method, 1 - alpha)
    notes = (*test.notes, *interval_notes(samples, method, interval))
    return Comparison(
        **outcome(run["combined"], run, notes),
        **_description(samples.whole, method, alpha, margin),
        tests=tests,
        regions=_unlogged(regions, samples.x.units, "low", "high"),
        band=_unlogged(ratios, samples.x.units, "value"),
        divergence=test,
        confidence_interval=interval,
        identities=(samples.whole.x.identity, samples.whole.y.identity),
        names=samples.names,
        alpha=alpha,
        seed=seed,
    )


def _description(
    samples: PooledSamples, method: Method, alpha: float, margin: float | None
) -> dict[str, Any]:
    """The fields of a comparison that need no shuffles."""
    ordered = ordered_by_design(samples)
    shown = ordered.evenly_weighted(samples)
    table = differences(samples, ordered, alpha)
    drawn = curves(shown, ordered, method.bandwidth_factor)
    with_mean = len(drawn.masses) > 0 and np.isfinite(table["low"]["mean"])
    widths = np.full(2, np.nan)
    # Bandwidths are given wherever they were found anyway, and are lengths in the data's units.
    if (
        drawn.axis.knee is None or isinstance(samples.model(method), KdeModel)
    ) and not ordered.units.logged:
        widths = used_widths(shown.kde(method.bandwidth_factor).observed_fit)
    return {
        "differences": table,
        "shift": shift_function(ordered, alpha),
        "effective_sizes": samples.effective_sizes,
        "margin": margin,
        "beside_margin": judge(ordered, margin, alpha, with_mean=with_mean) if margin else None,
        "curves": drawn,
        "samples": summary((samples.x, samples.y), ordered, table, widths),
    }


def _unlogged(table: pd.DataFrame, units: Units, *columns: str) -> pd.DataFrame:
    if not units.logged:
        return table
    return table.assign(**{name: units.unlogged(table[name].to_numpy()) for name in columns})
