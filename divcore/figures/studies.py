"""Charts of power studies: power curves, the sample size, and what was simulated."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from divcore.figures.theme import (
    ACCENT,
    NEUTRAL,
    SERIES_COLOURS,
    X_COLOUR,
    Y_COLOUR,
    Trace,
    band,
    bars,
    chart,
    dots,
    line,
    literal,
    rule,
    shading,
    translucent,
)
from divcore.studies.distributions import Distribution
from divcore.studies.pilot import Histogram
from divcore.studies.power import Power
from divcore.studies.printed import printed_for, printed_rates
from divcore.studies.procedures import PROCEDURES
from divcore.studies.sample_size import SampleSize
from divcore.studies.settings import Setting, Source
from divcore.wording import percent

PRINTED_CAPTION = " Diamonds are from the paper by Wornowizki and Fried (2014)."
DIAMOND = {"symbol": "diamond-open", "size": 11, "line": {"width": 2}}
_POWER_AXIS = {"range": [-0.02, 1.03], "tickformat": ".0%", "hoverformat": ".1%"}
_HEIGHT = 420
# The paper's rates are all at this level, and say nothing about another.
_PRINTED_ALPHA = 0.05


def power_chart(power: Power, parameter: str | None = None) -> go.Figure:
    """Each test's power over the parameter with this label or, without one, over the size.

    Examples
    --------
    >>> from divcore.studies.power import power_study
    >>> from divcore.studies.scenarios import SCENARIOS
    >>> result = power_study([SCENARIOS["gaussian_scale"].setting()], tests="ad", repetitions=4)
    >>> power_chart(result, "SD of y").data[-1].name
    'Printed in the paper'
    """
    table, axis = power.table, "parameter" if parameter else "n_x"
    printed = printed_for(printed_rates(), (case.setting for case in power.outcomes.study.cases))
    if power.alpha != _PRINTED_ALPHA:
        printed = printed[:0]
    traces: list[Trace] = []
    for test, colour in zip(table["test"].unique(), SERIES_COLOURS, strict=False):
        traces += _curve(power, table[table["test"] == test], axis, colour)
        if len(cells := printed[printed["test"] == test]):
            name = f"{PROCEDURES[test].label}, printed"
            quiet = {"showlegend": False, "legendgroup": test, "hovertemplate": "%{y}"}
            traces.append(dots(cells[axis], cells["printed"], name, colour, DIAMOND, **quiet))
    if cited := bool(printed["test"].isin(table["test"]).any()):
        traces.append(dots([None], [None], "Printed in the paper", NEUTRAL, DIAMOND))
    return chart(
        traces,
        title="How often each test rejects",
        caption="Higher is better, except where the distributions are equal: there a test should "
        f"sit on the dotted {percent(power.alpha)} line. Bands are 95% simulation intervals."
        + (PRINTED_CAPTION if cited else ""),
        x=parameter or f"{power.size_label} (log scale)",
        y="Power",
        xaxis={} if parameter else _size_axis([c.setting.n_x for c in power.outcomes.study.cases]),
        yaxis=_POWER_AXIS,
        shapes=[rule("y", power.alpha)],
        **curve_layout(),
    )


def sample_size_chart(result: SampleSize) -> go.Figure:
    """The power at the sizes that were tried, with the target and the size that reaches it."""
    table = result.table.assign(smaller=result.table[["n_x", "n_y"]].min(axis=1))
    shapes = [rule("y", result.target)]
    if result.needed:
        shapes.append(rule("x", result.needed[0], ACCENT, "dash"))
    equal = (table["n_x"] == table["n_y"]).all()
    return chart(
        list(_curve(result, table, "smaller", ACCENT)),
        title="Power by sample size",
        caption="The dotted line is the power that you want; the dashed one is where a curve "
        "fitted to all points reaches it. The band is a 95% simulation interval.",
        x=f"{result.size_label if equal else 'Size of the smaller sample'} (log scale)",
        y="Power",
        xaxis=_size_axis(table["smaller"].tolist()),
        yaxis=_POWER_AXIS,
        shapes=shapes,
        **curve_layout(),
    )


def setting_chart(setting: Setting, caption: str, variable: str = "Value") -> go.Figure:
    """The two distributions that a study draws from."""
    sources, rng = (setting.p, setting.q), np.random.default_rng(0)
    draws = [source.draw(50_000, rng) for source in sources]
    pooled = np.concatenate(draws)
    low, high = np.quantile(pooled, [0.002, 0.998])
    # A long tail would leave no room for the bulk.
    first, third = np.quantile(pooled, [0.25, 0.75])
    if third > first:
        low, high = max(low, first - 4 * (third - first)), min(high, third + 4 * (third - first))
    levels = np.unique(pooled[(low <= pooled) & (pooled <= high)])
    discrete = len(levels) <= 100
    traces, hover = [], "%{y:.3g}"
    for source, values, name, colour in zip(
        sources, draws, "xy", (X_COLOUR, Y_COLOUR), strict=True
    ):
        label = literal(source.name) if isinstance(source, Histogram) else name
        if discrete:
            shares = [(values == level).mean() for level in levels]
            traces.append(bars(levels, shares, colour, hover, name=label))
        else:
            points, density = _density(source, values, low, high)
            traces.append(
                line(points, density, label, colour, **shading(colour, 0.12), hovertemplate=hover)
            )
    return chart(
        traces,
        title="What is simulated",
        caption=caption,
        x=literal(variable),
        y="Probability" if discrete else "Density",
        hovermode="x",
        height=_HEIGHT,
    )


def _density(source: Source, values: Any, low: float, high: float) -> tuple[Any, Any]:
    if isinstance(source, Distribution):
        points = np.linspace(low, high, 300)
        return points, np.exp(source.log_density(points))
    counts, edges = np.histogram(values, 20, (low, high))
    return np.repeat(edges, 2)[1:-1], np.repeat(counts / np.diff(edges) / len(values), 2)


def _curve(power: Power, rows: pd.DataFrame, axis: str, colour: str) -> Iterator[Trace]:
    rows, test = rows.sort_values(axis), rows["test"].iloc[0]
    label, group = power.label(test), {"legendgroup": test}
    faint = {"showlegend": False, "fillcolor": translucent(colour, 0.12)}
    yield band(rows[axis], rows["low"], rows["high"], label, colour, **faint, **group)
    yield line(
        rows[axis],
        rows["power"],
        label,
        colour,
        style={"dash": "dot"} if test in power.invalid else None,
        mode="lines+markers",
        customdata=rows[["low", "high"]].to_numpy(),
        hovertemplate="%{y} (%{customdata[0]:.0%} to %{customdata[1]:.0%})",
        **group,
    )


def _size_axis(sizes: Sequence[int]) -> dict[str, Any]:
    return {"type": "log", "tickvals": list(sizes), "ticktext": [f"{n:,}" for n in sizes]}


def curve_layout(height: int = _HEIGHT) -> dict[str, Any]:
    """The legend goes below, where any number of long names has room."""
    below = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
    return {
        "hovermode": "x unified",
        "height": height,
        "showlegend": True,
        "legend": below | {"bgcolor": "rgba(0,0,0,0)"},
        "margin": {"l": 8, "r": 12, "t": 40, "b": 8},
        "uirevision": "kept",
    }
