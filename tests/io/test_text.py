import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from divcore.errors import InputError
from divcore.io import AmbiguousNumbers, from_columns, from_groups, load_table
from tests.io.reading import contents, load

LONG = {"g": ["a", "a", "b"], "v": [1.5, 2, 3]}
WIDE = {"a": [1, 3, 5], "b": [2, 4, None]}


@pytest.mark.parametrize(
    "text",
    [
        "g;v\ra;1,5\ra;2\rb;3",
        "g\tv\r\na\t1,5\na\t2\r\nb\t3\r\n\r\n",
        "g v\na 1,5\na 2\nb 3",
        "   g     v\n   a   1.5\n   a     2\n   b     3\n",
        "g\t\tv\na\t1.5\na\t\t2\nb\t\t3",
        "g,\tv\na,\t1.5\na,\t2\nb,\t3",
        '"g", "v"\n"a", "1.5"\n"a", "2"\n"b", "3"',
        'g,v\na,"1,5"\na,2\nb,3',
        "sep=:\ng:v\na:1.5\na:2\nb:3",
        "| g | v |\n|---|--:|\n| a | 1.5 |\n| a | 2 |\n| b | 3 |",
        " g |  v\n---+----\n a | 1.5\n a |   2\n b |   3\n(3 rows)",
        "```csv\ng,v\na,1.5\na,2\nb,3\n```",
        ",g,v,\n,a,1.5,\n,,,\n,a,2,\n  \n,b,3,\n,,,",
        "g,v\na,1.5,\na,2,\nb,3,",
        "g,v\na\0,1.5\na,2\nb,3\n\x1a",
        "Trial 7, batch 2\ng,v\na,1.5\na,2\nb,3",
        "Trial 7\ng v\na 1.5\na 2\nb 3",
        "Operator,Ann\nRate,100\n\ng,v\na,1.5\na,2\nb,3",
        '# a 5" pipe, 2, 3\ng,v\na,1.5\n# 4,5,6\na,2\nb,3',
        "# g v\na 1.5\na 2\nb 3",
        "# A tibble: 3 × 2\ng v\n<chr> <dbl>\na 1.5\na 2\nb 3",
        "g,v\n,(mg)\na,1.5\na,2\nb,3",
        "g,v\na,1.5\na,2\ng,v\nb,3",
        "g,v\na,1.5\na,2\nb,3\nTotal,6.5\nMean,2.2\nn,3\n\nSource: lab, 2024\nAll weights are dry",
    ],
)
def test_spellings_of_a_long_table(text):
    assert contents(load(text)) == LONG


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1,2\n3,4\n5,",
        "a,b\n1,2\n3,4\n5",
        "a b\n1 2\n3 4\n5",
        "Rate,100\na,b\n1,2\n3,4\n5,",
        "a,b\n1,2\n3,4\n5,\n\nRate,100\nGain,3",
        "a,b\ns,mg\n1,2\n3,4\n5,NA",
    ],
)
def test_spellings_of_a_wide_table(text):
    assert contents(load(text)) == WIDE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2019,2020\n1.5,2\n3,4", {"2019": [1.5, 3], "2020": [2, 4]}),
        ("0,1\n1.5,2.5\n3.5,4.5", {"0": [1.5, 3.5], "1": [2.5, 4.5]}),
        ("time,10\n1,2.5\n4,5", {"time": [1, 4], "10": [2.5, 5]}),
        ("A,,B,\nx,y,x,y\n1,2,3,4", {"A x": [1], "A y": [2], "B x": [3], "B y": [4]}),
        ("v\n1\n4.5 mg\n2\n7\n3", {"v": [1, None, 2, 7, 3]}),
        ("NA,EU\n1,2\n3,4", {"NA": [1, 3], "EU": [2, 4]}),
        ("#,v\n1,2\n2,3", {"#": [1, 2], "v": [2, 3]}),
        ("v,v,\n1,2,3\n4,5,6", {"v": [1, 4], "v (2)": [2, 5], "Column 3": [3, 6]}),
        ("Sample 1\n1.5\n2", {"Sample 1": [1.5, 2]}),
        ("v\n<0.5\n1\n2", {"v": [pytest.approx(0.5), 1, 2]}),
        ("NA\n1\n2", {"Column 1": [None, 1, 2]}),
        ("g,v\na,lost\na,1\nb,2", {"g": ["a", "a", "b"], "v": [None, 1, 2]}),
        ("a,lost\na,1\nb,2", {"Column 1": ["a", "a", "b"], "Column 2": [None, 1, 2]}),
        ("My data\n1.5,2\n3.5,4", {"Column 1": [1.5, 3.5], "Column 2": [2, 4]}),
        ('"x"\n"1" 4.5\n"2" 5', {"Row name": [1, 2], "x": [4.5, 5]}),
        ("Counts\n9;2\n4;7", {"Column 1": [9, 4], "Column 2": [2, 7]}),
        ("4,4\n2,7\n3,", {"Column 1": [4, 2, 3], "Column 2": [4, 7, None]}),
        ("a b\n6 254\n9 198\n7 NA", {"a": [6, 9, 7], "b": [254, 198, None]}),
        ("g,dry mass\nDay 1,4\nDay 2,5", {"g": ["Day 1", "Day 2"], "dry mass": [4, 5]}),
        ("Trial 7\ng,a b\n5 mg,4\n9 mg,3", {"g": ["5 mg", "9 mg"], "a b": [4, 3]}),
        ("Run 7\ng,a b\nDay 1,173\nDay 2,71", {"g": ["Day 1", "Day 2"], "a b": [173, 71]}),
        ("g,v\n#1,2\n#2,3", {"g": ["#1", "#2"], "v": [2, 3]}),
        ("g,v\na,1\nTotal,2\nTotal,3", {"g": ["a", "Total", "Total"], "v": [1, 2, 3]}),
        ('g,v\n"a\nb",1\n"c, d",2', {"g": ["a\nb", "c, d"], "v": [1, 2]}),
    ],
)
def test_headers_and_rows_that_look_like_something_else(text, expected):
    assert contents(load(text)) == expected


