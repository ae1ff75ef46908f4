"""Columns of text to columns of numbers, and the choice of the decimal mark.

Each cell is read twice, with a decimal point and with a decimal comma. A cell that fits only
one reading proves that mark; one whose readings differ, such as 1,234, is in doubt.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Floats, Ints
from divcore.errors import InputError
from divcore.io import cells
from divcore.wording import listed, quoted

Locate = Callable[[str, int], tuple[int, str]]  # the line and the text of a column's cell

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
    """A column's values under each decimal mark, NaN where a cell is no number."""

    point: Floats
    comma: Floats
    proven: frozenset[str] = frozenset()
    has_unit: bool = False


def parse_numbers(columns: Mapping[str, pa.ChunkedArray]) -> dict[str, Numbers]:
    """Convert each column of trimmed cells that has at least as many numbers as words."""
    found = {name: _plain(column) for name, column in columns.items()}
    if rest := [name for name in columns if found[name] is None]:
        # All at once, since compiling the patterns costs more than a short column does.
        chunks = [chunk for name in rest for chunk in columns[name].chunks]
        coded = pa.chunked_array(chunks, pa.string()).dictionary_encode().combine_chunks()
        words = _narrow(coded.dictionary)
        point, comma, units = _read(words, "."), _read(words, ","), _units(words)
        absent = np.asarray(pc.is_in(pc.utf8_lower(words), pa.array([*cells.MISSING, ""])))
        written = ~absent & ~_matches(words, cells.ERROR)
        for name, codes in zip(rest, coded.indices.to_numpy().reshape(len(rest), -1), strict=True):
            found[name] = _spelled(point[codes], comma[codes], units[codes], written[codes].sum())
    return {name: numbers for name, numbers in found.items() if numbers}


def settle_marks(
    columns: Mapping[str, Numbers], decimal: str | None, separator: str | None, locate: Locate
) -> tuple[dict[str, Floats], list[str]]:
    """Decide each 1,234 and 1.234: by its column, else by ``decimal``, else by the file."""
    proven = {mark for column in columns.values() for mark in column.proven}
    if separator is None:  # numbers that a sheet stores say nothing of how its text was typed
        proven.discard(".")
    values, commas, grouped, guesses = {}, [], [], []
    for name, column in columns.items():
        own = column.proven & proven
        marks = own if len(own) == 1 else {decimal} if decimal else proven
        doubts = {
            ",": np.abs(column.point) > np.abs(column.comma),
            ".": np.abs(column.point) < np.abs(column.comma),
        }
        doubted = [mark for mark, rows in doubts.items() if rows.any()]
        if doubted and len(marks) != 1:
            mark = doubted[0]
            line, cell = locate(name, int(doubts[mark].argmax()))
            # Three decimals after a point are ordinary, unless semicolons hint at a comma locale.
            if marks or mark == "," or separator == ";":
                whole, fraction = cell.replace(mark, ""), cell.replace(mark, ".")
                raise ambiguous(line, cell, f"{whole} or the decimal number {fraction}")
            guesses.append(f"Read {quoted(cell)} on line {line:,} with a decimal point.")
        decimal_mark = "," if marks == {","} else "."
        values[name] = column.comma if decimal_mark == "," else column.point
        if "," in own or (decimal_mark == "," and "," in doubted):
            commas.append(name)
        if set(doubted) - {decimal_mark}:
            grouped.append(name)
    changes = {
        "Read the comma as the decimal mark in": commas,
        "Removed thousands separators from": grouped,
        "Removed percent or currency signs from": [c for c in columns if columns[c].has_unit],
    }
    notes = [f"{change} {listed(names, 3)}." for change, names in changes.items() if names]
    return values, notes + ([] if separator == "," else guesses[:1])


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
            return Numbers(values, values, frozenset("."))
        if not pc.any(pc.match_substring(column, ".")).as_py():
            return Numbers(values, values)
    return None


def _spelled(point: Floats, comma: Floats, units: Ints, written: int) -> Numbers | None:
    """The general path, from both readings of a column with so many ``written`` cells."""
    fits_point, fits_comma = ~np.isnan(point), ~np.isnan(comma)
    number = fits_point | fits_comma
    if 2 * number.sum() < max(1, written):
        return None
    proofs = {".": fits_point & ~fits_comma, ",": fits_comma & ~fits_point}
    point, comma = np.where(fits_point, point, comma), np.where(fits_comma, comma, point)
    # 5% and 0.05 are not on one scale, nor are $5 and €5. But people leave a currency off.
    unit = np.bincount(units[number]).argmax()
    odd = (units != unit) & ((units != 0) | (unit == ord("%")))
    point[odd] = comma[odd] = np.nan
    return Numbers(point, comma, frozenset(m for m in proofs if proofs[m].any()), bool(unit))


def _read(words: pa.Array, mark: str) -> Floats:
    """Respell numbers as programs write them, so that Arrow rounds each one correctly."""
    fits = _matches(words, cells.NUMBER[mark])
    words = words.filter(fits)
    signs = np.where(_matches(words, f"^[^0-9]*[{cells.MINUS}(]|-$"), -1, 1)
    thousands = cells.GAPS + ".,".replace(mark, "")
    clutter = f"^[^0-9{mark}i∞]+|[^0-9{mark}fy∞]+$|[{thousands}]"
    words = pc.replace_substring_regex(pc.ascii_lower(words), clutter, "")
    for old, new in (("∞", "inf"), ("−", "-"), ("d", "e"), (",", ".")):
        words = pc.replace_substring(words, old, new)
    values = np.full(len(fits), np.nan)
    values[fits] = signs * words.cast(pa.float64()).to_numpy()
    return values


def _units(words: pa.Array) -> Ints:
    """The code point of each word's percent or currency sign, or 0."""
    units = np.zeros(len(words), np.int16)
    if _matches(words, f"[{cells.UNITS}]").any():
        for unit in cells.UNITS:
            units[_matches(words, f"[{unit}]")] = ord(unit)
    return units


def _narrow(words: pa.Array) -> pa.Array:
    wide = _matches(words, "[\uff01-\uff5e]")
    return pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words) if wide.any() else words


def _matches(words: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(words, pattern))
