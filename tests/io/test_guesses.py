"""Files in which the obvious reading gives the wrong samples. “/” stands for a line break."""

import pytest

from divcore.errors import InputError
from divcore.io import (
    AmbiguousNumbers,
    from_groups,
    from_tables,
    group_labels,
    likely_column,
    propose,
)
from tests.io.reading import contents, load, proposed_pair


def read(text, **options):
    return load(text.replace("/", "\n"), **options)


def samples(text):
    pair = proposed_pair(read(text))
    return {sample.name: sample.values.tolist() for sample in (pair.x, pair.y)}


def lines(header, *columns):
    return "/".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


P, Q = [1.2, 1.4, 1.1, 1.6], [2.2, 2.3, 2.9, 2.4]


@pytest.mark.parametrize("values", [P, [7, 3, 9, 4]])
@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("", [3, 7, 8, 15]),
        ("", [15, 3, 8, 7]),
        ("X", [1, 2, 4, 5]),
        ("X", [3, 7, 12, 40]),
        ("SEQN", [1001, 1002, 1004, 1005]),
        ("time", [0, 0.5, 1, 1.5]),
        ("Time (h)", [0, 0.5, 2, 8]),
        ("depth", [0, 0.33, 0.67, 1]),
    ],
)
def test_row_numbers_with_gaps_and_axes_are_passed_over(name, first, values):
    assert samples(lines(f"{name},g,v", first, "aabb", values)) == {
        "a": values[:2],
        "b": values[2:],
    }
    assert samples(lines(f"{name},p,q", first, values, Q)) == {"p": values, "q": Q}
    files = [read(lines(f"{name},v", first, column)) for column in (values, Q)]
    assert from_tables(*files).x.values.tolist() == values
    with pytest.raises(InputError, match=r"one sample, “v”\. Passed over"):
        propose(files[1])


def test_an_axis_may_fall_or_restart_in_each_group():
    assert likely_column(read(lines("nm,v", range(900, 500, -50), P + Q))) == "v"
    text = lines("time,g,v", [1.5, 2, 2.5, 3] * 2, "aaaabbbb", P + Q)
    assert samples(text) == {"a": P, "b": Q}


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([12, 15, 19, 30], [14, 21, 22, 40]),
        ([1, 2, 4, 5], [3, 6, 6, 9]),
        ([12, 15, 19, 30], [21, 14, 40, 22]),
        ([1.1, 1.2, 1.3, 1.4], Q),
    ],
)
def test_a_sample_saved_sorted_is_still_a_sample(x, y):
    assert samples(lines("old,new", x, y)) == {"old": x, "new": y}
    assert samples(lines("v,g", x, "aabb")) == {"a": x[:2], "b": x[2:]}
    assert likely_column(read(lines("time,exposed", x, [0, 1, 0, 1]))) == "time"


@pytest.mark.parametrize("values", [P + Q, [1, 5, 2, 2, 3, 4, 5, 3]])
@pytest.mark.parametrize(
    ("name", "x", "y"), [("dose", 0, 10), ("cond", 1, 2), ("year", 2019, 2020)]
)
def test_two_repeated_numbers_beside_richer_ones_are_groups(name, x, y, values):
    text = lines(f"{name},v", [x] * 4 + [y] * 4, values)
    assert samples(text) == {str(x): values[:4], str(y): values[4:]}


@pytest.mark.parametrize("codes", [[0, 1, 1, 0, 1, 1], [1, 2, 2, 1, 2, 2]])
@pytest.mark.parametrize("richer", [[1, 5, 3, 2, 4, 4], [0, 14, 3, 0, 25, 7]])
def test_two_low_ratings_beside_richer_ones_are_not_guessed(codes, richer):
    for text in (lines("north,south", codes, richer), lines("south,north", richer, codes)):
        with pytest.raises(InputError, match=r"“north” holds only \d and \d, .* groups of “south”"):
            propose(read(text))
    assert propose(read(lines("group,v", codes, richer))).group == "group"
    assert propose(read(lines("smoker,age", codes, [v + 20 for v in richer]))).group == "smoker"


