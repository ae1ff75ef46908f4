"""A sheet of an xlsx, xls or ods workbook to rows of cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from xml.etree import ElementTree

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.cells import Row
from divcore.io.extents import LOCKED, check_workbook
from divcore.wording import counted

# Calamine shows neither of these, so they are counted in the sheet's XML.
_UNSEEN = {
    "hidden row": (rb'<row [^>]*hidden="[1t]', "Hidden rows are read like the others."),
    "uncalculated formula": (
        rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>",
        "With no stored value, a cell is blank. Open the workbook and save it again.",
    ),
}


def is_workbook(data: bytes) -> bool:
    """Whether the bytes start as a workbook's container does."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class Workbook:
    """An open workbook. ``sheets`` has the visible sheets first."""

    def __init__(self, data: bytes) -> None:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

        with _damage_reported():
            self._data, self._merges = data, check_workbook(data) != "ods"
            self._book = load_workbook(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self._repeated = 0  # numbers that merging repeated, in the sheet last read
        self.sheets = tuple(sheet.name for sheet in sheets)

    def rows(self, name: str) -> list[Row]:
        """The cells of one sheet. Lines are the row numbers that a spreadsheet shows."""
        with _damage_reported():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._merges)
            limits.check_cells(sheet.height * sheet.width)  # for xlsb, or an untrue extent
            cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
            top, left = sheet.start or (0, 0)
            self._repeated = 0
            # A label merged down over several rows belongs to each of them.
            for (first, column), (last, _) in sheet.merged_cell_ranges if self._merges else []:
                block = cells[first - top : last - top + 1] if first >= top else []
                if block and 0 <= column - left < sheet.width:
                    self._repeated += len(block) > 1 and isinstance(block[0][column - left], float)
                    for row in block:
                        row[column - left] = block[0][column - left]
        return [(line, list(map(_text, row))) for line, row in enumerate(cells, top + 1)]

    def notes(self, name: str) -> list[str]:
        """Where an xlsx sheet's cells are not what a spreadsheet shows."""
        xml = b""
        with (
            suppress(zipfile.BadZipFile, KeyError),
            zipfile.ZipFile(io.BytesIO(self._data)) as file,
        ):
            book, links = (
                ElementTree.fromstring(file.read(part))
                for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
            )
            targets = {link.get("Id"): link.get("Target", "") for link in links}
            sheets = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}
            target = targets[{k.split("}")[-1]: v for k, v in sheets[name].items()}["id"]]
            xml = file.read(target[1:] if target.startswith("/") else f"xl/{target}")
        merged = f"Repeated {counted(self._repeated, 'number')} merged over several rows in each."
        return ([merged] if self._repeated else []) + [
            f"The sheet has {counted(count, noun)}. {advice}"
            for noun, (pattern, advice) in _UNSEEN.items()
            if (count := len(re.findall(pattern, xml)))
        ]


def _text(cell: object) -> str:
    """A cell as text that reads back as exactly the stored value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps 1.234 from being taken for a thousand and more.
        return text + "0" if text[-4:-3] == "." and "e" not in text and abs(cell) >= 1 else text
    if isinstance(cell, datetime.timedelta) and not cell.days:
        return f"0 days, {cell}"
    return str(getattr(cell, "value", cell))


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        damaged = "The workbook is truncated or damaged. Save it again, or as CSV."
        raise InputError(LOCKED if "password" in str(error).lower() else damaged) from error
