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
from divcore.data.censoring import place_beyond
from divcore.data.kinds import times_beyond
from divcore.errors import InputError
from divcore.io.dates import parse_dates
from divcore.io.grid import Grid, matches, rows_where
from divcore.io.numbers import Numbers, as_array, is_numeric, parse_numbers, settle_marks
from divcore.io.options import Options
from divcore.wording import counted, listed, quoted

# One such cell is enough to ask. Laboratories write their codes in capitals: BDL, ND, TNTC.
_CODE = r"^[A-Z][A-Z./ ]+$|(?i:dete|below|above)"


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
    read = parse_numbers(texts, options.sides)
    numbers = {c: read[c] for c in texts if is_numeric(texts[c], read[c])}
    values, notes = settle_marks(numbers, options.decimal, grid.separator, proven, locate)
    others, words = np.concatenate([[], *values.values()]), {}
    for c, own in numbers.items():
        if own.sides.any():
            values[c] = place_beyond(values[c], own.sides, others, typed.limits)
        words[c] = as_array(own, values[c], texts[c].dictionary)
        typed.doubts |= _question(c, texts[c], own.unexplained)
    for c in (c for c in texts if c not in numbers):
        try:
            dates, guess = _with_dates(c, texts[c], read[c], options, typed)
        except InputError as error:
            typed.doubts[c] = f"in {quoted(c)}, {error}"
            continue
        if dates is not None:
            words[c] = dates
            notes += [f"In {quoted(c)}, {guess}"] if guess else []
    odd = {c: found for c in words if (found := pd.isna(words[c]) & read[c].filled).any()}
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


def _with_dates(
    name: str, column: pa.DictionaryArray, read: Numbers, options: Options, typed: Typed
) -> tuple[Any, str]:
    """As ``parse_dates``. Words such as DNF go beyond the times, or become a question."""
    sides = read.sides * np.isnan(read.point)
    # A word beyond all the others shows times that were taken, not read off a clock.
    dates, note = parse_dates(column.dictionary, read.filled, options, clock=not sides.any())
    if dates is None:
        return None, note
    typed.doubts |= _question(name, column, read.unexplained & pd.isna(dates), "a date or time")
    return times_beyond(dates, sides, typed.limits) if sides.any() else dates, note


def _question(
    name: str, column: pa.DictionaryArray, unexplained: Bools, noun: str = "a number"
) -> dict[str, str]:
    """Ask about words among numbers, since dropping all the low or high values biases a test."""
    rows, words = rows_where(column, unexplained), column.dictionary.filter(unexplained)
    # Dropping k extreme values of N moves the rank-sum test's z by about 1.7 k / sqrt(N).
    if len(rows) < max(1 if matches(words, _CODE).any() else 2, len(column) ** 0.5 / 10):
        return {}
    return {
        name: f"{quoted(name)} has {listed(words.to_pylist(), 3)} in place of {noun}, in "
        f"{counted(len(rows), 'cell')}. Leaving out values that were too low or too high to "
        "measure would bias the result. Set each word as below the limit, above it or missing "
        "(under “How to read” on a page, and the options below, above and missing elsewhere)."
    }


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
    typed.values.update(pa.table(columns).to_pandas().items())  # on all of Arrow's threads
    for name, column in columns.items():
        if column.null_count and grid.gap:
            # The bits that mark the gaps say which codes are valid, so no row is visited.
            bits = column.is_null().combine_chunks().buffers()[1]
            codes = pa.py_buffer(np.zeros(len(column), np.int8))
            gaps = pa.Array.from_buffers(pa.int8(), len(column), [bits, codes])
            typed.written[name] = pa.DictionaryArray.from_arrays(gaps, [grid.gap], safe=False)
    if floats and grid.mark == ",":
        typed.notes.append(f"Read the comma as the decimal mark in {listed(floats, 3)}.")
    return typed, {grid.mark} if floats else set()
