import numpy as np
import pytest

from divcore.errors import InputError
from divcore.layouts.several import all_groups, two_of
from tests.layouts.reading import matched, propose, table


@pytest.mark.parametrize(
    "names", [("Control", "Low", "High"), ("w1", "w2", "w3"), ("oak", "ash", "elm")]
)
def test_columns_of_one_measure_are_all_compared(names):
    values = matched(20, 0, samples=3)
    groups = propose({"id": np.arange(1, 21)} | dict(zip(names, values, strict=True)))[2]
    assert groups.names == list(names)
    assert [one.values.tolist() for one in groups.samples] == values.tolist()


def test_different_variables_are_not_taken_for_groups():
    columns = zip(
        ("kg", "cm", "income"), matched(20, 0, samples=3) * [[1], [3], [900]], strict=True
    )
    assert propose(dict(columns))[0].columns == ("kg", "cm")


def test_what_is_left_out_of_the_groups_is_counted():
    groups = all_groups(table("g,v\na,1\na,2\nb,4\nb,3\n,8\nc,5\nc,9\nc,\nd,7\n"), "v", "g")
    assert groups.names == ["a", "b", "c"]
    assert groups.notes == (
        "Left out 1 row with no group in “g”.",
        "Left out “d”, with fewer than two values.",
    )
    assert two_of(groups, "c", "a").x.dropped == {"missing": 1}


def test_more_than_thirty_groups_need_a_choice():
    rows = {"g": [f"g{i % 31}" for i in range(93)], "v": matched(93, 0)[0]}
    with pytest.raises(InputError, match="31 groups"):
        all_groups(table(rows), "v", "g")
