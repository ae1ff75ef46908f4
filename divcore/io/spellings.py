"""The value of each distinct cell, however its number is spelled."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Floats, Ints
from divcore.io import cells


@dataclass(frozen=True)
class Spellings:
    """One entry for each cell. The dicts are keyed by decimal mark."""

    values: Floats  # NaN if it is no number; 1,234 and 1.234 are both 1.234 for now
    text: Bools  # neither a number nor a mark for a missing one
    proves: dict[str, Bools]  # a number only with this mark
    doubts: dict[str, Bools]  # holds this mark, and is a number with either
    grouped: Bools  # has thousands separators
    units: Ints  # 0, or 1 + the place of its sign in cells.UNITS


def read_spellings(words: pa.Array) -> Spellings:
    """Read trimmed cells."""
    wide = _matches(words, "[\uff01-\uff5e]")
    words = pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words) if wide.any() else words
    point, comma = (_matches(words, cells.NUMBER[mark]) for mark in ".,")
    number = point | comma
    absent = np.asarray(pc.is_in(pc.utf8_lower(words), pa.array([*cells.MISSING, ""])))
    has = {mark: _matches(words, f"[{mark}]") & number for mark in ".,"}
    doubts = {mark: has[mark] & point & comma for mark in ".,"}
    by_comma = comma & (~point | doubts[","])
    values = np.full(len(words), np.nan)
    for mark, chosen in ((".", number & ~by_comma), (",", by_comma)):
        values[chosen] = _convert(words.filter(chosen), mark)
    units = np.zeros(len(words), np.int8)
    if (number & _matches(words, f"[{cells.UNITS}]")).any():
        for code, unit in enumerate(cells.UNITS, 1):
            units[number & _matches(words, f"[{unit}]")] = code
    gaps = number & _matches(words, f"[0-9][{cells.GAPS}][0-9]")
    return Spellings(
        values,
        text=~number & ~absent & ~_matches(words, cells.ERROR),
        proves={".": point & ~comma, ",": comma & ~point},
        doubts=doubts,
        grouped=np.where(by_comma, has["."], has[","]) | gaps,
        units=units,
    )


def _matches(words: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(words, pattern))


def _convert(words: pa.Array, mark: str) -> Floats:
    """Respell numbers as programs write them, so that Arrow rounds each one correctly."""
    negative = _matches(words, f"^[^0-9]*[{cells.MINUS}(]|-$")
    thousands = cells.GAPS + ".,".replace(mark, "")
    clutter = f"^[^0-9{mark}i∞]+|[^0-9{mark}fy∞]+$|[{thousands}]"
    words = pc.replace_substring_regex(pc.ascii_lower(words), clutter, "")
    for old, new in (("∞", "inf"), ("−", "-"), ("d", "e"), (",", ".")):
        words = pc.replace_substring(words, old, new)
    values: Floats = words.cast(pa.float64()).to_numpy()
    return np.where(negative, -values, values)
