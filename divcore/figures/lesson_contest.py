"""Lesson 4's charts: the difference, and how often each test finds it."""

import numpy as np
import plotly.graph_objects as go

from divcore.figures.slides import TEXT_SIZE, pair_of_curves, slide
from divcore.figures.theme import ACCENT, NEUTRAL, SERIES_COLOURS, bars, rule
from divcore.lessons.contest import Contest, short_label
from divcore.studies.distributions import Distribution
from divcore.studies.methods import RECOMMENDED
from divcore.wording import percent

_COLOURS = {RECOMMENDED: ACCENT, "combined": SERIES_COLOURS[1]}
_WHISKER = {"color": "#5f656e", "width": 0, "thickness": 3}
_POINTS = np.linspace(-4.5, 4.5, 361)


def contest_charts(result: Contest, description: str) -> dict[str, go.Figure]:
    """``description`` says in plain words how B differs."""
    setting = result.outcomes.study.cases[0].setting
    assert isinstance(setting.p, Distribution)
    assert isinstance(setting.q, Distribution)
    densities = (np.exp(source.log_density(_POINTS)) for source in (setting.p, setting.q))
    return {
        "truth": slide(
            pair_of_curves(_POINTS, densities),
            title="The true difference",
            caption=f"{description}. It is {setting.q}. Each experiment draws {setting.n_x:,} "
            "values from A and from B.",
            x="Value",
            y="Density",
            yaxis={"rangemode": "tozero"},
            hovermode="x",
        ),
        "power": _power_bars(result),
    }


def _power_bars(result: Contest) -> go.Figure:
    table = result.table
    power, labels = table["power"].to_numpy(), table["test"].map(short_label).tolist()
    low, high = table["low"].to_numpy(), table["high"].to_numpy()
    colours = [_COLOURS.get(test, NEUTRAL) for test in table["test"]]
    hatching = {"shape": ["/" if test in result.invalid else "" for test in table["test"]]}
    marker = {"color": colours, "pattern": hatching}
    hover = "%{y}: %{x:.0%}<extra></extra>"
    errors = {"array": high - power, "arrayminus": power - low} | _WHISKER
    look = {"xanchor": "left", "xshift": 4, "showarrow": False, "font": {"size": TEXT_SIZE + 4}}
    return slide(
        [bars(power, labels, colours, hover, orientation="h", error_x=errors, marker=marker)],
        title="How often each test finds it",
        caption=f"Luck alone gives {percent(result.alpha)} (dotted). Thin lines are 95% simulation "
        "intervals. Combined pools several tests, and gives the Compare page's verdict."
        + (" Hatched: too many false alarms." if result.invalid else ""),
        x=f"Found (p ≤ {result.alpha:g})",
        y="",
        xaxis={"range": [0, 1.01], "tickvals": [0, 0.5, 1], "tickformat": ".0%", "showgrid": True},
        yaxis={"autorange": "reversed", "showgrid": False},
        margin={"l": 8, "r": 68, "b": 8},
        shapes=[rule("x", result.alpha)],
        annotations=[
            look | {"x": end, "y": label, "text": f"<b>{share:.0%}</b>"}
            for end, label, share in zip(high, labels, power, strict=True)
        ],
    )
