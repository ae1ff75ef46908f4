import numpy as np
import pandas as pd
import pytest

from divcore import InputError, compare
from divcore.data.samples import as_sample


@pytest.mark.parametrize(
    "data",
    [
        [1, None, 2, 4],
        ["1", "2.0", "4"],
        np.array([[1], [2], [4]]),
        np.ma.array([1, 99, 2, 4], mask=[0, 1, 0, 0]),
        pd.Series([1, pd.NA, 2, 4], dtype="Int64"),
        pd.Series([1, pd.NA, 2, 4], dtype=object),
        pd.DataFrame({"a": [1, 2, np.nan, 4]}),
    ],
)
def test_containers_give_the_same_values(data):
    assert as_sample(data, "x").values.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "is empty"),
        ([1], "only one value"),
        ([np.nan, np.nan], "no values after dropping 2 missing"),
        (["a", "b"], "text"),
        ("12", "single str"),
        (np.ones((3, 2)), "one column"),
        ([[1, 2], [3]], "unequal length"),
        ([1j, 2j], "complex"),
        (np.array(["2020-01-01", "2021-01-01"], dtype="M8[D]"), "holds dates"),
        ([1, 2, 1.7e308], "beyond"),
    ],
)
def test_bad_samples_are_named_with_the_cause(data, cause):
    with pytest.raises(InputError, match=f"“y”.*{cause}"):
        compare([1, 2, 3], data)


def test_names_come_from_series_and_are_told_apart():
    column = pd.Series([1.0, 2, 3, 4], name="mm")
    assert compare(column, [1, 5]).names == ("mm", "y")
    assert compare(column[:2], column[2:]).names == ("mm (x)", "mm (y)")


def test_the_callers_array_is_left_alone():
    x = np.array([3.0, 1, 2])
    compare(x, x[::-1])
    assert x.tolist() == [3, 1, 2]
