"""The two samples, taken from two groups, two columns or two tables."""

from collections import Counter
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from divcore.arrays import Bools
from divcore.data.identity import Identity
from divcore.data.kinds import measured
from divcore.data.samples import Pair, Sample, as_samples, finite_sample, told_apart
from divcore.errors import InputError
from divcore.io.cells import is_error, kind
from divcore.io.groups import Groups, find_groups
from divcore.io.layout import likely_column
from divcore.io.suspects import check_values
from divcore.io.table import Table
from divcore.wording import counted, listed, quoted


def from_groups(
    table: Table, column: str, group: str, x: str | None = None, y: str | None = None
) -> Pair:
    """Split ``column`` by the labels in ``group``.

    Without ``x`` and ``y`` there must be exactly two groups. With one of them, that group is
    compared with all the others.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> table = load_table(b"arm,mm\\na,4\\na,3\\nb,5\\nc,7\\n")
    >>> pair = from_groups(table, "mm", "arm", x="a")
    >>> pair.y.name, pair.y.values
    ('not a', array([5., 7.]))
    """
    column, groups = value_column(table, column), find_groups(table, group)
    if column == groups.column:
        raise InputError(f"{quoted(column)} cannot be both the values and the groups.")
    check_values(table, [column])
    members, notes = choose_groups(groups, x, y, table.frame[column].notna().to_numpy())
    identity = with_groups(table.identity(column), groups)
    samples = (take_sample(table, column, name, rows, identity) for name, rows in members)
    return Pair(*as_samples(*samples), column, (*table.notes, *notes))


def choose_groups(
    groups: Groups, x: str | None, y: str | None, filled: Bools
) -> tuple[list[tuple[str, Bools]], list[str]]:
    """The name and the rows of each sample, and notes on ``filled`` rows that are in neither."""
    members, notes = _members(groups, x, y), list(groups.notes)
    unused = groups.codes[filled & ~members[0][1] & ~members[1][1]]
    if loose := int((unused < 0).sum()):
        notes.append(f"Left out {counted(loose, 'row')} with no group in {quoted(groups.column)}.")
    # Naming the other groups shows up a mistyped label.
    if others := [groups.labels[code] for code in np.flatnonzero(np.bincount(unused + 1)[1:])]:
        notes.append(f"Left out {counted(len(unused) - loose, 'row')} of {listed(others, 5)}.")
    return members, notes


def with_groups(identity: Identity, groups: Groups) -> Identity:
    """The identity of a table's rows, with the group that each is in."""
    labels = pd.Categorical.from_codes(groups.codes, pd.Index(groups.labels), validate=False)
    return replace(identity, roles={**identity.roles, "group": labels})


def from_columns(table: Table, x: str, y: str) -> Pair:
    """Take each sample from its own column. Blanks below the shorter one are not counted.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> pair = from_columns(load_table(b"a,b\\n1.5,4\\n2.0,6\\n2.5,\\n"), "a", "b")
    >>> len(pair.x), len(pair.y), pair.y.dropped
    (3, 2, {})
    """
    x, y = value_column(table, x), value_column(table, y)
    if x == y:
        raise InputError(f"Both samples are the column {quoted(x)}. Choose two different columns.")
    check_values(table, [x, y])
    return Pair(*as_samples(*(take_sample(table, c, c) for c in (x, y))), "value", table.notes)


