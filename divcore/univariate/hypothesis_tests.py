"""The tests of a comparison, all on the same shuffles, and the combined test that decides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.data.study import StudyDesign
from divcore.divergences.functions import DIVERGENCES, Divergence
from divcore.resampling.pvalues import pvalue
from divcore.resampling.runner import Permutations
from divcore.resampling.verdict import resolution_limit
from divcore.univariate import block_tests, classical
from divcore.univariate.block_ranks import BlockRanks
from divcore.univariate.blocked_samples import BlockedSamples
from divcore.univariate.combined import combined
from divcore.univariate.kanamori import MODELS, kanamori
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples, RankStatistic


def _combined(ranks: Ranks) -> Floats:
    return ranks.scores.combined(ranks.splits) if isinstance(ranks, BlockRanks) else combined(ranks)


RANK_STATISTICS: dict[str, RankStatistic] = {
    "combined": _combined,
    "ad": Ranks.anderson_darling,
    "ks": Ranks.kolmogorov_smirnov,
    "wilcoxon": lambda ranks: np.abs(ranks.wilcoxon()),
    "za": Ranks.zhang,
    "location_scale": Ranks.location_scale,
    "shape": Ranks.shape,
}
_STATISTICS = RANK_STATISTICS | {
    "signed_rank": block_tests.signed_rank_z,
    "van_elteren": block_tests.van_elteren_z,
}
# From this size in both samples, Wilcoxon's normal approximation is finer than the shuffles.
_WILCOXON_NORMAL = 20

# A statistic and its p-value.
Outcome = tuple[float, float]


@dataclass(frozen=True)
class TwoSampleTest:
    """A test for the comparison table or a study. It reads the statistics that it ``shuffles``.

    Where ``approximated`` holds, it takes its p-value from a formula all the same. It is valid
    only for the designs that it ``suits``.
    """

    name: str
    label: str
    run: Callable[[PooledSamples, Permutations], Outcome]
    shuffles: tuple[str, ...] = ()
    detects: str = ""
    approximated: Callable[[PooledSamples, Permutations], bool] = lambda *_: False
    suits: Callable[[StudyDesign], bool] = lambda design: design.kind == "independent"


def permutation_test(name: str, label: str, detects: str = "") -> TwoSampleTest:
    """The test of one shuffled statistic."""
    return TwoSampleTest(name, label, lambda _, run: _observed(run[name]), (name,), detects)


def kanamori_row(divergence: Divergence, model: str = "quadratic") -> TwoSampleTest:
    """Kanamori's test, with Hellinger in place of a divergence that has no curvature."""
    f = divergence if divergence.curvature else DIVERGENCES["hellinger"]
    return TwoSampleTest(
        "kanamori",
        "Kanamori",
        lambda samples, _: kanamori(samples.pooled, f, MODELS[model])[:2],
        detects="Mean and spread; valid only for large samples under its model",
    )


def closed_form(
    name: str,
    label: str,
    test: Callable[[classical.Values, classical.Values], Outcome],
    detects: str = "",
) -> TwoSampleTest:
    """A test that needs only the two samples' values."""
    return TwoSampleTest(
        name, label, lambda samples, _: test(*samples.pooled.observations), (), detects
    )


def _observed(values: Floats) -> Outcome:
    return float(values[0]), pvalue(values)


def _for_any_design(test: TwoSampleTest) -> TwoSampleTest:
    return replace(test, suits=lambda _: True)


def _anderson_darling(samples: PooledSamples, run: Permutations) -> Outcome:
    if isinstance(samples, BlockedSamples):
        values = run["ad"]
        return float((values[0] - values.mean()) / (values.std() or 1)), pvalue(values)
    raw = samples.ranks.anderson_darling
    return classical.standardise_anderson_darling(raw, *samples.pooled.sizes), pvalue(run["ad"])


def _kolmogorov_smirnov(samples: PooledSamples, run: Permutations) -> Outcome:
    if isinstance(samples, BlockedSamples):
        return _observed(run["ks"])
    return samples.ranks.kolmogorov_smirnov, pvalue(run["ks"])


