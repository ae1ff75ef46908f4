"""Charts of a whole IMS measurement: the heat map, and the quality of the fits along it."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats, Ints
from divcore.figures import theme
from divcore.figures.theme import ACCENT, NEUTRAL, X_COLOUR, Y_COLOUR, Trace, chart, dots, rule
from divcore.ims.checking import TESTED
from divcore.ims.raster import Raster
from divcore.ims.result import Screening
from divcore.ims.spectrogram import UNITS
from divcore.wording import capitalised, number

MISFIT_COLOUR = theme.SERIES_COLOURS[2]
RETENTION = "Retention time (s)"

_HEIGHT = 350
_DIVERGING = [[0, Y_COLOUR], [0.5, theme.translucent(NEUTRAL, 0.08)], [1, X_COLOUR]]
_NEVER_DIMMED = {"unselected": {"marker": {"opacity": 1}}}
_ACROSS = {"drift": "y", "retention": "x"}


def heat_map(
    result: Screening,
    shown: Raster,
    unit: str = "1/K0",
    picked: int | None = None,
    *,
    clickable: bool = True,
) -> go.Figure:
    """Drift across and retention up, on a square-root colour scale, with the RIP marked."""
    signal, scale = result.signal, result.signal.spectrogram.per_ms(unit)
    x, y, rip = shown.drift_time * scale, shown.retention_time, signal.spectrogram.rip_time * scale
    label = {"text": "RIP", "x": rip, "y": 1, "yref": "paper", "yanchor": "bottom"}
    has_rip, across = bool(x[0] <= rip <= x[-1]), _ACROSS[signal.direction.name]
    shapes = [rule("x", rip)] if has_rip else []
    if picked is not None:
        shapes.append(rule(across, float(_places(result, unit)[picked]), MISFIT_COLOUR, "dash"))
    return chart(
        [cells(shown, x), _handles(result, unit, float(x[-1] if across == "y" else y[-1]))],
        title=f"The measurement: {shown.layer.lower()}",
        caption=f"{shown.about}, on a square-root scale."
        + (" Arrows mark misfits." if result.table["misfit"].any() else "")
        + _picking(result, picked, clickable=clickable),
        x=UNITS[unit],
        y=RETENTION,
        xaxis={"range": extent(x), "showgrid": False},
        yaxis={"range": extent(y), "showgrid": False},
        shapes=shapes,
        annotations=[label | {"showarrow": False}] if has_rip else [],
        hovermode=across,
        hoverdistance=-1,
        height=_HEIGHT,
        margin={"l": 8, "r": 12, "t": 52, "b": 8},
        showlegend=False,
    )


def quality_chart(
    result: Screening, unit: str = "1/K0", picked: int | None = None, *, clickable: bool = True
) -> go.Figure:
    """Each fit's Hellinger distance along the run, with misfits and the rejected fits marked."""
    table, places, signal = result.table, _places(result, unit), result.signal
    tested = table["status"] == TESTED
    rejected = table["pvalue_divergence"] <= result.settings.alpha
    kinds = {
        "Not rejected": (tested & ~rejected & ~table["misfit"], NEUTRAL, "circle", 5),
        "Rejected": (rejected & ~table["misfit"], ACCENT, "diamond", 8),
        "Misfit": (table["misfit"], MISFIT_COLOUR, "triangle-up", 11),
        "Not tested": (~tested, NEUTRAL, "x-thin-open", 7),
    }
    traces = []
    for name, (members, colour, symbol, size) in kinds.items():
        if not (rows := table[members]).empty:
            points = places[rows.index], rows["hellinger_distance"].fillna(0)
            look = _hover(result, rows.index.to_numpy()) | _NEVER_DIMMED
            traces.append(dots(*points, name, colour, {"symbol": symbol, "size": size}, **look))
    low, high = extent(places[signal.indices])
    margin, top = (high - low) / 60, 1.1 * max([0.05, *result.tested["hellinger_distance"]])
    return chart(
        traces,
        title=f"How well each {signal.direction.noun} is fitted",
        caption="0 is a perfect fit. A misfit leaves a residual beyond the noise."
        + _picking(result, picked, clickable=clickable),
        x=RETENTION if signal.along_drift else UNITS[unit],
        y="Hellinger distance",
        xaxis={"range": [low - margin, high + margin]},
        yaxis={"range": [-top / 30, top]},
        shapes=[] if picked is None else [rule("x", float(places[picked]), MISFIT_COLOUR, "dash")],
        hoverdistance=40,
        height=_HEIGHT,
        showlegend=True,
    )


