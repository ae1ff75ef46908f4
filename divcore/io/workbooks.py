"""A sheet of an xlsx, xls or ods workbook to a grid of cells."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.extents import check_workbook
from divcore.io.grid import Grid, gather
from divcore.io.header import HEAD_ROWS, find_header


def is_workbook(data: bytes) -> bool:
    """Whether the bytes start as a workbook's container does."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class Workbook:
    """An open workbook. ``sheets`` has the visible sheets first."""

    def __init__(self, data: bytes) -> None:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

        with _damage_reported():
            self._merges = check_workbook(data) != "ods"
            self._book = load_workbook(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def grid(self, name: str, header: bool | None) -> Grid:
        """The cells of one sheet. Lines are the row numbers that a spreadsheet shows."""
        with _damage_reported():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._merges)
            limits.check_cells(sheet.height * sheet.width)  # for xlsb, or an untrue extent
            cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
            top, left = sheet.start or (0, 0)
            # A label merged down over several rows belongs to each of them.
            for (first, column), (last, _) in sheet.merged_cell_ranges if self._merges else []:
                block = cells[first - top : last - top + 1] if first >= top else []
                if block and 0 <= column - left < sheet.width:
                    label = block[0][column - left]
                    for row in block if isinstance(label, str) else []:
                        row[column - left] = label
        head = list(enumerate(cells[: max(10, min(HEAD_ROWS, 100_000 // (sheet.width + 1)))]))
        found = find_header([(top + i + 1, list(map(_text, row))) for i, row in head], header)
        body = enumerate(cells[found.start :], top + found.start + 1)
        rows = ((line, list(map(_text, row))) for line, row in body if row.count("") < len(row))
        columns, lines = gather(rows, sheet.width)
        names = found.names + [""] * (sheet.width - len(found.names))
        return Grid(names, columns, lines, found.notes)


def _text(cell: object) -> str:
    """A cell as text that reads back as exactly the stored value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps 1.234 from being taken for a thousand and more.
        return text + "0" if text[-4:-3] == "." and "e" not in text and abs(cell) >= 1 else text
    return str(getattr(cell, "value", cell))


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        locked = "password" in str(error).lower()
        cause = "is protected by a password" if locked else "is truncated or damaged"
        raise InputError(f"The workbook {cause}. Save it again, or as CSV.") from error
