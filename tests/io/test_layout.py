import pandas as pd
import pytest

from divcore.errors import InputError
from divcore.io import Layout, likely_column, propose, table_from_frame

ARMS, VALUES = list("aaabbb"), [4.5, 3.0, 5.5, 6.0, 2.5, 7.0]


def table(columns):
    return table_from_frame(pd.DataFrame(columns), "t")


@pytest.mark.parametrize(
    "first",
    [
        {"id": [17, 4, 99, 23, 8, 1]},
        {"PatientID": [17, 4, 99, 23, 8, 1]},
        {"subject": [17, 4, 99, 23, 8, 1]},
        {"Unnamed: 0": [0, 2, 3, 5, 8, 9]},
        {"anything": [101, 102, 103, 104, 105, 106]},
        {"anything": [1, 2, 3, 1, 2, 3]},
        {"year": [2020, 2024, 2021, 2019, 2018, 2020]},
        {"name": list("uvwxyz")},
        {"date": ["2024-01-02"] * 3 + ["2024-01-03"] * 3},
        {"remark": ["late", "late", None, None, None, None]},
    ],
    ids=str,
)
def test_ids_dates_and_remarks_are_never_proposed(first):
    long = table({**first, "g": ARMS, "v": VALUES})
    assert (propose(long), likely_column(long)) == (Layout("long", "a", "b", "v", "g"), "v")
    assert propose(table({**first, "p": VALUES, "q": VALUES})) == Layout("wide", "p", "q")


@pytest.mark.parametrize("name", ["group", "exposed"])
def test_codes_can_name_groups(name):
    layout = propose(table({name: [0, 0, 0, 1, 1, 1], "v": VALUES}))
    assert layout == Layout("long", "0", "1", "v", name)


@pytest.mark.parametrize(
    "names", [("old", "new"), ("Group 1", "Group 2"), ("treatment", "control")]
)
@pytest.mark.parametrize("values", [[3, 3, 2, 2, 5, 5], [3, 1, 2, 7, 5, 9]])
def test_two_columns_of_ratings_are_wide(names, values):
    ratings = table(dict(zip(names, ([4, 2, 2, 4, 2, 4], values), strict=True)))
    assert propose(ratings) == Layout("wide", *names)


def test_a_column_called_treatment_may_be_a_sample():
    layout = propose(table({"control": VALUES, "treatment": VALUES}))
    assert layout == Layout("wide", "control", "treatment")


def test_a_named_group_comes_first_and_rare_or_missing_labels_last():
    labels = ["typo", "NA", "NA", "x", "x", "y", "y", "y"]
    found = table({"site": list("abababab"), "treatment": labels, "v": [*VALUES, 1.0, 2.0]})
    assert found.group_columns == ("treatment", "site")
    assert propose(found) == Layout("long", "x", "y", "v", "treatment")


def test_one_sample_has_no_layout():
    with pytest.raises(InputError, match="seems to hold one sample, “v”"):
        propose(table({"id": range(6), "v": VALUES}))


def test_counting_numbers_are_data_if_nothing_else_is_and_no_name_says_otherwise():
    assert likely_column(table({"v": [1, 2, 3]})) == "v"
    with pytest.raises(InputError, match="IDs or row numbers"):
        likely_column(table({"id": [1, 2, 3]}))
