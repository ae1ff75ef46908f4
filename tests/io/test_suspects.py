import numpy as np
import pandas as pd
import pytest

from divcore.errors import InputError
from divcore.io import from_columns, from_groups, from_tables, load_table, read_table
from divcore.table_pairs import split_rows
from tests.io.reading import contents, load

X = [4.1, 3.52, 5.08, 4.77, 3.9, 4.46, 5.31, 4.02]
Y = [5.6, 6.13, 4.98, 5.85, 6.4, 5.27]


def csv(**columns):
    frame = pd.DataFrame({name: pd.Series(cells, dtype=object) for name, cells in columns.items()})
    return frame.to_csv(index=False)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([35.16], [34.23]),
        ([35.16], ["", "", 34.23]),
        ([35.17], ["", "", 34.22]),  # sums of more digits than the file shows
        (["", 4.395, np.std(X, ddof=1), 8], ["", "", "", 5.705, np.std(Y, ddof=1), 6]),
    ],
)
def test_totals_beyond_doubt_are_left_out(x, y):
    text = csv(x=X + x, y=Y + y)
    assert contents(load(text)) == contents(load(csv(x=X, y=Y)))
    assert "at the foot of “x” is the" in " ".join(load(text).notes)
    assert load(text, suspects="keep").frame["x"].count() > len(X)


def test_a_total_under_an_unknown_label_goes_with_its_row():
    table = load(csv(id=[*range(8), "Yhteensä"], x=[*X, 35.16]))
    assert (contents(table)["x"], len(table.unread("id"))) == (X, 0)


def test_a_total_under_a_large_file(monkeypatch):
    monkeypatch.setattr("divcore.io.text.LARGE_BYTES", 0)
    values = np.random.default_rng(0).normal(50, 3, 1000).round(2).tolist()
    assert contents(load(csv(v=[*values, round(sum(values), 2)])))["v"] == values


@pytest.mark.parametrize(
    ("values", "odd", "cause"),
    [
        ([3, 5, 4, 6, 7], [25], "25 at the foot of “v” is the sum of the 5 values"),
        (X, [4.395], "4.395 at the foot of “v” is the mean of the 8 values"),
        (X, [-999, -999], r"-999 in “v” \(2 cells\) .* from 3.52 to 5.31"),
        (X, [-999.9, 9999], "-999.9 in “v”"),
        ([1, 5, 3, 2], [98, 99], r"99 in “v” \(2 cells\)"),
        ([0, 52000, 31000, 800], [-99], "-99 in “v”"),
    ],
)
def test_a_suspect_is_neither_used_nor_dropped_unasked(values, odd, cause):
    data = csv(v=values + odd).encode()
    with pytest.raises(InputError, match=cause):
        read_table(data)
    with pytest.raises(InputError, match=cause):
        from_tables(load("1 2 4"), load_table(data))
    assert read_table(data, suspects="keep")["v"].tolist() == values + odd
    assert read_table(data, suspects="drop")["v"].dropna().tolist() == values


def test_only_the_columns_in_use_are_questioned():
    text = csv(g=list("aaaabbbb"), v=X, w=[*X[:7], -999])
    assert len(from_groups(load(text), "v", "g").y) == 4
    with pytest.raises(InputError, match="-999 in “w”"):
        from_groups(load(text), "w", "g")
    with pytest.raises(InputError, match="-999 in “w”"):
        from_columns(load(text), "v", "w")
    assert from_groups(load(text, suspects="drop"), "w", "g").y.dropped == {"missing": 1}


@pytest.mark.parametrize(
    "columns",
    [
        {"v": [2, 4, 1, 5, 3]},
        {"v": [18, 45, 80, 99]},
        {"v": [-1200, -999, 40, 999]},
        {"v": [*X, 1e9]},
        {"g": list("aaaabbbbb"), "v": [*X, 4.395]},
        {"a": [150, 200, 150, 200, 175], "b": [10, 10, 90, 90, 50], "v": X[:5]},
    ],
)
def test_values_that_fit_the_others_are_data(columns):
    assert read_table(csv(**columns).encode()).to_dict("list") == columns


@pytest.mark.parametrize(
    "values",
    [
        [95, 96, 97, 97, 98, 97, 99, 98, 96, 97, 98, 96],
        [99, 98, 99, 97, 99, 98, 91, 90, 91, 99],
        [-9, -8, -6.5, -6, -7, -6.2, -8.5, -6.4],
        [0, 100, 200, 300, 400, 1000],
    ],
)
def test_ordinary_nines_and_round_doses_are_values(values):
    assert read_table(csv(x=values).encode())["x"].tolist() == values


def test_a_copied_column_does_not_make_a_total_certain():
    values = [13, 21, 17, 9, 60]
    with pytest.raises(InputError, match="60 at the foot"):
        read_table(csv(x=values, copy=[2 * value + 1 for value in values[:4]] + [124]).encode())


def test_subtotals_under_labels_written_once_are_refused():
    text = csv(g=["a", "", "", "", "b", "", "", ""], v=[1.2, 1.4, 1.1, 3.7, 2.2, 2.1, 2.6, 6.9])
    with pytest.raises(InputError, match="Each block of “g” ends in the sum"):
        from_groups(load(text), "v", "g")
    with pytest.raises(InputError, match="Each block"):
        split_rows(load(text), "g")


@pytest.mark.parametrize(
    "columns",
    [
        {"x": X, "y": X[::-1], "comment": [""] * 5 + ["cloudy", "average flow", "late"]},
        {"x": X, "y": X[::-1], "comment": [""] * 5 + ["ok", "N", "redone"]},
        {"site": ["s"] * 8, "day": ["mon"] * 8, "stat": ["minimum", "maximum"] * 4, "x": X},
        {"rating": ["good", "poor", "good", "average", "poor", "good", "poor", "good"], "x": X},
    ],
)
def test_comments_and_levels_that_sound_like_summaries_lose_no_row(columns):
    assert contents(load(csv(**columns)))["x"] == X
