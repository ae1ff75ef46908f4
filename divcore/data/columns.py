"""What a column holds: numbers, dates or levels, and each of those as numbers."""

from collections.abc import Collection, Hashable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from divcore.arrays import Bools, Floats
from divcore.data.kinds import kind_of, measured
from divcore.data.levels import Levels, find_levels, level_codes, share_a_level, spellings
from divcore.data.samples import MAX_MAGNITUDE
from divcore.errors import InputError
from divcore.io.cells import MISSING
from divcore.io.dates import parse_dates
from divcore.io.options import Options
from divcore.wording import listed, quoted

_MOST_NOTES = 3


def numbers(frame: pd.DataFrame, levels: Mapping[Hashable, list[str]]) -> Floats:
    """A table's values, with shape (columns, rows). Infinite ones count as missing."""
    values = np.empty(frame.shape[::-1])
    plain = plain_columns(frame) & ~frame.columns.isin(list(levels))
    values[plain] = frame.loc[:, plain].to_numpy(float, na_value=np.nan).T
    for index in np.flatnonzero(~plain):
        column = frame.iloc[:, int(index)]
        if column.name in levels:
            values[index] = level_codes(column, levels[column.name])
        else:
            values[index] = _parsed(column)
    values[~(np.abs(values) <= MAX_MAGNITUDE)] = np.nan
    return values


def date_text(seconds: float) -> str:
    """A value from a column of dates, with the time of day unless that is midnight."""
    return str(np.datetime64(round(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def plain_columns(frame: pd.DataFrame) -> Bools:
    """Which columns hold ordinary numbers."""
    return np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)


def with_dates(
    frame: pd.DataFrame, labels: Collection[Hashable] = ()
) -> tuple[pd.DataFrame, list[Hashable]]:
    """The table with dates and times in place of text that spells them, and those columns."""
    converted: list[Hashable] = []
    for index in np.flatnonzero(~plain_columns(frame)).tolist():
        column = frame.iloc[:, index]
        if column.name in labels or not isinstance(column.dtype, pd.StringDtype):
            continue
        codes, words = column.array.factorize()
        text = pd.Series(words).str.strip()
        try:
            dates = parse_dates(pa.array(text, pa.string()), ~_says_missing(text), Options())[0]
        except InputError:
            raise InputError(
                f"The dates or times in {quoted(column.name)} can be read in two ways. Convert "
                "them with pandas.to_datetime or to_timedelta, or leave the column out."
            ) from None
        if dates is not None:
            frame = frame if converted else frame.copy()
            frame.isetitem(index, dates.take(codes, allow_fill=True))
            converted.append(column.name)
    return frame, converted


def categorical_columns(
    x: pd.DataFrame, y: pd.DataFrame, names: tuple[str, str], codes: Collection[Hashable]
) -> dict[Hashable, Levels]:
    """The levels of each column of labels, and of the ``codes``, which may be numbers."""
    levels: dict[Hashable, Levels] = {}
    for name in x.columns[~(plain_columns(x) & plain_columns(y)) | x.columns.isin(list(codes))]:
        if kind_of(x[name]) == "ordinal" and x[name].dtype == y[name].dtype:
            continue
        parts = [part for part in (_written(x[name]), _written(y[name])) if len(part)]
        numeric = [_is_numeric(part) for part in parts]
        if len(parts) == 2:
            _check_dates(name, parts, names)
        if parts and all(numeric) and name not in codes:
            continue
        counts = spellings(x[name]), spellings(y[name])
        if len(set(numeric)) > 1 and not share_a_level(*counts):
            raise InputError(
                f"Column {quoted(name)} holds numbers in {quoted(names[numeric[1]])} and labels "
                f"in {quoted(names[numeric[0]])}. Give it one type, or leave it out."
            )
        levels[name] = find_levels(*counts)
    return levels


def level_notes(levels: Mapping[Hashable, Levels]) -> list[str]:
    """Which spellings were merged, and which were read as blanks."""
    notes = []
    for name, found in levels.items():
        if found.merged:
            more = f" So do the spellings of {len(found.merged) - 1:,} more."
            notes.append(
                f"In {quoted(name)}, {listed(found.merged[0], 4)} count as one level."
                f"{more if found.merged[1:] else ''}"
            )
        if found.missing:
            notes.append(f"In {quoted(name)}, cells with {listed(found.missing, 4)} are missing.")
    if len(notes) <= _MOST_NOTES + 1:
        return notes
    return [*notes[:_MOST_NOTES], f"Merged spellings in {len(notes) - _MOST_NOTES:,} more cases."]


def _parsed(column: pd.Series) -> Floats:
    """Times as seconds, ordered categories as their places, and text as the numbers it spells."""
    if column.dtype.kind == "c":
        raise InputError(f"Column {quoted(column.name)} holds complex values. Pass real numbers.")
    if kind_of(column) not in (None, "number"):
        return measured(column)[0]
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _written(column: pd.Series) -> pd.Series:
    """The cells that say what kind of column it is, which NA and the like do not."""
    present = column.dropna()
    if present.dtype.kind != "O" or kind_of(present):
        return present
    codes, words = present.astype(str).array.factorize()
    return present.iloc[np.flatnonzero(~_says_missing(pd.Series(words))[codes])]


def _says_missing(words: pd.Series) -> Bools:
    return words.str.strip().str.lower().isin([*MISSING, ""]).to_numpy()


def _is_numeric(present: pd.Series) -> bool:
    if isinstance(present.dtype, pd.CategoricalDtype):
        return False
    if present.dtype.kind == "b" or pd.api.types.infer_dtype(present) == "boolean":
        return False
    # A few cells are enough to rule out a long column of labels, which is slow to parse.
    if len(present) > 1000 and np.isnan(_parsed(present.iloc[:: len(present) // 500])).all():
        return False
    return bool(2 * np.isnan(_parsed(present)).sum() <= len(present))


def _check_dates(name: Hashable, parts: list[pd.Series], names: tuple[str, str]) -> None:
    dated = [kind_of(part) == "date" for part in parts]
    if len(set(dated)) > 1:
        raise InputError(
            f"Column {quoted(name)} holds dates in {quoted(names[dated[1]])} but not in "
            f"{quoted(names[dated[0]])}. Give it one type, or leave it out."
        )
