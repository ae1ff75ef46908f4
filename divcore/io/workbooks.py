"""A sheet of an xlsx, xls or ods workbook to a grid of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.grid import Grid, Row, gather
from divcore.io.header import HEAD_ROWS, find_header

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SHEET = re.compile(r"worksheets/[^/]+\.xml$")
_FILLED = re.compile(rb'\br="([A-Z]{1,7})(\d{1,10})"[^>/]*><(?!/)')
_EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def is_workbook(data: bytes) -> bool:
    """Whether the bytes start as a workbook's container does."""
    return data.startswith((_ZIP, _OLE))


class Workbook:
    """An open workbook. ``sheets`` has the visible sheets first."""

    def __init__(self, data: bytes) -> None:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

        with _damage_reported():
            self._merges = not data.startswith(_ZIP) or _check_archive(data)
            self._book = load_workbook(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def grid(self, name: str, header: bool | None) -> Grid:
        """The cells of one sheet. Lines are the row numbers that a spreadsheet shows."""
        with _damage_reported():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._merges)
            limits.check_shape(sheet.height, sheet.width, sheet=True)
            cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
            top, left = sheet.start or (0, 0)
            # A label merged down over several rows belongs to each of them.
            for (first, column), (last, _) in sheet.merged_cell_ranges if self._merges else []:
                block = cells[first - top : last - top + 1] if first >= top else []
                if block and 0 <= column - left < sheet.width:
                    label = block[0][column - left]
                    for row in block if isinstance(label, str) else []:
                        row[column - left] = label
        rows: Iterator[Row] = enumerate((list(map(_text, row)) for row in cells), top + 1)
        head = list(islice(rows, max(10, min(HEAD_ROWS, 100_000 // max(sheet.width, 1)))))
        found = find_header(head, header)
        columns, lines = gather(chain(head[found.start :], rows), sheet.width)
        names = found.names + [""] * (sheet.width - len(found.names))
        return Grid(names, columns, lines, found.notes)


def _text(cell: object) -> str:
    """A cell as text that reads back as exactly the stored value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps 1.234 from being taken for a thousand and more.
        return text + "0" if text[-4:-3] == "." and "e" not in text and abs(cell) >= 1 else text
    return str(getattr(cell, "value", cell))


def _check_archive(data: bytes) -> bool:
    """Check the sizes that an archive declares, and tell whether it records merged cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()), unpacked=True)
        names = archive.namelist()
        if "content.xml" in names:
            return False
        if not any(name.lower().startswith("xl") for name in names):
            raise InputError("The file is a zip archive, but no workbook. Unpack the table first.")
        for name in filter(_SHEET.search, names):
            with archive.open(name) as member:
                extent = _EXTENT.search(member.read(4096))
            # Formatting alone can stretch the declared extent, so that is only a first check.
            if not extent or _column(extent[1]) * int(extent[2]) > limits.MAX_SHEET_CELLS:
                _check_filled_cells(archive.read(name))
    return True


def _check_filled_cells(xml: bytes) -> None:
    """Calamine allocates the rectangle up to the last cell, and aborts if memory runs out."""
    rows, letters = 0, set()
    for cell in _FILLED.finditer(xml):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    limits.check_shape(rows, max(map(_column, letters), default=0), sheet=True)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))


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
