"""The whole comparison of two samples, from one set of shuffles."""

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
from divcore.options import Seed, check_between, generator, seeded
from divcore.permutation.blas import single_threaded_blas
from divcore.permutation.engine import Permutations, Progress, permute
from divcore.permutation.splits import Splits
from divcore.samples import SampleLike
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

    The verdict comes from one test: a weighted mean of 1/p over the divergence test and some rank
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
    source, seed = seeded(rng)
    statistic = DivergenceStatistic(x, y, method, source)
    reference = statistic.by(method.default(), generator(0))
    cells = RankCells.of(statistic.pooled)
    band = RatioBand(statistic.pooled, cells, method.bandwidth_factor)

    def everything(splits: Splits) -> Floats:
        ranks, chosen = Ranks(cells, splits), statistic(splits)
        estimates = chosen, chosen if reference is statistic else reference(splits)
        tests = (RANK_STATISTICS[name](ranks) for name in SHOWN_RANKS)
        return np.vstack([*estimates, *tests, band.angles(ranks)]).T

    run = permute(
        everything,
        statistic.pooled.observed,
        rng=source,
        row_elements=max(statistic.row_elements, reference.row_elements),
        n_resamples=n_resamples,
        progress=progress,
        workers=workers,
    )
    return _comparison(statistic, reference, band, run, alpha, seed)


def _comparison(
    statistic: DivergenceStatistic,
    reference: DivergenceStatistic,
    band: RatioBand,
    run: Permutations,
    alpha: float,
    seed: int | None,
) -> Comparison:
    names = ["divergence", "reference", *SHOWN_RANKS]
    shuffled = dict(zip(names, run.values.T[: len(names)].copy(), strict=True))
    test = build_test(statistic, shuffled["divergence"], run.exhaustive, alpha)
    evidence = Evidence(statistic, shuffled, run.exhaustive)
    tests, ratios = run_tests(evidence), band.table(run.values[:, len(names) :], alpha)
    drawn, samples = curves(statistic, evidence.ranks.ks_value)
    notes = list(test.notes)
    if reference is not statistic:
        notes.append(
            "The interval comes from the numerical estimator at the automatic bandwidths, "
            f"which gives {number(reference.value)}."
        )
    return Comparison(
        tests=tests,
        regions=band.regions(ratios)[: None if tests["pvalue"]["combined"] <= alpha else 0],
        divergence=test,
        samples=samples,
        band=ratios,
        curves=drawn,
        names=(statistic.x.name, statistic.y.name),
        alpha=alpha,
        confidence_interval=confidence_interval(reference, shuffled["reference"][1:], 1 - alpha),
        seed=seed,
        notes=tuple(notes),
    )
