"""Files that invite a wrong reading, each standing for a kind of fault."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy

from divcore import InputError, compare
from divcore.io import from_groups, from_tables, group_labels, load_table, read_table
from divcore.pairs import compare_pair
from divcore.table_pairs import whole_tables
from tests.io.reading import proposed_pair

FOLDER = Path(__file__).parent / "misread"
HEIGHTS = [19.605, 21.595, 23.99]


def table(name, **options):
    return load_table(FOLDER / name, **options)


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("year_in_title.xlsx", ["Control", "Low", "High"]),
        ("two_header_rows.xlsx", ["Control", "Low", "High"]),
        ("doses_as_names.xlsx", ["0", "10", "50"]),
    ],
)
def test_a_column_for_each_group_under_titles(name, names):
    frame = read_table(FOLDER / name)
    assert (list(frame), len(frame)) == (names, 20)
    assert frame.mean().tolist() == pytest.approx(HEIGHTS)


def test_summaries_between_groups():
    groups = table("summaries_between_groups.xlsx").frame.groupby("Group", sort=False)["Height"]
    assert groups.count().tolist() == [20] * 3
    assert groups.mean().tolist() == pytest.approx(HEIGHTS)


@pytest.mark.parametrize(
    ("name", "shape", "header"),
    [
        ("plate.csv", (8, 13), 1),
        ("kinetic.csv", (20, 8), 12),
        ("two_line_header.csv", (40, 6), 1),
        ("survey.csv", (40, 3), 1),
        ("stray_quotes.tsv", (40, 3), 1),
        ("aligned_names.txt", (20, 3), 1),
        ("flags.tsv", (20, 3), 1),
        ("parts_at_root.xlsx", (40, 2), 1),
        ("stata.dta", (40, 2), None),
    ],
)
def test_the_table_is_found(name, shape, header):
    assert (table(name).frame.shape, table(name).preview.header) == (shape, header)


@pytest.mark.parametrize(
    ("name", "size", "means"),
    [
        ("stray_quotes.tsv", 20, {"ctl": 10, "trt": 12}),
        ("stata.dta", 20, {"ctl": 10, "trt": 12}),
        ("baseline_treatment.txt", 30, {"Baseline": 7.23, "Treatment": 7.43}),
        ("rare_events.csv", 2000, {"old": 0.005, "new": 0.005}),
        ("durations.xlsx", 20, {"ctl": 36_000, "trt": 43_200}),
        ("plate.csv", 8, {"1": 99.5875, "2": 99.425}),
    ],
)
def test_the_proposed_samples(name, size, means):
    pair = proposed_pair(table(name))
    assert (len(pair.x), len(pair.y)) == (size, size)
    assert {s.name: s.values.mean() for s in (pair.x, pair.y)} == pytest.approx(means)
    assert pair.x.units.kind == ("duration" if name == "durations.xlsx" else "number")


def test_a_survey_is_named_by_its_first_row():
    pair = from_groups(table("survey.csv"), "Q1", "Cond")
    assert (pair.x.values.mean(), pair.y.values.mean()) == pytest.approx((7, 9))


def test_two_tables_in_a_file_are_asked_about():
    with pytest.raises(InputError, match=r"lines 4 and 47\. Set the header row"):
        table("sections.txt")
    assert table("sections.txt", header_row=47).frame.shape == (40, 5)
    assert table("sections.txt", header_row=4).frame.shape == (40, 3)


def test_flags_are_ignored_aloud_and_a_colon_is_missing():
    pair = proposed_pair(table("flags.tsv"))
    assert (pair.y.values[0], pair.y.dropped) == (12.93, {"missing": 4})
    assert "Ignored flags" in pair.notes[0]


def test_versions_are_three_groups():
    assert group_labels(table("versions.csv"), "version") == {"3.1": 20, "3.9": 20, "3.10": 20}
    means = read_table(FOLDER / "versions.csv").groupby("version")["ms"].mean()
    assert means["3.10"] > means["3.1"] + 1
    assert means["3.1"] == pytest.approx(means["3.9"])


def test_a_code_with_decimals_is_asked_about():
    with pytest.raises(InputError, match=r"-9\.99 in “sd”"):
        proposed_pair(table("code_minus_9_99.csv"))
    pair = proposed_pair(table("code_minus_9_99.csv", suspects="drop"))
    assert sorted(pair.x.values) == sorted(pair.y.values)
    assert len(pair.x) == 30


def test_dropping_suspects_takes_no_rare_event():
    assert len(table("rare_events.csv", suspects="drop").frame) == 2000


def test_values_below_a_limit_keep_the_rank_test_right():
    frame = read_table(FOLDER / "detection_limit.csv")
    by_hand = compare(*(rows["lead"] for _, rows in frame.groupby("site")), n_resamples=9)
    pair = proposed_pair(table("detection_limit.csv"))
    assert (len(pair.x), len(pair.y), pair.x.units.below) == (100, 100, 0.5)
    test = scipy.stats.mannwhitneyu(pair.x.values, pair.y.values)
    assert test.pvalue == pytest.approx(1.8e-6, rel=0.03)
    assert "Kept 82 values below the limit of 0.5 as one tie." in by_hand.notes


def test_change_scores_do_not_differ():
    result = compare_pair(proposed_pair(table("change_scores.csv")), rng=0)
    assert result.pvalue == 1
    assert sum("rounding error" in note for note in result.notes) == 1


@pytest.mark.parametrize("form", ["parquet", "csv", "xlsx"])
def test_dates_differ_in_any_format(form, tmp_path):
    tables = []
    for name in ("dates_a", "dates_b"):
        frame, path = pd.read_parquet(FOLDER / f"{name}.parquet"), tmp_path / f"{name}.{form}"
        getattr(frame, f"to_{form.replace('xlsx', 'excel')}")(path, index=False)
        tables.append(load_table(path))
    assert list(whole_tables(*tables).compare(n_resamples=99, rng=0).differing.index) == ["day"]
    pair = from_tables(*tables, "day")
    assert pair.x.units.kind == "date"
    assert np.datetime64(int(pair.x.values[0]), "s") == np.datetime64("2024-09-12")


def test_a_binary_file_with_a_text_header_is_refused():
    with pytest.raises(InputError, match="not a table that divcore reads"):
        table("cytometer.fcs")


def test_cyrillic_names_need_their_encoding():
    for options, names in (
        ({}, ["êîíòðîëü", "îïûò"]),
        ({"encoding": "cp1251"}, ["контроль", "опыт"]),
    ):
        pair = proposed_pair(table("cyrillic.csv", **options))
        assert [pair.x.name, pair.y.name] == names
        assert [pair.x.values.mean(), pair.y.values.mean()] == pytest.approx([19.605, 21.595])
        assert any("set the encoding" in note for note in pair.notes) == (not options)