def _picking(result: Screening, picked: int | None, *, clickable: bool) -> str:
    """The end of a caption: what the dashed line is, and what a click does."""
    noun = result.signal.direction.noun
    if picked is None:
        return f" Click to pick a {noun}." if clickable else ""
    return f" Dashed: {noun} {picked}." + (" Click to pick another." if clickable else "")


def extent(axis: Floats) -> list[float]:
    half = np.ptp(axis) / max(len(axis) - 1, 1) / 2 or 0.5
    return [float(axis[0] - half), float(axis[-1] + half)]


def _places(result: Screening, unit: str) -> Floats:
    """Where each slice of the file lies, as the charts show it."""
    signal = result.signal
    return signal.positions * (1.0 if signal.along_drift else signal.spectrogram.per_ms(unit))


def cells(shown: Raster, x: Floats, top: float | None = None) -> Trace:
    """The raster in one byte a cell, which is all that a colour scale can show.

    The scale ends at ``top``, by default the largest value.
    """
    signed = shown.layer == "Residual"
    counts = shown.counts if signed else np.maximum(shown.counts, 0)
    top, levels = max(top or 0, float(np.abs(counts).max())) or 1.0, 127 if signed else 255
    z = np.round(np.sign(counts) * np.sqrt(np.abs(counts) / top) * levels)
    roots = np.array([-0.95, -0.5, 0, 0.5, 0.95] if signed else [0, 0.25, 0.5, 0.75, 0.95])
    ticks = np.array([float(f"{tick:.1e}") for tick in top * roots * np.abs(roots)])
    bar = {
        "title": {"text": "Counts"},
        "thickness": 10,
        "outlinewidth": 0,
        "tickvals": np.sign(ticks) * np.sqrt(np.abs(ticks) / top) * levels,
        "ticktext": [number(tick) for tick in ticks],
    }
    colours = {"colorscale": _DIVERGING if signed else "Viridis", "colorbar": bar}
    grid = {"x": x, "y": shown.retention_time, "z": z.astype(np.int8 if signed else np.uint8)}
    limits = {"zmin": -levels if signed else 0, "zmax": levels}
    return {"type": "heatmap", "hoverinfo": "skip"} | grid | colours | limits


def _handles(result: Screening, unit: str, edge: float) -> Trace:
    """A marker for each slice, seen only for misfits: a heat map itself cannot be clicked."""
    indices, along_drift = result.table.index.to_numpy(), result.signal.along_drift
    points = np.full(len(indices), edge), _places(result, unit)[indices]
    marker = {
        "symbol": "arrow-left" if along_drift else "arrow-down",
        "size": 11,
        "opacity": result.table["misfit"].to_numpy(dtype=float),
    }
    x, y = points if along_drift else points[::-1]
    return dots(x, y, "Misfit", MISFIT_COLOUR, marker, cliponaxis=False, **_hover(result, indices))


def _hover(result: Screening, indices: Ints) -> dict[str, Any]:
    """Each point carries its slice's number, which is what a click reports."""
    rows, direction = result.table.loc[indices], result.signal.direction
    columns = direction.position, "status", "hellinger_distance", "pvalue_divergence", "pvalue_ad"
    texts = [
        f"at {place:.4g} {direction.position_unit}<br>"
        + (f"Distance {h:.3f}<br>p = {p:.2g} (AD: {ad:.2g})" if status == TESTED else status)
        for place, status, h, p, ad in rows[list(columns)].itertuples(index=False)
    ]
    template = f"{capitalised(direction.noun)} %{{customdata}}, %{{text}}<extra></extra>"
    return {"customdata": indices.tolist(), "text": texts, "hovertemplate": template}
