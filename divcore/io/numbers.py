"""Columns of text to columns of numbers, and the choice of the decimal mark."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Floats, Ints
from divcore.errors import InputError
from divcore.io import cells
from divcore.io.spellings import Spellings, read_spellings
from divcore.io.wording import listed, quoted

_COMMON_GAPS = pa.array(["", "NA"])
_CLEAR_POINT = re.compile(r"(?![-+]?[1-9]\d{0,2}\.\d{3}$).*\.")


class AmbiguousNumbers(InputError):
    """The file can be read with either decimal mark, so the user has to choose one."""


def ambiguous(line: int, value: str, readings: str) -> AmbiguousNumbers:
    """The error for a value that has two ``readings``."""
    return AmbiguousNumbers(
        f"Line {line:,}: {quoted(value)} could be {readings}, and the rest of the file does not "
        "settle it. Set the decimal mark to point or comma."
    )


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where a cell is no number, and what their spelling showed."""

    values: Floats
    marks: frozenset[str] = frozenset()  # decimal marks that some cell proves
    doubts: Mapping[str, Bools] = field(default_factory=dict)  # 1,234 or 1.234, read as 1.234
    grouped: bool = False
    unit: str = ""


def parse_numbers(columns: Mapping[str, pa.ChunkedArray]) -> dict[str, Numbers]:
    """Convert each column of trimmed cells that has at least as many numbers as words."""
    found = {name: _plain(column) for name, column in columns.items()}
    if rest := [name for name in columns if found[name] is None]:
        # All at once, since compiling the patterns costs more than a short column does.
        chunks = [chunk for name in rest for chunk in columns[name].chunks]
        coded = pa.chunked_array(chunks, pa.string()).dictionary_encode().combine_chunks()
        spellings = read_spellings(coded.dictionary)
        for name, codes in zip(rest, coded.indices.to_numpy().reshape(len(rest), -1), strict=True):
            found[name] = _spelled(spellings, codes)
    return {name: numbers for name, numbers in found.items() if numbers}


def _plain(column: pa.ChunkedArray) -> Numbers | None:
    """The fast path, for numbers as programs write them."""
    start = column[:20].to_pylist()
    if not any(cell[-1:].isdigit() and "," not in cell for cell in start):
        return None
    with suppress(pa.ArrowInvalid):
        gaps = pc.is_in(column, _COMMON_GAPS)
        present = pc.if_else(gaps, None, column) if pc.any(gaps).as_py() else column
        values = present.cast(pa.float64()).to_numpy()
        if any(map(_CLEAR_POINT.match, start)):
            return Numbers(values, frozenset("."))
        if not pc.any(pc.match_substring(column, ".")).as_py():
            return Numbers(values)
    return None


def _spelled(spellings: Spellings, codes: Ints) -> Numbers | None:
    """The general path. ``codes`` are the places of a column's cells in ``spellings``."""
    values = spellings.values[codes]
    number = ~np.isnan(values)
    if number.sum() < max(1, spellings.text[codes].sum()):
        return None
    units, unit = spellings.units[codes], ""
    if units.any():
        # 5% and 0.05 are not on one scale, nor are $5 and €5. But people leave a currency off.
        common = np.bincount(units[number]).argmax()
        unit = ["", *cells.UNITS][common]
        values[(units != common) & ((units != 0) | (unit == "%"))] = np.nan
    doubts = {mark: doubtful[codes] for mark, doubtful in spellings.doubts.items()}
    return Numbers(
        values,
        frozenset(mark for mark, proof in spellings.proves.items() if proof[codes].any()),
        {mark: doubtful for mark, doubtful in doubts.items() if doubtful.any()},
        bool(spellings.grouped[codes].any()),
        unit,
    )


def settle_marks(
    columns: Mapping[str, Numbers],
    decimal: str | None,
    separator: str | None,
    locate: Callable[[str, int], tuple[int, str]],
) -> tuple[dict[str, Floats], list[str]]:
    """Decide each 1,234 and 1.234: by its column, else by ``decimal``, else by the file.

    ``separator`` is None for a sheet, and ``locate`` gives the line and text of a cell.
    """
    # Numbers that a sheet stores as such say nothing of how its text cells were typed.
    proven = {mark for column in columns.values() for mark in column.marks}
    proven -= {"."} if separator is None else set()
    values, commas, grouped, guesses = {}, [], [], []
    for name, column in columns.items():
        own = column.marks & proven
        marks = own if len(own) == 1 else {decimal} if decimal else proven
        if column.doubts and len(marks) != 1:
            doubt = max(column.doubts, key=".,".index)
            line, cell = locate(name, int(column.doubts[doubt].argmax()))
            # Three decimals after a point are ordinary, unless semicolons hint at a comma locale.
            if marks or doubt == "," or separator == ";":
                whole, fraction = cell.replace(doubt, ""), cell.replace(doubt, ".")
                raise ambiguous(line, cell, f"{whole} or the decimal number {fraction}")
            guesses.append(f"Read {quoted(cell)} on line {line:,} with a decimal point.")
            marks = {"."}
        thousands = [rows for mark, rows in column.doubts.items() if mark not in marks]
        values[name] = column.values
        for rows in thousands:
            values[name] = np.where(rows, np.rint(column.values * 1000), column.values)
        commas += [name] * ("," in own or ("," in marks and "," in column.doubts))
        grouped += [name] * (column.grouped or bool(thousands))
    changes = {
        "Read the comma as the decimal mark in": commas,
        "Removed thousands separators from": grouped,
        "Removed percent or currency signs from": [c for c in columns if columns[c].unit],
    }
    notes = [f"{change} {listed(names, 3)}." for change, names in changes.items() if names]
    return values, notes + ([] if separator == "," else guesses[:1])
