"""Charts of the two samples of a comparison: their densities and their ECDFs."""

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go

from divcore.data.units import singular, time_unit
from divcore.figures import theme
from divcore.figures.theme import SAMPLE_COLOURS, Trace, line, literal
from divcore.figures.value_axis import bar_width, extent, region_stripes, value_chart
from divcore.studies.distributions import Distribution
from divcore.univariate.sample_comparison import Comparison
from divcore.wording import counted, number

Truth = tuple[Distribution, Distribution]


def density_chart(
    result: Comparison, variable: str = "value", truth: Truth | None = None
) -> go.Figure:
    """Both KDEs with rugs, or bars for point masses, and the regions where they differ."""
    curves = result.curves
    discrete, mixed = curves.density.empty, not (curves.density.empty or curves.masses.empty)
    traces = [*_densities(result), *_masses(result), *(_truths(result, truth) if truth else [])]
    shares = {"tickformat": ".0%", "rangemode": "tozero"}
    second = {"overlaying": "y", "side": "right", "showgrid": False, "automargin": True}
    # Plotly would put these ticks on the first axis's lines, at shares such as 23%.
    second["tickmode"] = "auto"
    top = 1.15 * curves.masses.to_numpy()[:, 1:].max(initial=0)
    second |= shares | {"title": {"text": "Share at a bar"}, "range": [-top / 10, top]}
    peak = 1.06 * max(np.max(trace["y"]) for trace in traces if "yaxis" not in trace)
    reading = ["Curves are estimated densities; ticks mark values."]
    if discrete:
        reading = ["Bars give each sample's share at a value."]
    if not result.regions.empty:
        reading.append("Shading marks where one sample has more than chance allows.")
    if truth:
        reading.append("Dashes are the truth.")
    if curves.outside:
        reading.append(f"Not shown: {counted(curves.outside, 'value')} far out.")
    return value_chart(
        result,
        variable,
        traces,
        title="How each sample is distributed",
        caption=" ".join(reading),
        y="Share of the sample" if discrete else f"Density{_per_unit(result)[0]}",
        yaxis=shares if discrete else {"range": [-peak / 10, peak]},
        shapes=region_stripes(result),
        barmode="overlay",
        hovermode="x",
        **({"yaxis2": second} if mixed else {}),
    )


def ecdf_chart(result: Comparison, variable: str = "value") -> go.Figure:
    """Both ECDFs, with the Kolmogorov-Smirnov gap marked."""
    curves, places = result.curves, np.array(extent(result))
    values, (low, high) = curves.ecdf["value"].to_numpy(), curves.axis.value(places)
    ends = min(low, values[0]), max(high, values[-1])
    traces = [
        line(
            np.concatenate([ends[:1], values, ends[1:]]),
            np.concatenate([[0], curves.ecdf[side], [1]]),
            name,
            colour,
            style={"shape": "hv"},
            hovertemplate="%{y:.1%} up to %{x:.4g}",
        )
        for side, name, colour in _sides(result)
    ]
    at = np.searchsorted(values, curves.ks_value)
    gap = [curves.ecdf[side].iloc[at] for side in "xy"]
    name = f"KS gap {number(abs(gap[0] - gap[1]))}"
    marked = {"mode": "lines+markers", "hovertemplate": "at %{x:.4g}", "showlegend": False}
    # Above and to the left of a rising curve, or below and to the right, there is always room.
    place = float(curves.axis.place(np.array(curves.ks_value)))
    left = place > places.mean()
    label = {"text": name, "x": place, "y": max(gap) if left else max(min(gap), 0.07)}
    label |= {"xanchor": "right" if left else "left", "yanchor": "bottom" if left else "top"}
    traces.append(
        line([curves.ks_value] * 2, gap, name, theme.ACCENT, style={"width": 3}, **marked)
    )
    return value_chart(
        result,
        variable,
        traces,
        title="Cumulative shares (ECDFs)",
        caption="The Kolmogorov-Smirnov test looks only at the largest vertical gap.",
        y="Share up to this value",
        yaxis={"tickformat": ".0%", "range": [-0.02, 1.02]},
        annotations=[label | {"showarrow": False, "font": {"color": theme.ACCENT}}],
    )


def _sides(result: Comparison) -> Iterator[tuple[str, str, str]]:
    for (side, colour), name in zip(SAMPLE_COLOURS.items(), result.names, strict=True):
        yield side, literal(name), colour


def _per_unit(result: Comparison) -> tuple[str, float]:
    """A density of times is per unit of time, which is seldom best a second."""
    if not result.units.temporal or result.curves.axis.knee is not None:
        return "", 1
    unit, seconds = time_unit(float(np.ptp(result.curves.window)))
    return f" (per {singular(unit)})", seconds


def _densities(result: Comparison) -> Iterator[Trace]:
    if result.curves.density.empty:
        return
    scale = _per_unit(result)[1]
    density = result.curves.density * [1, scale, scale]
    peak = density.to_numpy()[:, 1:].max()
    for row, (side, name, colour) in enumerate(_sides(result)):
        fill = theme.shading(colour, 0.08) | {"legendgroup": side}
        yield line(density["value"], density[side], name, colour, hovertemplate="%{y:.3g}", **fill)
        rug = result.curves.rugs[row]
        ticks = {"symbol": "line-ns", "size": 7, "line": {"color": colour, "width": 1}}
        quiet = {"showlegend": False, "hoverinfo": "skip", "legendgroup": side, "opacity": 0.55}
        heights = np.full(len(rug), -peak * (0.035 + 0.045 * row))
        yield line(rug, heights, name, colour, mode="markers", marker=ticks, **quiet)


def _masses(result: Comparison) -> Iterator[Trace]:
    masses, discrete = result.curves.masses, result.curves.density.empty
    if masses.empty:
        return
    width = bar_width(result)
    for row, (side, name, colour) in enumerate(_sides(result)):
        bars = {"x": masses["value"].to_numpy(), "y": masses[side].to_numpy()}
        look = {"width": width, "offset": (row - 1) * width, "marker": {"color": colour}}
        trace = {"type": "bar", "name": name, "legendgroup": side, "hovertemplate": "%{y:.1%}"}
        yield trace | bars | look | ({} if discrete else {"yaxis": "y2", "showlegend": False})


def _truths(result: Comparison, truth: Truth) -> Iterator[Trace]:
    axis, window = result.curves.axis, np.array(result.curves.window)
    low, high = axis.value(window)
    for distribution, (side, name, colour) in zip(truth, _sides(result), strict=True):
        counts = np.arange(max(np.ceil(low), 0), high)
        points = (
            counts if distribution.discrete else axis.value(np.linspace(window[0], window[1], 300))
        )
        look = {"showlegend": False, "legendgroup": side, "hovertemplate": "%{y:.3g}"}
        heights = np.exp(distribution.log_density(points))
        if not result.curves.density.empty:
            heights *= axis.stretch(points)
        dashes = {"dash": "dash", "width": 1.2}
        if len(points):
            yield line(points, heights, f"{name}, true", colour, style=dashes, **look)
