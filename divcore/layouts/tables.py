"""Steps from a table as it was read to one that carries its design. Exported scripts name them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from divcore.arrays import Ints
from divcore.data.identity import Identity, Role
from divcore.errors import InputError
from divcore.io import Table
from divcore.io.cells import kind
from divcore.io.groups import find_groups
from divcore.layouts.levels import level_text
from divcore.wording import counted, listed, quoted

# The columns that ``stack_counts`` adds. A column that was read has no space around its name.
SAMPLE, LEVEL, COUNT = "sample ", "level ", "count "
# Beyond this many labels, looking for other spellings of each would take seconds.
_MOST_SPELLED = 20_000


@dataclass(frozen=True, eq=False)
class DesignedTable(Table):
    """A table whose rows have roles. Any samples that are taken from it keep them."""

    roles: Mapping[Role, Any] = field(default_factory=dict)

    def identity(self, column: str | None = None) -> Identity:
        return replace(super().identity(column), roles=self.roles)


def with_design(
    table: Table,
    *,
    subject: str | None = None,
    strata: str | None = None,
    count: str | None = None,
    paired: bool = False,
    within: str | None = None,
    own: str | None = None,
) -> Table:
    """Say which rows of a table belong together.

    Parameters
    ----------
    subject, strata, count
        The columns that hold each row's subject, its stratum and its frequency.
    paired
        Whether values go together by position: in one row, or in the same row of two tables.
    within
        The column of groups, if positions or subjects are numbered anew in each group.
    own
        A mark that keeps this table's subjects apart from another's, which are numbered alike.

    Examples
    --------
    >>> from divcore.io import from_groups, load_table
    >>> table = load_table(b"id,drug,hours\\n7,a,1.5\\n9,a,2.5\\n9,b,4.0\\n7,b,2.0\\n")
    >>> pair = from_groups(with_design(table, subject="id"), "hours", "drug")
    >>> pair.y.identity.roles["subject"].tolist()
    ['9', '7']
    """
    if paired and subject:
        raise InputError("Values are paired by their position or by a subject. Give only one.")
    roles: dict[Role, Any] = {}
    notes: list[str] = []
    groups = find_groups(table, within).codes if within else np.zeros(len(table.frame), int)
    if paired:
        roles["subject"] = pd.Series(groups).groupby(groups).cumcount().to_numpy() + 1
    if subject:
        labels = _subjects(table, table.find(subject), notes)
        if within or own:
            labels = labels + (f" in {own}" if own else np.char.mod(" in group %d", groups + 1))
        roles["subject"] = labels
    if strata:
        roles["stratum"] = _strata(table, table.find(strata), notes)
    if count:
        roles["count"] = _counts(table, table.find(count), notes)
    known = {part.name: getattr(table, part.name) for part in fields(Table)}
    return replace(DesignedTable(**known, roles=roles), notes=(*table.notes, *notes))


def stack_counts(table: Table, column: str, *counts: str, into: str = SAMPLE) -> Table:
    """Turn a frequency table with a column of ``counts`` for each sample into a long one.

    The names of those columns go ``into`` a new one, and their counts into ``COUNT``.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> long = stack_counts(load_table(b"stars,a,b\\n1,5,2\\n2,3,9\\n"), "stars", "a", "b")
    >>> long.frame[COUNT].tolist()
    [5, 3, 2, 9]
    """
    column, names = table.find(column), [table.find(name) for name in counts]
    notes: list[str] = []
    rows = np.tile(np.arange(len(table.frame)), len(names))
    frame = table.frame.drop(columns=names).take(rows).reset_index(drop=True)
    frame[into] = np.repeat(names, len(table.frame))
    frame[COUNT] = np.concatenate([_counts(table, name, notes) for name in names])
    return replace(
        table,
        frame=frame,
        lines=table.identity(column).line[rows],
        turned=False,
        written={name: cells.take(rows) for name, cells in table.written.items()},
        notes=(*table.notes, *notes),
    )


def in_order(table: Table, column: str, levels: Sequence[str]) -> Table:
    """Make a column ordered categories, from the lowest of the ``levels`` to the highest.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> table = load_table(b"age,n\\n10-20,5\\n<10,3\\n20+,4\\n")
    >>> in_order(table, "age", ["<10", "10-20", "20+"]).frame["age"].cat.codes.tolist()
    [1, 0, 2]
    """
    column = table.find(column)
    cells = level_text(table, column)
    if unknown := sorted(set(cells.dropna()) - set(levels)):
        raise InputError(f"{quoted(column)} also has {listed(unknown, 4)}. Give each a place.")
    frame = table.frame.assign(**{column: pd.Categorical(cells, list(levels), ordered=True)})
    # What the reader said and asked of cells that were not plain numbers no longer holds.
    stale = ("Could not read", "Kept values")
    notes = [n for n in table.notes if not (n.startswith(stale) and quoted(column) in n)]
    doubts = {name: doubt for name, doubt in table.doubts.items() if name != column}
    notes.append(f"The levels of {quoted(column)}, from low to high, are {listed(levels, 8)}.")
    written = {name: text for name, text in table.written.items() if name != column}
    return replace(table, frame=frame, written=written, notes=tuple(notes), doubts=doubts)


def labels_of(table: Table, column: str, notes: list[str] | None = None) -> NDArray[np.object_]:
    """Each row's label as text, so that two files agree on it. None stands for a blank."""
    places, distinct = pd.factorize(table.labels(column))
    if len(distinct) > _MOST_SPELLED:
        text = pd.Series(distinct).astype(str).str.strip().str.removesuffix(".0")
        return np.array([*text, None], dtype=object)[places]
    groups = find_groups(table, column)
    if notes is not None:
        notes += groups.notes
    labels = [None if kind(label) == "missing" else label for label in groups.labels]
    return np.array([*labels, None], dtype=object)[groups.codes]


def _subjects(table: Table, column: str, notes: list[str]) -> NDArray[np.object_]:
    labels = labels_of(table, column, notes)
    if len(blank := np.flatnonzero(pd.isna(labels))):
        labels[blank] = [f"row {row + 1} of {table.name}" for row in blank]
        notes.append(
            f"{quoted(column)} is missing in {counted(len(blank), 'row')}. Each of them counts "
            "as a subject of its own."
        )
    return labels


def _strata(table: Table, column: str, notes: list[str]) -> NDArray[np.object_]:
    labels = labels_of(table, column, notes)
    if (blank := pd.isna(labels)).any():
        labels[blank] = "(missing)"
        notes.append(
            f"{quoted(column)} is missing in {counted(int(blank.sum()), 'row')}. Together they "
            "count as one more stratum."
        )
    return labels


def _counts(table: Table, column: str, notes: list[str]) -> Ints:
    cells = table.frame[column]
    if cells.dtype.kind not in "iuf":
        raise InputError(f"{quoted(column)} holds no numbers, so it cannot hold the counts.")
    values = cells.to_numpy(float, na_value=np.nan)
    blank = np.isnan(values)
    wrong = ~blank & ((values < 0) | (values != np.floor(values)) | (values > 2**53))
    unread = table.unread(column)
    wrong[unread.index[unread.str.strip("-–— ") != ""]] = True
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"Counts are whole numbers from 0 up, but {quoted(column)} has "
            f"{quoted(unread.get(row, cells.iloc[row]))} on line "
            f"{table.identity(column).line[row]:,}. Shares and weights cannot stand in for them."
        )
    if blank.any():
        notes.append(f"Took {counted(int(blank.sum()), 'blank')} in {quoted(column)} as 0.")
    return np.where(blank, 0, values).astype(np.int64)
