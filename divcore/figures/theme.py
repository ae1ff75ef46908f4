"""One look for every chart. Colours work on light and dark; text takes the page's colour."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

X_COLOUR, Y_COLOUR = "#2b83c6", "#e07b1a"
SAMPLE_COLOURS = {"x": X_COLOUR, "y": Y_COLOUR}
# For what belongs to neither sample: a result, a background, and a set of methods.
ACCENT, NEUTRAL = "#8e62d9", "#878d96"
SERIES_COLOURS = (ACCENT, "#12a182", "#d6538e", "#b39b00", "#3fb0c9", "#a9714b", "#6fa82f", NEUTRAL)

Trace = dict[str, Any]

_LONGEST_NAME, _HEIGHT = 40, 340
_AXIS = {"gridcolor": "rgba(135,141,150,0.18)", "zeroline": False, "automargin": True}
_CLEAR = "rgba(0,0,0,0)"


def chart(
    traces: Sequence[Trace],
    *,
    title: str,
    caption: str,
    x: str,
    y: str,
    xaxis: dict[str, Any] | None = None,
    yaxis: dict[str, Any] | None = None,
    **layout: Any,
) -> go.Figure:
    """A themed figure from plain, nested dicts. ``caption`` is one line on how to read it.

    Text goes to Plotly as it is, so pass users' text through ``literal``. Titles over about 36
    characters are cut off on a phone.
    """
    base = {
        "title": {"text": title, "x": 0, "xref": "container", "y": 1, "yanchor": "top"}
        | {"font": {"size": 16}, "pad": {"t": 8, "l": 2}},
        "meta": {"caption": caption},
        "xaxis": _AXIS | {"title": {"text": x, "standoff": 6}} | (xaxis or {}),
        "yaxis": _AXIS | {"title": {"text": y, "standoff": 14}} | (yaxis or {}),
        "height": _HEIGHT,
        "margin": {"l": 8, "r": 12, "t": 40, "b": 8},
        "legend": legend_under_title(layout.get("height", _HEIGHT)),
        "plot_bgcolor": _CLEAR,
        # Streamlit puts the page's colour into the template, so that a saved chart has it too.
        "template": {"layout": {"paper_bgcolor": _CLEAR, "hoverlabel": {"namelength": -1}}},
    }
    # Validation takes longer than the statistics do; the tests validate every chart instead.
    return go.Figure({"data": list(traces), "layout": base | layout}, _validate=False)


def legend_under_title(height: int, title_height: int = 30) -> dict[str, Any]:
    """A legend that pushes the plot down when it needs more rows, and never covers the title."""
    top = {"y": 1 - title_height / height, "yref": "container", "yanchor": "top"}
    return {"orientation": "h", "x": 0, "bgcolor": _CLEAR} | top


def caption(figure: go.Figure) -> str:
    """The line on how to read a chart, in plain text."""
    return str(figure.layout.meta["caption"])


def toolbar(figure: go.Figure, image: str = "svg") -> dict[str, Any]:
    """Plotly's configuration for a chart that saves as "svg" or "png"."""
    name = "-".join("".join(c if c.isalnum() else " " for c in figure.layout.title.text).split())
    saved = {"format": image, "filename": name.lower(), "scale": 3 if image == "png" else 1}
    hidden = ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "sendChartToCloud"]
    return {"displaylogo": False, "toImageButtonOptions": saved, "modeBarButtonsToRemove": hidden}


def literal(text: str) -> str:
    """A user's text, shortened, that Plotly shows as it is in titles, legends and hovers."""
    short = text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
    return escape(short, quote=False).replace("%", "&#37;")


def translucent(colour: str, opacity: float) -> str:
    """A #rrggbb colour as rgba."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def line(x: Any, y: Any, name: str, colour: str, *, style: Any = None, **more: Any) -> Trace:
    """A line trace. ``style`` adds to its line, ``more`` to the trace."""
    look = {"color": colour, "width": 2} | (style or {})
    points = {"x": np.asarray(x), "y": np.asarray(y)}
    return {"type": "scatter", "mode": "lines", "name": name, "line": look} | points | more


def dots(x: Any, y: Any, name: str, colour: str, marker: dict[str, Any], **more: Any) -> Trace:
    """A trace of markers, in one colour unless ``marker`` has others."""
    return line(x, y, name, colour, mode="markers", marker={"color": colour} | marker, **more)


def bars(x: Any, y: Any, colour: str | list[str], hover: str, **more: Any) -> Trace:
    """A bar trace, with the template of its hover text."""
    look = {"marker": {"color": colour}, "hovertemplate": hover}
    return {"type": "bar", "x": x, "y": y} | look | more


def shading(colour: str, opacity: float) -> dict[str, Any]:
    """The options that fill the area under a curve."""
    return {"fill": "tozeroy", "fillcolor": translucent(colour, opacity)}


def band(x: Any, low: Any, high: Any, name: str, colour: str, **more: Any) -> Trace:
    """A shaded band between two curves."""
    x, low, high = np.asarray(x), np.asarray(low), np.asarray(high)
    fill = {"fill": "toself", "fillcolor": translucent(colour, 0.2), "hoverinfo": "skip"}
    outline = np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]])
    return line(*outline, name, colour, style={"width": 0}, **(fill | more))


def rule(axis: str, at: float, colour: str = NEUTRAL, dash: str = "dot") -> dict[str, Any]:
    """A layout shape: the line across the plot where ``axis`` ("x" or "y") equals ``at``."""
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return {"type": "line", "line": {"color": colour, "width": 1.5, "dash": dash}} | ends


def stripe(low: float, high: float, colour: str) -> dict[str, Any]:
    """A layout shape: the full-height stripe from ``low`` to ``high`` on the x axis."""
    box = {"x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    return {"type": "rect", "fillcolor": translucent(colour, 0.13), "line": {"width": 0}} | box
