import datetime
import io
import zipfile

import openpyxl
import pytest

from divcore.errors import InputError
from divcore.io import AmbiguousNumbers, from_columns, limits, load_table, sheet_names
from tests.io.reading import FILES, assert_control_and_treated, contents, proposed_pair


def workbook(*sheets, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
        edit(sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["workbook.xlsx", "workbook.xls", "workbook.ods"])
def test_each_format(name):
    assert_control_and_treated(proposed_pair(load_table((FILES / name).read_bytes())))


def test_the_first_sheet_with_data_is_the_default():
    data = workbook([], [["Version", 2]], [["a", "b"], [1, 2], [3, 4]], [["c"], [5], [6]])
    table = load_table(data)
    assert (table.sheet, table.sheets) == ("S3", sheet_names(data))
    assert contents(load_table(data, sheet="S4")) == {"c": [5, 6]}
    with pytest.raises(InputError, match=r"no sheet “S5”.*“S1”, “S2”, “S3” and “S4”"):
        load_table(data, sheet="S5")
    with pytest.raises(InputError, match=r"no column of numbers .* “S1”"):
        load_table(data, sheet="S1")


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_stored_numbers_ignore_the_decimal_mark(decimal):
    data = workbook([["a", "b"], [1.234, "2,5"], [-12.345, 4.125]])
    assert contents(load_table(data, decimal=decimal)) == {"a": [1.234, -12.345], "b": [2.5, 4.125]}


def test_stored_numbers_do_not_settle_typed_ones():
    with pytest.raises(AmbiguousNumbers, match="Line 4: “1,234”"):
        load_table(workbook([[], ["a"], [2.5], ["1,234"]]))


def test_errors_are_counted_and_dates_are_not_numbers():
    day = datetime.date(2024, 1, 2)
    rows = [["day", "a", "b"], [day, 1, 2], [day, 3, 4], [day, "#DIV/0!", None], [day, True, None]]
    table = load_table(workbook(rows))
    pair = from_columns(table, "a", "b")
    assert table.numeric_columns == ("a", "b")
    assert (pair.x.dropped, pair.y.dropped) == (
        {"with a spreadsheet error": 1, "not a number": 1},
        {},
    )


def test_a_merged_label_covers_its_rows():
    rows = [[], [None, "g", "v"], [None, "a", 1], [None, None, 2], [None, "b", 3]]
    data = workbook(rows, edit=lambda sheet: sheet.merge_cells("B3:B4"))
    assert contents(load_table(data))["g"] == ["a", "a", "b"]


def test_a_value_in_the_far_corner_is_refused_but_formatting_is_not():
    def fill(sheet):
        sheet["XFD1048576"] = 1

    def format_only(sheet):
        sheet["XFD1048576"].number_format = "0.00"

    with pytest.raises(InputError, match="17,179,869,184 cells"):
        load_table(workbook([["a"], [1]], edit=fill))
    assert contents(load_table(workbook([["a"], [1]], edit=format_only))) == {"a": [1]}


def ods_ending_in(rows):
    with (
        zipfile.ZipFile(FILES / "workbook.ods") as source,
        zipfile.ZipFile(file := io.BytesIO(), "w") as archive,
    ):
        for name in source.namelist():
            end = b"</table:table>"
            archive.writestr(name, source.read(name).replace(end, rows.encode() + end))
    return file.getvalue()


def test_repeated_ods_cells_count_only_if_they_hold_values():
    row = (
        '<table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell {}table:number-columns-repeated="1000"/></table:table-row>'
    )
    assert_control_and_treated(proposed_pair(load_table(ods_ending_in(row.format("")))))
    with pytest.raises(InputError, match="1,000,022,000 cells"):
        load_table(ods_ending_in(row.format('office:value-type="float" office:value="1" ')))


@pytest.mark.parametrize("name", ["workbook.xlsx", "workbook.xls", "workbook.ods"])
def test_the_size_is_checked_before_loading(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 30)
    monkeypatch.setattr("python_calamine.load_workbook", None)
    with pytest.raises(InputError, match="cells, and the limit is 30"):
        load_table(FILES / name)
