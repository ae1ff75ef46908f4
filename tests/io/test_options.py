"""An explicit choice always wins, and the table says which lines were left out."""

import pytest
from click.testing import CliRunner

from divcore.cli.compare import command
from divcore.errors import InputError
from divcore.io import first_rows, from_groups, group_labels, load_table, read_table
from divcore.options import line_numbers
from tests.io.reading import contents, load
from tests.io.test_workbooks import workbook

TEXT = "Trial 7\nid,a,b\n,mg,mg\n1,1.5,4\n2,2.5,7\n3,4.5,5\n# checked\n4,3.5,9\nMean,3,6.25\n"


def test_each_left_out_line_has_a_reason_and_its_cells():
    preview = load(TEXT).preview
    assert (preview.header, preview.guessed, preview.cells[9]) == (2, True, ["Mean", "3", "6.25"])
    assert preview.left_out == {
        1: "above the table",
        3: "of units or further headings",
        7: "of comment",
        9: "of summaries",
    }
    assert not load("a,b\n1.5,2\n3,4").preview.guessed


@pytest.mark.parametrize("as_sheet", [False, True])
@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({}, [4, 5, 6, 8]),
        ({"last_row": 5}, [4, 5]),
        ({"header_row": 4}, [5, 6, 8]),
        ({"header_row": 2, "last_row": 6}, [4, 5, 6]),
        ({"skip_rows": [4, 6]}, [5, 8]),
        ({"keep_rows": [3, 9]}, [3, 4, 5, 6, 8, 9]),
    ],
)
def test_rows_can_be_chosen(options, lines, as_sheet):
    data = workbook([line.split(",") for line in TEXT.splitlines()]) if as_sheet else TEXT.encode()
    table = load_table(data, **options)
    assert table.lines.tolist() == lines
    assert not {*lines} & {*table.preview.left_out}
    assert all(table.preview.left_out[i] == "by choice" for i in options.get("skip_rows", ()))


def test_restoring_one_row_of_headings_leaves_the_next_out():
    table = load("a,b\nlost,lost\nmg,mg\n1.5,2\n3,4\n5,7", keep_rows=[2])
    assert (table.lines.tolist(), list(table.preview.left_out)) == ([2, 4, 5, 6], [3])


def test_a_header_far_down_and_a_malformed_line_to_skip():
    text = "setting,1\n" * 700 + "a,b\n1,2\n3,4,5\n6,7\n"
    with pytest.raises(InputError, match="Line 703 has 3 cells"):
        load(text, header_row=701)
    assert contents(load(text, header_row=701, skip_rows=[703])) == {"a": [1, 6], "b": [2, 7]}


def test_a_second_table_far_down_is_asked_about():
    text = "a,b\n" + "1.5,2\n3,4\n" * 300 + "\nc,d\n" + "5,6\n7,8\n" * 20
    with pytest.raises(InputError, match="second table seems to start on line 603"):
        load(text)
    assert (len(load(text, last_row=601).frame), len(load(text, header_row=603).frame)) == (600, 40)


def test_a_list_can_lose_a_line():
    assert contents(load("1 2 3\n4 5\n6 7 8 9", skip_rows=[2])) == {
        "Column 1": [1, 2, 3, 6, 7, 8, 9]
    }


def test_a_total_with_no_label_can_be_restored():
    text = "v\n4.1\n3.52\n5.08\n4.77\n3.9\n21.37\n"
    assert load(text).preview.left_out == {7: "of totals with no label"}
    assert read_table(text.encode(), keep_rows=[7])["v"].iloc[-1] == 21.37


def test_the_separator_and_the_encoding_can_be_set():
    assert contents(load("a^b\n1^2\n3^4", separator="^")) == {"a": [1, 3], "b": [2, 4]}
    for encoding in ("cp1250", "utf-16-le"):
        assert list(read_table("mała\n1\n2".encode(encoding), encoding=encoding)) == ["mała"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header_row": 0}, "count from 1"),
        ({"header_row": 99}, "Line 99 is empty"),
        ({"header_row": 4, "last_row": 2}, "below the header"),
        ({"header_row": 2, "header": False}, "Set only one"),
        ({"skip_rows": 3}, "list of line numbers"),
        ({"below": "BDL"}, "lists of words"),
        ({"missing": ["-999"]}, "not numbers"),
        ({"below": ["ND"], "missing": ["nd"]}, "only once"),
        ({"separator": "::"}, "one character"),
        ({"encoding": "klingon"}, "not its encoding"),
    ],
)
def test_bad_choices_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        load(TEXT, **options)


def test_raw_cells_are_there_when_reading_fails():
    assert first_rows(b"a,b\n1,2\n3,4,5") == {1: ["a", "b"], 2: ["1", "2"], 3: ["3", "4", "5"]}


def test_lines_in_words():
    assert line_numbers(" 5, 12 - 14 2") == (5, 12, 13, 14, 2)
    with pytest.raises(InputError, match="“9-3” is not a line"):
        line_numbers("9-3")


def test_the_command_line_takes_the_choices_and_names_a_bad_file(tmp_path):
    (good := tmp_path / "good.csv").write_text(TEXT)
    (bad := tmp_path / "bad.csv").write_text("a,b\n1,2\n3,4,5\n")
    choices = "--header-row 2 --last-row 8 --skip-rows 5 --separator comma --encoding utf-8"
    output = CliRunner().invoke(command, [str(good), *choices.split()]).output
    assert "Skipped 1 line by choice, from line 5" in output
    assert "Mean" not in output.partition("Skipped")[2]
    assert "bad.csv" in str(CliRunner().invoke(command, [str(good), str(bad)]).exception)


@pytest.mark.parametrize("labels", [("3.1", "3.10"), ("011", "11"), ("# 1", "# 2"), ("<40", "≥40")])
def test_labels_are_text(labels):
    table = load("g,v\n" + "".join(f"{labels[i % 2]},{i * i % 7}.5\n" for i in range(8)))
    assert (table.group_columns[0], group_labels(table, "g")) == ("g", dict.fromkeys(labels, 4))


def test_a_number_still_finds_its_label():
    table = load("dose;v\n0,50;1\n0,50;2\n2,00;3\n2,00;5")
    assert from_groups(table, "v", "dose", "2", "0.5").x.name == "2,00"


def test_three_digits_after_a_point_among_whole_numbers_are_asked_about():
    text = "a\tb\n987\t1.234\n12\t850\n"
    with pytest.raises(InputError, match=r"“1\.234” could be 1234"):
        load(text)
    assert contents(load(text, decimal=","))["b"] == [1234, 850]


@pytest.mark.parametrize(
    "top", ["0.1,1", "<40,>=40", "Dose,Dose\n0,50", "Title\n20,19", "a,b\n1.5,\nlost,lost"]
)
def test_a_row_that_could_be_names_or_data_is_asked_about(top):
    rows = "".join(f"\n{20 + i % 3}.5,{19 + i % 4}.25" for i in range(12))
    with pytest.raises(InputError, match="could be the columns' names or data"):
        load(top + rows)
    assert list(load(top + rows, header_row=top.count("\n") + 1).lines[:1]) == [top.count("\n") + 2]
