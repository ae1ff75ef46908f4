"""Two tables as one block of numbers, without the columns that say nothing."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.data.censoring import beyond_both, limits_in, shared_limits, tie_beyond
from divcore.data.columns import (
    categorical_columns,
    level_notes,
    numbers,
    plain_columns,
    with_dates,
)
from divcore.data.float_error import equalised, error_note, may_have_errors
from divcore.data.id_columns import IdColumns, find_ids
from divcore.data.identity import Identity, identity_table
from divcore.data.kinds import EXACT_INTEGERS, kind_of, measured, shared_units
from divcore.data.levels import COMMON_LEVELS
from divcore.data.tables import Records, TableLike, as_frame, check_size, matched, named
from divcore.errors import InputError
from divcore.wording import counted, not_found, quoted

_MOST_INDICATORS = 100_000_000


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of x over those of y. ``values`` has shape (columns, rows), with NaN if missing.

    Attributes
    ----------
    levels, dates
        A categorical column holds indices into its levels, and a date is in seconds since 1970.
    identity
        Each row's sample, line and roles, and its index in the user's table as "row".
    ids
        The columns that name the rows, in the user's order of rows.
    given, only
        The shared columns before sifting, and those that each table has alone.
    left_out, subjects
        The columns that were sifted out, and those that look as if they named subjects.
    """

    columns: list[Hashable]
    values: Floats
    levels: Mapping[Hashable, list[str]]
    dates: frozenset[Hashable]
    in_x: Bools
    identity: pd.DataFrame
    ids: pd.DataFrame
    given: list[Hashable]
    only: tuple[list[Hashable], list[Hashable]]
    left_out: list[Hashable]
    subjects: list[Hashable]
    notes: tuple[str, ...]


def as_records(data: TableLike | Records, name: str) -> tuple[pd.DataFrame, Identity, pd.DataFrame]:
    """A table, the identity of its rows, and any further columns that name them."""
    records = data if isinstance(data, Records) else Records(as_frame(data, name))
    frame = as_frame(data.frame, name) if isinstance(data, Records) else records.frame
    ids = frame.iloc[:, :0] if records.ids is None else records.ids
    return frame, records.identity or Identity.numbered(len(frame)), ids


def stack(
    x: TableLike | Records,
    y: TableLike | Records,
    names: tuple[str, str],
    keep: Collection[Hashable] = (),
) -> Block:
    """Match two tables, and leave out IDs and constant columns unless they are to ``keep``."""
    (first, of_x, ids_x), (second, of_y, ids_y) = as_records(x, names[0]), as_records(y, names[1])
    attrs = [first.attrs, second.attrs]
    first, second, only = matched(first, second, names)
    given: list[Hashable] = list(first.columns)
    _check_tables(first, second, names, keep)
    (first, dated_x), (second, dated_y) = with_dates(first), with_dates(second)
    found = find_ids(first, second)
    ids = _id_table([(first, ids_x), (second, ids_y)], found)
    row_ids = [name for name in found.rows if name not in keep]
    if row_ids:
        first, second = first.drop(columns=row_ids), second.drop(columns=row_ids)
    values, levels, notes = _values(first, second, names, found.codes, attrs)
    columns, values, constant, said = _sifted(list(first.columns), values, row_ids, keep)
    if dated := list(dict.fromkeys(dated_x + dated_y)):
        said.append(f"Read the text in {named(dated)} as dates or times.")
    in_x = np.arange(len(first) + len(second)) < len(first)
    others = first.columns[~(plain_columns(first) & plain_columns(second))]
    kinds: dict[Hashable, str | None] = {
        name: kind_of(first[name] if first[name].count() else second[name])
        for name in others
        if name not in levels and name not in constant
    }
    identity = identity_table(of_x, of_y)
    identity.insert(1, "row", first.index.to_flat_index().append(second.index.to_flat_index()))
    return Block(
        columns=columns,
        values=values,
        levels={name: levels[name] for name in columns if name in levels},
        dates=frozenset(name for name in kinds if kinds[name] == "date"),
        in_x=in_x,
        identity=identity,
        ids=ids,
        given=given,
        only=only,
        left_out=[*row_ids, *constant],
        subjects=[name for name in found.subjects if name not in keep],
        notes=(*notes, *said, *_missing_notes(columns, values, in_x, names), *_kind_notes(kinds)),
    )


def _check_tables(
    x: pd.DataFrame, y: pd.DataFrame, names: tuple[str, str], keep: Collection[Hashable]
) -> None:
    check_size(len(x) + len(y), x.shape[1])
    for frame, name in zip((x, y), names, strict=True):
        if len(frame) < 2:
            raise InputError(f"{quoted(name)} has {counted(len(frame), 'row')}. It needs 2.")
    if isinstance(keep, str):
        raise InputError(f"keep must be a list of columns, such as [{keep!r}].")
    for column in keep:
        if column not in x.columns:
            raise not_found("column", column, "both tables", list(map(str, x.columns)))


def _id_table(sides: list[tuple[pd.DataFrame, pd.DataFrame]], found: IdColumns) -> pd.DataFrame:
    """From each table and its further IDs, all that a user may need to find a row again."""
    own = list(dict.fromkeys([*found.rows, *found.subjects]))
    parts = [
        pd.concat([more.reset_index(drop=True), frame[own].reset_index(drop=True)], axis=1)
        for frame, more in sides
    ]
    return pd.concat(parts, ignore_index=True)


