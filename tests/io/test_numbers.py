from math import inf

import pytest

from divcore.io import AmbiguousNumbers
from tests.io.reading import contents, load


def column(*cells, **options):
    table = load("g\tv\n" + "".join(f"a\t{cell}\n" for cell in cells), **options)
    return contents(table)["v"]


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "+1.5": 1.5,
        ",5": 0.5,
        "1,5E-3": 0.0015,
        "1.5D2": 150,
        "−2.5": -2.5,
        "(2.5)": -2.5,
        "2,5-": -2.5,
        "\uff11\uff12.\uff15": 12.5,
        "1,234,567": 1234567,
        "1.234,5": 1234.5,
        "1\u202f234,5": 1234.5,
        "1'234.5": 1234.5,
        "12,34,567.5": 1234567.5,
        "-$1,200.50": -1200.5,
        "3,5 €": 3.5,
        "12.5%": 12.5,
        "-Inf": -inf,
        "∞": inf,
        "0.30000000000000004": 0.1 + 0.2,
        "4,9406564584124654e-324": 5e-324,
    }.items(),
)
def test_spellings_of_a_number(cell, value):
    assert column(cell, cell) == [value, value]


@pytest.mark.parametrize(
    "cell", ["1,2,3", "1.2.2024", "10²", "0x10", "1_0", "12:30", "4.5 mg", "5%"]
)
def test_other_text_is_never_a_number(cell):
    assert column("1", cell, "2") == [1, None, 2]


def test_a_column_settles_its_own_doubts():
    assert column("1,234", "2,5") == [1.234, 2.5]
    assert column("1,234", "2.5") == [1234, 2.5]
    assert column("1.001", "2,5") == [1001, 2.5]
    assert column("1.234", "2.5", decimal=",") == [1.234, 2.5]


def test_another_column_settles_a_doubt():
    table = load("a;b\n1.234;2,5\n987;3")
    assert contents(table)["a"] == [1234, 987]
    assert "Removed thousands separators from “a”." in table.notes


@pytest.mark.parametrize(
    ("text", "comma", "point"),
    [
        ("v\n987\n1,234", 1.234, 1234),
        ('g,v\na,987\nb,"1,234"', 1.234, 1234),
        ("g;v\na;987\nb;1,234", 1.234, 1234),
        ("g;v\na;987\nb;1.234", 1234, 1.234),
    ],
)
def test_a_true_doubt_names_line_value_and_fix(text, comma, point):
    with pytest.raises(AmbiguousNumbers, match=r"Line 3: “1.234” could be 1234 .* decimal mark"):
        load(text)
    assert contents(load(text, decimal=","))["v"] == [987, comma]
    assert contents(load(text, decimal="."))["v"] == [987, point]


def test_a_column_with_both_marks_cannot_settle_a_doubt():
    assert column("1,5", "2.5") == [1.5, 2.5]
    with pytest.raises(AmbiguousNumbers):
        column("1,5", "2.5", "1.234")


def test_three_decimals_after_a_point_are_ordinary():
    assert load("g,v\na,1.234\nb,2.345").notes == ()
    table = load("v\n1.234\n2.345")
    assert contents(table) == {"v": [1.234, 2.345]}
    assert table.notes == ("Read “1.234” on line 2 with a decimal point.",)


def test_column_types():
    frame = load("n,x,word,mixed\n1,1.0,NA,a\n2,2.0,-,b\n3,3.0,NA,4").frame
    assert frame.dtypes.astype(str).tolist() == ["int64", "float64", "str", "str"]
