"""The whole comparison of two samples, from one set of shuffles."""

import secrets

import numpy as np

from divcore.arrays import Floats
from divcore.divergences import Divergence
from divcore.inference.battery import RANK_STATISTICS, SHOWN_RANKS, Evidence, run_tests
from divcore.inference.comparison import Comparison
from divcore.inference.curves import curves
from divcore.inference.divergence import build_test
from divcore.inference.interval import confidence_interval
from divcore.inference.ranks import RankCells, Ranks
from divcore.inference.regions import RatioBand
from divcore.inference.statistic import DivergenceStatistic, as_method
from divcore.options import Seed, check_between, generator
from divcore.permutation.engine import Progress
from divcore.permutation.splits import Splits
from divcore.samples import SampleLike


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

    The verdict comes from one test: the mean of 1/p over the divergence test and some rank
    tests, itself judged against the shuffles. The other tests are there for comparison.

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
    # Without a seed, draw one, so that the result can say how to repeat it.
    rng = secrets.randbits(32) if rng is None else rng
    source = generator(rng)
    statistic = DivergenceStatistic(x, y, method, source)
    pooled, names = statistic.pooled, ["divergence", *SHOWN_RANKS]
    cells = RankCells.of(pooled)
    band = RatioBand(pooled, cells, method.bandwidth_factor)

    def everything(splits: Splits) -> Floats:
        ranks = Ranks(cells, splits)
        tests = [statistic(splits), *(RANK_STATISTICS[name](ranks) for name in SHOWN_RANKS)]
        return np.vstack([*tests, band.angles(ranks)]).T

    run = statistic.permute(
        everything,
        n_resamples=n_resamples,
        rng=source,
        progress=progress,
        workers=workers,
    )
    shuffled = dict(zip(names, run.values.T[: len(names)].copy(), strict=True))
    test = build_test(statistic, shuffled["divergence"], run.exhaustive)
    evidence = Evidence(statistic, shuffled, run.exhaustive)
    tests = run_tests(evidence)
    ratios = band.table(run.values[:, len(names) :], alpha)
    found = band.regions(ratios)
    drawn, samples = curves(statistic, evidence.ranks)
    return Comparison(
        tests=tests,
        regions=found if tests["pvalue"]["combined"] <= alpha else found[:0],
        divergence=test,
        samples=samples,
        band=ratios,
        curves=drawn,
        alpha=alpha,
        confidence_interval=confidence_interval(
            statistic, test.statistic, test.null_distribution, 1 - alpha
        ),
        seed=int(rng) if isinstance(rng, int | np.integer) else None,
        notes=test.notes + _resolution_notes(len(run.values), alpha),
    )


def _resolution_notes(splits: int, alpha: float) -> tuple[str, ...]:
    if 1 / splits <= alpha:
        return ()
    return (f"With {splits:,} splits, no p-value can reach {alpha:g}, whatever the data are.",)
