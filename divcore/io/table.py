"""A table as it was read: typed columns, and notes on how they were got."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.data.identity import Identity
from divcore.data.kinds import kind_of
from divcore.errors import InputError
from divcore.io import limits
from divcore.io.column_types import type_columns
from divcore.io.grid import Grid, Preview, upright
from divcore.io.header import NoNumbers
from divcore.io.non_data import keep_data
from divcore.io.options import Options
from divcore.io.roles import MOST_CODES, group_rank
from divcore.wording import listed, not_found

_LONG = 100_000


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns, with notes on whatever was skipped or interpreted.

    Attributes
    ----------
    frame : DataFrame
        Numbers, dates and times with their types, and NaN for any other cell among them.
    lines : Index
        The line that each row came from or, if the columns were ``turned`` rows, each column.
    sheets : tuple of str
        A workbook's sheets, of which ``sheet`` was read.
    written : mapping
        For a typed column, its cells as text. Null stands for a cell that is just its number.
    unnamed : frozenset of str
        The columns that had no name in the file, and are called “Column 1” and so on.
    doubts : mapping
        For a column, the question that the user has to answer before it can be compared.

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
    written: Mapping[str, pa.DictionaryArray] = field(default_factory=dict)
    unnamed: frozenset[str] = frozenset()
    turned: bool = False
    doubts: Mapping[str, str] = field(default_factory=dict)
    preview: Preview = field(default_factory=Preview)
    options: Options = field(default_factory=lambda: Options(suspects="keep"))

    @cached_property
    def numeric_columns(self) -> tuple[str, ...]:
        """The columns of numbers, in the file's order."""
        return tuple(str(name) for name, dtype in self.frame.dtypes.items() if dtype.kind in "iuf")

    @cached_property
    def value_columns(self) -> tuple[str, ...]:
        """The columns that can be compared: numbers, and then dates, times and ordered levels."""
        others = self.frame.columns.difference(list(self.numeric_columns), sort=False)
        typed = (name for name in others if name in self.doubts or kind_of(self.frame[name]))
        return (*self.numeric_columns, *typed)

    @cached_property
    def label_columns(self) -> tuple[str, ...]:
        """The numeric columns with a few repeated labels that differ only as text: 3.1 and 3.10."""
        found = []
        for name in (c for c in self.numeric_columns if c in self.written):
            words = self.written[name].dictionary
            if (
                len(words) <= min(MOST_CODES, len(self.frame) / 2)
                and not self.written[name].null_count
            ):
                spelled = {word.replace(",", ".").removesuffix(".0") for word in words.to_pylist()}
                plain = [word for word in spelled if word.replace(".", "", 1).isdecimal()]
                found += [name] if len({*map(float, plain)}) < len(plain) else []
        return tuple(found) if len(found) < len(self.value_columns) else ()

    @cached_property
    def group_columns(self) -> tuple[str, ...]:
        """The columns that could name groups, the most plausible first."""
        columns = dict(self.frame.items()) | {c: self.labels(c) for c in self.label_columns}
        ranks = {str(c): rank for c, column in columns.items() if (rank := group_rank(column))}
        return tuple(sorted(ranks, key=ranks.__getitem__))

    def labels(self, column: str) -> pd.Series:
        """A column as it was written, for it to name groups."""
        if column not in self.written or self.written[column].null_count:
            return self.frame[column]
        return pd.Series(_text(self.written[column]), name=column)

    def unread(self, column: str) -> pd.Series:
        """The text of a typed column's cells that became NaN, by row. Blanks are left out."""
        if column not in self.written:
            return pd.Series([], pd.Index([], int), "str")
        rows = np.flatnonzero(self.frame[column].isna())
        return pd.Series(_text(self.written[column].take(rows)), rows).dropna()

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
    # As in a text file, several columns of repeated labels are a table of categories.
    if not len(frame) or not (table.value_columns or (2 * frame.nunique() <= len(frame)).sum() > 1):
        raise no_numbers(list(frame.columns), len(frame))
    return table


def table_from_grid(grid: Grid, name: str, options: Options) -> Table:
    """Leave out the rows that are not data, and give each column of cells its type."""
    grid = grid if grid.turned else upright(keep_data(grid, options))
    if not len(grid.lines):
        raise no_numbers([name for name in grid.names if name], 0)
    cells = dict(zip(_unique_names(grid.names), grid.columns, strict=True))
    typed = type_columns(grid, cells, options)
    # Several columns of repeated labels are a table of categories, such as a survey.
    texts = [column for name, column in cells.items() if name not in typed.values]
    repeated = sum(2 * len(text.dictionary) <= len(text) for text in texts)
    if not (typed.values or typed.doubts or repeated > 1):
        raise no_numbers(list(cells), len(grid.lines))
    columns = {c: typed.values[c] if c in typed.values else _text(cells[c]) for c in cells}
    frame = pd.DataFrame(columns, copy=False)
    frame.attrs.update(typed.limits.items())
    notes = [*grid.preview.notes, *grid.notes]
    if not (grid.preview.header or grid.notes or grid.turned or options.header is False):
        notes.append(f"Found no header, so line {grid.lines[0]:,} is data.")
    if options.last_row:
        notes.append(f"Read no further than line {options.last_row:,}.")
    return Table(
        name,
        frame,
        grid.lines,
        (*notes, *typed.notes),
        written=typed.written,
        unnamed=frozenset(c for c, title in zip(cells, grid.names, strict=True) if not title),
        turned=grid.turned,
        doubts=typed.doubts,
        preview=replace(grid.preview, guessed=bool(notes or typed.doubts)),
        options=options,
    )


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


def _text(column: pa.DictionaryArray) -> Any:
    """Labels as text, or as categories in a long table, where copying them would be slow."""
    if len(column) > _LONG and len(column.dictionary) <= MOST_CODES:
        labels = pd.Categorical.from_codes(
            column.indices, column.dictionary.to_pylist(), validate=False
        )
        return labels.remove_categories("") if "" in labels.categories else labels
    words = pc.if_else(pc.equal(column.dictionary, ""), None, column.dictionary)
    return pd.array(words.cast(pa.large_string()).take(column.indices), dtype="str")
