import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from divcore import compare
from divcore.figures import comparison_charts, null_chart
from divcore.figures.theme import caption
from divcore.studies.distributions import Distribution
from divcore.univariate.statistics import ratio_curve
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
    assert "1 far out" in caption(figure)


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
