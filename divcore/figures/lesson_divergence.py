"""Lesson 1's charts: the densities, their ratio, f, and the integrand."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from divcore.divergences.functions import DIVERGENCES
from divcore.figures.ratio import ratio_axis
from divcore.figures.slides import COLOURS, curve, pair_of_curves, slide
from divcore.figures.theme import ACCENT, NEUTRAL, rule, shading
from divcore.lessons.divergence import Anatomy

_RATIO_LIMIT = 12
# The sentence's shares need a finer grid than the eye does.
_EVERY = 12


def anatomy_charts(result: Anatomy) -> dict[str, go.Figure]:
    """The four steps from two densities to a divergence."""
    thinned = {name: getattr(result, name)[::_EVERY] for name in ("points", "p", "q")}
    result = replace(result, **thinned)
    across = _across(result)
    return {
        "densities": slide(
            pair_of_curves(result.points, (result.p, result.q), "PQ"),
            title="1. Two densities",
            caption="The higher a curve, the more common such values are.",
            y="Density",
            yaxis={"rangemode": "tozero"},
            **across,
        ),
        "ratio": slide(
            [curve(result.points, result.ratio, "Ratio", ACCENT)],
            title="2. Their ratio, r = p/q",
            caption="Above 1, P is more common; below 1, Q is.",
            y="Ratio r (log scale)",
            yaxis=ratio_axis(_RATIO_LIMIT),
            shapes=[rule("y", 1)],
            **across,
        ),
        "penalty": _penalty_chart(result),
        "area": _area_chart(result),
    }


def _penalty_chart(result: Anatomy) -> go.Figure:
    ratios = np.linspace(1e-6, 5, 201)
    others = [other for other in DIVERGENCES.values() if other is not result.divergence]
    faint = {"style": {"width": 1.5}, "opacity": 0.6, "legendgroup": "others"}
    traces = [
        curve(ratios, other(ratios), "Others", NEUTRAL, showlegend=not index, **faint)
        | {"hovertemplate": f"{other.label}<extra></extra>"}
        for index, other in enumerate(others)
    ]
    tilt = " Drawn less its tangent at 1, which changes no area." if result.tilted else ""
    return slide(
        [*traces, curve(ratios, result.divergence(ratios), "This f", ACCENT, legendrank=1)],
        title="3. A penalty, f(r)",
        caption=f"A ratio of 1 costs nothing. Each f has its own price for the rest.{tilt}",
        x="Ratio r",
        y="Penalty f(r)",
        xaxis={"range": [0, 5], "dtick": 1},
        yaxis={"range": [-0.03, 2]},
        shapes=[rule("x", 1)],
    )


def _area_chart(result: Anatomy) -> go.Figure:
    sides = result.p > result.q, result.p < result.q
    traces = [
        curve(result.points, result.integrand * side, name, colour, **shading(colour, 0.6))
        | {"mode": "none"}
        for side, name, colour in zip(sides, ("More P", "More Q"), COLOURS, strict=True)
    ]
    return slide(
        traces,
        title="4. Add it up",
        caption="Each penalty, times how common Q is there. The area is the divergence.",
        y="q × f(r)",
        yaxis={
            "range": [0, 1.05 * result.integrand.max() or 1],
            "nticks": 5,
            "exponentformat": "e",
        },
        **_across(result),
    )


def _across(result: Anatomy) -> dict[str, Any]:
    """The axis of values that three of the steps share."""
    ends = result.points[[0, -1]]
    axis = {"range": ends, "dtick": 2 if np.ptp(ends) < 12 else 4}
    return {"x": "Value", "xaxis": axis, "hovermode": "x"}
