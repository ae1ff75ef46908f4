import pandas as pd
import pytest

from divcore.errors import InputError
from divcore.io import from_columns, from_groups, from_tables, group_labels, table_from_frame
from tests.io.reading import load

THREE = load("g,v\na,1\na,2\nb,3\nb,4\nc,5\nc,6\n,7", name="three.csv")


def samples(pair):
    return [(sample.name, sample.values.tolist()) for sample in (pair.x, pair.y)]


def test_two_groups_or_one_against_the_rest():
    pair = from_groups(THREE, "V", "g", "C ", "a")
    assert (samples(pair), pair.variable) == ([("c", [5, 6]), ("a", [1, 2])], "v")
    assert pair.notes == ("Left out 1 row with no group in “g”.", "Left out 2 rows of “b”.")
    assert samples(from_groups(THREE, "v", "g", "b")) == [("b", [3, 4]), ("not b", [1, 2, 5, 6])]


def test_of_two_groups_one_names_the_other():
    table = load("g,v\na,1\na,2\nb,3\nb,4")
    assert from_groups(table, "v", "g", x="b").y.name == "a"
    assert from_groups(table, "v", "g", y="a").x.name == "b"


def test_spellings_of_a_label_are_one_group():
    table = load("g,v\nCAFÉ,1\ncafé,2\ncafé ,3\ncafé.,7\ncafe\u0301,4\nNA,5\nNA,6")
    assert group_labels(table, "g") == {"café": 5, "NA": 2}
    (case,) = from_groups(table, "v", "g").notes
    assert case.endswith("count as one group, “café”.")


def test_a_word_among_numeric_labels_is_a_group():
    table = load("dose,v\n10,1\n10.0,2\n0.5,3\nplacebo,4\nplacebo,5")
    assert group_labels(table, "dose") == {"10": 2, "0.5": 1, "placebo": 2}


def test_each_sample_counts_what_it_dropped():
    table = load("g,v\na,1\na,2\na,\na,n/a\na,#REF!\nb,3\nb,4\nb,inf\nb,lost")
    pair = from_groups(table, "v", "g")
    assert pair.x.dropped == {"missing": 2, "with a spreadsheet error": 1}
    assert pair.y.dropped == {"infinite": 1, "not a number": 1}


def test_padding_is_not_dropped_but_a_gap_or_a_mark_is():
    pair = from_columns(load("a,b\n1,5\n2,\n3,6\n4,NA\n5,\n6,"), "a", "b")
    assert (pair.x.dropped, pair.y.dropped, pair.y.values.tolist()) == ({}, {"missing": 2}, [5, 6])


def test_frames_with_nullable_and_boolean_columns():
    frame = pd.DataFrame({"ok": [True, True, False, False, False], "v": [1, 2, 3, None, 4]})
    pair = from_groups(table_from_frame(frame.convert_dtypes(), "example"), "v", "ok")
    assert (samples(pair), pair.y.dropped) == (
        [("True", [1, 2]), ("False", [3, 4])],
        {"missing": 1},
    )


def test_two_tables_share_a_column_by_name():
    old, new = load("mm,kg\n1.5,7\n4,9", name="old.csv.gz"), load("kg,MM\n8,3\n5,6", name="new.csv")
    pair = from_tables(old, new)
    assert (samples(pair), pair.variable) == ([("old", [1.5, 4]), ("new", [3, 6])], "mm")
    assert from_tables(old, new, "kg").y.values.tolist() == [8, 5]
    assert from_tables(old, load("3\n7"), "kg").variable == "kg"
    assert "“mm” with the column “kg”" in from_tables(old, new, "mm", "kg").notes[-1]
    assert from_tables(old, old).y.name == "old.csv.gz (y)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: from_groups(THREE, "v", "g"), "3 groups: “a”, “b” and “c”. Choose two"),
        (lambda: from_groups(THREE, "v", "g", "z"), "no group “z” in “g”. Its groups: “a”, “b”"),
        (lambda: from_groups(THREE, "v", "g", "a", "A"), "two different groups"),
        (lambda: from_groups(THREE, "w", "g"), "no column “w” in “three.csv”.*“g” and “v”"),
        (lambda: from_groups(THREE, "v", "v"), "both the values and the groups"),
        (lambda: from_columns(THREE, "g", "v"), "holds text, such as “a”"),
        (lambda: from_columns(THREE, "v", "v"), "two different columns"),
        (lambda: from_tables(THREE, load("w\n1\n2"), "v"), "no column “v”"),
        (lambda: from_groups(load("g,v\na,1\na,2"), "v", "g"), "has 1 group"),
    ],
)
def test_a_wrong_choice_lists_what_there_is(call, message):
    with pytest.raises(InputError, match=message):
        call()
