"""Dates, limits of detection, huge integers and value labels, from a file to a pair."""

import datetime
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from divcore import InputError, compare
from divcore.data.units import Units
from divcore.io import from_columns, from_groups, from_tables, group_labels, load_table, read_table
from divcore.pairs import pair_of
from divcore.report.snippet import call, snippet
from divcore.table_pairs import split_rows
from tests.io.reading import contents, load, proposed_pair
from tests.io.test_workbooks import workbook

DAYS = pd.to_datetime(["2024-01-05", "2024-03-25", "1999-12-02", "2024-02-01"])


def seconds(dates):
    return [date.timestamp() for date in dates]


def long(cells, **options):
    return load(
        "g\tv\n" + "".join(f"{'aabb'[i % 4]}\t{c}\n" for i, c in enumerate(cells)), **options
    )


def pooled(pair):
    assert pair.x.units == pair.y.units
    return [*pair.x.values, *pair.y.values]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y %H:%M",
        "%d-%b-%y",
        "%B %d, %Y",
        "%m/%d/%Y %I:%M %p",
        "%Y-%m-%dT%H:%M:%SZ",
    ],
)
def test_spellings_of_dates(form):
    pair = proposed_pair(long(DAYS.strftime(form)))
    assert (pooled(pair), pair.x.units) == (seconds(DAYS), Units("date"))


def test_day_and_month_are_asked_about_only_where_they_matter():
    cells = ["01/02/2024", "03/02/2024", "01/02/2024", "04/05/2024"]
    with pytest.raises(InputError, match="“01/02/2024” could have the day or the month first"):
        proposed_pair(long(cells))
    assert long(cells, day_first=True).frame["v"].dt.month.tolist() == [2, 2, 2, 5]
    assert long(cells, day_first=False).frame["v"].dt.month.tolist() == [1, 3, 1, 4]
    assert group_labels(long(cells), "v")["01/02/2024"] == 2


def test_a_date_names_a_group_as_it_was_written():
    table = load("day,v\n25.03.2024,1\n25.03.2024,2\n26.03.2024,4\n26.03.2024,7")
    assert from_groups(table, "v", "day").y.name == "26.03.2024"


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["8:30", "12:00:30", "1:15 PM", "0:00"], "time", [30600, 43230, 47700, 0]),
        (["8:30", "25:00:30", "1 day, 0:00:01", "0:00"], "duration", [30600, 90030, 86401, 0]),
    ],
)
def test_times_and_durations(cells, kind, values):
    pair = proposed_pair(long(cells))
    assert (pooled(pair), pair.x.units.kind) == (values, kind)


def test_a_time_of_two_parts_shows_its_guess_and_can_be_overruled():
    cells = ["12:13", "9:58", "23:05", "20:00"]
    minutes = [733, 598, 1385, 1200]
    pair = proposed_pair(long(cells))
    assert pooled(pair) == [60 * value for value in minutes]
    assert "read “12:13” as hours and minutes. If it is minutes and seconds" in pair.notes[0]
    pair = proposed_pair(long(cells, minutes_first=True))
    assert (pooled(pair), pair.x.units.kind) == (minutes, "duration")


def test_times_of_two_and_of_three_parts_are_asked_about():
    cells = ["59:30", "1:02:10", "75:00", "-0:30"]
    with pytest.raises(InputError, match="“59:30” could be hours and minutes, or minutes"):
        proposed_pair(long(cells))
    assert pooled(proposed_pair(long(cells, minutes_first=True))) == [3570, 3730, 4500, -30]
    assert pooled(proposed_pair(long(cells, minutes_first=False))) == [214200, 3730, 270000, -1800]


def test_times_in_a_workbook_and_in_parquet():
    rows = [["a", "b"], *([datetime.time(h, 30), datetime.time(h + 1)] for h in (1, 5))]
    for data in (workbook(rows), pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()):
        pair = proposed_pair(load_table(data))
        assert (pooled(pair), pair.x.units.kind) == ([5400, 19800, 7200, 21600], "time")


def test_dates_and_numbers_are_not_compared():
    with pytest.raises(InputError, match="holds dates and “b” holds numbers"):
        from_columns(load("a,b\n2024-01-02,4\n2024-01-05,7"), "a", "b")


def test_several_limits_and_values_beyond_them_become_one_tie():
    text = "a,b\n<0.5,<1\n0.7,1\n3,>64\n70,8\n"
    pair = from_columns(load(text), "a", "b")
    low, one, high = pair.y.values[:3]
    assert pooled(pair) == [low, low, 3, high, low, 1, high, 8]
    assert (0 < low < one, high > 64, pair.x.units) == (True, True, Units(below=1, above=64))
    assert "Kept 3 values below the limit of 1 as one tie. That includes 2 " in pair.y.notes[0]
    frame = read_table(text.encode())
    assert compare(frame.a, frame.b).notes[:2] == compare(pair.x, pair.y).notes[:2] == pair.y.notes


