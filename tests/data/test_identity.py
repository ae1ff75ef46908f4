"""Each row keeps its line and its roles from the file to the result."""

import numpy as np
import pytest

from divcore import compare, compare_multivariate, io
from divcore.data.identity import Identity, identity_table
from divcore.data.samples import finite_sample
from divcore.density.pooled import pool
from divcore.io import text
from divcore.pairs import logarithms, swap
from divcore.table_pairs import split_rows

FILE = b"""Trial 7

arm,mm,kg
a,4.5,70
b,1.5,61
a,n/a,75

c,2.5,90
a,3.5,64
b,6.5,83
a,9.5,77
"""


def test_values_keep_their_lines_and_groups():
    pair = logarithms(swap(io.from_groups(io.load_table(FILE), "mm", "arm", x="a")))
    assert compare(pair.x, pair.y).rows.to_numpy().tolist() == [
        *(["x", 5, "b"], ["x", 8, "c"], ["x", 10, "b"]),
        *(["y", 4, "a"], ["y", 9, "a"], ["y", 11, "a"]),
    ]


def test_rows_of_tables_keep_their_lines_and_groups():
    rows = split_rows(io.load_table(FILE), "arm", "a").compare().rows
    assert rows["line"].tolist() == [4, 6, 9, 11, 5, 8, 10]
    assert "".join(rows["group"]) == "aaaabcb"


def test_without_a_file_rows_count_from_one_and_dropped_ones_leave_a_gap():
    x, y = [1, np.nan, 3, 4], [5, 7]
    assert compare(x, y).rows["line"].tolist() == [1, 3, 4, 1, 2]
    assert compare_multivariate(x, y).rows["line"].tolist() == [1, 2, 3, 4, 1, 2]


def test_samples_in_rows_have_the_line_of_their_row():
    pair = io.from_columns(io.load_table(b"a: 1.5 2.5 4\n\nb: 3 5.5 7 9\n"), "a", "b")
    assert (pair.x.identity.line.tolist(), pair.y.identity.line.tolist()) == ([1] * 3, [3] * 4)


@pytest.mark.parametrize("least", [0, 2**40])
def test_both_readers_count_lines_past_an_empty_row(least, monkeypatch):
    monkeypatch.setattr(text, "LARGE_BYTES", least)
    lines = [f"{n}.5,{n % 7}.25" if n != 300 else "," for n in range(2, 1000)]
    table = io.load_table("\n".join(["a,b", *lines]).encode())
    assert (table.frame["a"] - 0.5).tolist() == table.identity().line.tolist()


def test_every_role_follows_its_value_through_dropping_and_sorting():
    def sample(values):
        values = np.array(values)
        roles = {"subject": values * 10, "stratum": values * 100, "count": values * 1000}
        return finite_sample(values, "", Identity(Identity.numbered(len(values)).line, roles))

    x, y = sample([5, np.nan, 2, 3]), sample([3, 9, 1.0])
    pooled = pool(x.values, y.values)
    rows = identity_table(x.identity, y.identity).take(pooled.order)
    assert rows["line"].tolist() == [3, 3, 4, 1, 1, 2]
    assert (rows["sample"] == "x").tolist() == pooled.observed.labels[0].tolist()
    assert (rows[["subject", "stratum", "count"]] == np.outer(pooled.values, [10, 100, 1000])).all(
        axis=None
    )
