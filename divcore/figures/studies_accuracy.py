"""Charts of estimators on one setting, against the truth."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from divcore.figures.ratio import ratio_axis
from divcore.figures.studies import DIAMOND, PRINTED_CAPTION, curve_layout
from divcore.figures.theme import NEUTRAL, SERIES_COLOURS, Trace, chart, dots, line, rule
from divcore.ratios.registry import RATIO_CURVES
from divcore.studies.accuracy import Accuracy
from divcore.studies.distributions import Distribution
from divcore.studies.methods import METHODS, estimator_label
from divcore.studies.printed import printed_errors, printed_for
from divcore.studies.uncertainty import Z_95
from divcore.wording import number

_COLOURS = {name: SERIES_COLOURS[i % len(SERIES_COLOURS)] for i, name in enumerate(RATIO_CURVES)}
_HOVER = {"hovertemplate": "%{y:.3g}"}


def spread_chart(accuracy: Accuracy) -> go.Figure:
    """A box for each estimator's estimates, and the truth as a line."""
    table, (case, values) = accuracy.table, next(iter(accuracy.outcomes))
    quantiles = np.quantile(values, [0.025, 0.25, 0.5, 0.75, 0.975], axis=0).T
    traces = [
        {"type": "box", "orientation": "h", "y": [_label(name)], "hoverinfo": "x"}
        | {"marker": {"color": _colour(name)}, "line": {"width": 1.5}}
        | dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), own[:, None], strict=True))
        for name, own in zip(table["estimator"], quantiles, strict=False)
    ]
    true = table["truth"][0]
    # One wild estimator would squeeze the others into a line.
    most = 3 * max(np.median(quantiles[:, -1]), true if np.isfinite(true) else 0)
    cut = {"range": [0, most]} if quantiles.max() > most > 0 else {}
    return chart(
        traces,
        title="The spread of the estimates",
        caption="A box holds half of the estimates and its whiskers 95%. The dashed line is the "
        f"truth. Each pair of samples is {case.setting}.",
        x="Estimate",
        y="",
        xaxis={"hoverformat": ".3g"} | cut,
        shapes=[rule("x", true, dash="dash")] if np.isfinite(true) else [],
        **_rows(table),
    )


def error_chart(accuracy: Accuracy) -> go.Figure:
    """Each estimator's MSE with its 95% interval, and the paper's where it prints one."""
    table, (case, _) = accuracy.table, next(iter(accuracy.outcomes))
    names, margin = table["estimator"], (Z_95 * table["mse_se"]).fillna(0)
    below = margin.clip(upper=0.9 * table["mse"])
    errors = {"array": margin.to_numpy(), "arrayminus": below.to_numpy()}
    marker, hover = {"color": names.map(_colour).tolist(), "size": 9}, {"hovertemplate": "%{x:.3g}"}
    ours = dots(table["mse"], names.map(_label), "Ours", NEUTRAL, marker, **hover)
    ours["error_x"] = errors | {
        "color": NEUTRAL,
        "width": 0,
    }
    cells = printed_for(printed_errors(), [case.setting])
    cells = cells[cells["estimator"].isin(names)]
    points = cells["printed"], cells["estimator"].map(_label)
    return chart(
        [ours, dots(*points, "Printed in the paper", NEUTRAL, DIAMOND, **hover)],
        title="Mean squared error",
        caption="Further left is better. Lines are 95% simulation intervals."
        + (PRINTED_CAPTION if len(cells) else ""),
        x="MSE (log scale)",
        y="",
        xaxis={"type": "log", "showgrid": True} | _log_ticks([*table["mse"], *cells["printed"]]),
        **_rows(table),
    )


def typical_ratio_chart(accuracy: Accuracy) -> go.Figure:
    """Each ratio method's median curve over the repetitions, and the true ratio."""
    traces = [
        line(
            curves.columns,
            _visible(curves.median()),
            RATIO_CURVES[name].label,
            _COLOURS[name],
            **_HOVER,
        )
        for name, curves in accuracy.ratio_curves().items()
    ]
    caption = "Each method's median curve. Its distance from the dashed truth is its bias."
    return _ratio_chart(accuracy, traces, "Typical density ratios", caption)


def ratio_spread_chart(accuracy: Accuracy, ratio: str) -> go.Figure:
    """One ratio method's curve on each pair of samples, and the true ratio."""
    curves = accuracy.ratio_curves()[ratio]
    # One trace with gaps between the curves draws faster than a trace for each.
    points = np.tile(np.append(curves.columns, np.nan), len(curves))
    ratios = np.column_stack([_visible(curves), np.full(len(curves), np.nan)]).ravel()
    faint = {"style": {"width": 1}, "opacity": 0.5, "hoverinfo": "skip"}
    traces = [line(points, ratios, RATIO_CURVES[ratio].label, _COLOURS[ratio], **faint)]
    caption = f"A curve for each of {len(curves)} pairs of samples. Their scatter is its noise."
    return _ratio_chart(accuracy, traces, "One method, sample by sample", caption)


def _ratio_chart(accuracy: Accuracy, traces: list[Trace], title: str, caption: str) -> go.Figure:
    setting = accuracy.outcomes.study.cases[0].setting
    assert isinstance(setting.p, Distribution)
    assert isinstance(setting.q, Distribution)
    points = next(iter(accuracy.ratio_curves().values())).columns.to_numpy()
    log_ratio = np.clip(setting.p.log_density(points) - setting.q.log_density(points), -20, 20)
    margin = 0.25 * np.abs(log_ratio).max() + 0.7
    ends = np.clip([log_ratio.min() - margin, log_ratio.max() + margin], -8, 8)
    dashes = {"dash": "dash", "width": 3}
    return chart(
        [*traces, line(points, np.exp(log_ratio), "Truth", NEUTRAL, style=dashes, **_HOVER)],
        title=title,
        caption=caption,
        x="Value",
        y="Ratio of x to y (log scale)",
        yaxis=ratio_axis(float(np.exp(np.abs(ends).max()))) | {"range": ends / np.log(10)},
        **curve_layout(480),
    )


def _rows(table: pd.DataFrame) -> dict[str, Any]:
    """The layout of a chart with a row for each estimator."""
    order = {"categoryarray": table["estimator"].map(_label).tolist()[::-1], "dtick": 1}
    return {
        "yaxis": order | {"type": "category", "showgrid": True, "range": [-0.6, len(table) - 0.4]},
        "height": 130 + 24 * max(len(table), 6),
        "margin": {"l": 8, "r": 12, "t": 40, "b": 8},
        "showlegend": False,
    }


def _log_ticks(values: list[float]) -> dict[str, Any]:
    """Powers of ten, unless the values span so little that the axis might not reach two."""
    positive = [value for value in values if value > 0] or [1.0]
    if max(positive) >= 100 * min(positive):
        return {"exponentformat": "power", "dtick": 1}
    ticks = np.geomspace(min(positive), max(positive), 3)
    return {"tickvals": ticks.tolist(), "ticktext": [number(tick, 2) for tick in ticks]}


def _visible(ratios: Any) -> Any:
    return np.clip(np.asarray(ratios), 1e-9, 1e9)


def _label(name: str) -> str:
    return estimator_label(METHODS[name])


def _colour(name: str) -> str:
    return _COLOURS[METHODS[name].ratio.name]
