"""Lesson 3's charts: the observed samples, the latest shuffle, and all shuffles so far."""

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Bools, Floats
from divcore.figures.null import null_chart
from divcore.figures.slides import COLOURS, pair_of_curves, projected, slide
from divcore.figures.theme import NEUTRAL, SERIES_COLOURS, Trace, dots
from divcore.lessons.shuffling import METHOD, Shuffling
from divcore.wording import number

# The rows of dots lie below the curves, at these shares of the curves' height.
_ROWS = {"A": -0.14, "B": -0.38}
_POOL = {"All": -0.26}
_LATEST, _TRIANGLE = SERIES_COLOURS[1], {"symbol": "triangle-up", "size": 20}
# Fewer shuffles than this get hairline bins, which need an outline to be seen.
_FEW = 10


def shuffling_charts(result: Shuffling) -> dict[str, go.Figure]:
    """A dot keeps the colour of the sample that it came from, so that the mixing can be seen."""
    values, count = result.samples.pooled.values, result.count
    margin = np.ptp(values) / 8
    points = np.linspace(values[0] - margin, values[-1] + margin, 200)
    observed, shuffled = result.densities(0, points), result.densities(count, points)
    # With this much room, the scale seldom has to change from one shuffle to the next.
    top = max(1.3 * observed.max(), 1.03 * shuffled.max())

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
        value = result.values[row] if row else result.test.statistic
        return panel(traces, _ROWS, f"{name}: {number(value)}", caption)

    if count:
        dealt = "The same dots, dealt into two new rows at random. Each keeps its old colour."
        latest = split(count, shuffled, f"Shuffle {count:,}", dealt)
    else:
        pool = _dots(values, result.in_a(0), np.full(len(values), _POOL["All"]), top)
        latest = panel([pool], _POOL, "Ready to shuffle", "Both samples, thrown into one pile.")
    divergence = METHOD.divergence.label
    about = f"A dot for each value. The number is the {divergence} between the curves."
    first = split(0, observed, "Observed", about)
    return {"observed": first, "latest": latest, "null": _histogram(result)}


def _dots(values: Floats, from_a: Bools, rows: Floats, top: float) -> Trace:
    # Sorted neighbours take turns at three heights, so that close values do not hide each other.
    heights = top * (rows + 0.055 * (np.arange(len(values)) % 3 - 1))
    marker = {"color": np.where(from_a, *COLOURS).tolist(), "size": 11, "opacity": 0.9}
    look = {"showlegend": False, "hovertemplate": "%{x:.2f}<extra></extra>"}
    return dots(values, heights, "Values", NEUTRAL, marker, **look)


def _histogram(result: Shuffling) -> go.Figure:
    """``null_chart`` on an axis that fits the shuffles to come, so the bars grow in place."""
    test, count = result.test, result.count
    figure = null_chart(test.statistic, test.null_distribution, "Divergence")
    traces, layout = [bars.to_plotly_json() for bars in figure.data], figure.layout.to_plotly_json()
    reach = max(np.quantile(result.values, 0.999), result.values[: count + 1].max())
    top = max(layout["yaxis"]["range"][1], 4)
    layout["xaxis"]["range"] = [0, 1.08 * reach]
    layout["yaxis"] |= {"range": [-0.08 * top, top]} | ({"dtick": 1} if top < 7 else {})
    layout["shapes"][0]["line"]["width"] = 3
    layout["annotations"][0] |= {
        "text": f"Observed: {number(test.statistic)}",
        "xanchor": "right" if test.statistic > reach / 2 else "left",
    }
    caption = "Each shuffle adds one to a bar; ▲ marks the latest. Purple bars reach the line."
    if count < _FEW:
        for bars in traces:
            bars["marker"]["line"] = {"color": bars["marker"]["color"], "width": 6}
    if count:
        place = [result.values[count]], [-0.05 * top]
        traces.append(dots(*place, "Latest", _LATEST, _TRIANGLE, hovertemplate="%{x:.3g}"))
    return projected(traces, layout | {"meta": {"caption": caption}, "showlegend": False})
