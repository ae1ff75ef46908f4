"""How far a workbook's sheets reach, found without loading them.

Calamine allocates each sheet as a full rectangle, and aborts the process if memory runs out.
It loads all sheets of an xls or ods file at once, so there their cells count together.
"""

import io
import re
import struct
import zipfile
from typing import Literal

from divcore.errors import InputError
from divcore.io import limits

LOCKED = "The workbook is protected by a password. Save it without one, or as CSV."

_XLSX_SHEET = re.compile(r"(worksheets/|sheet)[^/]+\.xml$")
_XLSX_EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_XLSX_FILLED = re.compile(rb'\br="([A-Z]{1,7})(\d{1,10})"[^>/]*><(?!/)')
# The DIMENSIONS record: the first row, the end of the rows, and the same for the columns.
_XLS_EXTENT = re.compile(rb"\x00\x02\x0e\x00(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)
_ODS_ROWS = re.compile(rb'number-rows-repeated="(\d{1,15})"')
_ODS_COLUMNS = re.compile(rb'number-columns-repeated="(\d{1,15})"')


def check_workbook(data: bytes) -> Literal["xls", "ods", "xlsx"]:
    """Refuse a workbook that is past a limit, and tell its format."""
    if not data.startswith(b"PK"):
        if "EncryptedPackage".encode("utf-16-le") in data:  # xlsx, wrapped in the old container
            raise InputError(LOCKED)
        extents = (struct.unpack("<IIHH", found) for found in _XLS_EXTENT.findall(data))
        limits.check_cells(sum((end - top) * (right - left) for top, end, left, right in extents))
        return "xls"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()), unpacked=True)
        names = archive.namelist()
        if "content.xml" in names or "encrypted-package" in names:
            if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                raise InputError(LOCKED)
            _check_ods(archive.read("content.xml"))
            return "ods"
        if not any("workbook." in name.lower() for name in names):
            raise InputError("The file is a zip archive, but no workbook. Unpack the table first.")
        for name in filter(_XLSX_SHEET.search, names):
            _check_xlsx(archive, name)
    return "xlsx"


def _check_xlsx(archive: zipfile.ZipFile, sheet: str) -> None:
    with archive.open(sheet) as member:
        extent = _XLSX_EXTENT.search(member.read(4096))
    if extent and _column(extent[1]) * int(extent[2]) <= limits.MAX_SHEET_CELLS:
        return
    # Formatting alone can stretch the declared extent.
    rows, letters = 0, set()
    for cell in _XLSX_FILLED.finditer(archive.read(sheet)):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    limits.check_cells(rows * max(map(_column, letters), default=0))


def _check_ods(xml: bytes) -> None:
    """Rows and cells can be repeated, and empty ones are, up to the end of the sheet."""
    cells = 0
    for sheet in xml.split(b"<table:table ")[1:]:
        line = height = width = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            line += int(repeats[1]) if (repeats := _ODS_ROWS.search(row)) else 1
            if (last := row.rfind(b"office:value-type")) >= 0:
                used = row[: row.find(b">", last)]
                count = used.count(b"<table:table-cell") + used.count(b"<table:covered")
                count += sum(int(repeats) - 1 for repeats in _ODS_COLUMNS.findall(used))
                height, width = line, max(width, count)
                limits.check_cells(cells + height * width)
        cells += height * width


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