def test_a_limit_counts_across_files_but_not_from_a_group_left_out():
    pair = from_tables(load("v\n<0.5\n2\n3"), load("v\n0.1\n0.2\n4"))
    assert len({pair.x.values[0], *pair.y.values[:2]}) == 1
    table = load("g,v\na,1\na,2\nb,3\nb,4\nc,<9\nc,12")
    assert pooled(from_groups(table, "v", "g", "a", "b")) == [1, 2, 3, 4]


def test_an_inclusive_limit_takes_in_its_own_value():
    assert len({*pooled(proposed_pair(long(["<=2", "2", "≤2", "4"])))}) == 2


def test_limits_that_overlap_are_refused():
    with pytest.raises(InputError, match="cannot be put in order"):
        proposed_pair(long(["<5", "<5", ">2", "4"]))


def test_tables_keep_values_beyond_a_limit():
    pair = split_rows(load("g,u,v\na,<1,5\na,0.4,3\na,2,8\nb,<1,4\nb,6,2\nb,9,7"), "g")
    assert "“u”: Kept 3 values below the limit of 1" in " ".join(pair.compare().notes)
    assert pair.column("u").x.units.below == 1


@pytest.mark.parametrize("gap", [[], ["NA"]])
def test_huge_integers_stay_distinct(gap):
    start = 1_700_000_000_000_000_000
    table = long([start + step for step in (3, 1, 8, 2)] + gap)
    for pair in (from_groups(table, "v", "g"), split_rows(table, "g").column("v")):
        assert (pooled(pair), pair.x.units.origin) == ([2, 0, 7, 1], start + 1)
    assert "counted from" in " ".join(split_rows(table, "g").compare().notes)


@pytest.mark.parametrize("form", ["sav", "dta"])
def test_value_labels(form, tmp_path):
    frame = pd.DataFrame({"arm": [1, 1, 2, 2], "pain": [3, 1, 2, 3], "age": [31, 45, 90, 52]})
    labels = {
        "arm": {1: "placebo", 2: "drug"},
        "pain": {1: "none", 2: "mild", 3: "bad"},
        "age": {90: "90 or over"},
    }
    path = tmp_path / "file"
    getattr(pyreadstat, f"write_{form}")(frame, path, variable_value_labels=labels)
    pair = from_groups(load_table(path), "pain", "arm")
    assert (pair.x.name, pooled(pair)) == ("placebo", [2, 0, 1, 2])
    assert pair.x.units == Units("ordinal", ("none", "mild", "bad"))
    assert pooled(proposed_pair(load_table(path))) == [31, 45, 90, 52]
    with pytest.raises(InputError, match="cannot be read"):
        load_table(path.read_bytes()[:200])


def test_a_sas_transport_file(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"v": [1.5, 4]}), tmp_path / "file")
    assert contents(load_table(tmp_path / "file")) == {"v": [1.5, 4]}


def test_hidden_rows_and_formulas_with_no_value_are_mentioned():
    def hide(sheet):
        sheet.row_dimensions[2].hidden = True

    table = load_table(workbook([["a", "b"], [1, 2], [3, "=A3*2"], [5, 7]], edit=hide))
    assert [note.split(".")[0] for note in table.notes] == [
        "The sheet has 1 hidden row",
        "The sheet has 1 uncalculated formula",
    ]


def test_a_merged_number_covers_its_rows_and_the_notes_say_so():
    def merge(sheet):
        for cells in ("A2:A3", "A4:A5", "C2:C3"):
            sheet.merge_cells(cells)

    rows = [["dose", "v", "w"], [5, 1.5, 7], [None, 2.5], [10, 4.5, 3], [None, 3.5, 9]]
    table = load_table(workbook(rows, edit=merge))
    assert group_labels(table, "dose") == {"5": 2, "10": 2}
    assert "3 numbers merged over several rows" in table.notes[0]


def test_a_password_is_called_that():
    container = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    with zipfile.ZipFile(ods := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", np.random.default_rng(0).bytes(99))
        archive.writestr("META-INF/manifest.xml", "<manifest:encryption-data/>")
    for data in (container, ods.getvalue()):
        with pytest.raises(InputError, match="protected by a password"):
            load_table(data)


def test_a_column_handed_to_another_page_keeps_its_units_in_the_script():
    pair = proposed_pair(long(["<0.5", "2", "<0.5", "4"]))
    values = (tuple(sample.values.tolist()) for sample in (pair.x, pair.y))
    handed, scope = call(pair_of, *values, ("a", "b"), "v", units=pair.x.units), {}
    exec(snippet(compare, handed, {}), scope)
    assert (pooled(scope["pair"]), scope["pair"].x.units) == (pooled(pair), Units(below=0.5))