def test_a_label_written_once_covers_the_rows_below():
    assert samples(lines("Group,v", ["a", "", "", "", "b", "", "", ""], P + Q)) == {"a": P, "b": Q}
    assert group_labels(read(lines("g,v", ["a", "a", "", "b", "b", ""], P + Q[:2])), "g") == {
        "a": 2,
        "b": 2,
    }


@pytest.mark.parametrize("form", ["{}: {}", "{} <- c({})", "{} = [{}]"])
@pytest.mark.parametrize("between", [", ", ",", " "])
def test_a_named_list_on_each_line(form, between):
    expected = {"low dose": P, "high": Q[:2]}
    rows = [form.format(name, between.join(map(str, v))) for name, v in expected.items()]
    assert samples("/".join(rows)) == expected


def test_a_few_doses_are_groups():
    assert propose(read(lines("dose,v", [0, 0, 0, 5, 5, 5, 20, 20], P + Q))).group == "dose"


@pytest.mark.parametrize(
    ("header", "x", "y"),
    [
        ("a,b", [0, 1, 1, 0, 1, 1], [1, 0, 0, 0, 1, 0]),
        ("a,b", [4, 5, 5, 4, 4, 5], [1, 5, 3, 2, 4, 4]),
        ("a,b", [1, 5, 3, 3, 1, 3], [1, 5, 3, 2, 4, 4]),
        ("Q1,Q2", [1, 2, 2, 1, 1, 2], [1, 5, 3, 2, 4, 4]),
        ("before,after", [1, 2, 2, 1, 1, 2], [1, 5, 3, 2, 4, 4]),
    ],
)
def test_binary_columns_and_ratings_stay_wide(header, x, y):
    assert list(samples(lines(header, x, y)).values()) == [x, y]


@pytest.mark.parametrize("separator", [",", "\t", ";", " ", ", "])
@pytest.mark.parametrize(("x", "y"), [(P, Q), (P, Q[:3]), (P[:2], Q)])
def test_samples_in_rows(separator, x, y):
    text = "/".join(separator.join(map(str, row)) for row in (["control", *x], ["treated", *y]))
    assert samples(text) == {"control": x, "treated": y}
    assert "each row as a sample" in read(text).notes[-1]


def test_rows_without_labels_and_the_line_of_a_bad_cell():
    assert samples("1.2,1.4,1.1,1.6/2.2,2.3,2.9") == {"Row 1": P, "Row 2": Q[:3]}
    assert read("a,1.5,2,3,4/b,5,6,lost,8").notes[-1].endswith("“lost” in “b” on line 2.")


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,7/4,5.5,6",
        "group,r1,r2,r3/a,1.5,2,7/b,4,5.5,6",
        lines("1.5,3,8,1,7", P, Q, P, Q, P)[:-20],
    ],
)
def test_rows_that_may_be_samples_are_not_guessed(text):
    with pytest.raises(InputError, match="samples may be in rows"):
        propose(read(text))


def test_a_header_or_repeated_labels_keep_a_wide_table_upright():
    assert read(lines(",".join(f"g{j}" for j in range(50)), *[P[:2]] * 50)).frame.shape == (2, 50)
    assert read(lines("", "aabb", *[P] * 50)).frame.shape == (4, 51)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,2,3/4,5", [1, 2, 3, 4, 5]),
        ("1,2/3,4,5/6", [1, 2, 3, 4, 5, 6]),
        ("1.5,2/3,4", [1.5, 2, 3, 4]),
        ("100,200,300/40,50", [100, 200, 300, 40, 50]),
        ("1,5 2,5/3,5", [1.5, 2.5, 3.5]),
    ],
)
def test_a_comma_has_one_role_in_a_list(text, values):
    assert contents(read(text, one_sample=True)) == {"Column 1": values}