def test_the_header_can_be_forced():
    assert contents(load("10;20\n1;2\n3;4", header=True)) == {"10": [1, 3], "20": [2, 4]}
    assert contents(load("2019;2020\n1;2", header=False))["Column 1"] == [2019, 1]


def test_notes_name_what_was_skipped():
    assert load("Trial\n\ng,v\na,1\n# check\na,about 2\nb,3\nSum,4").notes == (
        "Skipped 1 line above the table, from line 1: “Trial”.",
        "Skipped 1 line of comment, from line 5: “# check”.",
        "Skipped 1 line of summaries, from line 8: “Sum 4”.",
        "Could not read 1 cell as a number, starting with “about 2” in “v” on line 6.",
    )
    assert load('g,v\na,1\n"a\nb",3\nb,4').notes == ("A quoted cell runs from line 3 to line 4.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,v\n1,4,125\n2,3,5", "Line 2 has 3 cells, but the table has 2 columns"),
        ("g v\nday 7 1\nb 2", "Line 2 has 3 cells"),
        ("a    b\n1    2\n     4\n5    6", "Line 3 has 1 cell, but the table has 2 columns"),
    ],
)
def test_cells_never_slip_into_another_column(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "comma", "point"),
    [
        ("Weight, kg\n5,5\n6,25", [[5.5, 6.25]], [[5, 6], [5, 25]]),
        ("day 4,5\nday 3,25", [["day", "day"], [4.5, 3.25]], [["day 4", "day 3"], [5, 25]]),
        ("1,5, 2,5, 3", [[1.5, 2.5, 3]], [[1, 5, 2, 5, 3]]),
    ],
)
def test_a_comma_that_may_separate_needs_the_decimal_mark(text, comma, point):
    with pytest.raises(AmbiguousNumbers, match="one number or two"):
        load(text)
    assert list(contents(load(text, decimal=",")).values()) == comma
    assert list(contents(load(text, decimal=".")).values()) == point


