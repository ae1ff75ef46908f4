import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from divcore import compare_groups
from divcore.figures.groups import group_charts
from divcore.report.groups import GroupsReport

RNG = np.random.default_rng(0)
NAMES = np.repeat(["<b>a</b>", "b %{x}", "=c"], 60)
BASE = RNG.normal(size=180) + 2 * (NAMES == "=c")
VALUES = {
    "smooth": BASE,
    "skewed": np.exp(3 * BASE),
    "ratings": BASE.round(),
    "zeros": BASE.clip(min=0),
    "constant": np.ones(180),
    "dates": pd.Timestamp("2024-01-01") + pd.to_timedelta(30 * BASE, "D"),
    "levels": pd.cut(BASE, 3, labels=["low", "mid", "high"]),
}


@pytest.mark.parametrize("name", VALUES)
def test_every_group_is_drawn_and_exported_with_its_name_as_text(name):
    result = compare_groups(VALUES[name], NAMES, n_resamples=99, rng=0)
    charts = group_charts(result, "<i>mm</i>")
    for figure in charts.values():
        go.Figure(figure.to_dict())  # validates
        assert "<b>" not in str(figure.to_dict())
    assert len({trace["name"] for trace in charts["density"].data}) == 3
    files = {name: file.content() for name, file in GroupsReport(result).files().items()}
    assert "&lt;b&gt;a" in files["report.html"]
    assert b"'=c" in files["pairs.csv"]


@pytest.mark.parametrize("reference", [None, "b %{x}"])
def test_each_cell_of_the_matrix_is_its_pair(reference):
    result = compare_groups(BASE, NAMES, reference=reference, rng=0)
    heat, points = group_charts(result)["matrix"].data
    cells = zip(points["x"], points["y"], points["text"], points["customdata"], strict=True)
    for (column, row, text, code), pair in zip(cells, result.pairs.itertuples(), strict=True):
        assert heat["z"][row][column] == pair.divergence
        assert ("★" in text) == pair.significant
        assert [result.names[group] for group in divmod(code, 3)] == [pair.x, pair.y]
    assert set(result.pairs["significant"]) == {True, False}
