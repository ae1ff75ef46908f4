"""Each column of cells to its type: numbers, dates or times. The others stay text."""

import re
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Ints
from divcore.errors import InputError
from divcore.io.dates import parse_dates
from divcore.io.grid import Grid, rows_where
from divcore.io.numbers import as_array, parse_numbers, settle_marks
from divcore.io.options import Options
from divcore.wording import counted, listed, quoted


@dataclass
class Typed:
    """The typed columns, and what `Table` says about them."""

    values: dict[str, Any] = field(default_factory=dict)
    written: dict[str, pa.DictionaryArray] = field(default_factory=dict)
    limits: dict[str, list[float]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def type_columns(grid: Grid, cells: dict[str, pa.Array], options: Options) -> Typed:
    """Convert the grid's columns, which ``cells`` has by name."""
    texts = {c: column for c, column in cells.items() if isinstance(column, pa.DictionaryArray)}

    def locate(column: str, words: Bools) -> tuple[int, str]:
        row = rows_where(texts[column], words)[0]
        line = grid.lines[list(cells).index(column) if grid.turned else row]
        return int(line), texts[column][row].as_py()

    typed, proven = _converted(grid, {c: cells[c] for c in cells if c not in texts})
    numbers, filled = parse_numbers(texts)
    values, notes = settle_marks(numbers, options.decimal, grid.separator, proven, locate)
    words = {c: as_array(numbers[c], values[c], texts[c].dictionary, typed.limits) for c in numbers}
    for c in (c for c in texts if c not in numbers):
        try:
            if (dates := parse_dates(texts[c].dictionary, filled[c], options.day_first)) is None:
                continue
        except InputError as error:
            typed.doubts[c] = f"in {quoted(c)}, {error}"
            continue
        words[c], cell, first = dates, locate(c, pd.notna(dates))[1], dates.dropna()[0]
        if not str(first).startswith(cell):
            notes.append(f"Read {quoted(c)} as dates or times: {quoted(cell)} is {first}.")
    odd = {c: found for c in words if (found := pd.isna(words[c]) & filled[c]).any()}
    if len(odd) == len(words) and not (options.last_row or typed.values or grid.turned):
        _check_one_table(grid, [rows_where(texts[c], odd[c]) for c in odd], options)
    for c in list(odd)[:1]:
        count, (line, cell) = sum(len(rows_where(texts[k], odd[k])) for k in odd), locate(c, odd[c])
        notes.append(
            f"Could not read {counted(count, 'cell')} as a number, starting with {quoted(cell)} "
            f"in {quoted(c)} on line {line:,}."
        )
    typed.values |= {c: words[c].take(texts[c].indices.to_numpy()) for c in words}
    typed.written |= {c: texts[c] for c in words}
    typed.notes += notes
    return typed


def _check_one_table(grid: Grid, unread: list[Ints], options: Options) -> None:
    """A row of new, different words, one in each typed column too, may head a second table."""
    for row in reduce(np.intersect1d, unread)[:10] if unread else ():
        line, names = grid.lines[row], [name for name in grid.row(row) if name]
        apart = len(unread) > 1 or line > grid.lines[row - 1] + 1
        # A label that recurs, or an ID such as “m5”, shows a row of data with remarks for values.
        words = len({*names}) == len(names) and all(re.match(r"[^\W\d]\D*$", n) for n in names[:1])
        filled = (column for column in grid.columns if column[row].as_py())
        new = all(pc.equal(c.indices, c.indices[row]).true_count == 1 for c in filled)
        inside = 2 < row < len(grid.lines) - 3
        if apart and words and new and inside and line not in options.keep_rows:
            raise InputError(
                f"A second table seems to start on line {line:,}. Set the last row to say where "
                "the first one ends, or the header row to read the second, or skip that row."
            )


def _converted(grid: Grid, columns: dict[str, pa.ChunkedArray]) -> tuple[Typed, set[str]]:
    """The columns that Arrow has converted already, and the decimal mark that they prove."""
    typed, floats = Typed(), [c for c in columns if columns[c].type == pa.float64()]
    for name, column in columns.items():
        typed.values[name] = np.require(column.to_numpy(), requirements="W")
        if column.null_count and grid.gap:
            gaps = pa.array(np.zeros(len(column), np.int8), mask=~np.isnan(typed.values[name]))
            typed.written[name] = pa.DictionaryArray.from_arrays(gaps, [grid.gap], safe=False)
    if floats and grid.mark == ",":
        typed.notes.append(f"Read the comma as the decimal mark in {listed(floats, 3)}.")
    return typed, {grid.mark} if floats else set()
