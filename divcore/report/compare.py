"""A comparison as a methods paragraph, an HTML report and a record for JSON."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from divcore.inference.comparison import Comparison
from divcore.version import __version__
from divcore.wording import listing

if TYPE_CHECKING:
    import plotly.graph_objects as go

WORNOWIZKI_FRIED = (
    "Wornowizki, M. and Fried, R. (2014). Two-sample Homogeneity Tests Based on Divergence "
    "Measures. Technical report, SFB 876, TU Dortmund University."
)
REFERENCES = (
    WORNOWIZKI_FRIED,
    "Sheather, S. J. and Jones, M. C. (1991). A reliable data-based bandwidth selection method "
    "for kernel density estimation. Journal of the Royal Statistical Society B, 53, 683-690.",
)


def settings(result: Comparison) -> dict[str, Any]:
    """The options of ``compare`` that give this result."""
    method = result.divergence.method
    return {
        "divergence": method.divergence.name,
        "estimator": method.estimator.name,
        "ratio": method.ratio.name,
        "n_resamples": result.n_resamples,
        "alpha": result.alpha,
        "bandwidth_factor": method.bandwidth_factor,
        "seed": result.seed,
    }


def record(result: Comparison, variable: str = "value") -> dict[str, Any]:
    """Everything that a program may want of the result."""
    test = result.divergence
    return {
        "variable": variable,
        "n_x": result.samples["n"]["x"],
        "n_y": result.samples["n"]["y"],
        "pvalue": result.pvalue,
        "significant": result.significant,
        "estimate": test.statistic,
        "confidence_interval": result.confidence_interval,
        "chance": test.chance,
        "summary": " ".join(result.sentences()),
        "tests": result.tests[["statistic", "pvalue"]].to_dict("index"),
        "regions": result.regions,
        "samples": result.samples.to_dict("index"),
        "notes": result.notes,
        "settings": settings(result),
    }


def regions(result: Comparison) -> pd.DataFrame:
    """The regions, with the name of the sample in excess."""
    return result.regions.assign(excess_name=result.regions["excess"].map(result.samples["name"]))


def methods(result: Comparison) -> str:
    """A paragraph for a paper's methods section."""
    test, method = result.divergence, result.divergence.method
    samples = [f"“{name}” (n = {n:,})" for name, n in result.samples[["name", "n"]].to_numpy()]
    return (
        f"We compared {listing(samples)} with divcore {__version__}. The "
        f"{method.divergence.label} was estimated by the {method.estimator.name} estimator of "
        f"Wornowizki and Fried (2014), from {_ratio_source(result)}. Equality of the distributions "
        f"was tested {result.design(exhaustive=test.exhaustive)}. Its "
        "statistic is a weighted mean of inverse p-values: of this divergence, Anderson-Darling "
        "and two statistics on the normal scores; all tuning was repeated on every "
        "permutation. Regions of difference are where the density ratio, smoothed on the pooled "
        f"normal scores, leaves a simultaneous {100 * (1 - result.alpha):g}% permutation band."
    )


def html(
    result: Comparison,
    variable: str = "value",
    charts: "Iterable[go.Figure] | None" = None,
    *,
    data: str = "",
) -> str:
    """One self-contained HTML report, with the standard charts unless others are given.

    ``data`` says where the samples came from.
    """
    # Plotly and Jinja load only for a report, so that the command line starts quickly.
    from divcore.figures import comparison_charts
    from divcore.report.html import html_report

    return html_report(
        "{}: {} against {}".format(variable, *result.names),
        result,
        charts or comparison_charts(result, variable).values(),
        methods=methods(result),
        references=REFERENCES,
        settings=({"data": data} if data else {}) | settings(result),
    )


def _ratio_source(result: Comparison) -> str:
    method, curves = result.divergence.method, result.curves
    if method.ratio.prepare:
        return f"a density ratio fitted by {method.ratio.label}"
    if curves.density.empty:
        return "the samples' shares at each distinct value"
    factor = "" if method.bandwidth_factor == 1 else f" times {method.bandwidth_factor:g}"
    atoms = "" if curves.masses.empty else ", with heavily tied values as point masses"
    return f"Gaussian kernel density estimates with Sheather-Jones bandwidths{factor}{atoms}"
