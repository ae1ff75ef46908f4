"""How large a file may be. Each limit is checked before the memory is spent."""

from divcore.errors import InputError

MAX_FILE_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 1000 * 2**20
MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 250_000_000
# A sheet is held as a full rectangle of Python objects, at many times the cost of a text cell.
MAX_SHEET_CELLS = 50_000_000

_ADVICE = "Save only the columns to compare, or a random subset of the rows."


def check_bytes(size: int, *, unpacked: bool = False) -> None:
    """Refuse a file that is too large as it is, or once ``unpacked``."""
    limit = MAX_UNPACKED_BYTES if unpacked else MAX_FILE_BYTES
    if size > limit:
        state = "unpacks to more" if unpacked else "is larger"
        raise InputError(f"The file {state} than the limit of {limit / 2**20:,.0f} MB. {_ADVICE}")


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    _check(rows, MAX_ROWS, "rows")
    _check(columns, MAX_COLUMNS, "columns")
    _check(rows * columns, MAX_CELLS, "cells")


def check_cells(count: int) -> None:
    """Refuse a workbook that would hold too many cells in memory."""
    _check(count, MAX_SHEET_CELLS, "cells")


def _check(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"The table spans at least {count:,} {unit}, and the limit is {limit:,}. {_ADVICE}"
        )
