"""The exports of a comparison of one variable."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from divcore.data.study import INDEPENDENT
from divcore.data.units import Units
from divcore.report.combined import COMBINED_REFERENCES, combined_methods
from divcore.report.export import Charts, Report, Tables
from divcore.univariate.sample_comparison import Comparison
from divcore.version import __version__
from divcore.wording import listing

WORNOWIZKI_FRIED = (
    "Wornowizki, M. and Fried, R. (2014). Two-sample Homogeneity Tests Based on Divergence "
    "Measures. Technical report, SFB 876, TU Dortmund University."
)
REFERENCES = (
    WORNOWIZKI_FRIED,
    "Sheather, S. J. and Jones, M. C. (1991). A reliable data-based bandwidth selection method "
    "for kernel density estimation. Journal of the Royal Statistical Society B, 53, 683-690.",
    "Rasmussen, C. E. and Williams, C. K. I. (2006). Gaussian Processes for Machine Learning. "
    "MIT Press.",
)
DESIGN_REFERENCES = (
    "Li, F., Morgan, K. L. and Zaslavsky, A. M. (2018). Balancing covariates via propensity score "
    "weighting. Journal of the American Statistical Association, 113, 390-400.",
    "MacKinnon, J. G. and White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
    "estimators with improved finite sample properties. Journal of Econometrics, 29, 305-325.",
)


@dataclass(frozen=True, eq=False)
class ComparisonReport(Report[Comparison]):
    """``data`` says where the samples came from. Charts that were ``drawn`` replace the usual."""

    variable: str = "value"
    drawn: Charts | None = None
    data: str = ""
    references = (*REFERENCES, *COMBINED_REFERENCES)

    def cited(self) -> tuple[str, ...]:
        return self.references + (() if self.result.design == INDEPENDENT else DESIGN_REFERENCES)

    def title(self) -> str:
        return "{}: {} against {}".format(self.variable, *self.result.names)

    def methods(self) -> str:
        return methods(self.result)

    def settings(self) -> dict[str, Any]:
        return ({"data": self.data} if self.data else {}) | _options(self.result)

    def charts(self) -> Charts:
        from divcore.figures import comparison_charts

        return self.drawn or comparison_charts(self.result, self.variable).values()

    def tables(self) -> Tables:
        result, names = self.result, self.result.regions["excess"].map(self.result.samples["name"])
        return {
            "differences": ("Differences", self._differences),
            "tests": ("Tests", result.tests.reset_index),
            "regions": ("Regions", lambda: self._regions().assign(excess_name=names)),
            "samples": ("Samples", lambda: self._samples().reset_index(names="sample")),
        }

    def record(self) -> dict[str, Any]:
        result, test = self.result, self.result.divergence
        return {
            "variable": self.variable,
            "n_x": result.samples["n"]["x"],
            "n_y": result.samples["n"]["y"],
            "design": {"kind": result.design.kind, **asdict(result.design)},
            "pvalue": result.pvalue,
            "significant": result.significant,
            "differ": result.differ,
            "equivalent": result.equivalent,
            "estimate": test.statistic,
            "confidence_interval": result.confidence_interval,
            "chance": test.chance,
            "summary": " ".join(result.sentences()),
            "tests": result.tests[["statistic", "pvalue", "shuffled", "at_floor"]].to_dict("index"),
            "differences": self._differences().set_index("measure").to_dict("index"),
            "regions": self._regions(),
            "samples": self._samples().to_dict("index"),
            "notes": result.notes,
            "settings": _options(result),
        }

    def _differences(self) -> pd.DataFrame:
        table = self.result.differences
        told = self._told(table.drop(index="superiority"), "x", "y")
        return pd.concat([told, table.loc[["superiority"]]]).reset_index()

    def _regions(self) -> pd.DataFrame:
        return self._told(self.result.regions, "low", "high")

    def _samples(self) -> pd.DataFrame:
        return self._told(self.result.samples, "mean", "median")

    def _told(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return told(table, self.result.units, *columns)


def told(table: pd.DataFrame, units: Units, *columns: str) -> pd.DataFrame:
    """Values as text wherever their number would mislead: a date, a category, or "<0.5"."""
    if units.kind in ("number", "duration") and not (units.origin or units.limited):
        return table

    def text(value: float) -> str:
        """Without thousands separators, so that a program can read a number back."""
        words = units.text(value)
        return words.replace(",", "") if units.kind == "number" else words

    return table.assign(**{c: table[c].map(text, na_action="ignore") for c in columns})


def html(result: Comparison, variable: str = "value") -> str:
    """One self-contained HTML report. ``variable`` says what was measured."""
    return ComparisonReport(result, variable).html()


def methods(result: Comparison) -> str:
    """A paragraph for a paper's methods section."""
    method, curves = result.divergence.method, result.curves
    source = method.ratio.source(
        method.bandwidth_factor,
        has_density=len(curves.density) > 0,
        has_masses=len(curves.masses) > 0,
    )
    paper = "" if method.estimator.name == "adaptive" else " of Wornowizki and Fried (2014)"
    margin = logged = ""
    if result.margin:
        margin = (
            f" The differences from the 10th to the 90th percentile were judged against a margin "
            f"of {result.units.exact(result.margin)}."
        )
    if result.units.logged:
        logged = " Tests used logarithms to base 10; differences are in the original units."
    samples = [result.design.sized(*row) for row in result.samples[["name", "n"]].to_numpy()]
    return (
        f"We compared {listing(samples)} with divcore {__version__}. "
        f"{result.design.sentence()} The "
        f"{method.divergence.label} was estimated by the {method.estimator.name} estimator"
        f"{paper}, from {source}. Equality of the distributions "
        f"was tested {result.procedure()}. {combined_methods(result.design)} "
        "Regions of difference are where the density ratio, smoothed on the pooled "
        f"normal scores, leaves a simultaneous {100 * (1 - result.alpha):g}% permutation band. "
        f"{_intervals(result)}{margin}{logged}"
    )


def _intervals(result: Comparison) -> str:
    said = "Differences in quantiles have distribution-free intervals from order statistics"
    if result.design != INDEPENDENT:
        weights = "Strata have overlap weights (Li et al., 2018). " if result.design.strata else ""
        return (
            f"{weights}Differences in quantiles have intervals from order statistics. These and "
            "the other intervals allow for the design by HC2 sandwich variances (MacKinnon and "
            "White, 1985) and Student's t."
        )
    if result.units.have_means:
        said += ", and the difference in means has Welch's, widened for skew and kurtosis"
    return f"{said}."


def _options(result: Comparison) -> dict[str, Any]:
    """The options of ``compare`` that give this result."""
    method, margin = result.divergence.method, result.margin
    return {
        "divergence": method.divergence.name,
        "estimator": method.estimator.name,
        "ratio": method.ratio_option,
        "n_resamples": result.n_resamples,
        "alpha": result.alpha,
        "margin": str(pd.Timedelta(seconds=margin)) if margin and result.units.temporal else margin,
        "logarithms": result.units.logged,
        "bandwidth_factor": method.bandwidth_factor,
        "seed": result.seed,
    }
