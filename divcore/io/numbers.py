"""Columns of text to columns of numbers, and the choice of the decimal mark.

Each distinct word is read twice, with a decimal point and with a decimal comma. One that fits only
one reading proves that mark; one whose readings differ, such as 1,234, is in doubt.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Floats, Ints
from divcore.data.censoring import SIDES, just_beyond
from divcore.data.kinds import EXACT_INTEGERS
from divcore.errors import InputError
from divcore.io import cells
from divcore.io.grid import matches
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


class Numbers(NamedTuple):
    """For each word, its value under each decimal mark (NaN if none), and what stands around it."""

    point: Floats
    comma: Floats
    units: Ints
    sides: Ints  # -1 for <, 1 for >, and twice that if the limit itself is included
    flags: Bools

    @property
    def proven(self) -> set[str]:
        only = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return {mark for mark in only if (only[mark] & ~(only["."] & only[","])).any()}


def parse_numbers(columns: Mapping[str, pa.Array]) -> tuple[dict[str, Numbers], dict[str, Bools]]:
    """Read each column with at least as many numbers as other words, and mark the filled words."""
    # All at once, since compiling the patterns costs more than a short column does.
    words = pa.concat_arrays([pa.array([], pa.string()), *(c.dictionary for c in columns.values())])
    if (wide := matches(words, "[\uff01-\uff5e]")).any():
        words = pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words)
    absent = np.asarray(pc.is_in(pc.utf8_lower(words), pa.array([*cells.MISSING, ""])))
    absent, flags = absent | matches(words, cells.ERROR), matches(words, cells.FLAG)
    sides = matches(words, "^[>≥]").astype(int) - matches(words, "^[<≤]")
    if sides.any() or flags.any():
        sides[matches(words, "^([<>]=|[≤≥])")] *= 2
        words = pc.replace_substring_regex(words, f"{cells.LIMIT}|{cells.FLAG}", "")
    point, comma = _read(words, "."), _read(words, ",")
    number = ~np.isnan(np.fmin(point, comma))
    readings: tuple[Any, ...] = (
        point,
        comma,
        _units(words) * number,
        sides * number,
        flags & number,
    )
    found, filled, start = {}, {}, 0
    for name, column in columns.items():
        own = slice(start, start := start + len(column.dictionary))
        numbers, filled[name] = Numbers(*(reading[own] for reading in readings)), ~absent[own]
        if number[own].any() and _is_numeric(column, numbers, number[own], filled[name]):
            found[name] = numbers
    return found, filled


def _is_numeric(column: pa.Array, numbers: Numbers, number: Bools, filled: Bools) -> bool:
    """Whether numbers are in the majority. Those on another scale than most become NaN."""
    counts = np.bincount(column.indices.to_numpy(), minlength=len(number))
    # 5% and 0.05 are not on one scale, nor are $5 and €5. But people leave a currency off.
    unit = np.bincount(numbers.units[number], counts[number]).argmax()
    odd = (numbers.units != unit) & ((numbers.units != 0) | (unit == ord("%")))
    numbers.point[odd] = numbers.comma[odd] = np.nan
    numbers.units[odd] = 0
    # With no plain number, “5 u” has a unit, and “<40” and “≥40” name groups.
    plain = (number & ~numbers.flags & (numbers.sides == 0)).any()
    labels = not plain and (numbers.flags.any() or numbers.sides.min() < 0 < numbers.sides.max())
    return bool(not labels and 2 * counts[number].sum() >= counts[filled].sum())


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
    values, changes, guesses = {}, defaultdict(list), []
    for name, column in columns.items():
        own, point, comma = column.proven & proven, np.abs(column.point), np.abs(column.comma)
        marks = own if len(own) == 1 else {decimal} if decimal else proven
        doubts = {",": point > comma, ".": point < comma}
        doubted = [mark for mark in doubts if doubts[mark].any()]
        if doubted and len(marks) != 1:
            line, cell = locate(name, doubts[mark := doubted[0]])
            # Three decimals are ordinary, except among whole numbers or between semicolons.
            among_whole = not column.proven and (point == comma).any()
            if marks or mark == "," or separator == ";" or among_whole:
                whole, fraction = cell.replace(mark, ""), cell.replace(mark, ".")
                raise ambiguous(line, cell, f"{whole} or the decimal number {fraction}")
            guesses.append(f"Read {quoted(cell)} on line {line:,} with a decimal point.")
        by_comma = marks == {","}
        first, second = (column.comma, column.point) if by_comma else (column.point, column.comma)
        values[name] = np.where(np.isnan(first), second, first)
        applies = {
            "Read the comma as the decimal mark in": "," in own or (by_comma and "," in doubted),
            "Removed thousands separators from": ("." if by_comma else ",") in doubted,
            "Removed percent or currency signs from": column.units.any(),
            "Ignored flags after numbers, such as “p” or “*”, in": column.flags.any(),
            "Kept values such as “<0.5” as lying beyond that limit in": column.sides.any(),
        }
        for change in filter(applies.__getitem__, applies):
            changes[change].append(name)
    notes = [f"{change} {listed(names, 3)}." for change, names in changes.items()]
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
    fits = matches(words, cells.NUMBER[mark])
    words, signs = words.filter(fits), np.array(1)
    if matches(words, f"[^-0-9{mark}e]|-$").any():
        signs = np.where(matches(words, f"^[^0-9]*[{cells.MINUS}(]|-$"), -1, 1)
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
    for unit in cells.UNITS if matches(words, f"[{cells.UNITS}]").any() else "":
        units[matches(words, f"[{unit}]")] = ord(unit)
    return units
