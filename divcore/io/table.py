"""A table as it was read: typed columns, and notes on how they were got."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Floats
from divcore.data.identity import Identity
from divcore.errors import InputError
from divcore.io import limits
from divcore.io.cells import kind
from divcore.io.grid import Grid, keep_data, upright
from divcore.io.header import NoNumbers
from divcore.io.numbers import Locate, Numbers, parse_numbers, settle_marks
from divcore.io.roles import group_rank
from divcore.wording import counted, listed, not_found, quoted


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns, with notes on whatever was skipped or interpreted.

    Attributes
    ----------
    name : str
        The file's name.
    frame : DataFrame
        Numbers as numbers, with NaN for any other cell in their column; the rest as text.
    lines : Index
        The line of the file that each row came from or, if ``turned``, each column.
    notes : tuple of str
        Sentences for the user.
    sheets : tuple of str
        A workbook's sheets, of which ``sheet`` was read.
    unread : mapping
        For a numeric column, the text of the cells that became NaN, by row. Blanks are left out.
    unnamed : frozenset of str
        The columns that had no name in the file, and are called “Column 1” and so on.
    turned : bool
        Whether the columns were rows in the file.
    unchecked : bool
        Whether the user has yet to say what to do with suspect values, such as -999.

    Examples
    --------
    >>> table = table_from_frame(pd.DataFrame({"arm": list("aabb"), "mm": [4, 2, 7, 5]}), "trial")
    >>> table.numeric_columns, table.group_columns
    (('mm',), ('arm',))
    """

    name: str
    frame: pd.DataFrame
    lines: pd.Index
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    unread: Mapping[str, Mapping[int, str]] = field(default_factory=dict)
    unnamed: frozenset[str] = frozenset()
    turned: bool = False
    unchecked: bool = False

    @cached_property
    def numeric_columns(self) -> tuple[str, ...]:
        """The columns that can be compared, in the file's order."""
        return tuple(str(name) for name, dtype in self.frame.dtypes.items() if dtype.kind in "iuf")

    @cached_property
    def group_columns(self) -> tuple[str, ...]:
        """The columns that could name groups, the most plausible first."""
        ranks = {str(c): rank for c, column in self.frame.items() if (rank := group_rank(column))}
        return tuple(sorted(ranks, key=ranks.__getitem__))

    def identity(self, column: str | None = None) -> Identity:
        """The rows' lines. In a turned table they are those of a column, by default the first."""
        if not self.turned:
            return Identity(self.lines[: len(self.frame)])
        place = list(self.frame).index(column) if column else 0
        return Identity(self.lines[[place]].repeat(len(self.frame)))

    def find(self, column: str) -> str:
        """The column's name as the table spells it, which may differ in case or spacing."""
        if column in self.frame.columns:
            return column
        names = list(self.frame.columns)
        alike = [name for name in names if name.casefold() == _tidy(column).casefold()]
        if len(alike) != 1:
            raise not_found("column", column, self.name, names)
        return alike[0]


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    """Wrap a DataFrame whose columns already have their types.

    Examples
    --------
    >>> table_from_frame(pd.DataFrame({2023: [1.5, 2.5], 2024: [2, 4]}), "years").numeric_columns
    ('2023', '2024')
    """
    limits.check_shape(*frame.shape)
    frame = frame.reset_index(drop=True)
    frame.columns = pd.Index(_unique_names(map(str, frame.columns)))
    table = Table(name, frame, Identity.numbered(len(frame)).line)
    if not len(frame) or not table.numeric_columns:
        raise no_numbers(list(frame.columns), len(frame))
    return table


def table_from_grid(grid: Grid, name: str, decimal: str | None) -> Table:
    """Give each column of cells its type."""
    grid = grid if grid.turned else upright(keep_data(grid))
    if not len(grid.lines):
        raise no_numbers([name for name in grid.names if name], 0)
    names = _unique_names(grid.names)
    texts = dict(zip(names, map(pc.utf8_trim_whitespace, grid.columns), strict=True))
    numbers = parse_numbers(texts)
    # Several columns of repeated labels are a table of categories, such as a survey.
    if not numbers and sum(2 * len(text.unique()) <= len(text) for text in texts.values()) < 2:
        raise no_numbers(names, len(grid.lines))

    def locate(column: str, row: int) -> tuple[int, str]:
        line = grid.lines[names.index(column) if grid.turned else row]
        return int(line), texts[column][row].as_py()

    values, notes = settle_marks(numbers, decimal, grid.separator, locate)
    unread = {c: cells for c in values if (cells := _unread(texts[c], values[c]))}
    notes += _unread_notes(unread, locate)
    columns = {
        c: _array(numbers[c], values[c]) if c in values else _labels(texts[c]) for c in names
    }
    frame = pd.DataFrame(columns, copy=False)
    unnamed = frozenset(c for c, title in zip(names, grid.names, strict=True) if not title)
    lines, said = pd.Index(grid.lines), (*grid.notes, *notes)
    return Table(name, frame, lines, said, unread=unread, unnamed=unnamed, turned=grid.turned)


def no_numbers(names: list[str], rows: int) -> InputError:
    """The error for a table with these columns, none of them numeric."""
    if not rows:
        return NoNumbers(f"The file has no rows of data under its header, {listed(names, 4)}.")
    return NoNumbers(
        f"The file has no column of numbers, only text in {listed(names, 4)}. "
        "Each value needs a cell of its own, with no unit or remark."
    )


def _tidy(name: object) -> str:
    return " ".join(str(name).split())


def _unique_names(titles: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for place, title in enumerate(titles, 1):
        name = title = _tidy(title) or f"Column {place}"
        while name in names:
            copies[title] += 1
            name = f"{title} ({copies[title] + 1})"
        names[name] = None
    return list(names)


def _unread(text: pa.ChunkedArray, values: Floats) -> dict[int, str]:
    if not (gaps := np.isnan(values)).any():
        return {}
    rows = np.flatnonzero(gaps & pc.not_equal(text, "").to_numpy())
    return dict(zip(rows.tolist(), text.take(rows).to_pylist(), strict=True))


def _unread_notes(unread: Mapping[str, Mapping[int, str]], locate: Locate) -> list[str]:
    """Show the first cell that is neither a number nor a usual mark for a missing one."""
    kinds = cache(kind)
    odd = [(c, row) for c in unread for row, cell in unread[c].items() if kinds(cell) != "missing"]
    if not odd:
        return []
    line, cell = locate(*odd[0])
    return [
        f"Could not read {counted(len(odd), 'cell')} as a number, starting with {quoted(cell)} "
        f"in {quoted(odd[0][0])} on line {line:,}."
    ]


def _array(numbers: Numbers, values: Floats) -> Any:
    """Counts and codes as integers, so that they show without a decimal point."""
    if not numbers.proven and (np.abs(values) < 2**53).all() and (np.rint(values) == values).all():
        return values.astype(np.int64)
    return values if values.flags.writeable else values.copy()


def _labels(text: pa.ChunkedArray) -> Any:
    return pd.array(pc.if_else(pc.equal(text, ""), None, text), dtype="str")
