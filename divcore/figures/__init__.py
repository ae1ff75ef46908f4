"""Plotly figures of results."""

from collections.abc import Mapping

import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.null import null_chart
from divcore.figures.ratio import ratio_chart
from divcore.figures.samples import Truth, density_chart, ecdf_chart
from divcore.figures.shift import shift_chart
from divcore.univariate.sample_comparison import Comparison
from divcore.wording import capitalised

__all__ = [
    "comparison_charts",
    "density_chart",
    "ecdf_chart",
    "null_chart",
    "ratio_chart",
    "shift_chart",
]


def comparison_charts(
    result: Comparison,
    variable: str = "value",
    truth: Truth | None = None,
    overlays: Mapping[str, Floats] | None = None,
) -> dict[str, go.Figure]:
    """The charts of a comparison. ``variable`` labels the x axes.

    Examples
    --------
    >>> from divcore import compare
    >>> list(comparison_charts(compare(range(20), range(10, 30), rng=1), "Length (mm)"))
    ['density', 'ratio', 'shift', 'null', 'ecdf']
    """
    test = result.divergence
    label = capitalised(test.method.divergence.label)
    return {
        "density": density_chart(result, variable, truth),
        "ratio": ratio_chart(result, variable, truth, overlays),
        "shift": shift_chart(result, variable),
        "null": null_chart(test.statistic, test.null_distribution, label),
        "ecdf": ecdf_chart(result, variable),
    }