def _wilcoxon_is_normal(samples: PooledSamples, run: Permutations) -> bool:
    pooled = samples.pooled
    return min(pooled.sizes) >= _WILCOXON_NORMAL and not (run.exhaustive or pooled.is_atom.any())


def _wilcoxon(samples: PooledSamples, run: Permutations) -> Outcome:
    (n_x, n_y), centred = samples.pooled.sizes, samples.ranks.wilcoxon
    u = round(2 * centred + n_x * n_y) / 2
    if not _wilcoxon_is_normal(samples, run):
        return u, pvalue(run["wilcoxon"])
    return u, classical.wilcoxon_pvalue(centred, n_x, n_y, samples.ranks.ties)


_GENERAL = (
    permutation_test("combined", "Combined", "Any difference; gives the verdict"),
    permutation_test("divergence", "Divergence", "Spread, skew, tails, extra peaks"),
    TwoSampleTest("ad", "Anderson-Darling", _anderson_darling, ("ad",), "Shifts and tails"),
    TwoSampleTest(
        "ks", "Kolmogorov-Smirnov", _kolmogorov_smirnov, ("ks",), "Changes near the middle"
    ),
)
TESTS = {
    test.name: test
    for test in (
        *map(_for_any_design, _GENERAL),
        TwoSampleTest(
            "wilcoxon", "Wilcoxon", _wilcoxon, ("wilcoxon",), "Shifts only", _wilcoxon_is_normal
        ),
        closed_form("t", "Welch's t", classical.welch_t, "Means only"),
        closed_form("f", "F", classical.variance_f, "Variances; valid only for Gaussian data"),
        TwoSampleTest(
            "signed_rank",
            "Signed-rank",
            block_tests.signed_rank,
            ("signed_rank",),
            "Shifts within pairs",
            suits=lambda design: design.matched > 0,
        ),
        TwoSampleTest(
            "paired_t",
            "Paired t",
            block_tests.paired_t,
            (),
            "The mean difference within pairs",
            suits=lambda design: design.matched > 1,
        ),
        TwoSampleTest(
            "subject_t",
            "Welch's t on subjects' means",
            block_tests.subject_t,
            (),
            "Means only",
            suits=lambda design: design.kind == "clustered" and not design.strata,
        ),
        TwoSampleTest(
            "van_elteren",
            "Van Elteren",
            block_tests.van_elteren,
            ("van_elteren",),
            "Shifts within strata",
            suits=lambda design: design.kind == "stratified",
        ),
    )
}


def suited(tests: Iterable[TwoSampleTest], design: StudyDesign) -> list[TwoSampleTest]:
    """Those that are valid for a design."""
    return [test for test in tests if test.suits(design)]


def rank_statistics(tests: Iterable[TwoSampleTest]) -> dict[str, RankStatistic]:
    """The rank statistics that some tests read."""
    names = (name for test in tests for name in test.shuffles)
    return {name: _STATISTICS[name] for name in names if name in _STATISTICS}


def run_tests(samples: PooledSamples, run: Permutations, divergence: Divergence) -> pd.DataFrame:
    """Every suitable test's statistic and p-value, with its label and what it detects.

    ``shuffled`` marks the p-values that come from the shuffles, and ``at_floor`` those of them
    that are at the resolution limit.
    """
    tests, rows = suited([*TESTS.values(), kanamori_row(divergence)], run.design.study), []
    for test in tests:
        # The tests that do not shuffle all use the values' sizes, where the others use ranks.
        usable = test.shuffles or samples.x.units.have_means
        statistic, p = test.run(samples, run) if usable else (np.nan, np.nan)
        shuffled = bool(test.shuffles) and not test.approximated(samples, run)
        at_floor = shuffled and p <= resolution_limit(run[test.name], run)
        rows.append((statistic, p, test.label, test.detects, shuffled, at_floor))
    index = pd.Index([test.name for test in tests], name="test")
    columns = ["statistic", "pvalue", "label", "detects", "shuffled", "at_floor"]
    return pd.DataFrame(rows, index, columns)
