import numpy as np
import pandas as pd
import pytest

from divcore.errors import InputError
from divcore.io import from_groups, load_table, read_table, text

VALUES = np.random.default_rng(0).normal(size=1000).tolist()
ROWS = [f"{i},{'NA' if i % 3 else 'low dose'},{value!r}" for i, value in enumerate(VALUES)]


@pytest.fixture(autouse=True)
def _any_size(monkeypatch):
    monkeypatch.setattr(text, "LARGE_BYTES", 0)


def file(row=None, place=300, top="id,group,value", end="\n"):
    rows = ROWS if row is None else [*ROWS[:place], row, *ROWS[place:]]
    return end.join([top, *rows, ""]).encode()


def assert_as_general_reader(data, monkeypatch):
    fast = load_table(data)
    monkeypatch.setattr(text, "LARGE_BYTES", 2**40)
    general = load_table(data)
    pd.testing.assert_frame_equal(fast.frame, general.frame, check_exact=True, check_dtype=False)
    assert (fast.notes, fast.unnamed) == (general.notes, general.unnamed)
    assert fast.lines.tolist() == general.lines.tolist()
    assert fast.unread("value").to_dict() == general.unread("value").to_dict()


@pytest.mark.parametrize(
    "data",
    [
        file(),
        file(end="\r\n"),
        file(top="\ufeffTrial 7\n\nid,group,value"),
        file('7,"é, b",1.5'),
        file("7,,"),
        file(",,"),
        file(""),
        file("7,NA,NA"),
        file("7,NA,NA", place=900),
        file().replace(b",", b";").replace(b".", b","),
        file().replace(b",", b"\t"),
    ],
    ids=range(11),
)
def test_a_clean_file_takes_the_fast_path(data, monkeypatch):
    written = load_table(data).written
    assert "value" not in written or written["value"].null_count  # Arrow converted it
    assert_as_general_reader(data, monkeypatch)


@pytest.mark.parametrize("place", [0, 300, 1000])
@pytest.mark.parametrize(
    "row",
    ["7,NA ,1.5", "7,NA,n/a", '7,NA,"1,5"', "7.5,NA,1", "id,group,value", "# 7,a,1", ",Total,5"],
)
def test_a_flaw_anywhere_gives_what_the_general_reader_gives(row, place, monkeypatch):
    assert_as_general_reader(file(row, place), monkeypatch)


def test_a_doubt_outside_the_excerpt_is_still_raised():
    rows = b"a;987\n" * 300
    with pytest.raises(InputError, match=r"Line 302: “1\.234”"):
        load_table(b"g;v\n" + rows + b"a;1.234\n" + rows * 3)


def test_a_large_file_on_disk(tmp_path):
    (path := tmp_path / "large.csv").write_bytes(file() + file().partition(b"\n")[2] * 49)
    frame = load_table(path).frame
    assert frame["value"].tolist() == VALUES * 50
    frame.loc[0, "value"] = 1.0


def test_labels_and_gaps_in_a_long_table():
    data = b"g,v\n" + b"b,1.5\na,NA\n,4\na,2.5\nb,<1\n" * 25_000
    pair = from_groups(load_table(data), "v", "g")
    assert (pair.x.name, len(pair.x), pair.y.dropped) == ("b", 50_000, {"missing": 25_000})
    frame = read_table(data)
    assert (frame["g"].dtype, frame["g"].count(), frame.attrs["below"]) == ("str", 100_000, [1])
