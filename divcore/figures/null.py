"""The histogram of a statistic over the shuffles."""

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.theme import ACCENT, NEUTRAL, Trace, bars, chart, rule
from divcore.resampling.pvalues import as_extreme
from divcore.wording import number

_BINS = 40


def null_chart(observed: float, null: Floats, label: str) -> go.Figure:
    """The shuffles' values, with the observed one and the tail that reaches it."""
    tail = as_extreme(null, observed)
    low, high = min(null.min(initial=observed), observed), null.max(initial=observed)
    # Bins are as fine as the shuffles need, however far out the observed value is.
    width = max(np.ptp(null) / _BINS if len(null) > 1 else 0, (high - low) / (4 * _BINS)) or 0.01
    # An edge at the observed value keeps the tail in bars of its own.
    bins = np.floor((null - observed) / width)
    bins[tail] = np.maximum(bins[tail], 0)
    traces: list[Trace] = []
    sides = (~tail, "Short of the line", NEUTRAL), (tail, "Reach the line", ACCENT)
    for members, name, colour in sides:
        index, counts = np.unique(bins[members], return_counts=True)
        middles = observed + (index + 0.5) * width
        hover = "%{y} shuffles near %{x:.3g}<extra></extra>"
        traces.append(bars(middles, counts, colour, hover, name=name, width=0.92 * width))
    note = {
        "text": f"Observed: {number(observed)}<br>{tail.sum():,} of {len(null):,} shuffles",
        "xanchor": "right" if observed > (low + high) / 2 else "left",
        "align": "right" if observed > (low + high) / 2 else "left",
    }
    pad = 0.04 * (high - low) + width
    return chart(
        traces,
        title="What chance alone gives",
        caption="Each shuffle deals the same values out at random. The fewer that reach the "
        "line, the less chance explains it.",
        x=label,
        y="Shuffles",
        xaxis={"range": [low - pad, high + pad]},
        yaxis={"range": [0, 1.3 * max(trace["y"].max(initial=1) for trace in traces)]},
        shapes=[rule("x", observed, ACCENT, "solid")],
        annotations=[
            note | {"x": observed, "y": 1, "yref": "paper", "showarrow": False, "borderpad": 4}
        ],
        barmode="overlay",
        showlegend=True,
    )
