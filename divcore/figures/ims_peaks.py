"""Charts of peaks in two dimensions: all on the heat map, one in its box, and several files'."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures import theme
from divcore.figures.ims_map import MISFIT_COLOUR, RETENTION, cells, extent
from divcore.figures.theme import NEUTRAL, X_COLOUR, Y_COLOUR, chart, dots, line, rule
from divcore.ims.peaks.result import PeakBox, Peaks
from divcore.ims.raster import Raster, thinned
from divcore.ims.spectrogram import UNITS

_BOX_CELLS = 120, 120
_BOX_HEIGHT = 280
_TOP_MARGIN = {"l": 8, "r": 12, "t": 40, "b": 8}


def peak_map(
    peaks: Peaks, shown: Raster, unit: str = "1/K0", picked: int | None = None, hint: str = ""
) -> go.Figure:
    """The heat map with a ring at each peak, which carries its number."""
    table, scale = peaks.table, peaks.signal.spectrogram.per_ms(unit)
    x, chosen = shown.drift_time * scale, (table["peak"] == picked).to_numpy()
    ring = "#ffffff" if shown.layer != "Residual" else NEUTRAL
    marker = {"symbol": "circle-open", "size": np.where(chosen, 18, 10).tolist()}
    marker |= {"color": np.where(chosen, MISFIT_COLOUR, ring).tolist()}
    marker |= {"line": {"width": np.where(chosen, 3, 1.2).tolist()}, "opacity": 1}
    rings = dots(
        table["drift_time"] * scale,
        table["retention_time"],
        "Peaks",
        ring,
        marker,
        customdata=table["peak"].tolist(),
        text=[
            f"{h:,.0f} counts, fit error {e:.0%}" for h, e in table[["height", "fit_error"]].values
        ],
        hovertemplate="Peak %{customdata}, at %{x:.4g} and %{y:.4g} s<br>%{text}<extra></extra>",
        unselected={"marker": {"opacity": 1}},
    )
    place = {"hoverinfo": "x+y", "xhoverformat": ".4g", "yhoverformat": ".4g"}
    return chart(
        [cells(shown, x) | place, rings],
        title=f"The peaks: {shown.layer.lower()}",
        caption=f"{shown.about}, on a square-root scale. Rings mark the peaks. {hint}".strip(),
        x=UNITS[unit],
        y=RETENTION,
        xaxis={"range": extent(x), "showgrid": False},
        yaxis={"range": extent(shown.retention_time), "showgrid": False},
        hovermode="closest",
        height=400,
        margin=_TOP_MARGIN,
        showlegend=False,
    )


def box_charts(peaks: Peaks, peak: int, unit: str = "1/K0") -> dict[str, go.Figure]:
    """Data, model and residual around one peak on one scale, then its profile along each axis."""
    box, scale = peaks.box(peak), peaks.signal.spectrogram.per_ms(unit)
    top = float(max(box.data.max(), box.model.max()))
    layers = {
        "Data": (box.data, "Counts over the background."),
        "Model": (box.model, "The sum of all peaks that reach into this box."),
        "Residual": (box.data - box.model, "Data minus model. Blue: the model falls short."),
    }
    charts = {}
    for layer, (counts, caption) in layers.items():
        shown = thinned(layer, caption, counts, box.retention_time, box.drift_time, _BOX_CELLS)
        charts[layer.lower()] = chart(
            [cells(shown, shown.drift_time * scale, top)],
            title=f"Peak {peak}: {layer.lower()}",
            caption=caption,
            x=UNITS[unit],
            y=RETENTION,
            xaxis={"showgrid": False},
            yaxis={"showgrid": False},
            height=_BOX_HEIGHT,
            margin=_TOP_MARGIN,
        )
    row, column = np.unravel_index(box.own.argmax(), box.own.shape)
    return charts | {
        "drift": _profile(box, np.s_[row, :], box.drift_time * scale, "drift", UNITS[unit]),
        "retention": _profile(box, np.s_[:, column], box.retention_time, "retention", RETENTION),
    }


def _profile(box: PeakBox, cut: tuple[Any, Any], x: Floats, along: str, axis: str) -> go.Figure:
    data, model, own = (part[cut].astype(np.float32) for part in (box.data, box.model, box.own))
    colour, hover = theme.SERIES_COLOURS[1], "%{y:.4~r}"
    traces = [
        line(x, own, "This peak", colour, style={"width": 0.8}, hovertemplate=hover)
        | theme.shading(colour, 0.18),
        line(x, data, "Data", X_COLOUR, style={"width": 2.6}, hovertemplate=hover),
        line(x, model, "Model", Y_COLOUR, style={"width": 1.5}, hovertemplate=hover),
    ]
    return chart(
        traces,
        title=f"Peak {box.number}: along {along} time",
        caption="A cut through the peak's top. The model includes its neighbours.",
        x=axis,
        y="Counts over the background",
        shapes=[rule("y", 0)],
        hovermode="x",
        height=_BOX_HEIGHT + 20,
    )


def matrix_chart(aligned: pd.DataFrame, labels: list[str]) -> go.Figure:
    """Each peak's height in each measurement, as a share of its highest, with named rows."""
    heights = aligned.to_numpy()
    highest = np.maximum(np.nanmax(heights, axis=0, initial=0), 1e-30)
    filled = [aligned.columns.isin(aligned.attrs["filled"][name]) for name in aligned.index]
    names = np.array([theme.literal(label) for label in labels])
    trace = {
        "type": "heatmap",
        "x": list(aligned.columns),
        "z": (heights / highest).round(3),
        "text": [
            [
                f"{name}<br>{h:,.1f} counts{', filled in' if f else ''}"
                for h, f in zip(row, marks, strict=True)
            ]
            for name, row, marks in zip(names, heights, filled, strict=True)
        ],
        "hovertemplate": "%{x}<br>%{text}<extra></extra>",
        "colorscale": "Viridis",
        "zmin": 0,
        "zmax": 1,
        "colorbar": {"thickness": 10, "outlinewidth": 0, "tickformat": ".0%"},
    }
    ticks = {"tickvals": list(range(len(names))), "ticktext": names.tolist()}
    return chart(
        [trace],
        title="The height of each peak",
        caption="A row is a measurement. Each height is a share of that peak's highest.",
        x="Peak (1/K0 and retention time)",
        y="Measurement",
        xaxis={"showgrid": False, "type": "category"},
        yaxis={"showgrid": False, "autorange": "reversed"} | ticks,
        height=min(200 + 20 * len(names), 900),
        margin=_TOP_MARGIN,
    )
