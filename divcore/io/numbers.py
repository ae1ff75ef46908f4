"""Columns of text to columns of numbers, and the choice of the decimal mark.

Each distinct word is read twice, with a decimal point and with a decimal comma. One that fits only
one reading proves that mark; one whose readings differ, such as 1,234, is in doubt.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Floats, Ints
from divcore.data.censoring import SIDES, just_beyond
from divcore.data.kinds import EXACT_INTEGERS
from divcore.errors import InputError
from divcore.io import cells
from divcore.wording import listed, quoted

Locate = Callable[[str, Bools], tuple[int, str]]  # the line and text of the first marked word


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
    """A column's words under each decimal mark, NaN if they are no number."""

    point: Floats
    comma: Floats
    proven: set[str]
    sides: Ints  # -1 for <, 1 for >, and twice that if the limit itself is included
    has_unit: bool
    flagged: bool


def parse_numbers(columns: Mapping[str, pa.DictionaryArray]) -> dict[str, Numbers]:
    """Read each column that has at least as many numbers as other words."""
    # All at once, since compiling the patterns costs more than a short column does.
    words = pa.concat_arrays([pa.array([], pa.string()), *(c.dictionary for c in columns.values())])
    if (wide := _matches(words, "[\uff01-\uff5e]")).any():
        words = pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words)
    sides, flags = np.zeros(len(words), int), np.zeros(len(words), bool)
    if _matches(words, marks := f"{cells.LIMIT}|{cells.FLAG}").any():
        sides = _matches(words, "^[>≥]").astype(int) - _matches(words, "^[<≤]")
        sides[_matches(words, "^([<>]=|[≤≥])")] *= 2
        flags = _matches(words, cells.FLAG)
    bare = pc.replace_substring_regex(words, marks, "") if (flags | (sides != 0)).any() else words
    readings = (_read(bare, "."), _read(bare, ","), _units(bare), sides, flags, ~is_absent(words))
    found, start = {}, 0
    for name, column in columns.items():
        own = slice(start, start := start + len(column.dictionary))
        if numbers := _column(column, *(reading[own] for reading in readings)):
            found[name] = numbers
    return found


def is_absent(words: pa.Array) -> Bools:
    """Which words are blank, a mark for a missing value, or a spreadsheet's error."""
    missing = np.asarray(pc.is_in(pc.utf8_lower(words), pa.array([*cells.MISSING, ""])))
    return np.asarray(missing | _matches(words, cells.ERROR))


def _column(
    column: pa.DictionaryArray,
    point: Floats,
    comma: Floats,
    units: Ints,
    sides: Ints,
    flags: Bools,
    written: Bools,
) -> Numbers | None:
    fits_point, fits_comma = ~np.isnan(point), ~np.isnan(comma)
    number, counts = fits_point | fits_comma, np.ones(len(point), int)
    if number.any() and (units.any() or (written & ~number).any()):
        counts = np.bincount(column.indices.to_numpy(), minlength=len(point))
    # With no plain number, “5 u” has a unit, and “<40” and “≥40” name groups.
    labels = not (number & ~flags & (sides == 0)).any() and (
        flags.any() or len({*np.sign(sides[number])}) > 1
    )
    if labels or 2 * counts[number].sum() < max(1, counts[written].sum()):
        return None
    proofs = {".": fits_point & ~fits_comma, ",": fits_comma & ~fits_point}
    point, comma = np.where(fits_point, point, comma), np.where(fits_comma, comma, point)
    # 5% and 0.05 are not on one scale, nor are $5 and €5. But people leave a currency off.
    unit = np.bincount(units[number], counts[number]).argmax()
    odd = (units != unit) & ((units != 0) | (unit == ord("%")))
    point[odd] = comma[odd] = np.nan
    proven = {mark for mark in proofs if proofs[mark].any()}
    return Numbers(point, comma, proven, sides * number, bool(unit), bool(flags[number].any()))


