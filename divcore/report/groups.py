"""The exports of a comparison of several groups."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from divcore.layouts.several import SampleSet
from divcore.report.combined import COMBINED_REFERENCES, combined_methods
from divcore.report.compare import told
from divcore.report.export import Charts, Report, Tables
from divcore.report.snippet import Call, printing_script
from divcore.univariate.groups.group_comparison import GroupComparison
from divcore.univariate.groups.overall import WEIGHTS
from divcore.version import __version__
from divcore.wording import listing

SHAFFER = (
    "Shaffer, J. P. (1986). Modified sequentially rejective multiple test procedures. Journal of "
    "the American Statistical Association, 81, 826-831."
)


@dataclass(frozen=True, eq=False)
class GroupsReport(Report[GroupComparison]):
    """``data`` says where the groups came from. Charts that were ``drawn`` replace the usual."""

    variable: str = "value"
    drawn: Charts | None = None
    data: str = ""
    references = (SHAFFER, *COMBINED_REFERENCES)

    def title(self) -> str:
        return f"{self.variable}: {len(self.result.names)} groups"

    def methods(self) -> str:
        result = self.result
        groups = [result.design.sized(*row) for row in result.groups[["name", "n"]].to_numpy()]
        pairs = "Each pair of groups was then tested"
        if result.reference is not None:
            pairs = f"Each group was then tested against “{result.reference}”"
        logged = " Tests used logarithms to base 10; differences are in the original units."
        return (
            f"We compared {listing(groups)} with divcore {__version__}. "
            f"{result.design.sentence()} Equality of all the distributions was tested "
            f"{result.procedure()}. Its statistic is a Bayes factor on the pooled ranks, with "
            f"weights that were fixed in advance: {WEIGHTS['shift']:.0%} on shifts among the "
            f"groups, {WEIGHTS['moments']:.0%} on changes of spread and shape, and "
            f"{WEIGHTS['one_group']:.0%} on one group differing from the rest in any way. "
            f"{pairs} by a permutation test of their own values, with divcore's Bayes factor for "
            f"two samples. {combined_methods(result.design)} These p-values were adjusted for the "
            "family-wise error by the step-down procedure of Shaffer (1986), and none was put "
            f"below that of the overall test. Each pair's {result.divergence.label} was estimated "
            f"by the adaptive estimator.{logged if result.units.logged else ''}"
        )

    def settings(self) -> dict[str, Any]:
        return ({"data": self.data} if self.data else {}) | self._options()

    def charts(self) -> Charts:
        from divcore.figures.groups import group_charts

        return self.drawn or group_charts(self.result, self.variable).values()

    def tables(self) -> Tables:
        return {
            "pairs": ("Pairs", self.result.pairs.copy),
            "groups": ("Groups", self._groups),
            "tests": ("Tests", self.result.tests.reset_index),
        }

    def record(self) -> dict[str, Any]:
        result = self.result
        return {
            "variable": self.variable,
            "design": {"kind": result.design.kind, **asdict(result.design)},
            "pvalue": result.pvalue,
            "significant": result.significant,
            "differ": result.differ,
            "summary": " ".join(result.sentences()),
            "tests": result.tests[["statistic", "pvalue", "shuffled", "at_floor"]].to_dict("index"),
            "groups": self._groups(),
            "pairs": result.pairs,
            "notes": result.notes,
            "settings": self._options(),
        }

    def _groups(self) -> pd.DataFrame:
        return told(self.result.groups, self.result.units, "mean", "median")

    def _options(self) -> dict[str, Any]:
        result = self.result
        return {
            "divergence": result.divergence.name,
            "reference": result.reference,
            "n_resamples": result.n_resamples,
            "alpha": result.alpha,
            "logarithms": result.units.logged,
            "seed": result.seed,
        }


def groups_snippet(groups: Call[SampleSet], options: Mapping[str, Any]) -> str:
    """Python that loads several groups with their design, and prints their comparison."""
    imports = ["from divcore.pairs import compare_set"]
    return printing_script("groups", groups, "compare_set", ["groups"], options, imports)
