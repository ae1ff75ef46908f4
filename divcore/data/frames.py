"""Two tables as one block of numbers: columns matched by name, and sifted."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.arrays import Bools, Floats
from divcore.data.censoring import beyond_both, limits_in, shared_limits, tie_beyond
from divcore.data.columns import MOST_LEVELS, find_levels, numbers
from divcore.data.float_error import equalised, error_note, may_have_errors
from divcore.data.identity import Identity, identity_table
from divcore.data.kinds import EXACT_INTEGERS, kind_of, measured, shared_units
from divcore.errors import InputError
from divcore.io.roles import is_id, named_as_id
from divcore.wording import counted, listed, quoted

TableLike = ArrayLike | pd.Series | pd.DataFrame

MAX_CELLS = 20_000_000
MAX_ROWS = 1_000_000
_MOST_INDICATORS = 100_000_000
_LEAST_COUNTED = 10


@dataclass(frozen=True, eq=False)
class Records:
    """A sample of rows with their identity, as ``Sample`` is one of values."""

    frame: pd.DataFrame
    identity: Identity | None = None


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of x over those of y. ``values`` has shape (columns, rows), with NaN if missing.

    A categorical column holds indices into its ``levels``, and one more for all rarer levels.
    ``identity`` has each row's sample, line and roles, and its index in the user's table as "row".
    ``given`` has the shared columns before sifting. Those among ``dates`` hold seconds since 1970.
    """

    columns: list[Hashable]
    values: Floats
    levels: Mapping[Hashable, list[str]]
    dates: frozenset[Hashable]
    in_x: Bools
    identity: pd.DataFrame
    given: list[Hashable]
    notes: tuple[str, ...]


def as_frame(data: TableLike, name: str) -> pd.DataFrame:
    """A row for each observation. A flat list is one column."""
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    if isinstance(data, list | tuple) and len({np.size(row) for row in data[:1000]}) > 1:
        raise InputError(f"{quoted(name)} has rows of unequal length. Mark gaps with NaN.")
    try:
        # The copy joins the columns into a few blocks, which makes a wide table ten times quicker.
        frame = pd.DataFrame(data).copy().infer_objects()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"{quoted(name)} is not a table. Pass rows by columns.") from None
    if frame.columns.has_duplicates:
        twice = named(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"{quoted(name)} has more than one column called {twice}. Rename them.")
    return frame


def stack(x: TableLike | Records, y: TableLike | Records, names: tuple[str, str]) -> Block:
    """Match two tables, and leave out the columns and rows that say nothing."""
    (first, of_x), (second, of_y) = _identified(x, names[0]), _identified(y, names[1])
    first, second, notes = _matched(first, second, names)
    size = len(first) + len(second)
    columns: list[Hashable] = list(first.columns)
    if size > MAX_ROWS or size * len(columns) > MAX_CELLS:
        raise InputError(
            f"There are {size:,} rows by {len(columns):,} columns, and the limits are "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Use a random subset of the rows."
        )
    levels, labelling = find_levels(first, second, names)
    _check_levels(levels, labelling, size)
    values = np.hstack([numbers(frame, levels) for frame in (first, second)])
    notes += _tie_limits(columns, values, [_attrs(x), _attrs(y)])
    notes += _keep_integers_apart(first, second, values, names)
    notes += _remove_float_error(values, len(first))
    others = first.columns[[dtype.kind not in "iuf" for dtype in first.dtypes.tolist()]]
    kinds: dict[Hashable, str | None] = {c: kind_of(first[c]) for c in others if c not in levels}
    keep, left_out = _informative(columns, values, levels, labelling, len(first), kinds)
    filled = np.asarray(~np.isnan(values[keep]).all(axis=0))
    in_x = (np.arange(size) < len(first))[filled]
    for name, count in zip(names, (in_x.sum(), (~in_x).sum()), strict=True):
        if count < 2:
            raise InputError(f"{quoted(name)} has {counted(count, 'row')} with values. It needs 2.")
    if not filled.all():
        left_out.append(f"Dropped {counted(int((~filled).sum()), 'row')} with no values at all.")
    columns, values = [columns[i] for i in np.flatnonzero(keep)], values[keep][:, filled]
    notes += left_out + _missing_notes(columns, values, in_x, names)
    identity = identity_table(of_x, of_y)
    identity.insert(1, "row", first.index.to_flat_index().append(second.index.to_flat_index()))
    identity = identity[filled].reset_index(drop=True)
    dates = frozenset(name for name in kinds if kinds[name] == "date")
    notes += _kind_notes({name: kinds[name] for name in columns if name in kinds})
    return Block(columns, values, levels, dates, in_x, identity, list(first.columns), tuple(notes))


