"""The levels of a categorical column, with spellings merged as they are for groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.io.cells import MISSING
from divcore.io.groups import label_key

# So many levels get a coordinate of their own in distances and pairs. Rarer ones are counted.
COMMON_LEVELS = 30
_TRUTH = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Levels:
    """A column's ``names``, commonest first, and the words in it that stand for a blank.

    ``merged`` lists the spellings of each level that has several.
    """

    names: list[str]
    missing: list[str]
    merged: list[list[str]]


def spellings(column: pd.Series) -> Counter[str]:
    """How often each spelling occurs. The empty one counts the blank cells."""
    codes, labels = _coded(column)
    blanks, *found = np.bincount(codes + 1, minlength=1).tolist()
    counts = Counter({"": blanks} if blanks else {})
    for label, count in zip(labels, found, strict=True):
        counts[label] += count
    return counts


def is_missing(label: str) -> bool:
    """Whether a spelling is a blank, or a word that people write in place of one."""
    return not label or label.lower() in MISSING


def share_a_level(x: Counter[str], y: Counter[str]) -> bool:
    """Whether two tables have any level in common."""
    first, second = ({_key(label, True) for label in one if label} for one in (x, y))
    return not first.isdisjoint(second)


def find_levels(x: Counter[str], y: Counter[str]) -> Levels:
    """Merge the ``spellings`` of one column in two tables."""
    missing, counts = _words_for_blank(x, y), x + y
    labels = [label for label in counts if label and label.lower() not in missing]
    keys = [_key(label, True) for label in labels]
    # Case counts only where nothing else tells a table's levels apart, as in AA, Aa and aa.
    if len(set(keys)) == 1 and any(len(one.keys() & labels) > 1 for one in (x, y)):
        keys = [_key(label, False) for label in labels]
    variants: dict[str, list[str]] = {}
    totals: Counter[str] = Counter()
    for label, key in sorted(zip(labels, keys, strict=True), key=lambda p: (-counts[p[0]], p[0])):
        variants.setdefault(key, []).append(label)
        totals[key] += counts[label]
    ordered = [variants[key] for key in sorted(totals, key=lambda key: (-totals[key], key))]
    return Levels(
        names=[own[0] for own in ordered],
        missing=sorted(label for label in counts if label.lower() in missing),
        merged=[own for own in ordered if len(own) > 1],
    )


def level_codes(column: pd.Series, names: Sequence[str]) -> Floats:
    """Each cell's index into ``names``: NaN if it is missing, and one past the last if new."""
    codes, labels = _coded(column)
    places: dict[str, float] = {name: place for place, name in enumerate(names)}
    for fold in (False, True):
        if others := [label for label in labels if label and label not in places]:
            keys = {_key(name, fold): place for place, name in enumerate(names)}
            places |= {label: keys[key] for label in others if (key := _key(label, fold)) in keys}
    others = [label for label in labels if label not in places]
    places |= {label: np.nan if is_missing(label) else len(names) for label in others}
    return np.take([*map(places.__getitem__, labels), np.nan], codes)


def _words_for_blank(x: Counter[str], y: Counter[str]) -> set[str]:
    """A word such as NA is a blank if only one table has it, and the other has its own way.

    One that both tables use may be a level, such as North America, and does no harm as one.
    """
    first, second = ({label.lower() for label in one if is_missing(label)} for one in (x, y))
    return (first ^ second) - {""} if first and second else set()


def _key(label: str, fold: bool) -> str:
    key = label_key(label, fold)
    return _TRUTH.get(key, key)


def _coded(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each cell's index into the labels, or -1 if it is missing."""
    codes, labels = column.astype(str).array.factorize()
    # One gap turns a column of codes into floats, and 1.0 is still the code 1.
    plain = pd.Series(labels).str.strip().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return codes, plain.to_numpy(object).tolist()
