"""Charts of one IMS slice: its fit, its residual, and the two samples that were tested."""

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats, Ints
from divcore.figures import theme
from divcore.figures.ims_map import MISFIT_COLOUR, RETENTION
from divcore.figures.ratio import ratio_chart
from divcore.figures.samples import density_chart
from divcore.figures.theme import NEUTRAL, X_COLOUR, Y_COLOUR, Trace, chart, line, rule
from divcore.ims.components import PEAK
from divcore.ims.inspection import Inspection
from divcore.ims.residuals import residual_curves
from divcore.ims.spectrogram import UNITS

_MOST_BINS = 450
_HOVER = {"hovertemplate": "%{y:.4~r}"}


def slice_charts(picked: Inspection, unit: str = "1/K0") -> dict[str, go.Figure]:
    """The fit and its residual, then the samples' KDEs (the paper's Figure 1) and their ratio."""
    scale, axis = picked.signal.scale(unit), UNITS[unit] if picked.signal.along_drift else RETENTION
    x, comparison = picked.data.x * scale, picked.comparison(scale)
    drawn = f"The {picked.settings.n:,} draws from each, as tested"
    return {
        "fit": _fit_chart(picked, x, axis),
        "residual": _residual_chart(picked, x, axis),
        "density": density_chart(comparison, axis).update_layout(title={"text": drawn}),
        "ratio": ratio_chart(comparison, axis),
    }


def _fit_chart(picked: Inspection, x: Floats, axis: str) -> go.Figure:
    traces = [
        *_components(picked, x),
        _curve(x, picked.data.y, "Data", X_COLOUR, 2.6) | _HOVER,
        _curve(x, picked.model, "Model", Y_COLOUR, 1.3) | _HOVER,
    ]
    summed = " The model is the sum of the shaded components and a flat background."
    return chart(
        traces,
        title=picked.title,
        caption="Drag to zoom in." + (summed if len(picked.components) else ""),
        x=axis,
        y="Counts over the baseline",
        xaxis={"range": [x[0], x[-1]]},
        hovermode="x",
    )


def _residual_chart(picked: Inspection, x: Floats, axis: str) -> go.Figure:
    raw, smooth, limit = residual_curves(picked.data, picked.model, picked.settings.alpha)
    misfit = picked.check.misfit
    place = float(np.interp(picked.check.residual.place, picked.data.x, x))
    few = slice(None, None, -(-len(x) // _MOST_BINS))
    traces = [
        theme.band(x[few], -limit[few], limit[few], "Limit", NEUTRAL),
        _curve(x, raw, "Residual", theme.translucent(theme.ACCENT, 0.35), 1.0) | _HOVER,
        _curve(x, smooth, "Smoothed", theme.ACCENT, 1.8) | _HOVER,
    ]
    return chart(
        traces,
        title="What the model leaves over",
        caption="Above zero the model falls short. A smoothed line outside the band is a misfit."
        + (" Dashed: the worst place." if misfit else ""),
        x=axis,
        y="Data minus model (counts)",
        xaxis={"range": [x[0], x[-1]]},
        shapes=[rule("y", 0), *([rule("x", place, MISFIT_COLOUR, "dash")] if misfit else [])],
        hovermode="x",
    )


def _components(picked: Inspection, x: Floats) -> Iterator[Trace]:
    named = set()
    for curve, kind in zip(picked.components, picked.peaks["kind"], strict=False):
        name, colour = (
            ("Peaks", theme.SERIES_COLOURS[1]) if kind == PEAK else ("Tailing or filler", NEUTRAL)
        )
        seen = curve >= 1e-3 * curve.max()
        legend = {"legendgroup": name, "showlegend": name not in named, "hoverinfo": "skip"}
        named.add(name)
        yield _curve(x[seen], curve[seen], name, colour, 0.8) | theme.shading(colour, 0.18) | legend


def _curve(x: Floats, y: Floats, name: str, colour: str, width: float) -> Trace:
    kept = _extremes(y)
    points = x[kept].astype(np.float32), y[kept].astype(np.float32)
    return line(*points, name, colour, style={"width": width})


def _extremes(y: Floats) -> Ints:
    """The lowest and highest point of each bin, which draw as the whole curve does."""
    size = -(-len(y) // _MOST_BINS)
    bins = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    starts = np.arange(0, len(y), size)
    return np.union1d(starts + bins.argmin(axis=1), starts + bins.argmax(axis=1))