def _values(
    x: pd.DataFrame,
    y: pd.DataFrame,
    names: tuple[str, str],
    codes: list[Hashable],
    attrs: Sequence[Mapping[Hashable, object]],
) -> tuple[Floats, dict[Hashable, list[str]], list[str]]:
    """Both tables as numbers, the levels that some of those stand for, and notes."""
    found = categorical_columns(x, y, names, codes)
    levels = {name: own.names for name, own in found.items()}
    _check_levels(levels, len(x) + len(y))
    values, notes = np.hstack([numbers(frame, levels) for frame in (x, y)]), level_notes(found)
    notes += _tie_limits(list(x.columns), values, attrs)
    notes += _keep_integers_apart(x, y, values, names)
    return values, levels, notes + _remove_float_error(values, len(x))


def _tie_limits(
    columns: list[Hashable], values: Floats, attrs: Sequence[Mapping[Hashable, object]]
) -> list[str]:
    """In each column, tie the values beyond a limit of detection."""
    notes = []
    for name, column in zip(columns, values, strict=True) if any(attrs) else ():
        column[:], own = beyond_both(column, *(limits_in(column, one) for one in attrs))
        if (limits := shared_limits(*own)) != (None, None):
            column[:], said = tie_beyond(column, limits)
            notes += [f"{quoted(name)}: {note}" for note in said]
    return notes if len(notes) <= 5 else [*notes[:4], f"Did so in {len(notes) - 4:,} more cases."]


def _keep_integers_apart(
    x: pd.DataFrame, y: pd.DataFrame, values: Floats, names: tuple[str, str]
) -> list[str]:
    """Take an origin off whole numbers that are too large for floats."""
    notes = []
    for index in np.flatnonzero(np.fmax.reduce(np.abs(values[:, :1000]), axis=1) >= EXACT_INTEGERS):
        parts = [frame.iloc[:, int(index)] for frame in (x, y)]
        if all(part.dtype.kind in "iu" for part in parts):
            (first, of_x), (second, of_y) = map(measured, parts)
            moved, units = shared_units((first, second), (of_x, of_y), names)
            if units.origin:
                values[index] = np.concatenate(moved)
                notes.append(f"{quoted(parts[0].name)} is counted from {units.origin:,}.")
    return notes


def _remove_float_error(values: Floats, n_x: int) -> list[str]:
    total = 0
    for index in np.flatnonzero(may_have_errors(values)):
        present = ~np.isnan(values[index])
        values[index, present], changed = equalised(values[index, present], present[:n_x].sum())
        total += changed
    return [error_note(total)] if total else []


def _kind_notes(kinds: Mapping[Hashable, str | None]) -> list[str]:
    scales = {
        "time": "seconds since midnight",
        "duration": "seconds",
        "ordinal": "places in the order of the categories, from 0",
    }
    columns = {kind: [name for name in kinds if kinds[name] == kind] for kind in scales}
    return [f"The values of {named(columns[k])} are {scales[k]}." for k in scales if columns[k]]


def _check_levels(levels: Mapping[Hashable, list[str]], size: int) -> None:
    """A common level becomes a column of its own, so the limit on cells does not bound memory."""
    count = sum(min(len(labels), COMMON_LEVELS) for labels in levels.values())
    if count * size > _MOST_INDICATORS:
        raise InputError(
            f"The categorical columns have {count:,} common levels, which allows at most "
            f"{_MOST_INDICATORS // count:,} rows, not {size:,}. Use a random subset of the rows."
        )


def _sifted(
    columns: list[Hashable], values: Floats, row_ids: list[Hashable], keep: Collection[Hashable]
) -> tuple[list[Hashable], Floats, list[Hashable], list[str]]:
    """The columns that vary and their values, the constant ones, and notes on all left out."""
    constant = np.isnan(values).all(axis=1) | (values == values[:, :1]).all(axis=1)
    constant &= np.array([name not in keep for name in columns], dtype=bool)
    alike = [columns[index] for index in np.flatnonzero(constant)]
    notes = [
        f"Left out {counted(len(which), 'column')} {why}: {named(which)}."
        for which, why in ((alike, "with one value or none"), (row_ids, "of IDs or free text"))
        if which
    ]
    if constant.all() and row_ids:
        raise InputError(
            f"No column is left to compare. {' '.join(notes)} Add measured ones, or keep these."
        )
    # Tables that are constant throughout are simply equal.
    if constant.all() or not constant.any():
        return columns, values, [], notes[bool(alike) :]
    return [columns[index] for index in np.flatnonzero(~constant)], values[~constant], alike, notes


def _missing_notes(
    columns: list[Hashable], values: Floats, in_x: Bools, names: tuple[str, str]
) -> list[str]:
    gaps = np.isnan(values)
    if not gaps.any():
        return []
    where = named(columns[i] for i in np.flatnonzero(gaps.any(axis=1)))
    return [
        f"Missing or unreadable values: {gaps[:, in_x].sum():,} in {quoted(names[0])} and "
        f"{gaps[:, ~in_x].sum():,} in {quoted(names[1])}, in {where}. Their rows are kept, and "
        "being missing more often counts as a difference."
    ]
