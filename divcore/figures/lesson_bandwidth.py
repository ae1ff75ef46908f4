"""Lesson 2's charts: both KDEs, their ratio, and the error at every bandwidth."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.ratio import ratio_axis
from divcore.figures.slides import COLOURS, curve, pair_of_curves, slide
from divcore.figures.theme import ACCENT, NEUTRAL, Trace, dots, rule
from divcore.lessons.bandwidth import POINTS, TRUTH, Smoothing

_REACH, _TOP, _RATIO_LIMIT = 3, 0.75, 50
_SHOWN = np.flatnonzero(np.abs(POINTS) <= _REACH)[::2]
_ACROSS: dict[str, Any] = {"x": "Value", "xaxis": {"range": [-_REACH, _REACH]}, "hovermode": "x"}


def smoothing_charts(result: Smoothing) -> dict[str, go.Figure]:
    """The axes stay put, so that only the curves move with the bandwidth."""
    points, chosen = POINTS[_SHOWN], result.chosen
    truths = [_truth(row, c, showlegend=False) for row, c in zip(TRUTH, COLOURS, strict=True)]
    return {
        "densities": slide(
            [*truths, *pair_of_curves(points, chosen.densities[:, _SHOWN]), *_rugs(result)],
            title="The estimated densities",
            caption="Each value (a tick) becomes a bump, and the bandwidth is its width. "
            "Dashed: the truth.",
            y="Density",
            yaxis={"range": [-0.14 * _TOP, _TOP], "dtick": 0.2},
            **_ACROSS,
        ),
        "ratio": slide(
            [
                curve(points, chosen.ratio[_SHOWN], "Estimate", ACCENT),
                _truth(TRUTH[0] / TRUTH[1], NEUTRAL),
            ],
            title="Their ratio",
            caption="Above 1, A is more common. Dividing magnifies every wiggle, most of all "
            "where values are few.",
            y="A over B (log scale)",
            yaxis=ratio_axis(_RATIO_LIMIT),
            shapes=[rule("y", 1)],
            **_ACROSS,
        ),
        "error": _error_chart(result),
    }


def _truth(values: Floats, colour: str, *, showlegend: bool = True) -> Trace:
    dashes = {"dash": "dash", "width": 2}
    points = POINTS[_SHOWN], values[_SHOWN]
    return curve(*points, "Truth", colour, style=dashes, showlegend=showlegend)


def _rugs(result: Smoothing) -> list[Trace]:
    quiet = {"showlegend": False, "hoverinfo": "skip", "opacity": 0.6}
    tick = {"symbol": "line-ns-open", "size": 11}
    return [
        dots(values, np.full(len(values), -depth * _TOP), "Values", colour, tick, **quiet)
        for values, depth, colour in zip(result.samples, (0.04, 0.1), COLOURS, strict=True)
    ]


def _error_chart(result: Smoothing) -> go.Figure:
    factors, errors = list(result.by_factor), [each.error for each in result.by_factor.values()]
    hover = {"hovertemplate": "%{y:.0%}", "showlegend": False}
    yours = [result.factor], [result.chosen.error]
    label = {"text": "Sheather-Jones", "x": 0, "y": 1, "yref": "paper", "yanchor": "bottom"}
    return slide(
        [
            curve(factors, errors, "Error", NEUTRAL, **hover),
            dots(*yours, "Yours", ACCENT, {"size": 20}, cliponaxis=False, **hover),
        ],
        title="How wrong each one is",
        caption="The dot is your choice. Sheather-Jones aims for the bottom without knowing the "
        "truth.",
        x="Relative bandwidth",
        y="Area in the wrong place",
        xaxis={"type": "log", "tickvals": [0.1, 0.3, 1, 3, 10]},
        yaxis={"rangemode": "tozero", "tickformat": ".0%"},
        shapes=[rule("x", 1)],
        annotations=[label | {"showarrow": False}],
        hovermode="x",
    )
