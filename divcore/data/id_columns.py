"""Which columns name things in place of measuring them: rows, subjects, or stores and the like.

A name alone decides nothing, since NO is nitric oxide too. A row ID never repeats in a table.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.data.columns import plain_columns
from divcore.data.kinds import kind_of
from divcore.data.subject_labels import FEWEST_CLUSTERS, names_subjects
from divcore.io.roles import MOST_CODES, named

_SUFFIX = r"[\W_]*(id|no|nr|num|number|code|#)?\.?"
_DOCUMENT = re.compile(rf"(?i)(invoice|order|ticket|receipt|transaction|account){_SUFFIX}")
_KEY = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*)|.*[a-z]I[Dd]")
# Fewer numbers than this could run in order by chance, or because someone sorted them.
_LEAST_ROWS = 10
# How far rising IDs may stray from a straight line, as a share of their range. Sorted measurements
# bend away from it in their tails. Where the tables' ranges do not overlap, the doubt is less.
_STRAY, _STRAY_IF_APART = 0.12, 0.3


@dataclass(frozen=True)
class IdColumns:
    """``rows`` name single rows. ``codes`` repeat, and are levels even if they are numbers.

    ``subjects`` are those of either kind that may tie rows together, within a table or across.
    """

    rows: list[Hashable] = field(default_factory=list)
    codes: list[Hashable] = field(default_factory=list)
    subjects: list[Hashable] = field(default_factory=list)


def find_ids(x: pd.DataFrame, y: pd.DataFrame) -> IdColumns:
    """Judge the columns of two tables, which have the same ones in the same order.

    Examples
    --------
    >>> x = pd.DataFrame({"id": [7, 3, 5], "store_id": [1, 2, 1], "NO": [12, 30, 17]})
    >>> find_ids(x, x.assign(id=[2, 9, 4]))
    IdColumns(rows=['id'], codes=['store_id'], subjects=[])
    """
    found = IdColumns()
    for name, parts in _candidates(x, y):
        if not all(part.is_unique for part in parts):
            if _KEY.fullmatch(str(name)) or names_subjects(name):
                found.codes.append(name)
            if _ties_rows(str(name), parts):
                found.subjects.append(name)
        elif _names_rows(name, parts):
            found.rows.append(name)
            if _could_be_subjects(str(name)) and parts[0].isin(parts[1]).any():
                found.subjects.append(name)
    return found


def _candidates(x: pd.DataFrame, y: pd.DataFrame) -> Iterator[tuple[Hashable, list[pd.Series]]]:
    """The columns of text or whole numbers, without their blanks."""
    possible = np.ones(x.shape[1], dtype=bool)
    for frame in (x, y):
        # The first rows rule out most measurements, without a look at each column on its own.
        plain = plain_columns(frame)
        head = frame.iloc[:100, plain].to_numpy(float, na_value=np.nan)
        possible[plain] &= ~(head > np.floor(head)).any(axis=0)
    for index in np.flatnonzero(possible).tolist():
        parts = [frame.iloc[:, index].dropna() for frame in (x, y)]
        if all(map(_could_name, parts)):
            yield x.columns[index], parts


def _could_name(part: pd.Series) -> bool:
    if part.dtype.kind == "f":
        return bool(len(part) and (part % 1 == 0).all())
    if part.dtype.kind == "O":
        return bool(len(part)) and not kind_of(part) and pd.api.types.is_hashable(part.iloc[0])
    return part.dtype.kind in "iu"


def _has_id_name(name: str) -> bool:
    if name == "NO" or name.lower() == "sample":
        return False
    return named(name) in ("id", "subject") or bool(_DOCUMENT.fullmatch(name))


def _could_be_subjects(name: str) -> bool:
    keyed = _has_id_name(name) and (named(name) == "subject" or bool(_KEY.fullmatch(name)))
    return keyed or names_subjects(name)


def _names_rows(name: Hashable, parts: Sequence[pd.Series]) -> bool:
    """For a column whose values do not repeat within a table."""
    if _has_id_name(str(name)) or names_subjects(name):
        return True
    numbers = [pd.to_numeric(part.iloc[:100], errors="coerce") for part in parts]
    if any(2 * some.count() < len(some) for some in numbers):
        return max(map(len, parts)) > 3
    if not isinstance(name, str) or named(name) == "sample":
        return False
    x, y = (pd.to_numeric(part, errors="coerce").to_numpy(float, na_value=np.nan) for part in parts)
    if min(len(x), len(y)) < _LEAST_ROWS:
        return len(x) + len(y) >= _LEAST_ROWS and _counts(np.concatenate([x, y]))
    if _counts(np.concatenate([x, y])) or (_counts(x) and _counts(y)):
        return True
    stray = _STRAY_IF_APART if x[-1] < y[0] or y[-1] < x[0] else _STRAY
    return _rises_evenly(x, stray) and _rises_evenly(y, stray)


def _counts(values: Floats) -> bool:
    """Whether the values are consecutive, in any order."""
    return bool((np.diff(np.sort(values)) == 1).all())


def _rises_evenly(values: Floats, stray: float) -> bool:
    if not (np.diff(values) > 0).all() or (values % 1).any():
        return False
    line = np.linspace(values[0], values[-1], len(values))
    return bool(np.abs(values - line).max() <= stray * (values[-1] - values[0]))


def _ties_rows(name: str, parts: Sequence[pd.Series]) -> bool:
    """For a column whose values repeat. A few stores are a variable, and a few patients are not."""
    if not _could_be_subjects(name):
        return _in_runs(name, *parts)
    counts = pd.concat(parts).value_counts()
    if names_subjects(name):
        return int((counts > 0).sum()) > 2
    # A column called run or case may be a count, unless every value has as many rows.
    regular = bool(_KEY.fullmatch(name)) or counts.nunique() == 1
    return (regular and int((counts > 0).sum()) > MOST_CODES) or _in_runs(name, *parts)


def _in_runs(name: str, x: pd.Series, y: pd.Series) -> bool:
    """Whether there are many values, each on one run of rows in one table, as in a long form."""
    runs = []
    for part in (x, y):
        codes, values = pd.factorize(part)
        if (np.diff(codes) < 0).any() or 2 * len(values) > len(part):
            return False
        runs.append(len(values))
    # A few months or days that the tables do not share are periods, not clusters.
    few = min(runs) >= FEWEST_CLUSTERS and named(name) not in ("context", "axis")
    return (few or sum(runs) > MOST_CODES) and not x.isin(y).any()
