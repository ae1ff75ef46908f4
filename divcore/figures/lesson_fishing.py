"""Lesson 5's charts: the p-values of one test, beside the smallest of several."""

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats, Ints
from divcore.figures.slides import TEXT_SIZE, slide
from divcore.figures.theme import ACCENT, NEUTRAL, SERIES_COLOURS, bars, rule
from divcore.lessons.contest import short_label
from divcore.lessons.fishing import TRIED, Fishing
from divcore.wording import counted, listing, percent

_BINS = 20
_ALARM = SERIES_COLOURS[2]


def fishing_charts(result: Fishing) -> dict[str, go.Figure]:
    """Two histograms on one scale, which holds still as more tests are tried."""
    most = Fishing(result.outcomes, len(TRIED)).smallest
    top = 1.05 * max(_counts(p).max() for p in (most, result.smallest, result.planned))
    names = listing([short_label(test) for test in TRIED[: result.tried]])
    picked = f"The best of {counted(result.tried, 'test')}"
    flat = "The divergence test. Every p-value is equally likely, so the bars follow the dashes."
    return {
        "planned": _histogram(result, result.planned, top, "One test, chosen beforehand", flat),
        "picked": _histogram(
            result, result.smallest, top, picked, f"Each experiment's smallest p from: {names}."
        ),
    }


def _counts(pvalues: Floats) -> Ints:
    """A bin includes its upper edge, as p ≤ alpha does. Permutation p-values fall on the edges."""
    bins = np.ceil(np.round(pvalues * _BINS, 9)).astype(int) - 1
    return np.bincount(np.maximum(bins, 0), minlength=_BINS)


def _histogram(result: Fishing, pvalues: Floats, top: float, title: str, caption: str) -> go.Figure:
    alarm = pvalues <= result.alpha
    middles, hover = (np.arange(_BINS) + 0.5) / _BINS, "%{y} experiments"
    traces = [
        bars(middles, _counts(pvalues[members]), colour, hover, name=name, width=0.92 / _BINS)
        for members, name, colour in ((alarm, "False alarm", _ALARM), (~alarm, "No alarm", NEUTRAL))
    ]
    share = percent(result.false_alarms(pvalues))
    note = {"text": f'<b><span style="color:{_ALARM}">{share} false alarms</span></b>'}
    place = {"x": 0, "y": 1, "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return slide(
        traces,
        title=title,
        caption=caption,
        x="p-value",
        y="Experiments",
        xaxis={"range": [0, 1]},
        yaxis={"range": [0, top]},
        shapes=[rule("y", len(pvalues) / _BINS, ACCENT, "dash")],
        annotations=[note | place | {"showarrow": False, "font": {"size": TEXT_SIZE + 6}}],
        barmode="stack",
        showlegend=False,
    )
