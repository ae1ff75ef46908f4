"""Real tables: what is matched, kept, left out and refused."""

import numpy as np
import pandas as pd
import pytest

from divcore import InputError
from divcore.data import frames, tables
from divcore.data.encoding import Encoder
from divcore.data.rows import pool_rows
from tests.tables import survey


def test_ids_constants_and_mismatches_are_left_out_by_name():
    x = survey(0).assign(id=range(80), name=[f"a{i}" for i in range(80)], unit="cm", old=1.5)
    y = survey(1).assign(id=range(80, 160), name=[f"b{i}" for i in range(80)], unit="cm", new=2.5)
    rows = pool_rows(x, y.iloc[:, ::-1])
    assert set(rows.columns) == set(survey(0))
    notes = " ".join(rows.notes)
    assert rows.only == (["old"], ["new"])
    assert "one value or none: “unit”" in notes
    assert "IDs or free text: “id” and “name”" in notes


def test_rows_with_gaps_are_kept_and_the_gaps_counted():
    x, y = np.random.default_rng(0).normal(size=(2, 20, 20))
    np.fill_diagonal(x, np.nan)
    y[0, 0], y[1] = np.inf, np.nan
    rows = pool_rows(x, y)
    assert rows.sizes == (20, 20)
    assert "20 in “x” and 21 in “y”" in rows.notes[-1]


def test_dates_nullable_numbers_and_numbers_as_text_are_numbers():
    x = pd.DataFrame(
        {"day": pd.to_datetime(["2020-01-01", "2020-01-03", None]), "v": ["1.5", "7", "?"]}
    )
    y = pd.DataFrame(
        {"day": pd.to_datetime(["2020-01-02"] * 3), "v": pd.array([2, None, 9], "Int64")}
    )
    rows = pool_rows(x, y)
    assert not rows.categorical.any()
    assert sorted(np.nanmax(rows.values, axis=1) - np.nanmin(rows.values, axis=1)) == [7.5, 172_800]


def test_all_levels_are_equally_far_apart():
    rows = pool_rows(pd.DataFrame({"c": list("aabbcc")}), pd.DataFrame({"c": list("abc")}))
    points = np.unique(Encoder.of(rows).pooled(rows), axis=0)
    np.testing.assert_array_equal(((points[:, None] - points) ** 2).sum(axis=2), 2 - 2 * np.eye(3))


def test_an_outlier_hardly_moves_the_scale():
    x, y = np.random.default_rng(0).normal(size=(2, 100, 1))
    plain, wild = (Encoder.of(pool_rows(first, y)) for first in (x, np.vstack([x, [[1e9]]])))
    assert wild.scale == pytest.approx(plain.scale, rel=0.03)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([], [[1, 2]] * 3, "“x” is empty"),
        ([[1, 2], [3, 4]], [[5, 7]], "“y” has 1 row"),
        (np.ones((3, 2)), np.ones((3, 4)), "“x” has 2 columns and “y” has 4"),
        (np.ones((3, 2, 2)), np.ones((3, 2)), "“x” is not a table"),
        ("text", [1, 2], "“x” is not a table"),
        ([1j, 2], [1, 2], "complex"),
        ([[1, 2], [3]], [1, 2], "rows of unequal length"),
        ({"a": [1, 5], "c": [1, 4]}, {"b": [1, 5]}, "share no column: only “x” has “a”"),
        ({"a": [1, 5]}, {"a": ["u", "v"]}, "numbers in “x” and labels in “y”"),
        ({"id": [1, 2]}, {"id": [3, 4]}, "No column is left"),
        (pd.DataFrame(np.eye(2), columns=["a", "a"]), np.eye(2), "more than one column called"),
    ],
)
def test_bad_tables_are_named(x, y, message):
    with pytest.raises(InputError, match=message):
        pool_rows(x, y)


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="6 rows by 3 columns"):
        pool_rows(np.eye(3), np.eye(3))


def test_a_code_is_one_level_whether_stored_as_a_whole_number_or_a_float():
    x, y = pd.Categorical([1, 2, 2, 1]), [1.0, 2.0, np.nan, 2.0]
    for other in (y, pd.Categorical(y)):
        assert pool_rows({"c": x}, {"c": other}).levels == {"c": ["2", "1"]}


def test_row_numbers_that_start_again_in_each_table_are_left_out():
    x, y = survey(0).assign(n=range(80)), survey(1)[:30].assign(n=range(30, 0, -1))
    assert "IDs or free text: “n”" in " ".join(pool_rows(x, y).notes)
    assert "n" in pool_rows(x, y.assign(n=y["n"] // 2)).columns


def test_selected_numbered_columns_keep_their_names():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 4)))
    assert sorted(pool_rows(frame[[1, 2]], frame[[1, 2, 3]]).columns) == [1, 2]


def test_levels_count_towards_a_limit(monkeypatch):
    monkeypatch.setattr(frames, "_MOST_INDICATORS", 30)
    with pytest.raises(InputError, match="3 common levels, which allows at most 10 rows, not 12"):
        pool_rows(list("abcabc"), list("aabbcc"))