@pytest.mark.parametrize("text", ["1, 2, 3/4,5", "1,2,/3,4", "1,5 2,5 3,5,5", "1,5/2,5/3,5,5/4,5"])
def test_a_comma_with_two_roles_needs_the_decimal_mark(text):
    with pytest.raises(AmbiguousNumbers, match="one number or two"):
        read(text, one_sample=True)
    assert read(text, one_sample=True, decimal=".").frame["Column 1"].dtype.kind == "i"


@pytest.mark.parametrize(
    "text",
    [
        lines("a,b,", P, Q, [""] * 4) + "/1.3,2.4,Mean/0.2,0.3,SD",
        lines("id,a,b", "1234", P, Q)
        + "/Mean weight,1.3,2.4/Std Dev,.2,.3/SEM,.1,.1/CV%,12,7/p-value,0.001,",
        lines("id,a,b", "1234", P, Q) + "/Ratio,1,2/Mean,1.3,2.4/SD,.2,.3/Skewness,1,0",
        lines("id,a,b", "1234", P, Q) + "/MW,1.3,2.4/Stabw,.2,.3",
        lines("id,a,b", "1234", P, Q) + "/SD,.2,.3",
        lines("name,a,b", "wxyz", P, Q) + "/N,4,4/Mean (g),1.3,2.4/SE,.2,.3",
        lines("name,a,b", "wxyz", P, Q) + "/Min,1.1,2.2/Max,1.6,2.9",
    ],
)
def test_a_block_of_summaries_is_skipped_whole(text):
    assert samples(text) == {"a": P, "b": Q}


@pytest.mark.parametrize(
    "text",
    [
        lines("state,a,b", ["RI", "SC", "SD", "TN"], P, Q),
        lines("state,a,b", ["PA", "RI", "SC", "SD"], P, Q),
        lines("name,g,v", ["Tom", "Ann", "Max", "Min"], "aabb", P),
        lines("name,v", ["Tom", "Max", "Min", "Ann"], P),
        lines("test,g,v", ["Urea", "Iron", "Zinc", "Total protein"], "aabb", P),
    ],
)
def test_names_that_look_like_summaries_are_data(text):
    table = read(text)
    assert (len(table.frame), table.notes) == (4, ())


def test_case_tells_groups_apart_if_nothing_else_does():
    table = read(lines("g,v", ["AA", "AA", "Aa", "Aa", "aa", "aa"], P + Q[:2]))
    assert group_labels(table, "g") == {"AA": 2, "Aa": 2, "aa": 2}
    assert (propose(table).x, propose(table).y) == ("AA", "Aa")
    pair = from_groups(table, "v", "g", "aa", "Aa")
    assert (pair.x.values.tolist(), pair.y.values.tolist()) == (Q[:2], P[2:])
    assert "differ only in case" in pair.notes[0]
    with pytest.raises(InputError, match="no group “aA”"):
        from_groups(table, "v", "g", "aA")


@pytest.mark.parametrize("rows", ["1 a 5/2 a 3/3 b 4/4 b 8", "a 5,0/a 3,0/b 4,0/b 8,0"])
def test_a_title_with_numbers_above_columns_of_spaces(rows):
    table = read("Results of trial 7, day 2//" + rows, decimal=",")
    assert table.frame.iloc[:, -1].tolist() == [5, 3, 4, 8]


def test_each_group_may_have_its_own_summary():
    text = lines("id,g,v", "1234", "aabb", P) + "/Mean,a,1.3/Mean,b,1.35"
    assert samples(text) == {"a": P[:2], "b": P[2:]}
    assert len(read(lines("kind,g,v", ["Total", "Mean"] * 2, "aabb", P)).frame) == 4


def test_a_short_column_or_one_called_control_is_a_sample():
    assert samples("a,b/3,10/3,14/4,12/4,19/,22/,17")["a"] == [3, 3, 4, 4]
    assert samples(lines("control,treated", "0123", Q))["control"] == [0, 1, 2, 3]


def test_one_of_several_rows_is_not_taken_for_the_whole_file():
    with pytest.raises(InputError, match="several rows of values, “Row 1” and “Row 2”"):
        likely_column(read("4 2 7 4/5 9 7 1"))
    with pytest.raises(InputError, match="start it with its name"):
        propose(read("4 2 7 4/5 9 7"))


