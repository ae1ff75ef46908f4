"""What the lessons' charts share: large type, thick lines, and the two samples' curves."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.theme import X_COLOUR, Y_COLOUR, Trace, chart, line, translucent

COLOURS = X_COLOUR, Y_COLOUR
TEXT_SIZE = 18
LARGE = {"size": TEXT_SIZE}


def slide(traces: Sequence[Trace], **options: Any) -> go.Figure:
    """``theme.chart``, for a projector."""
    return projected(chart(traces, **options))


def projected(figure: go.Figure) -> go.Figure:
    """The same figure with large type. A stray drag on it zooms nothing."""
    parts = figure.to_dict()
    layout = parts["layout"]
    layout["title"]["font"] = {"size": TEXT_SIZE + 3}
    layout["legend"] |= {"font": LARGE, "itemwidth": 30}
    for axis in (layout["xaxis"], layout["yaxis"]):
        axis["title"]["font"] = LARGE
        axis |= {"tickfont": LARGE, "fixedrange": True, "tickangle": 0}
    for note in layout.get("annotations", ()):
        note["font"] = LARGE | note.get("font", {})
    layout |= {"height": 400, "margin": layout["margin"] | {"t": 72}, "hoverlabel": {"font": LARGE}}
    return go.Figure(parts, _validate=False)


def curve(x: Any, y: Any, name: str, colour: str, *, filled: float = 0.0, **more: Any) -> Trace:
    """A thick line, with this opacity of its colour beneath it."""
    fill = {"fill": "tozeroy", "fillcolor": translucent(colour, filled)} if filled else {}
    look = {"style": {"width": 3.5}, "hovertemplate": "%{y:.3g}"}
    return line(x, y, name, colour, **(look | fill | more))


def pair_of_curves(
    points: Floats, densities: Iterable[Floats], names: Iterable[str] = "AB"
) -> list[Trace]:
    """Two densities in the two samples' colours."""
    return [
        curve(points, density, name, colour, filled=0.12)
        for density, name, colour in zip(densities, names, COLOURS, strict=True)
    ]


def density_axis(top: float, below: float = 0.0) -> dict[str, Any]:
    """From 0 to ``top``, with this share of it as room for the values below, and no ticks there."""
    step = 0.1 if top < 0.6 else 0.2 if top < 1.3 else 0.5
    return {"range": [-below * top, top], "tickvals": np.arange(0, top, step).round(1)}
