"""What the lessons' charts share: large type, thick lines, and the two samples' curves."""

from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.theme import (
    X_COLOUR,
    Y_COLOUR,
    Trace,
    chart,
    legend_under_title,
    line,
    shading,
)

COLOURS = X_COLOUR, Y_COLOUR
TEXT_SIZE, _HEIGHT = 18, 400
LARGE = {"size": TEXT_SIZE}


def slide(traces: Sequence[Trace], **options: Any) -> go.Figure:
    """``theme.chart``, for a projector."""
    return projected(traces, chart([], **options).layout.to_plotly_json())


def projected(traces: Sequence[Trace], layout: dict[str, Any]) -> go.Figure:
    """A figure from a themed layout, with large type. A stray drag on it zooms nothing."""
    layout["title"]["font"] = {"size": TEXT_SIZE + 3}
    layout["legend"] |= legend_under_title(_HEIGHT, 36) | {"font": LARGE, "itemwidth": 30}
    for axis in (layout["xaxis"], layout["yaxis"]):
        axis["title"]["font"] = LARGE
        axis |= {"tickfont": LARGE, "fixedrange": True, "tickangle": 0}
    for note in layout.get("annotations", ()):
        note["font"] = LARGE | note.get("font", {})
    layout |= {
        "height": _HEIGHT,
        "margin": layout["margin"] | {"t": 72},
        "hoverlabel": {"font": LARGE},
    }
    return go.Figure({"data": list(traces), "layout": layout}, _validate=False)


def curve(x: Any, y: Any, name: str, colour: str, **more: Any) -> Trace:
    """A thick line."""
    look = {"style": {"width": 3.5, "simplify": False}, "hovertemplate": "%{y:.3g}"}
    return line(x, y, name, colour, **(look | more))


def pair_of_curves(
    points: Floats, densities: Iterable[Floats], names: Iterable[str] = "AB"
) -> list[Trace]:
    """Two densities in the two samples' colours."""
    return [
        curve(points, density, name, colour, **shading(colour, 0.12))
        for density, name, colour in zip(densities, names, COLOURS, strict=True)
    ]