@pytest.mark.parametrize("name", ["", "X", "SEQN"])
def test_an_index_is_not_proposed_even_as_the_only_numbers(name):
    with pytest.raises(InputError, match="IDs or row numbers"):
        propose(read(lines(f"{name},g", "1245", "aabb")))


ROWS = [f"{4 + i * 7 % 11 / 10},{6 + i * 5 % 13 / 10}" for i in range(9)]
NUMBERED = "/".join(f"m{i},{row}" for i, row in enumerate(ROWS, 1))


@pytest.mark.parametrize(
    "text",
    [
        f"mouse,a,b/{NUMBERED}//Avg.,4.5,6.6/StDev,0.3,0.4/CV%,7,6",
        f"mouse,a,b/{NUMBERED}/MW,4.5,6.6/SD,0.3,0.4",
        f"mouse,a,b/n,9,9/{NUMBERED}",
        "a,b,,,/" + "/".join(r + (",,Mean,4.5" if i == 1 else ",,,") for i, r in enumerate(ROWS)),
        f"a,b,,Mean a,4.5/{ROWS[0]},,Mean b,6.6/" + "/".join(f"{row},,," for row in ROWS[1:]),
    ],
)
def test_summaries_around_a_table_add_no_value_and_take_none_away(text):
    a, b = zip(*(map(float, row.split(",")) for row in ROWS), strict=True)
    assert samples(text) == {"a": list(a), "b": list(b)}


def test_a_second_table_with_no_blank_line_above_it_is_asked_about():
    text = "/".join(["weight,height", *ROWS, "glucose,insulin", *ROWS])
    with pytest.raises(InputError, match="second table seems to start on line 11"):
        read(text)
    assert read(text, last_row=10).frame.shape == (9, 2)
    assert list(read(text, header_row=11).frame) == ["glucose", "insulin"]
    assert read(text, skip_rows=[11]).frame.shape == (18, 2)


@pytest.mark.parametrize("form", ["25.03.{:02}", "25-Mar-{:02}", "March 25, {:02}"])
@pytest.mark.parametrize("years", [[1955, 1968, 1980], [1938, 1960, 1999, 2004], [2023, 2024]])
def test_years_of_two_digits_stay_in_order(form, years):
    text = "day;v/" + "/".join(f"{form.format(year % 100)};1.5" for year in years)
    assert read(text).frame["day"].dt.year.tolist() == years


@pytest.mark.parametrize("row", ["m99,sick,dead", "m99,lost,lost", "m99,BDL,ND"])
def test_remarks_in_place_of_values_head_no_table(row):
    assert read(f"mouse,a,b/{NUMBERED}/{row}/{NUMBERED}").frame.count().tolist() == [19, 18, 18]


@pytest.mark.parametrize(
    "names",
    [
        ["Urea", "Iron", "Zinc", "Total protein"],
        ["IL6", "CD4", "Urea", "Total protein"],
        ["Urea", "Iron", "Total bilirubin", "Protein total"],
    ],
)
def test_a_last_name_that_may_be_a_summary_is_data_with_a_note(names):
    table = read(lines("test,a,b", names, P, Q))
    assert (contents(table)["a"], table.preview.guessed) == (P, True)
    assert table.notes[0].startswith(f"Read line 5, “{names[-1]}”, as data.")


def test_such_a_name_is_a_summary_below_numbered_ids_or_beside_its_sum():
    assert len(read(f"mouse,a,b/{NUMBERED}/Mean weight,4.5,6.6").frame) == 9
    table = read(lines("name,a,b", [*"wxyz", "Total weight"], [*P, 5.3], [*Q, 9.8]))
    with pytest.raises(InputError, match="is the sum"):
        proposed_pair(table)


def test_a_dose_called_max_is_a_group():
    doses = ["max", "5", "10", "20"] * 2 + ["5"]
    text = "dose,a,b/" + "/".join(map(",".join, zip(doses, ROWS, strict=True)))
    assert len(read(text).frame) == 9
