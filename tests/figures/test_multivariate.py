import numpy as np
import plotly.graph_objects as go
import pytest

from divcore import compare_multivariate
from divcore.figures.multivariate import table_charts
from divcore.figures.theme import caption
from tests.tables import survey

POINTS = np.random.default_rng(0).normal(size=(2, 1500, 2))
CASES = {
    "mixed": (survey(0), survey(1, changed=True)),
    "long": (POINTS[0], POINTS[1] + 0.5),
    "one column": (POINTS[0, :30, 0], POINTS[1, :30, 0]),
    "constant": (np.ones((5, 3)), np.ones((5, 3))),
}


@pytest.mark.parametrize("case", CASES)
def test_charts_are_valid_labelled_and_small(case):
    charts = table_charts(
        compare_multivariate(*CASES[case], n_resamples=19, rng=0, names=("<b>", "y"))
    )
    for figure in charts.values():
        layout = go.Figure(figure.to_dict()).layout
        assert all(
            [layout.title.text, layout.xaxis.title.text, layout.yaxis.title.text, caption(figure)]
        )
        assert max(len(trace.x) for trace in figure.data) <= 400
    assert [sum(trace.y) for trace in charts["ratios"].data] == pytest.approx([1, 1])
    assert charts["projection"].data[0].name == "&lt;b&gt;"


def test_two_columns_are_drawn_as_they_are_and_coloured_by_log_ratio():
    result = compare_multivariate(POINTS[0, :50], POINTS[1, :50] + 2, n_resamples=99, rng=0)
    points = table_charts(result)["projection"].data[0]
    drawn = POINTS[0, :50, result.cross_fit.columns[0] if len(result.cross_fit.columns) == 1 else 0]
    np.testing.assert_array_equal(points.x, drawn)
    np.testing.assert_allclose(10**points.marker.color, result.rows["ratio"][:50])
