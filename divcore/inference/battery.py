"""The tests of a comparison, all on the same shuffles, and the combined test that decides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.divergences import DIVERGENCES
from divcore.inference import classical
from divcore.inference.kanamori import MODELS, kanamori
from divcore.inference.ranks import Ranks, TextbookRanks
from divcore.inference.statistic import DivergenceStatistic
from divcore.permutation.pvalues import combine, pvalue

RANK_STATISTICS: dict[str, Callable[[Ranks], Floats]] = {
    "ad": Ranks.anderson_darling,
    "ks": Ranks.kolmogorov_smirnov,
    "wilcoxon": lambda ranks: np.abs(ranks.wilcoxon()),
    "za": Ranks.zhang,
    "location_scale": Ranks.location_scale,
    "shape": Ranks.shape,
}
# The combined test's parts and their weights.
COMBINED = {"divergence": 6.0, "ad": 3.0, "location_scale": 3.0, "shape": 1.0}
# What a comparison needs; the others are rivals in studies.
SHOWN_RANKS = tuple(dict.fromkeys(["ad", "ks", "wilcoxon", *list(COMBINED)[1:]]))
# From this size in both samples, Wilcoxon's normal approximation is finer than the shuffles.
_WILCOXON_NORMAL = 20


def combined(shuffled: Mapping[str, Floats]) -> Floats:
    """The combined statistic for every split, from its parts' values by name."""
    return combine([shuffled[name] for name in COMBINED], list(COMBINED.values()))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The two samples, and each permutation statistic's values with the observed one first."""

    statistic: DivergenceStatistic
    shuffled: Mapping[str, Floats]
    exhaustive: bool

    @cached_property
    def ranks(self) -> TextbookRanks:
        return TextbookRanks.of(self.statistic.pooled)

    @property
    def samples(self) -> tuple[Floats, Floats]:
        return self.statistic.x.values, self.statistic.y.values

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.statistic.x), len(self.statistic.y)


@dataclass(frozen=True)
class TwoSampleTest:
    """A row of the comparison table. ``run`` gives (statistic, p-value)."""

    name: str
    label: str
    detects: str
    run: Callable[[Evidence], tuple[float, float]]


def _observed(values: Floats) -> tuple[float, float]:
    return float(values[0]), pvalue(values)


def _anderson_darling(evidence: Evidence) -> tuple[float, float]:
    raw = evidence.ranks.anderson_darling
    standardised = classical.standardise_anderson_darling(raw, *evidence.sizes)
    return standardised, pvalue(evidence.shuffled["ad"])


def _kolmogorov_smirnov(evidence: Evidence) -> tuple[float, float]:
    return evidence.ranks.kolmogorov_smirnov, pvalue(evidence.shuffled["ks"])


def _wilcoxon(evidence: Evidence) -> tuple[float, float]:
    (n_x, n_y), pooled = evidence.sizes, evidence.statistic.pooled
    centred = evidence.ranks.wilcoxon
    u = round(2 * centred + n_x * n_y) / 2
    if evidence.exhaustive or pooled.is_atom.any() or min(n_x, n_y) < _WILCOXON_NORMAL:
        return u, pvalue(evidence.shuffled["wilcoxon"])
    return u, classical.wilcoxon_pvalue(centred, n_x, n_y, evidence.ranks.ties)


def _kanamori(evidence: Evidence) -> tuple[float, float]:
    chosen = evidence.statistic.method.divergence
    divergence = chosen if chosen.curvature else DIVERGENCES["hellinger"]
    return kanamori(evidence.statistic.pooled, divergence, MODELS["quadratic"])[:2]


TESTS = {
    test.name: test
    for test in (
        TwoSampleTest(
            "combined",
            "Combined",
            "Any difference; gives the verdict",
            lambda evidence: _observed(combined(evidence.shuffled)),
        ),
        TwoSampleTest(
            "divergence",
            "Divergence",
            "Spread, skew, tails, extra peaks",
            lambda evidence: _observed(evidence.shuffled["divergence"]),
        ),
        TwoSampleTest("ad", "Anderson-Darling", "Shifts and tails", _anderson_darling),
        TwoSampleTest("ks", "Kolmogorov-Smirnov", "Changes near the middle", _kolmogorov_smirnov),
        TwoSampleTest("wilcoxon", "Wilcoxon", "Shifts only", _wilcoxon),
        TwoSampleTest(
            "t", "Welch's t", "Means only", lambda evidence: classical.welch_t(*evidence.samples)
        ),
        TwoSampleTest(
            "f",
            "F",
            "Variances; valid only for Gaussian data",
            lambda evidence: classical.variance_f(*evidence.samples),
        ),
        TwoSampleTest(
            "kanamori",
            "Kanamori",
            "Mean and spread; valid only for large samples under its model",
            _kanamori,
        ),
    )
}


def run_tests(evidence: Evidence) -> pd.DataFrame:
    """Every test's statistic and p-value, with its label and what it detects."""
    rows = [(*test.run(evidence), test.label, test.detects) for test in TESTS.values()]
    columns = ["statistic", "pvalue", "label", "detects"]
    return pd.DataFrame(rows, index=pd.Index(TESTS, name="test"), columns=columns)