@pytest.mark.parametrize(
    "text",
    [
        "1.5, 2, 3, 4, 5",
        "1.5,2,3,4,5\n",
        "1.5 2 3 4 5",
        "1,5 2 3 4 5",
        "1,5; 2; 3; 4; 5;",
        "1.5\t2\t3\t4\t5",
        "1.5, 2, 3,\n4, 5",
        "[1.5, 2, 3, 4, 5]",
        "c(1.5,2,3,4,5)",
        "[1] 1.5 2 3\n[4] 4 5",
    ],
)
def test_a_typed_list_is_one_sample(text):
    assert contents(load(text)) == {"Column 1": [1.5, 2, 3, 4, 5]}


def test_lines_of_equal_length_are_a_list_only_on_request():
    assert load("1 2 3\n4 5 6").frame.shape == (2, 3)
    assert contents(load("1 2 3\n4 5 6", one_sample=True)) == {"Column 1": [1, 2, 3, 4, 5, 6]}
    assert contents(load("1,5\n2,25", one_sample=True)) == {"Column 1": [1.5, 2.25]}


def test_thousands_of_columns():
    names = [f"gene{j}" for j in range(2000)]
    rows = [names, *([f"{i},{j}5" for j in range(2000)] for i in range(3))]
    table = load("\n".join(map(";".join, rows)))
    assert table.numeric_columns == tuple(names)
    assert table.frame["gene1999"].tolist() == [0.19995, 1.19995, 2.19995]


NUMBERS = st.floats(-1e150, 1e150) | st.integers(-(10**9), 10**9).map(lambda n: n / 1000)
# The first value shows the decimal mark, without which 1,234 is rightly refused.
SAMPLES = st.lists(NUMBERS, min_size=1, max_size=8).map(lambda values: [0.5, *values])
STYLES = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t| "),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "marks": st.sampled_from([".", ",", ".,", ",.", ",\u00a0", ".'"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "title": st.sampled_from(["", "Trial 7\n\n", "# run 3, day 2\n", "Results; final\n"]),
    }
)


def saved(rows, *, marks, encoding, title, **dialect):
    """The file that a spreadsheet would write. ``marks`` are for decimals, then thousands."""
    spelling = str.maketrans(".,"[: len(marks)], marks)
    form = "," if len(marks) > 1 else ""
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(
        [cell if isinstance(cell, str) else format(cell, form).translate(spelling) for cell in row]
        for row in rows
    )
    return (title + file.getvalue()).encode(encoding)


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(SAMPLES, SAMPLES, st.sampled_from(["NA", "low dose", "a,b", 'é"x']), st.booleans(), STYLES)
def test_a_long_table_round_trips_exactly(x, y, label, flipped, style):
    rows = [["group", "Größe (µm)"], *([label, v] for v in x), *(["EU", v] for v in y)]
    table = load_table(
        saved([row[:: -1 if flipped else 1] for row in rows], **style), suspects="keep"
    )
    pair = from_groups(table, "Größe (µm)", "group")
    assert (pair.x.name, pair.x.values.tolist(), pair.y.values.tolist()) == (label, x, y)


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(SAMPLES, SAMPLES, STYLES)
def test_a_wide_table_round_trips_exactly(x, y, style):
    gap = "NA" if style["delimiter"] == " " else ""
    rows = [[(s[i] if i < len(s) else gap) for s in (x, y)] for i in range(max(len(x), len(y)))]
    pair = from_columns(load_table(saved([["x", "y"], *rows], **style), suspects="keep"), "x", "y")
    assert (pair.x.values.tolist(), pair.y.values.tolist()) == (x, y)
