"""The chart of a comparison's density ratio."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.samples import Truth
from divcore.figures.theme import (
    ACCENT,
    NEUTRAL,
    SERIES_COLOURS,
    Trace,
    band,
    line,
    rule,
)
from divcore.figures.value_axis import region_stripes, value_chart
from divcore.univariate.sample_comparison import Comparison

# A legend of several rows would run into the title.
_LEGEND_BELOW: dict[str, Any] = {
    "legend": {"orientation": "h", "x": 0, "y": -0.22, "yanchor": "top"},
    "height": 410,
}
_TICKS = ((100, (10, 100, 1000)), (12, (3, 10, 30, 100)), (4, (2, 5, 10)), (0, (1.5, 2, 3)))
_CURVES = ("estimate", "ratio", "low", "high")
_COUNTED = "Counted"
_HOVER = {"hovertemplate": "%{y:.3g}"}


def ratio_chart(
    result: Comparison,
    variable: str = "value",
    truth: Truth | None = None,
    overlays: Mapping[str, Floats] | None = None,
) -> go.Figure:
    """The method's ratio on a log scale, and the local shares with their null band.

    ``overlays`` are other methods' ratios at ``result.band["value"]``, by label.
    """
    table = {str(name): column.to_numpy() for name, column in result.band.items()}
    values, thin, atom = table["value"], table["thin"], table["atom"]
    curves = np.array([table[name] for name in _CURVES])
    extent = np.abs(np.log(np.clip(curves[:, ~thin | thin.all()], 1e-2, 1e2))).max()
    limit = float(np.exp(max(1.25 * extent, 0.02)))
    table["exact"] = np.where(table["estimate"] < 1e6, table["estimate"], np.inf)
    # Ratios of 0 and infinity stay in view, at the edge of the plot.
    table.update(zip(_CURVES, np.clip(curves, 1 / limit, limit), strict=True))
    smooth, atoms = ({name: v[rows] for name, v in table.items()} for rows in (~atom, atom))
    traces = [*_smooth(smooth), *_atoms(atoms, in_legend=bool(atom.all()))]
    mode = "markers" if atom.all() else "lines"
    for (label, ratio), colour in zip((overlays or {}).items(), SERIES_COLOURS[1:], strict=False):
        ratio = np.clip(ratio, 1e-9, 1e9)
        traces.append(line(values, ratio, label, colour, style={"width": 1.5}, mode=mode, **_HOVER))
    if truth and truth[0].discrete == truth[1].discrete:
        log_p, log_q = (np.maximum(source.log_density(values), -1e300) for source in truth)
        log_ratio = np.clip(log_p - log_q, -20, 20)
        dashes = {"dash": "dash", "width": 1.5}
        traces.append(line(values, np.exp(log_ratio), "Truth", NEUTRAL, style=dashes, **_HOVER))
    name_x, name_y = result.names
    return value_chart(
        result,
        variable,
        traces,
        title="Where they differ: the density ratio",
        caption=f"Above 1, “{name_x}” is more common; below 1, “{name_y}”. The band and stripes "
        "judge the ratio as counted (grey), not the estimate: chance keeps all of it in the band "
        f"{100 * (1 - result.alpha):g}% of the time. Faded: few values.",
        y="Ratio (log scale)",
        yaxis=ratio_axis(limit),
        shapes=[*region_stripes(result), rule("y", 1)],
        hovermode="x",
        showlegend=True,
        **(_LEGEND_BELOW if overlays else {}),
    )


def ratio_axis(limit: float) -> dict[str, Any]:
    """A log axis from 1 / limit to limit, with ticks in pairs such as 2 and 1/2."""
    axis = {"type": "log", "range": [-1.04 * np.log10(limit), 1.04 * np.log10(limit)]}
    return axis | ratio_ticks(limit) if limit >= 2 else axis


def ratio_ticks(limit: float) -> dict[str, Any]:
    """Round ratios from 1 / limit to limit, with their labels."""
    steps = next(steps for least, steps in _TICKS if limit > least)
    return {
        "tickvals": [*(1 / step for step in steps[::-1]), 1, *steps],
        "ticktext": [*(str(1 / Fraction(step)) for step in steps[::-1]), "1", *map(str, steps)],
    }


def _smooth(table: Mapping[str, Any]) -> Iterator[Trace]:
    if not len(table["value"]):
        return
    values, ratio = table["value"], table["estimate"]
    yield band(values, table["low"], table["high"], "Chance", NEUTRAL)
    yield line(values, table["ratio"], _COUNTED, NEUTRAL, style={"width": 1}, hoverinfo="skip")
    hover = {"customdata": table["exact"], "hovertemplate": "%{customdata:.3g}"}
    faded = {"opacity": 0.35, "showlegend": False, "legendgroup": "estimate"}
    yield line(values, ratio, "Estimate", ACCENT, **faded, **hover)
    solid = {"legendgroup": "estimate", "hoverinfo": "skip"}
    yield line(
        values,
        np.where(table["thin"], np.nan, ratio),
        "Estimate",
        ACCENT,
        style={"width": 2.5},
        **solid,
    )


def _atoms(table: Mapping[str, Any], *, in_legend: bool) -> Iterator[Trace]:
    if not len(table["value"]):
        return
    values, shown = table["value"], {"showlegend": in_legend}
    ends = np.column_stack([table["low"], table["high"], np.full(len(values), np.nan)]).ravel()
    quiet = {"opacity": 0.3, "hoverinfo": "skip"} | shown
    yield line(np.repeat(values, 3), ends, "Chance", NEUTRAL, style={"width": 14}, **quiet)
    ticks = {"symbol": "line-ew", "size": 16, "line": {"color": NEUTRAL, "width": 2}}
    counted = {"mode": "markers", "marker": ticks, "hoverinfo": "skip"} | shown
    yield line(values, table["ratio"], _COUNTED, NEUTRAL, **counted)
    dots = {"color": ACCENT, "size": 10, "opacity": np.where(table["thin"], 0.4, 1)}
    hover = {"customdata": table["exact"], "hovertemplate": "%{customdata:.3g}"}
    yield line(
        values, table["estimate"], "Estimate", ACCENT, mode="markers", marker=dots, **shown, **hover
    )
