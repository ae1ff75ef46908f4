"""Lesson 6's charts: one experiment by subject, and what ignoring the subjects does to the test."""

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.figures.slides import COLOURS, TEXT_SIZE, slide
from divcore.figures.theme import ACCENT, NEUTRAL, bars, dots, line, rule
from divcore.lessons.designs import ALPHA, Designs
from divcore.studies.settings import Setting
from divcore.wording import percent

_WAYS = ["Design followed", "Design ignored"]


def design_charts(result: Designs) -> dict[str, go.Figure]:
    """The subjects, the false alarms and the power."""
    alarms, power = result.rejections.mean(axis=2).T
    return {
        "subjects": _experiment(result.setting),
        "alarms": _rates(
            alarms,
            "When nothing differs",
            "False alarms",
            f"A fair test stays near {percent(ALPHA)} (dotted). Each bar counts "
            f"{result.experiments:,} experiments.",
        ),
        "power": _rates(
            power,
            "When B is shifted",
            "Found",
            "Higher is better, but only for a test that keeps its false alarms down.",
        ),
    }


def _experiment(setting: Setting) -> go.Figure:
    assert setting.subjects
    samples = setting.draw(np.random.default_rng(0))
    labels = setting.subjects.labels(setting.n_x, setting.n_y)
    paired = setting.subjects.paired
    size = {"size": 11 if paired else 6}
    traces = [
        dots(subject + 1, values, name, colour, size, hovertemplate="Subject %{x}: %{y:.2f}")
        for subject, values, name, colour in zip(labels, samples, "AB", COLOURS, strict=True)
    ]
    caption = "Each column is one subject, such as an animal, and its dots are its values."
    if paired:
        ends = np.column_stack([*samples, np.full(setting.n_x, np.nan)]).ravel()
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        traces.insert(0, line((labels[0] + 1).repeat(3), ends, "Pairs", NEUTRAL, **quiet))
        caption = "Each line joins the two values of one subject, such as before and after."
    return slide(traces, title="One shifted experiment", caption=caption, x="Subject", y="Value")


def _rates(rates: Floats, title: str, axis: str, caption: str) -> go.Figure:
    labels = [way.replace(" ", "<br>") for way in _WAYS]
    look = {"yanchor": "bottom", "showarrow": False, "font": {"size": TEXT_SIZE + 4}}
    return slide(
        [bars(labels, rates, [ACCENT, NEUTRAL], "%{y:.0%}<extra></extra>")],
        title=title,
        caption=caption,
        x="",
        y=f"{axis} (p ≤ {ALPHA:g})",
        yaxis={"range": [0, 1.12], "tickvals": [0, 0.5, 1], "tickformat": ".0%"},
        shapes=[rule("y", ALPHA)],
        annotations=[
            look | {"x": label, "y": max(rate, ALPHA), "text": f"<b>{rate:.0%}</b>"}
            for label, rate in zip(labels, rates, strict=True)
        ],
    )
