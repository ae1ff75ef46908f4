"""Charts of a comparison of two tables."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from divcore.figures.null import null_chart
from divcore.figures.ratio import ratio_ticks
from divcore.figures.theme import (
    ACCENT,
    NEUTRAL,
    SAMPLE_COLOURS,
    Trace,
    bars,
    chart,
    dots,
    literal,
    rule,
    stripe,
    translucent,
)
from divcore.multivariate.table_comparison import TableComparison
from divcore.wording import number

_BINS = 24
_POINTS = 400
_TERMS = 15
_SYMBOLS = {"x": "circle", "y": "diamond"}
_MIDDLE = "#c9ccd1"


def table_charts(result: TableComparison) -> dict[str, go.Figure]:
    """The standard charts, by name."""
    return {
        "null": null_chart(result.statistic, result.null_distribution, "Score of the joint test"),
        "ratios": ratios_chart(result),
        "projection": projection_chart(result),
        "balance": balance_chart(result),
    }


def ratios_chart(result: TableComparison) -> go.Figure:
    """A histogram of the held-out ratios in each sample."""
    reach, traces = _reach(result), []
    edges = np.linspace(-reach, reach, _BINS + 2)
    middles = (edges[1:] + edges[:-1]) / 2
    hover = "%{y:.1%} of rows near a ratio of %{customdata:.2g}"
    for side, name, rows in _samples(result):
        shares = np.histogram(np.clip(np.log10(rows["ratio"]), -reach, reach), edges)[0] / len(rows)
        traces.append(
            bars(middles, shares, SAMPLE_COLOURS[side], hover, name=name, customdata=10**middles)
        )
    first, second = result.names
    return chart(
        traces,
        title="The ratio at each row",
        caption=f"Rows above 1 are more typical of “{first}”, and those below of “{second}”. Each "
        "row is judged by a fit that left it out, and extremes are capped.",
        x="Estimated density ratio",
        y="Share of the sample",
        xaxis=_ticks(reach) | {"range": [-1.03 * reach, 1.03 * reach]},
        yaxis={"tickformat": ".0%"},
        shapes=[rule("x", 0)],
        bargap=0.12,
    )


def projection_chart(result: TableComparison) -> go.Figure:
    """The rows in two dimensions, coloured by their log ratio."""
    reach, traces = _reach(result), []
    for side, name, rows in _samples(result):
        traces += _points(side, name, rows.iloc[:: -(-len(rows) // _POINTS)], result.place)
    first, second = result.names
    thinned = f" Up to {_POINTS} rows of each are drawn." if max(result.sizes) > _POINTS else ""
    scale = [[0, SAMPLE_COLOURS["y"]], [0.5, _MIDDLE], [1, SAMPLE_COLOURS["x"]]]
    bar = _ticks(reach) | {"title": {"text": "Ratio"}, "thickness": 12, "outlinewidth": 0}
    return chart(
        traces,
        title="Where the rows differ",
        caption=f"Blue places are more typical of “{first}”, orange ones of “{second}”. The shape "
        f"shows which sample a row is really in.{thinned}",
        x=literal(result.cross_fit.axes[0]),
        y=literal(result.cross_fit.axes[1]),
        coloraxis={"colorscale": scale, "cmin": -reach, "cmax": reach, "colorbar": bar},
        height=420,
    )


def balance_chart(result: TableComparison) -> go.Figure:
    """Standardised differences before and after weighting, for the terms that are furthest off."""
    balance = result.balance.dropna()
    shown = balance.iloc[np.argsort(balance.abs().max(axis=1).to_numpy())[-_TERMS:]]
    places, titles = np.arange(len(shown)), [literal(str(name)) for name in shown.index]
    hover = {"text": titles, "hovertemplate": "%{text}: %{x:.2f}"}
    open_marker = {"symbol": "circle-open", "size": 9, "line": {"width": 2}}
    first, second = result.names
    some = f" The {_TERMS} largest of {len(balance):,} are drawn." if len(balance) > _TERMS else ""
    return chart(
        [
            dots(shown["before"], places, "Before", NEUTRAL, open_marker, **hover),
            dots(shown["after"], places, "After weighting", ACCENT, {"size": 9}, **hover),
        ],
        title="Balance before and after weighting",
        caption=f"The mean of “{first}” less that of “{second}”, in SDs. Weights on “{second}” "
        f"balance the samples where the filled dots lie in the band, within 0.1 of zero.{some}",
        x="Standardised difference",
        y="Column or level",
        yaxis={"tickvals": places, "ticktext": titles, "range": [-0.7, len(shown) - 0.3]},
        shapes=[stripe(-0.1, 0.1, NEUTRAL), rule("x", 0)],
        height=420,
    )


def _points(side: str, name: str, rows: pd.DataFrame, place: str) -> list[Trace]:
    """The markers, and a grey entry for the legend, since their colour means something else."""
    shared = {"type": "scatter", "mode": "markers", "name": name, "legendgroup": side}
    look = {"symbol": _SYMBOLS[side], "size": 8 if len(rows) < 150 else 6}
    marker = look | {"color": np.log10(rows["ratio"].to_numpy()), "coloraxis": "coloraxis"}
    points = {
        "x": rows["axis_1"].to_numpy(),
        "y": rows["axis_2"].to_numpy(),
        "text": [
            f"{place.capitalize()} {literal(str(row))}: ratio {number(ratio, 2)}"
            for row, ratio in zip(rows[place], rows["ratio"], strict=True)
        ],
        "marker": marker | {"line": {"color": translucent(NEUTRAL, 0.8), "width": 0.5}},
        "hovertemplate": "%{text}",
        "showlegend": False,
    }
    return [
        shared | points,
        shared | {"x": [None], "y": [None], "marker": look | {"color": NEUTRAL}},
    ]


def _samples(result: TableComparison) -> list[tuple[str, str, pd.DataFrame]]:
    return [
        (side, literal(name), result.rows[result.rows["sample"] == side])
        for side, name in zip("xy", result.names, strict=True)
    ]


def _reach(result: TableComparison) -> float:
    """How far the log ratios go. At least to 2, so that noise around 1 is not magnified."""
    return max(float(np.abs(np.log10(result.rows["ratio"])).quantile(0.995)), math.log10(2.1))


def _ticks(reach: float) -> dict[str, Any]:
    """Round ratios on an axis of their logarithms."""
    ticks = ratio_ticks(10**reach)
    return ticks | {"tickvals": np.log10(ticks["tickvals"])}
