import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from divcore import compare_groups
from divcore.figures.groups import group_charts
from divcore.io import load_table
from divcore.layouts.several import all_groups
from divcore.layouts.tables import with_design
from divcore.pairs import compare_set, logarithms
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


def cells_of_mice(values):
    """Three groups of four mice, with 5, 10, 15 or 30 cells each."""
    mice = [f"<b>{mouse}" for mouse in np.repeat(np.arange(12), [5, 10, 15, 30] * 3)]
    rows = pd.DataFrame({"group": NAMES, "mouse": mice, "size": values})
    table = with_design(load_table(rows.to_csv(index=False).encode()), subject="mouse")
    return rows, all_groups(table, "size", "group")


@pytest.mark.parametrize(
    ("name", "logged"), [("smooth", False), ("ratings", False), ("skewed", False), ("skewed", True)]
)
def test_each_subject_is_a_dot_in_sight_at_its_mean(name, logged):
    rows, groups = cells_of_mice(VALUES[name])
    groups = logarithms(groups) if logged else groups
    result = compare_set(groups, n_resamples=99, rng=0)
    figure = go.Figure(group_charts(result, "size", groups.samples)["subjects"].to_dict())
    assert "<b>" not in str(figure.to_dict())
    assert all(label.endswith("(n = 4)") for label in figure.layout.yaxis.ticktext)
    centres, *dots = group_charts(result, "size", groups.samples)["subjects"].data
    places = np.array([trace["x"] for trace in dots])
    means = rows.groupby("mouse", sort=False)["size"].mean().to_numpy().reshape(3, 4)
    assert result.axis.value(places) == pytest.approx(means)
    assert result.axis.value(centres["x"]) == pytest.approx(means.mean(axis=1))
    low, high = figure.layout.xaxis.range
    assert low < places.min() < places.max() < high


@pytest.mark.parametrize(("name", "drawn"), [("dates", True), ("constant", True), ("limit", False)])
def test_subjects_are_drawn_only_if_their_values_have_means(name, drawn):
    limited = [f"{value:.2f}" if value > 0.1 else "<0.1" for value in BASE]
    _, groups = cells_of_mice((VALUES | {"limit": limited})[name])
    result = compare_set(groups, n_resamples=99, rng=0)
    assert ("subjects" in group_charts(result, "size", groups.samples)) == drawn
