"""The axis of values that a comparison's charts share, labelled in the user's units."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.data.units import DAY, Units
from divcore.figures import theme
from divcore.figures.theme import SAMPLE_COLOURS, Trace, chart, literal
from divcore.univariate.axis import Axis
from divcore.univariate.curves import Curves
from divcore.univariate.sample_comparison import Comparison

_MOST_TICKS, _MOST_CATEGORIES = 6, 12
_YEAR = 365.25 * DAY
# Round lengths of time, in seconds.
_STEPS = np.concatenate(
    [
        [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30],
        60 * np.array([1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720]),
        DAY * np.array([1, 2, 7, 14, 30, 100, 365.25]),
    ]
)


class Drawn(Protocol):
    """A result with curves along an axis of values."""

    @property
    def curves(self) -> Curves: ...


def value_chart(
    result: Drawn,
    variable: str,
    traces: Sequence[Trace],
    *,
    shapes: Sequence[dict[str, Any]] = (),
    **options: Any,
) -> go.Figure:
    """``theme.chart`` for traces whose x is in the user's units."""
    axis = result.curves.axis
    layout = {"range": extent(result)} | _ticks(result)
    if not _reads_as_it_is(result):
        spread = float(np.ptp(result.curves.window)) if axis.knee is None else 0
        traces = [_placed(trace, axis, spread) for trace in traces]
        # In any other mode Plotly would add the place on the axis, which is not the value.
        options["hovermode"] = "closest"
    title = literal(variable) + ("" if axis.knee is None else ", log scale")
    return chart(traces, x=title, xaxis=layout, shapes=list(shapes), **options)


def extent(result: Drawn) -> list[float]:
    """The bulk of the data, as places on the axis."""
    low, high = result.curves.window
    margin = 1.5 * bar_width(result) if len(result.curves.masses) else 0
    return [low - margin, high + margin]


def bar_width(result: Drawn) -> float:
    curves = result.curves
    if not curves.density.empty:
        return float(np.ptp(curves.window) / 60)
    gaps = np.diff(curves.axis.place(curves.masses["value"].to_numpy()))
    return float(max(0.38 * gaps.min(), gaps.sum() / 200)) if len(gaps) else 0.38


def region_stripes(result: Comparison) -> list[dict[str, Any]]:
    """A stripe for each region, in the colour of the sample that has more there."""
    margin = 1.2 * bar_width(result) if result.curves.density.empty else 0
    least, regions = np.ptp(result.curves.window) / 200, result.regions
    ends = result.curves.axis.place(regions[["low", "high"]].to_numpy(float))
    return [
        theme.stripe(low - pad, high + pad, SAMPLE_COLOURS[side])
        for (low, high), side in zip(ends, regions["excess"], strict=True)
        for pad in [max(margin, least - (high - low) / 2)]
    ]


def difference_ticks(axis: Axis, ends: Floats) -> dict[str, Any]:
    """Ticks for an axis of differences between two ends, where Plotly's own would not do."""
    units, (low, high) = axis.units, axis.value(ends)
    if axis.knee is not None:
        values = _spaced(_round_powers(low, high, time=units.temporal), axis, ends)
    elif units.kind != "number":
        values = _round_steps(low, high, Units("duration") if units.temporal else units)
    else:
        return {}
    return {"tickvals": axis.place(values), "ticktext": [units.exact(v) for v in values]}


def _reads_as_it_is(result: Drawn) -> bool:
    """Whether Plotly's ticks and four digits will do. They fail for a narrow range far from 0."""
    axis, window = result.curves.axis, np.array(result.curves.window)
    narrow = 0 < 100 * np.ptp(window) < np.abs(window).max()
    return axis.knee is None and axis.units.plain and not narrow


