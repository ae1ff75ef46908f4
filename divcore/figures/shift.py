"""The shift function: by how much one sample exceeds the other, at each quantile."""

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.theme import ACCENT, band, chart, line, literal, rule
from divcore.figures.value_axis import difference_ticks
from divcore.univariate.axis import Axis
from divcore.univariate.sample_comparison import Comparison

_PERCENTILES = np.array([0.1, 1, 10, 25, 50, 75, 90, 99, 99.9])


def shift_chart(result: Comparison, variable: str = "value") -> go.Figure:
    """The difference at each quantile, with its simultaneous band and any margin."""
    table, units = result.shift.dropna(), result.units
    level, difference, low, high = table[["level", "difference", "low", "high"]].to_numpy().T
    margins = [-result.margin, result.margin] if result.margin else []
    shown = np.concatenate([[0], difference, low, high, margins])
    shown = shown[np.isfinite(shown)]
    # A long tail's difference, or its band, would flatten all the others.
    typical = np.abs(difference[np.abs(level - 0.5) < 0.2]).max(initial=result.margin or 0)
    flattened = result.curves.axis.knee and np.abs(shown).max() > 10 * typical > 0
    axis = Axis(units, typical if flattened else None)
    ends = axis.place(np.array([shown.min(), shown.max()]))
    ends += np.array([-1, 1]) * (0.08 * np.ptp(ends) or 1)
    limits = np.clip(axis.place(np.array([low, high])), *ends)
    texts = [
        f"Percentile {100 * p:.3g}: {units.amount(d)}"
        for p, d in zip(level, difference, strict=True)
    ]
    hover = {"hovertext": texts, "hovertemplate": "%{hovertext}<extra></extra>"}
    reach = _logit(result.shift["level"].to_numpy()[[0, -1]])
    (first, second), confidence = result.names, f"{100 * (1 - result.alpha):g}%"
    return chart(
        [
            band(_logit(level), limits[0], limits[1], f"{confidence} band", ACCENT),
            line(_logit(level), axis.place(difference), "Difference", ACCENT, **hover),
        ],
        title="By how much, from low to high",
        caption=f"Above 0, “{first}” is {units.direction(1)} than “{second}”. A level line is a "
        f"pure shift. The band holds the whole true curve {confidence} of the time."
        + (" Dashes mark the margin." if margins else ""),
        x="Percentile",
        y=f"Difference in {literal(variable)}",
        xaxis={
            "range": reach,
            "tickvals": _logit(_PERCENTILES / 100),
            "ticktext": [f"{p:g}" for p in _PERCENTILES],
        },
        yaxis={"range": ends} | difference_ticks(axis, ends),
        shapes=[
            rule("y", 0),
            *(rule("y", float(y), dash="dash") for y in axis.place(np.array(margins))),
        ],
        showlegend=True,
    )


def _logit(levels: Floats) -> Floats:
    """Gives the tails room."""
    return np.asarray(np.log(levels / (1 - levels)))
