"""Charts of several groups: their distributions, their subjects and their divergences."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from divcore.arrays import Floats
from divcore.data.samples import Sample
from divcore.figures import theme
from divcore.figures.theme import Trace, literal
from divcore.figures.value_axis import bar_width, value_chart
from divcore.univariate.curves import Curves
from divcore.univariate.groups.group_comparison import GroupComparison
from divcore.univariate.groups.pooled_groups import PooledGroups
from divcore.wording import capitalised, number, probability

_COLOURS = (theme.X_COLOUR, theme.Y_COLOUR, *theme.SERIES_COLOURS)
_DASHES = ("solid", "dash", "dot")
# Beyond so many columns, a cell has no room for its number.
_MOST_NUMBERED = 9
# More subjects than this make a cloud, which says less than the densities do.
_MOST_SUBJECTS = 500


class _Drawn(NamedTuple):
    curves: Curves


def group_charts(
    result: GroupComparison, variable: str = "value", samples: Sequence[Sample] = ()
) -> dict[str, go.Figure]:
    """The charts of a comparison of several groups. ``variable`` labels the axis of values.

    Given the ``samples`` that were compared, their subjects are drawn too, if they have any.

    Examples
    --------
    >>> from divcore import compare_groups
    >>> list(group_charts(compare_groups(range(30), list("abc") * 10, rng=1)))
    ['density', 'matrix']
    """
    charts = {"density": densities_chart(result, variable), "matrix": matrix_chart(result)}
    if samples and 0 < result.design.subjects <= _MOST_SUBJECTS and result.units.have_means:
        charts["subjects"] = subjects_chart(result, samples, variable)
    return charts


def densities_chart(result: GroupComparison, variable: str = "value") -> go.Figure:
    """Every group's density, with bars for its shares at point masses."""
    drawn, discrete = _drawn(result), result.density.empty
    shares = {"tickformat": ".0%", "rangemode": "tozero"}
    second = {"overlaying": "y", "side": "right", "showgrid": False, "automargin": True}
    second |= shares | {"title": {"text": "Share at a bar"}, "tickmode": "auto"}
    what = (
        "Bars give each group's share at a value."
        if discrete
        else "Curves are estimated densities."
    )
    more: dict[str, Any] = {} if discrete or result.masses.empty else {"yaxis2": second}
    return value_chart(
        drawn,
        variable,
        list(_distributions(result, 2 * bar_width(drawn) / len(result.names))),
        title="How each group is distributed",
        caption=f"{what} Click a name to hide that group, or double-click to see it alone.",
        y="Share of the group" if discrete else "Density",
        yaxis=shares if discrete else {"rangemode": "tozero", "showticklabels": False},
        barmode="overlay",
        hovermode="closest",
        height=min(_height(result), 480),
        **more,
    )


def matrix_chart(result: GroupComparison) -> go.Figure:
    """A cell for each pair. Its ``customdata`` is x's position times the groups, plus y's."""
    names, pairs = pd.Index(result.names), result.pairs.dropna(subset="pvalue")
    x, y = (names.get_indexer(pd.Index(pairs[side])) for side in "xy")
    (columns, column), (rows, row) = (np.unique(side, return_inverse=True) for side in (x, y))
    # Without a bound, a divergence can be infinite. It then takes the strongest colour.
    divergences = pairs["divergence"].to_numpy()
    top = divergences[np.isfinite(divergences)].max(initial=0) or 1
    cells = np.full((len(rows), len(columns)), np.nan)
    cells[row, column] = divergences.clip(0, top)
    label, marked = capitalised(result.divergence.label), pairs["significant"].to_numpy()
    shades = [
        [0, theme.translucent(theme.ACCENT, 0.06)],
        [1, theme.translucent(theme.ACCENT, 0.5)],
    ]
    numbered = len(columns) <= _MOST_NUMBERED
    heat = {"type": "heatmap", "z": cells, "zmin": 0, "zmax": top, "colorscale": shades}
    heat |= {"xgap": 2, "ygap": 2, "hoverinfo": "skip", "showscale": not numbered}
    heat |= {"colorbar": {"thickness": 10, "outlinewidth": 0}}
    texts = [
        f"{number(value, 2) if numbered else ''}{' ★' if mark else ''}".strip()
        for value, mark in zip(divergences, marked, strict=True)
    ]
    # A heat map cannot be clicked, so an invisible marker lies on each cell.
    points = theme.dots(column, row, "Pairs", theme.ACCENT, {"opacity": 0, "size": 12})
    points |= {"mode": "markers+text", "text": texts, "customdata": (x * len(names) + y).tolist()}
    points |= {"hovertext": list(_hovers(pairs, label, result.alpha)), "hoverinfo": "text"}
    return theme.chart(
        [heat, points],
        title="How far apart each pair is",
        caption=(
            f"The {result.divergence.label}: the stronger the colour, the further apart. A star "
            "marks a pair that is significant after adjustment."
        ),
        x="Group",
        y="Against",
        xaxis=_named_axis(names[columns]) | {"range": [-0.5, len(columns) - 0.5]},
        yaxis=_named_axis(names[rows]) | {"range": [len(rows) - 0.5, -0.5]},
        height=_height(result) if result.reference is None else 220,
        showlegend=False,
        hovermode="closest",
        hoverdistance=40,
        margin={"l": 8, "r": 12, "t": 40, "b": 8},
    )