def _placed(trace: Trace, axis: Axis, spread: float) -> Trace:
    values = np.asarray(trace["x"], dtype=float)
    trace = trace | {"x": axis.place(values)}
    if "hovertemplate" not in trace:
        return trace
    texts = [literal(axis.units.text(v, spread / 10 or abs(v))) for v in values.tolist()]
    template = trace["hovertemplate"].replace("%{x:.4g}", "%{hovertext}")
    template += "" if "%{hovertext}" in template else " at %{hovertext}"
    return trace | {"hovertext": texts, "hovertemplate": template}


def _ticks(result: Drawn) -> dict[str, Any]:
    curves = result.curves
    axis, units, masses = curves.axis, curves.axis.units, curves.masses["value"].to_numpy()
    low, high = axis.value(ends := np.array(extent(result)))
    if curves.density.empty and len(masses) <= _MOST_CATEGORIES:
        values = masses
    elif axis.knee is not None:
        values = _spaced(_round_powers(low, high, time=units.temporal), axis, ends)
    elif _reads_as_it_is(result):
        return {}
    else:
        values = _round_steps(low, high, units)
    if units.limited:
        seen = curves.ecdf["value"].to_numpy()
        beyond = seen[np.isnan(units.known(seen))]
        values = _spaced(np.append(beyond, values[~np.isnan(units.known(values))]), axis, ends)
    return {"tickvals": axis.place(values), "ticktext": [literal(units.text(v)) for v in values]}


def _round_powers(low: float, high: float, *, time: bool) -> Floats:
    """Zero, then powers of ten, then their halves and fifths: the rounder, the earlier."""
    top = np.ceil(np.log10(max(-low, high)))
    powers = 10.0 ** np.arange(top, np.log10(low) - 1 if low > 0 else top - 30, -1)
    sizes = np.concatenate([powers, powers / 2, powers / 5])
    if time:
        years, short = _YEAR * 10.0 ** np.arange(3), sizes[sizes < 1]
        sizes = np.concatenate([[DAY, 3600, 60, 1], years, _STEPS[::-1], short])
    values = np.concatenate([[0], np.column_stack([sizes, -sizes]).ravel()])
    return np.asarray(values[(low <= values) & (values <= high)])


def _spaced(values: Floats, axis: Axis, ends: Floats) -> Floats:
    """Each value in turn, unless it would crowd one that came before."""
    least, kept = np.ptp(ends) / (2 * _MOST_TICKS - 1), np.empty(0)
    for value in values:
        if (np.abs(axis.place(kept) - axis.place(value)) >= least).all():
            kept = np.append(kept, value)
    return np.sort(kept)


def _round_steps(low: float, high: float, units: Units) -> Floats:
    """Even ticks: on the first of a month, at round times, or at round numbers."""
    least = (high - low) / (_MOST_TICKS if units.kind != "date" and not units.origin else 4)
    if units.kind == "date" and least > 14 * DAY:
        months = next(
            (m for m in (1, 2, 3, 6) if m * _YEAR / 12 >= least), 12 * np.ceil(least / _YEAR)
        )
        first, last = (
            np.array([low, high]).astype("datetime64[s]").astype("datetime64[M]").astype(int)
        )
        starts = np.arange(first // months * months, last + 1, months).astype(int)
        return np.asarray(starts.astype("datetime64[M]").astype("datetime64[s]").astype(float))
    steps = 10.0 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    if units.temporal and least > _YEAR:
        steps = _YEAR * 10.0 ** np.floor(np.log10(least / _YEAR)) * np.array([1, 2, 5, 10])
    elif units.temporal and _STEPS[0] <= least:
        steps = _STEPS
    step = steps[steps >= least][0]
    if units.kind == "ordinal" or units.origin:
        step = max(step, 1)
    if units.kind == "time":
        low, high = max(low, 0), min(high, DAY)
    past = units.origin % int(step) if units.origin else 0
    counts = np.arange(np.ceil((low + past) / step), np.floor((high + past) / step) + 1)
    return np.asarray(step * counts - past)
