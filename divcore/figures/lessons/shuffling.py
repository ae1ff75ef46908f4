"""Lesson 3's charts: the real samples, the latest shuffle, and all shuffles so far."""

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Bools, Floats
from divcore.figures.lessons.projection import COLOURS, pair_of_curves, projected, slide
from divcore.figures.null import null_chart
from divcore.figures.theme import NEUTRAL, SERIES_COLOURS, Trace, line
from divcore.results import number
from divcore.studies.lessons.shuffling import Shuffling

# The rows of dots lie below the curves, at these shares of the curves' height.
_ROWS = {"A": -0.14, "B": -0.38}
_POOL = {"All": -0.26}
_LATEST = SERIES_COLOURS[1]


def shuffling_charts(result: Shuffling) -> dict[str, go.Figure]:
    """A dot keeps the colour of its real sample, so that the mixing can be seen."""
    values, count = result.statistic.pooled.values, result.count
    margin = np.ptp(values) / 8
    points = np.linspace(values[0] - margin, values[-1] + margin, 200)
    real = result.densities(0, points)
    top = 1.3 * float(real.max())

    def panel(traces: list[Trace], rows: dict[str, float], title: str, caption: str) -> go.Figure:
        ticks = {"tickvals": [top * depth for depth in rows.values()], "ticktext": list(rows)}
        return slide(
            traces,
            title=title,
            caption=caption,
            x="Value",
            y="Values and their density",
            xaxis={"range": points[[0, -1]]},
            yaxis={"range": [-0.52 * top, top], "showgrid": False} | ticks,
        )

    def split(row: int, densities: Floats, name: str, caption: str) -> go.Figure:
        in_a, traces = result.in_a(row), pair_of_curves(points, densities)
        traces.append(_dots(values, result.in_a(0), np.where(in_a, *_ROWS.values()), top))
        value = result.values[row] if row else result.statistic.value
        return panel(traces, _ROWS, f"{name}: {number(value)}", caption)

    if count:
        dealt = "The same dots, dealt into two new rows at random. Each keeps its old colour."
        latest = split(count, result.densities(count, points), f"Shuffle {count:,}", dealt)
    else:
        pool = _dots(values, result.in_a(0), np.full(len(values), _POOL["All"]), top)
        latest = panel([pool], _POOL, "Ready to shuffle", "Both samples, thrown into one pile.")
    divergence = result.statistic.method.divergence.label
    about = f"A dot for each value. The number is the {divergence} between the curves."
    return {"real": split(0, real, "The real samples", about), "latest": latest} | {
        "null": _histogram(result)
    }


def _dots(values: Floats, really_a: Bools, rows: Floats, top: float) -> Trace:
    # Sorted neighbours take turns at three heights, so that close values do not hide each other.
    heights = top * (rows + 0.055 * (np.arange(len(values)) % 3 - 1))
    marker = {"color": np.where(really_a, *COLOURS).tolist(), "size": 11, "opacity": 0.9}
    look = {"mode": "markers", "showlegend": False, "hovertemplate": "%{x:.2f}<extra></extra>"}
    return line(values, heights, "Values", NEUTRAL, marker=marker, **look)


def _histogram(result: Shuffling) -> go.Figure:
    """``null_chart`` on an axis that fits the shuffles to come, so the bars grow in place."""
    test = result.test
    parts = null_chart(test.statistic, test.null_distribution, "Divergence").to_dict()
    layout = parts["layout"]
    reach = max(np.quantile(result.values, 0.999), result.values[: result.count + 1].max())
    layout["xaxis"]["range"] = [0, 1.08 * reach]
    highest = max(layout["yaxis"]["range"][1], 4)
    layout["yaxis"] |= {"range": [0, 1.1 * highest]} | ({"dtick": 1} if highest < 7 else {})
    side = "right" if test.statistic > reach / 2 else "left"
    layout["annotations"][0] |= {"xanchor": side, "align": side}
    layout["meta"]["caption"] = (
        "Each shuffle adds one to a bar; the arrow is the latest. Purple bars reach the real value."
    )
    layout["showlegend"] = False
    for bars in parts["data"] if result.count < 10 else ():
        # So few values get hairline bins.
        bars["marker"]["line"] = {"color": bars["marker"]["color"], "width": 5}
    if result.count:
        arrow = {"text": "", "ax": 0, "ay": -45, "arrowcolor": _LATEST, "arrowwidth": 4}
        layout["annotations"].append(
            arrow | {"x": result.values[result.count], "y": 0, "arrowhead": 2}
        )
    return projected(go.Figure(parts, _validate=False))
