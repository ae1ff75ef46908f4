"""What a column holds: numbers, dates or levels, and each of those as numbers."""

from collections import Counter
from collections.abc import Hashable, Mapping
from heapq import nsmallest

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.kinds import kind_of, measured
from divcore.data.samples import MAX_MAGNITUDE
from divcore.errors import InputError
from divcore.wording import quoted

MOST_LEVELS = 30


def numbers(frame: pd.DataFrame, levels: Mapping[Hashable, list[str]]) -> Floats:
    """A table's values, with shape (columns, rows). Infinite ones count as missing."""
    values = np.empty(frame.shape[::-1])
    plain = _plain(frame) & ~frame.columns.isin(list(levels))
    values[plain] = frame.loc[:, plain].to_numpy(float, na_value=np.nan).T
    for index in np.flatnonzero(~plain):
        column = frame.iloc[:, int(index)]
        if column.name in levels:
            codes, labels = _coded(column)
            places = {level: place for place, level in enumerate(levels[column.name])}
            values[index] = np.take([*(places.get(t, len(places)) for t in labels), np.nan], codes)
        else:
            values[index] = _parsed(column)
    values[~(np.abs(values) <= MAX_MAGNITUDE)] = np.nan
    return values


def date_text(seconds: float) -> str:
    """A value from a column of dates, with the time of day unless that is midnight."""
    return str(np.datetime64(round(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def _plain(frame: pd.DataFrame) -> Bools:
    return np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)


def _coded(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each cell's index into the labels, or -1 if it is missing."""
    codes, labels = column.astype(str).array.factorize()
    # One gap turns a column of codes into floats, and 1.0 is still the code 1.
    return codes, [
        label[:-2] if label.endswith(".0") and label[:-2].lstrip("-").isdigit() else label
        for label in labels.tolist()
    ]


def _label_counts(column: pd.Series) -> Counter[str]:
    codes, labels = _coded(column)
    counts: Counter[str] = Counter()
    for label, count in zip(labels, np.bincount(codes).tolist(), strict=True):
        counts[label] += count
    return counts


def _parsed(column: pd.Series) -> Floats:
    """Times as seconds, ordered categories as their places, and text as the numbers it spells."""
    if column.dtype.kind == "c":
        raise InputError(f"Column {quoted(column.name)} holds complex values. Pass real numbers.")
    if kind_of(column) not in (None, "number"):
        return measured(column)[0]
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _is_numeric(present: pd.Series) -> bool:
    if isinstance(present.dtype, pd.CategoricalDtype) or present.dtype.kind == "b":
        return False
    # A few cells are enough to rule out a long column of labels, which is slow to parse.
    if len(present) > 1000 and np.isnan(_parsed(present.iloc[:: len(present) // 500])).all():
        return False
    return bool(2 * np.isnan(_parsed(present)).sum() <= len(present))


def _check_kinds(name: Hashable, parts: list[pd.Series], names: tuple[str, str]) -> None:
    dated = [kind_of(part) == "date" for part in parts]
    if len(set(dated)) > 1:
        raise InputError(
            f"Column {quoted(name)} holds dates in {quoted(names[dated[1]])} but not in "
            f"{quoted(names[dated[0]])}. Give it one type, or leave it out."
        )


def find_levels(
    x: pd.DataFrame, y: pd.DataFrame, names: tuple[str, str]
) -> tuple[dict[Hashable, list[str]], set[Hashable]]:
    """Each categorical column's levels, commonest first, and the columns that label single rows."""
    levels: dict[Hashable, list[str]] = {}
    labelling: set[Hashable] = set()
    for name in x.columns[~(_plain(x) & _plain(y))]:
        if kind_of(x[name]) == "ordinal" and x[name].dtype == y[name].dtype:
            continue
        parts = [part for part in (x[name].dropna(), y[name].dropna()) if len(part)]
        numeric = [_is_numeric(part) for part in parts]
        if all(numeric):
            _check_kinds(name, parts, names)
            continue
        each = [_label_counts(part) for part in parts]
        if any(numeric) and each[0].keys().isdisjoint(each[1]):
            raise InputError(
                f"Column {quoted(name)} holds numbers in {quoted(names[numeric[1]])} and labels "
                f"in {quoted(names[numeric[0]])}. Give it one type, or leave it out."
            )
        counts = sum(each[1:], each[0])
        levels[name] = nsmallest(MOST_LEVELS, counts, key=lambda label: (-counts[label], label))
        if len(counts) > max(counts.total() / 2, 3):
            labelling.add(name)
    return levels, labelling
