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


def parse_numbers(column: pa.ChunkedArray) -> Numbers | None:
    """Convert trimmed cells; None if fewer than half of those present are numbers."""
    return _plain(column) or _spelled(column)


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


def _spelled(column: pa.ChunkedArray) -> Numbers | None:
    """The general path, which reads each distinct cell once."""
    coded = column.dictionary_encode().combine_chunks()
    words, codes = _narrow(coded.dictionary), coded.indices.to_numpy()
    point, comma = (_matches(words, cells.NUMBER[mark]) for mark in ".,")
    number = point | comma
    if not number.any():
        return None
    counts = np.bincount(codes, minlength=len(words))
    unit, number = _common_unit(words, number, counts)
    absent = pc.is_in(pc.utf8_lower(words), pa.array([*cells.MISSING, ""]))
    text = ~number & ~np.asarray(absent) & ~_matches(words, cells.ERROR)
    if counts[text].sum() > counts[number].sum():
        return None
    has = {mark: _matches(words, f"[{mark}]") & number for mark in ".,"}
    doubts = {mark: has[mark] & point & comma for mark in ".,"}
    by_comma = comma & (~point | doubts[","])
    values = np.full(len(words), np.nan)
    for mark, chosen in ((".", number & ~by_comma), (",", number & by_comma)):
        values[chosen] = _convert(words.filter(chosen), mark)
    marked = has["."] | has[","]
    proofs = {".": marked & ~comma, ",": marked & ~point}
    grouped = np.where(by_comma, has["."], has[","]) | _matches(words, f"[0-9][{cells.GAPS}][0-9]")
    return Numbers(
        values[codes],
        frozenset(mark for mark in ".," if proofs[mark].any()),
        {mark: doubts[mark][codes] for mark in ".," if doubts[mark].any()},
        bool((grouped & number).any()),
        unit,
    )


def _matches(words: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(words, pattern))


def _narrow(words: pa.Array) -> pa.Array:
    wide = _matches(words, "[\uff01-\uff5e]")
    return pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words) if wide.any() else words


def _common_unit(words: pa.Array, number: Bools, counts: Ints) -> tuple[str, Bools]:
    """The sign that most numbers carry, and those numbers: 5% and 0.05 are not on one scale."""
    bare = number & ~_matches(words, f"[{cells.UNITS}]")
    if (bare == number).all():
        return "", number
    carriers = {"": bare} | {unit: number & _matches(words, f"[{unit}]") for unit in cells.UNITS}
    unit = max(carriers, key=lambda unit: counts[carriers[unit]].sum())
    # People often leave the currency off, which changes no scale.
    return unit, carriers[unit] | bare if unit != "%" else carriers[unit]


def _convert(words: pa.Array, mark: str) -> Floats:
    """Respell numbers as programs write them, so that Arrow rounds each one correctly."""
    negative = _matches(words, f"^[^0-9]*[{cells.MINUS}(]|-$")
    words = pc.ascii_lower(words)
    for old, new in (
        (f"^[^0-9{mark}i∞]+|[^0-9{mark}fy∞]+$|[{cells.GAPS}{'.,'.replace(mark, '')}]", ""),
        ("∞", "inf"),
        ("−", "-"),
        ("d", "e"),
    ):
        words = pc.replace_substring_regex(words, old, new)
    values: Floats = pc.replace_substring(words, ",", ".").cast(pa.float64()).to_numpy()
    return np.where(negative, -values, values)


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
    values, commas, grouped = {}, [], []
    notes: list[str] = []
    for name, column in columns.items():
        values[name], own = column.values, column.marks & proven
        choices = own if len(own) == 1 else {decimal} if decimal else proven
        in_thousands, by_comma = column.grouped, "," in own
        for mark, doubtful in column.doubts.items():
            if len(choices) != 1:
                line, cell = locate(name, int(doubtful.argmax()))
                if choices or mark == "," or separator == ";":
                    whole, fraction = cell.replace(mark, ""), cell.replace(mark, ".")
                    raise ambiguous(line, cell, f"{whole} or the decimal number {fraction}")
                if separator != "," and not notes:
                    notes.append(f"Read {quoted(cell)} on line {line:,} with a decimal point.")
            elif mark in choices:
                by_comma |= mark == ","
            else:
                values[name] = np.where(doubtful, np.rint(values[name] * 1000), values[name])
                in_thousands = True
        commas += [name] * by_comma
        grouped += [name] * in_thousands
    signed = [name for name, column in columns.items() if column.unit]
    for action, names in (
        ("Read the comma as the decimal mark in", commas),
        ("Removed thousands separators from", grouped),
        ("Removed percent or currency signs from", signed),
    ):
        notes += [f"{action} {listed(names, 3)}."] if names else []
    return values, notes
