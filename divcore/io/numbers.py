"""Columns of text to columns of numbers, and the choice of the decimal mark.

Each distinct word is read twice, with a decimal point and with a decimal comma. One that fits only
one reading proves that mark; one whose readings differ, such as 1,234, is in doubt.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Floats, Ints
from divcore.data.kinds import EXACT_INTEGERS
from divcore.errors import InputError
from divcore.io import cells
from divcore.io.grid import matches
from divcore.wording import listed, quoted

_WORD = r"^[<>≤≥\pL]"
_NOT_DETECTED = r"(?i)^n[./]?d\.?$"  # or “not done”, or “no data”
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
    filled: Bools  # not blank, and no mark for a missing value
    unexplained: Bools  # a word that may stand for a value too low or too high to measure

    @property
    def proven(self) -> set[str]:
        only = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return {mark for mark in only if (only[mark] & ~(only["."] & only[","])).any()}


def parse_numbers(columns: Mapping[str, pa.Array], named: Mapping[str, int]) -> dict[str, Numbers]:
    """Read each column's words. The user has ``named`` the side of some, or 0 for missing."""
    # All at once, since compiling the patterns costs more than a short column does.
    words = pa.concat_arrays([pa.array([], pa.string()), *(c.dictionary for c in columns.values())])
    lower = pc.utf8_lower(words)
    if (wide := matches(words, "[\uff01-\uff5e]")).any():
        words = pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words)
    absent = np.asarray(pc.is_in(lower, pa.array([*cells.MISSING, ""])))
    absent, flags = absent | matches(words, cells.ERROR), matches(words, cells.FLAG)
    unexplained = matches(words, _WORD) & (~absent | matches(words, _NOT_DETECTED))
    sides = matches(words, "^[>≥]").astype(int) - matches(words, "^[<≤]")
    no_limit = matches(words, cells.NO_LIMIT)
    if sides.any() or flags.any():
        sides[matches(words, "^([<>]=|[≤≥])")] *= 2
        words = pc.replace_substring_regex(words, f"{cells.LIMIT}|{cells.FLAG}", "")
    point, comma = _read(words, "."), _read(words, ",")
    number = ~np.isnan(np.fmin(point, comma))
    sides[~(number | no_limit)], unexplained[number | no_limit] = 0, False
    for word, side in named.items():
        rows = np.asarray(pc.equal(lower, word))
        point[rows] = comma[rows] = np.nan
        sides[rows], absent[rows], unexplained[rows] = side, not side, False
    readings = point, comma, _units(words) * number, sides, flags & number, ~absent, unexplained
    ends = np.cumsum([len(column.dictionary) for column in columns.values()], dtype=int)
    parts = zip(*(np.split(reading, ends) for reading in readings), strict=True)
    return dict(zip(columns, starmap(Numbers, parts), strict=False))


def is_numeric(column: pa.Array, numbers: Numbers) -> bool:
    """Whether a column holds measurements. Numbers on another scale than most become NaN."""
    number, limited = ~np.isnan(np.fmin(numbers.point, numbers.comma)), numbers.sides != 0
    if not number.any():  # a sample may have no value within the limits
        return bool(abs(np.sign(numbers.sides).sum()) >= max(numbers.filled.sum(), 1))
    counts = np.bincount(column.indices.to_numpy(), minlength=len(number))
    # 5% and 0.05 are not on one scale, nor are $5 and €5. But people leave a currency off.
    unit = np.bincount(numbers.units[number], counts[number]).argmax()
    odd = number & (numbers.units != unit) & ((numbers.units != 0) | (unit == ord("%")))
    numbers.point[odd] = numbers.comma[odd] = np.nan
    numbers.units[odd] = numbers.sides[odd] = 0
    # With no plain number, “5 u” has a unit, and “<40” and “≥40” name groups.
    plain = (number & ~numbers.flags & ~limited).any()
    labels = not plain and (numbers.flags.any() or numbers.sides.min() < 0 < numbers.sides.max())
    words = numbers.filled & ~number & ~limited
    # Most cells may say “BDL”, beside numbers that are too varied to be labels.
    varied = words.sum() <= 2 and number.sum() > max(3, counts[number].sum() / 2)
    return bool(not labels and (varied or counts[number | limited].sum() >= counts[words].sum()))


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
            "Kept values that lie beyond a limit of detection in": column.sides.any(),
        }
        for change in filter(applies.__getitem__, applies):
            changes[change].append(name)
    notes = [f"{change} {listed(names, 3)}." for change, names in changes.items()]
    return values, notes + ([] if separator == "," else guesses[:1])


def as_array(numbers: Numbers, values: Floats, words: pa.Array) -> Any:
    """Counts and codes as integers."""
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