def from_tables(
    first: Table, second: Table, column: str | None = None, second_column: str | None = None
) -> Pair:
    """Take one sample from each table, and name it after the file.

    By default both come from the likely column of ``first``, or from the likely column of each
    if ``second`` has none of that name.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> old, new = load_table(b"1 2 4", name="old.txt"), load_table(b"3; 5,5", name="new.txt")
    >>> pair = from_tables(old, new)
    >>> pair.y.name, pair.y.values
    ('new', array([3. , 5.5]))
    """
    left = value_column(first, likely_column(first) if column is None else column)
    if second_column is None:
        shared = left.casefold() in map(str.casefold, second.value_columns)
        bare = len(second.frame.columns) == 1 and second.frame.columns[0] in second.unnamed
        named = column is not None and not bare
        second_column = (
            left if named or (shared and left not in first.unnamed) else likely_column(second)
        )
    right = value_column(second, second_column)
    check_values(first, [left])
    check_values(second, [right])
    names, notes = name_tables(first, second)
    samples = as_samples(take_sample(first, left, names[0]), take_sample(second, right, names[1]))
    titles = {c.casefold(): c for t, c in ((second, right), (first, left)) if c not in t.unnamed}
    if len(titles) > 1:
        notes.append(f"Compared the column {quoted(left)} with the column {quoted(right)}.")
    variable = titles.popitem()[1] if len(titles) == 1 else "value"
    return Pair(*samples, variable, tuple(notes))


def name_tables(first: Table, second: Table) -> tuple[tuple[str, str], list[str]]:
    """A sample's name for each of two tables, and the notes of both, each with its file."""
    names = [PurePath(table.name.removesuffix(".gz")).stem for table in (first, second)]
    if names[0] == names[1]:
        alike = first.name == second.name and first.sheet != second.sheet
        names = [str(table.sheet) if alike else table.name for table in (first, second)]
    notes = (f"{quoted(table.name)}: {note}" for table in (first, second) for note in table.notes)
    return told_apart(*names), list(dict.fromkeys(notes))


def value_column(table: Table, column: str) -> str:
    column = table.find(column)
    if column not in table.value_columns:
        present = table.frame[column].dropna()
        content = f"holds text, such as {quoted(present.iloc[0])}" if len(present) else "is empty"
        raise InputError(
            f"Column {quoted(column)} of {quoted(table.name)} {content}. "
            f"The columns of numbers: {listed(table.value_columns)}."
        )
    return column


def _members(groups: Groups, x: str | None, y: str | None) -> list[tuple[str, Bools]]:
    """The name and the rows of each sample. A label of None stands for all the other groups."""
    labels = groups.labels
    if len(labels) < 2 or (len(labels) > 2 and x is None and y is None):
        advice = "Choose two, or one against the rest." if len(labels) > 2 else "Two are needed."
        raise InputError(
            f"{quoted(groups.column)} has {counted(len(labels), 'group')}: "
            f"{listed(labels)}. {advice}"
        )
    codes = [groups.find(label) for label in (x, y) if label is not None] or [0]
    if codes[1:] == codes[:1]:
        raise InputError(f"Both samples are the group {quoted(x)}. Choose two different groups.")
    members = [(labels[code], groups.codes == code) for code in codes]
    if len(codes) == 1:
        name = labels[1 - codes[0]] if len(labels) == 2 else f"not {labels[codes[0]]}"
        members.append((name, (groups.codes >= 0) & (groups.codes != codes[0])))
    return members[::-1] if x is None and y is not None else members


def take_sample(
    table: Table,
    column: str,
    name: str,
    rows: Bools | None = None,
    identity: Identity | None = None,
) -> Sample:
    """The chosen ``rows`` of a column; by default all, down to its last written cell."""
    cells, unread = table.frame[column], table.unread(column)
    if rows is None:
        written = np.array(cells.notna())
        written[unread.index] = True
        rows = np.logical_or.accumulate(written[::-1])[::-1]
    chosen = unread[rows[unread.index]]
    dropped: Counter[str] = Counter()
    for cell, count in chosen.value_counts(sort=False).items():
        missing = "missing" if kind(str(cell)) == "missing" else "not a number"
        dropped["with a spreadsheet error" if is_error(str(cell)) else missing] += count
    rows[chosen.index] = False
    values, units = measured(cells[rows])
    return finite_sample(values, name, (identity or table.identity(column))[rows], dropped, units)