def named(columns: Iterable[Hashable]) -> str:
    """The first few names, for a sentence."""
    return listed([str(column) for column in columns], 5)


def is_unnamed(frame: pd.DataFrame) -> bool:
    """Whether the columns are 0, 1, 2 and so on. A selection such as 2, 1, 0 is a range too."""
    columns = frame.columns
    return isinstance(columns, pd.RangeIndex) and columns.equals(pd.RangeIndex(len(columns)))


def _identified(data: TableLike | Records, name: str) -> tuple[pd.DataFrame, Identity]:
    table, identity = (data.frame, data.identity) if isinstance(data, Records) else (data, None)
    frame = as_frame(table, name)
    return frame, identity or Identity.numbered(len(frame))


def _attrs(data: TableLike | Records) -> Mapping[Hashable, object]:
    return getattr(data.frame if isinstance(data, Records) else data, "attrs", {})


def _tie_limits(
    columns: list[Hashable], values: Floats, attrs: list[Mapping[Hashable, object]]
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


def _matched(
    x: pd.DataFrame, y: pd.DataFrame, names: tuple[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    for frame, name in zip((x, y), names, strict=True):
        if frame.empty:
            raise InputError(f"{quoted(name)} is empty. It needs at least 2 rows.")
    if is_unnamed(x) or is_unnamed(y) or x.shape[1] == y.shape[1] == 1:
        if x.shape[1] != y.shape[1]:
            raise InputError(
                f"{quoted(names[0])} has {counted(x.shape[1], 'column')} and {quoted(names[1])} "
                f"has {y.shape[1]:,}. Give both the same columns, or name the columns."
            )
        if set(x.columns) != set(y.columns):
            titles = y.columns if is_unnamed(x) else x.columns
            x, y = x.set_axis(titles, axis=1), y.set_axis(titles, axis=1)
    if x.columns.equals(y.columns):
        return x, y, []
    shared = x.columns[x.columns.isin(y.columns)]
    only = [
        f"only {quoted(name)} has {named(extra)}"
        for frame, name in zip((x, y), names, strict=True)
        if len(extra := frame.columns[~frame.columns.isin(shared)])
    ]
    if shared.empty:
        raise InputError(
            f"The tables share no column: {'; '.join(only)}. Give them the same names."
        )
    notes = [f"Left out columns that do not match: {'; '.join(only)}."] if only else []
    return x[shared], y[shared], notes


def _check_levels(
    levels: Mapping[Hashable, list[str]], labelling: set[Hashable], size: int
) -> None:
    """Each level becomes a column of its own, so the limit on cells does not bound the memory."""
    count = sum(len(labels) for name, labels in levels.items() if name not in labelling)
    if count * size > _MOST_INDICATORS:
        raise InputError(
            f"The categorical columns have {count:,} levels, which allows at most "
            f"{_MOST_INDICATORS // count:,} rows, not {size:,}. Use a random subset of the rows."
        )


def _informative(
    columns: list[Hashable],
    values: Floats,
    levels: Mapping[Hashable, list[str]],
    labelling: set[Hashable],
    n_x: int,
    kinds: Mapping[Hashable, str | None],
) -> tuple[Bools, list[str]]:
    """Which columns to keep, and notes on the others."""
    gaps = np.isnan(values)
    constant = gaps.all(axis=1) | (values == values[:, :1]).all(axis=1)
    numbering = np.array([name in labelling for name in columns]) & ~constant
    for index in np.flatnonzero(((values == np.rint(values)) | gaps).all(axis=1) & ~constant):
        name = columns[index]
        if name in levels:
            numbering[index] |= named_as_id(str(name)) and len(levels[name]) == MOST_LEVELS
        elif isinstance(name, str) and not kinds.get(name):
            # Sorted, since the order of the rows must not matter.
            restarts = all(map(_counts_rows, np.split(values[index], [n_x])))
            numbering[index] = restarts or is_id(pd.Series(np.sort(values[index]), name=name))
    notes = [
        f"Left out {counted(int(which.sum()), 'column')} {why}: "
        f"{named(columns[i] for i in np.flatnonzero(which))}."
        for which, why in ((constant, "with one value or none"), (numbering, "of IDs or free text"))
        if which.any()
    ]
    keep = ~constant & ~numbering
    if not keep.any() and numbering.any():
        raise InputError(f"No column is left to compare. {' '.join(notes)} Add measured ones.")
    # Tables that are constant throughout are simply equal.
    return (keep, notes) if keep.any() else (constant, [])


def _counts_rows(values: Floats) -> bool:
    """Whether one sample's values are its row numbers, from 0 or 1."""
    if len(values) < _LEAST_COUNTED or values.min() not in (0, 1):
        return False
    return bool((np.diff(np.sort(values)) == 1).all())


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
