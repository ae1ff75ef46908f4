from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.special import ndtri

from divcore import compare
from divcore.data.units import DAY, Units
from divcore.figures import comparison_charts, null_chart
from divcore.figures.theme import caption
from divcore.studies.distributions import Distribution
from divcore.univariate.statistics import ratio_curve
from tests.samples import with_units
from tests.slow import quantiles as q

CASES = {
    "continuous": (q(60_000), 1.2 * q(50_000)),
    "categories": (np.repeat([1, 2, 3, 4, 5], 20), np.repeat([1, 3, 5], 30)),
    "point mass": (np.r_[np.zeros(300), np.exp(q(200))], np.r_[np.zeros(100), np.exp(q(300))]),
    "constant": ([3] * 5, [3] * 5),
    "tiny": ([1, 2], [3, 5]),
    "outlier": (np.r_[q(200), 1e9], q(200)),
}


@pytest.mark.parametrize("case", CASES)
def test_charts_are_valid_labelled_and_small(case):
    truth = Distribution("exponential"), Distribution("gamma")
    for figure in comparison_charts(
        compare(*CASES[case], n_resamples=99, rng=0), "mm", truth
    ).values():
        layout = go.Figure(figure.to_dict()).layout
        assert all(
            [layout.title.text, layout.xaxis.title.text, layout.yaxis.title.text, caption(figure)]
        )
        assert max(len(trace.x) for trace in figure.data) < 1000


def test_categories_are_bars_and_regions_are_shaded():
    result = compare(*CASES["categories"], rng=0)
    figure = comparison_charts(result)["density"]
    assert [trace.type for trace in figure.data] == ["bar", "bar"]
    assert list(figure.data[1].y) == pytest.approx([1 / 3, 0, 1 / 3, 0, 1 / 3])
    assert len(figure.layout.shapes) == len(result.regions) > 0


def test_the_bulk_stays_in_view_beside_an_outlier():
    figure = comparison_charts(compare(*CASES["outlier"], rng=0))["density"]
    assert figure.layout.xaxis.range[1] < 10
    assert max(figure.data[0].y) == pytest.approx(0.38, abs=0.02)
    assert "1 value far out" in caption(figure)


def test_the_marked_gap_is_the_ks_statistic():
    result = compare(*CASES["continuous"], n_resamples=19, rng=0)
    gap = comparison_charts(result)["ecdf"].data[-1].y
    assert abs(gap[0] - gap[1]) == pytest.approx(result.tests["statistic"]["ks"])


def test_the_histogram_splits_the_shuffles_at_the_observed_value():
    figure = null_chart(90.0, np.arange(100.0), "T")
    assert [sum(trace.y) for trace in figure.data] == [90, 10]
    assert "10 of 100 shuffles" in figure.layout.annotations[0].text


@pytest.mark.parametrize(
    "options", [{}, {"estimator": "numerical"}, {"ratio": "moment"}, {"ratio": "ulsif"}]
)
def test_the_ratio_chart_draws_the_chosen_method_and_the_curve_that_the_band_judges(options):
    x, y = q(200) + 0.4, q(300)
    result = compare(x, y, n_resamples=99, rng=0, **options)
    traces = {trace.name: trace for trace in comparison_charts(result)["ratio"].data}
    solid = ~result.band["thin"].to_numpy()
    expected = ratio_curve(x, y, traces["Estimate"].x, rng=0, **options)
    np.testing.assert_allclose(traces["Estimate"].y[solid], expected[solid])
    np.testing.assert_allclose(traces["Counted"].y[solid], result.band["ratio"][solid])


def test_names_are_not_markup():
    result = compare(pd.Series(q(30), name="<b>%{y}</b>"), q(30), rng=0)
    figure = comparison_charts(result, "<a href='x'>")["density"]
    assert figure.data[0].name == "&lt;b&gt;&#37;{y}&lt;/b&gt;"
    assert "<" not in figure.layout.xaxis.title.text


def ticks(figure, axis="xaxis"):
    return dict(zip(figure.layout[axis].ticktext, figure.layout[axis].tickvals, strict=True))


def test_skewed_data_with_zeros_get_a_log_axis_in_their_own_units():
    x, y = np.r_[np.zeros(200), np.exp(2 * q(500))], np.r_[np.zeros(90), 2 * np.exp(2 * q(500))]
    charts = comparison_charts(compare(x, y, rng=0), "ms")
    for name in ("density", "ratio", "ecdf"):
        places = ticks(charts[name])
        assert places["0"] == 0
        assert places["100"] - places["10"] == pytest.approx(np.log(10), rel=1e-3)
    curve = charts["density"].data[0]
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(5 / 7, abs=0.03)
    assert curve.hovertext[np.abs(curve.x - places["10"]).argmin()][:2] in ("9.", "10")


@pytest.mark.parametrize(
    ("units", "start", "step", "tick"),
    [
        (Units("date"), 19_000 * DAY, 4 * DAY, "2022-07-01"),
        (Units("time"), 8 * 3600, 100, "09:00"),
        (Units("duration"), 0, 100, "2 h"),
        (Units(origin=17 * 10**17), 0, 3, "1,700,000,000,000,000,200"),
        (Units(below=10), 9, 1, "<10"),
    ],
)
def test_ticks_are_in_the_users_terms(units, start, step, tick):
    x, y = (with_units(start + step * np.arange(n), units) for n in (100, 120))
    assert escape(tick) in ticks(comparison_charts(compare(x, y, rng=0))["density"])


def test_the_shift_chart_draws_the_difference_at_each_quantile_and_the_margin():
    figure = comparison_charts(compare(2 * q(5000) + 3, q(5000), margin=1, rng=0))["shift"]
    curve = figure.data[1]
    np.testing.assert_allclose(curve.y, 3 + ndtri(1 / (1 + np.exp(-curve.x))), atol=0.04)
    assert sorted(shape.y0 for shape in figure.layout.shapes) == [-1, 0, 1]


def charts_of(x, y, units):
    result = compare(with_units(x, units), with_units(y, units, "y"), n_resamples=39, rng=0)
    return comparison_charts(result)


def test_ticks_are_round_in_the_users_terms():
    def ticks(x, units):
        return list(charts_of(x, x, units)["ecdf"].layout.xaxis.ticktext)

    assert {"1 s", "1 min", "1 h"} <= set(ticks(np.exp(4 + 1.5 * q(300)), Units("duration")))
    assert "1,000,000,000.02" in ticks(1e9 + q(300) / 100, Units())
    huge = ticks(np.arange(0, 1000, 5), Units(origin=17 * 10**17 + 7))
    assert "1,700,000,000,000,000,500" in huge


def test_a_density_of_times_is_per_a_named_unit():
    x = 43_200 + 3600 * q(2000)
    figure = charts_of(x, x, Units("time"))["density"]
    assert figure.layout.yaxis.title.text == "Density (per h)"
    assert max(figure.data[0].y) == pytest.approx(1 / np.sqrt(2 * np.pi), rel=0.05)


def test_mostly_zeros_leave_the_other_values_in_view():
    x = np.r_[np.zeros(1850), 20 + 5 * q(150)]
    assert compare(x, x, n_resamples=39, rng=0).curves.outside == 0
    x = np.r_[np.zeros(1780), 20 * np.exp(0.7 * q(220))]
    assert compare(x, x, n_resamples=39, rng=0).curves.outside < 10