def settle_marks(
    columns: Mapping[str, Numbers],
    decimal: str | None,
    separator: str | None,
    proven: set[str],
    locate: Locate,
) -> tuple[dict[str, Floats], list[str]]:
    """Decide each 1,234 and 1.234: by its column, else by ``decimal``, else by the file."""
    proven = proven.union(*(column.proven for column in columns.values()))
    if separator is None:  # numbers that a sheet stores say nothing of how its text was typed
        proven.discard(".")
    values, commas, grouped, guesses = {}, [], [], []
    for name, column in columns.items():
        own, point, comma = column.proven & proven, np.abs(column.point), np.abs(column.comma)
        marks = own if len(own) == 1 else {decimal} if decimal else proven
        doubts = {
            mark: found
            for mark, found in ((",", point > comma), (".", point < comma))
            if found.any()
        }
        if doubts and len(marks) != 1:
            line, cell = locate(name, doubts[mark := min(doubts)])
            # Three decimals are ordinary, except among whole numbers or between semicolons.
            if (
                marks
                or mark == ","
                or separator == ";"
                or (not column.proven and (point == comma).any())
            ):
                whole, fraction = cell.replace(mark, ""), cell.replace(mark, ".")
                raise ambiguous(line, cell, f"{whole} or the decimal number {fraction}")
            guesses.append(f"Read {quoted(cell)} on line {line:,} with a decimal point.")
        decimal_mark = "," if marks == {","} else "."
        values[name] = column.comma if decimal_mark == "," else column.point
        if "," in own or (decimal_mark == "," and "," in doubts):
            commas.append(name)
        if doubts.keys() - {decimal_mark}:
            grouped.append(name)
    changes = {
        "Read the comma as the decimal mark in": commas,
        "Removed thousands separators from": grouped,
        "Removed percent or currency signs from": [c for c in columns if columns[c].has_unit],
        "Ignored flags, such as “p” or “*”, after numbers in": [
            c for c in columns if columns[c].flagged
        ],
        "Kept values such as “<0.5” as lying beyond that limit in": [
            c for c in columns if columns[c].sides.any()
        ],
    }
    notes = [f"{change} {listed(names, 3)}." for change, names in changes.items() if names]
    return values, notes + ([] if separator == "," else guesses[:1])


def as_array(
    numbers: Numbers, values: Floats, words: pa.Array, limits: dict[str, list[float]]
) -> Any:
    """Counts and codes as integers. Adds any limits of detection to ``limits``."""
    for side, sign in SIDES.items() if numbers.sides.any() else ():
        values = np.where(numbers.sides == 2 * sign, np.nextafter(values, -sign * np.inf), values)
        beyond = (np.sign(numbers.sides) == sign) & np.isfinite(values)
        limits[side] = sorted({*limits.get(side, ()), *values[beyond].tolist()})
        values[beyond] = just_beyond(values[beyond], sign)
    if (np.abs(values) >= EXACT_INTEGERS).any():
        with suppress(pa.ArrowInvalid):  # floats would merge neighbours
            exact = pc.if_else(np.isnan(values), None, words).cast(pa.int64())
            return pd.Int64Dtype().__from_arrow__(exact)  # type: ignore[attr-defined]
    elif not numbers.proven and (np.rint(values) == values).all():
        return values.astype(np.int64)
    return values


def _read(words: pa.Array, mark: str) -> Floats:
    """Respell numbers as programs write them, so that Arrow rounds each one correctly."""
    fits = _matches(words, cells.NUMBER[mark])
    words, signs = words.filter(fits), np.array(1)
    if _matches(words, f"[^-0-9{mark}e]|-$").any():
        signs = np.where(_matches(words, f"^[^0-9]*[{cells.MINUS}(]|-$"), -1, 1)
        thousands = cells.GAPS + ".,".replace(mark, "")
        clutter = f"^[^0-9{mark}i∞]+|[^0-9{mark}fy∞]+$|[{thousands}]"
        words = pc.replace_substring_regex(pc.ascii_lower(words), clutter, "")
        for old, new in (("∞", "inf"), ("−", "-"), ("d", "e")):
            words = pc.replace_substring(words, old, new)
    values = np.full(len(fits), np.nan)
    values[fits] = signs * pc.replace_substring(words, ",", ".").cast(pa.float64()).to_numpy()
    return values


def _units(words: pa.Array) -> Ints:
    """The code point of each word's percent or currency sign, or 0."""
    units = np.zeros(len(words), np.int16)
    for unit in cells.UNITS if _matches(words, f"[{cells.UNITS}]").any() else "":
        units[_matches(words, f"[{unit}]")] = ord(unit)
    return units


def _matches(words: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(words, pattern))