def subjects_chart(result: GroupComparison, samples: Sequence[Sample], variable: str) -> go.Figure:
    """A row for each group, with a dot at the mean of each of its subjects."""
    means = [_subject_means(sample) for sample in PooledGroups(samples).samples]
    traces, rows = [], np.arange(len(means))
    for row, (name, own) in enumerate(zip(result.names, means, strict=True)):
        # Subjects keep their own heights in the row, so that equal means do not hide each other.
        heights = row + np.linspace(-0.3, 0.3, len(own) + 2)[1:-1]
        subjects = [literal(str(subject)) for subject in own.index]
        colour, marker = _COLOURS[row % len(_COLOURS)], {"size": 9, "opacity": 0.8}
        dots = theme.dots(own, heights, literal(name), colour, marker, text=subjects)
        traces.append(dots | {"hovertemplate": "%{text}: %{x:.4g}"})
    tick = {"symbol": "line-ns-open", "size": 30, "line": {"width": 2.5}}
    centres = theme.dots(result.groups["mean"], rows, "Group mean", theme.NEUTRAL, tick)
    axis = _named_axis(pd.Index(result.names)) | {"range": [len(rows) - 0.5, -0.5]}
    axis["ticktext"] = [
        f"{literal(name)} (n = {len(own)})" for name, own in zip(result.names, means, strict=True)
    ]
    dot = "the mean of one subject's values" if result.design.replicated else "one subject"
    return value_chart(
        _drawn(result, np.concatenate(means)),
        variable,
        [centres | {"hovertemplate": "%{x:.4g}"}, *traces],
        title="Each subject on its own",
        caption=f"A dot is {dot}, and n counts the subjects. A line marks the group's mean.",
        y="Group",
        yaxis=axis,
        height=110 + 44 * len(rows),
        showlegend=False,
        hovermode="closest",
    )


def _subject_means(sample: Sample) -> pd.Series:
    values = pd.Series(sample.units.unlogged(sample.values))
    return values.groupby(np.asarray(sample.identity.roles["subject"]), sort=False).mean()


def _drawn(result: GroupComparison, dots: Floats | None = None) -> _Drawn:
    """What the axis of values needs to know, to span the distributions or else these ``dots``."""
    shown = result.masses if result.density.empty else result.density
    low, high = result.axis.place(shown["value"].to_numpy()[[0, -1]]).tolist()
    if dots is not None and (span := np.ptp(places := result.axis.place(dots))):
        low, high = places.min() - span / 20, places.max() + span / 20
    none = np.empty(0), np.empty(0)
    tables = result.density, result.masses, result.masses
    return _Drawn(Curves(result.axis, *tables, none, ks_value=low, window=(low, high), outside=0))


def _distributions(result: GroupComparison, width: float) -> Iterator[Trace]:
    density, masses, count = result.density, result.masses, len(result.names)
    for group, name in enumerate(map(literal, result.names)):
        round_, place = divmod(group, len(_COLOURS))
        colour, shared = _COLOURS[place], {"legendgroup": str(group)}
        if len(density):
            style = {
                "dash": _DASHES[round_],
                "width": 3.5 if result.names[group] == result.reference else 2,
            }
            hover = {"hovertemplate": "at %{x:.4g}"}
            yield theme.line(
                density["value"], density[group], name, colour, style=style, **shared, **hover
            )
        if len(masses):
            look = {"name": name, "width": width, "offset": (group - count / 2) * width}
            beside = {"yaxis": "y2", "showlegend": False} if len(density) else {}
            values, shares = masses["value"].to_numpy(), masses[group].to_numpy()
            yield theme.bars(values, shares, colour, "%{y:.1%}", **shared, **look, **beside)


def _hovers(pairs: pd.DataFrame, label: str, alpha: float) -> Iterator[str]:
    for x, y, divergence, pvalue in pairs[["x", "y", "divergence", "pvalue_adjusted"]].to_numpy():
        yield (
            f"{literal(x)} against {literal(y)}<br>{label}: {number(divergence)}<br>"
            f"Adjusted p-value: {probability(pvalue, alpha)}"
        )


def _named_axis(names: pd.Index) -> dict[str, object]:
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(literal, names))}
    return ticks | {"showgrid": False, "fixedrange": True}


def _height(result: GroupComparison) -> int:
    return max(380, 140 + 18 * len(result.names))
