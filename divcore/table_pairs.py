"""Two tables to compare, from two groups of one file's rows or from two files."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from divcore import io
from divcore.data.columns import level_notes, numbers, plain_columns
from divcore.data.id_columns import find_ids
from divcore.data.identity import Identity, Role
from divcore.data.kinds import kind_of, measured
from divcore.data.levels import find_levels, level_codes, spellings
from divcore.data.samples import Pair, as_samples, finite_sample, told_apart
from divcore.data.subject_labels import count_from_start, names_subjects, words_of
from divcore.data.tables import Records
from divcore.errors import InputError
from divcore.io.groups import find_groups
from divcore.io.selection import choose_groups, name_tables, with_groups
from divcore.multivariate.compare_tables import compare_multivariate
from divcore.multivariate.table_comparison import TableComparison
from divcore.wording import counted, not_found, quoted


@dataclass(frozen=True, eq=False)
class TablePair:
    """Two samples of rows, indexed by their number in the table, and notes on their reading.

    Attributes
    ----------
    ids
        For each sample, the columns that name its rows but were left out of it.
    keep, row_ids
        The columns that the user asked for, and those that are left out as IDs unless asked for.
    likely_subjects
        Columns that may tie rows together. Nothing is compared until the user has decided.
    """

    x: pd.DataFrame
    y: pd.DataFrame
    names: tuple[str, str]
    identities: tuple[Identity | None, Identity | None] = (None, None)
    notes: tuple[str, ...] = ()
    ids: tuple[pd.DataFrame | None, pd.DataFrame | None] = (None, None)
    keep: tuple[str, ...] = ()
    row_ids: tuple[Hashable, ...] = ()
    likely_subjects: tuple[Hashable, ...] = ()
    files: tuple[str, ...] = ()

    def compare(self, **options: Any) -> TableComparison:
        """``compare_multivariate``, with the reader's notes before its own."""
        answered = options.get("paired") or options.get("subjects") is not None
        if self.likely_subjects and not answered:
            column = quoted(self.likely_subjects[0])
            raise InputError(
                f"Values of {column} recur, as those of a subject's ID do. Do rows that share one "
                f"belong together? If so, name {column} as the subject (--subject). If not, say "
                "that the rows are independent (--independent). On a page, both are under "
                "“Subjects”."
            )
        x, y = map(Records, (self.x, self.y), self.identities, self.ids)
        result = compare_multivariate(x, y, names=self.names, keep=self.keep, **options)
        return replace(result, notes=self.notes + result.notes, files=self.files)

    def column(self, name: Hashable) -> Pair:
        """One column of numbers, dates or ordered categories, as two samples."""
        samples = []
        for frame, title, rows in zip((self.x, self.y), self.names, self.identities, strict=True):
            if kind_of(frame[name]):
                values, units = measured(frame[name])
            else:  # numbers written as text
                values, units = numbers(frame[[name]], {})[0], None
            samples.append(finite_sample(values, title, rows, units=units))
        return Pair(*as_samples(*samples), str(name))


def one_column(tables: TablePair, name: Hashable) -> Pair:
    """``TablePair.column`` as a function, for a script to call."""
    return tables.column(name)


@dataclass(frozen=True)
class _Choice:
    """What the user said of the columns."""

    only: Sequence[str]
    without: Sequence[str]
    keep: Sequence[str]
    subject: str | None
    strata: str | None
    independent: bool

    @property
    def roles(self) -> dict[Role, str]:
        given: dict[Role, str | None] = {"subject": self.subject, "stratum": self.strata}
        return {role: column for role, column in given.items() if column is not None}


def split_rows(
    table: io.Table,
    group: str | None = None,
    x: str | None = None,
    y: str | None = None,
    *,
    only: Sequence[str] = (),
    without: Sequence[str] = (),
    keep: Sequence[str] = (),
    subject: str | None = None,
    strata: str | None = None,
    independent: bool = False,
) -> TablePair:
    """Two groups of a table's rows, chosen as in ``io.from_groups``, without the group column.

    The columns in ``only`` or ``keep`` are compared even if they look like IDs. ``subject`` and
    ``strata`` name the columns that give the design. ``independent`` says that the rows are,
    though a column looks as if it named subjects. With a ``subject``, it says that each sample has
    subjects of its own: mouse 1 of one is not mouse 1 of the other.

    Examples
    --------
    >>> pair = split_rows(io.load_table(b"arm,u,v\\na,1,5\\nb,2,3\\na,4,4\\nb,3,9\\n"), "arm")
    >>> pair.names, pair.y.index.tolist(), list(pair.y)
    (('a', 'b'), [2, 4], ['u', 'v'])
    """
    choice = _Choice(only, without, keep, subject, strata, independent)
    design = [table.find(column) for column in choice.roles.values()]
    likely = [column for column in table.group_columns if column not in design]
    if group is None and not likely:
        raise InputError(f"“{table.name}” has no column of groups. Name one, or give two files.")
    groups = find_groups(table, likely[0] if group is None else group)
    if groups.column in design:
        raise InputError(f"{quoted(groups.column)} gives the groups, so it cannot give the design.")
    members, notes = choose_groups(groups, x, y, np.ones(len(table.frame), dtype=bool))
    notes += [f"The groups are from {quoted(groups.column)}."] if group is None else []
    ((frame, identity),) = _identified([table], choice, notes)
    identity, frame = with_groups(identity, groups), frame.drop(columns=groups.column)
    (x_name, in_x), (y_name, in_y) = members
    sides = [(frame[rows], identity[rows]) for rows in (in_x, in_y)]
    names, said = told_apart(x_name, y_name), (*table.notes, *notes)
    return _pair([table], sides, names, said, choice)


def whole_tables(
    first: io.Table,
    second: io.Table,
    *,
    only: Sequence[str] = (),
    without: Sequence[str] = (),
    keep: Sequence[str] = (),
    subject: str | None = None,
    strata: str | None = None,
    independent: bool = False,
) -> TablePair:
    """Two files, each named after itself. The options are those of ``split_rows``."""
    choice, tables = _Choice(only, without, keep, subject, strata, independent), [first, second]
    names, notes = name_tables(first, second)
    sides = []
    for table, (frame, identity) in zip(tables, _identified(tables, choice, notes), strict=True):
        # Text and workbooks lose their empty rows on reading, and other formats must do likewise.
        empty = frame.isna().all(axis=1).to_numpy() & (frame.shape[1] > 1)
        if empty.any():
            notes.append(f"{quoted(table.name)}: Skipped {counted(int(empty.sum()), 'empty row')}.")
            frame, identity = frame[~empty], identity[~empty]
        elif len(blank := _blank_lines(table)):
            lines = identity.line.union(blank)
            frame = frame.set_axis(identity.line).reindex(lines)
            frame, identity = frame.set_axis(pd.RangeIndex(1, len(lines) + 1)), Identity(lines)
        sides.append((frame, identity))
    return _pair(tables, sides, names, tuple(notes), choice)


def _identified(
    tables: list[io.Table], choice: _Choice, notes: list[str]
) -> list[tuple[pd.DataFrame, Identity]]:
    """Each table's rows, numbered from 1, with their lines and roles. It adds to the ``notes``."""
    known = list(dict.fromkeys(name for table in tables for name in table.frame.columns))
    for name in (*choice.only, *choice.without, *choice.keep):
        if name not in known:
            raise not_found("column", name, tables[0].name, known)
    labels = {role: _labels(tables, column, notes) for role, column in choice.roles.items()}
    return [
        (
            table.frame.copy().set_axis(pd.RangeIndex(1, len(table.frame) + 1)),
            replace(table.identity(), roles={role: labels[role][place] for role in labels}),
        )
        for place, table in enumerate(tables)
    ]


def _labels(tables: list[io.Table], column: str, notes: list[str]) -> list[Any]:
    """A column's labels in each table. Spellings are merged across the tables, as for levels."""
    found = [find_groups(table, column) for table in tables]
    notes += [note for groups in found for note in groups.notes]
    if len(found) == 1:
        return [pd.Categorical.from_codes(found[0].codes, pd.Index(found[0].labels))]
    own = [pd.Series(groups.labels, dtype="str") for groups in found]
    levels = find_levels(*map(spellings, own))
    notes += level_notes({column: levels})
    codes = [np.nan_to_num(np.append(level_codes(one, levels.names), -1), nan=-1) for one in own]
    return [
        pd.Categorical.from_codes(shared.astype(int)[groups.codes], pd.Index(levels.names))
        for shared, groups in zip(codes, found, strict=True)
    ]


def _blank_lines(table: io.Table) -> pd.Index:
    """In a file of one column, a blank line among the values is a missing value."""
    lines = table.identity().line
    # Several values on a line are a list, and a blank after every line is double spacing.
    if table.frame.shape[1] > 1 or not lines.is_unique or not (np.diff(lines) == 1).any():
        return lines[:0]
    return pd.RangeIndex(lines[0], lines[-1]).difference([*lines, *table.preview.left_out])


def _pair(
    tables: list[io.Table],
    sides: list[tuple[pd.DataFrame, Identity]],
    names: tuple[str, str],
    notes: tuple[str, ...],
    choice: _Choice,
) -> TablePair:
    """Take the chosen columns from all the columns of both samples."""
    (x, of_x), (y, of_y) = sides
    if choice.subject is not None and choice.independent:
        of_x, of_y = _own_subjects(of_x, names[0]), _own_subjects(of_y, names[1])
    asked = {*choice.only, *choice.keep}
    design = {table.find(column) for table in tables for column in choice.roles.values()}
    kept = ({*x, *y} & (asked if choice.only else {*x, *y})) - {*choice.without} - design
    labels = sorted((kept - asked) & {name for table in tables for name in _row_names(table)})
    kept.difference_update(labels)
    if not kept:
        raise InputError("No column is left to compare. Keep at least one beside the groups.")
    for table in tables:
        io.check_values(table, [name for name in table.frame.columns if name in kept])
    notes += tuple(
        f"Left out {quoted(n)}, which has no heading and names the rows." for n in labels
    )
    shared = x.columns[x.columns.isin(y.columns)]
    found = find_ids(x[shared], y[shared])
    ids = {*found.rows, *found.subjects, *labels, *design} - kept
    answered = choice.subject is not None or choice.independent
    subjects = [] if answered else [c for c in found.subjects if c not in asked | design]
    # Once the rows are said to be independent, an ID that repeats is a column like any other.
    if choice.independent:
        asked |= {str(c) for c in found.subjects if c not in found.rows}
    if len(tables) == 2:
        subjects = [c for c in subjects if c not in found.rows or _are_pairs(x, y, c)]
    first, second = (frame.loc[:, frame.columns.isin(kept)] for frame in (x, y))
    return TablePair(
        first,
        second,
        names,
        identities=(of_x, of_y),
        notes=notes,
        ids=(x.loc[:, x.columns.isin(ids)], y.loc[:, y.columns.isin(ids)]),
        keep=tuple(name for name in shared if name in asked & kept),
        row_ids=tuple(dict.fromkeys([*found.rows, *labels])),
        likely_subjects=tuple(subjects),
        files=tuple(table.name for table in tables),
    )


def _own_subjects(identity: Identity, sample: str) -> Identity:
    subjects = identity.roles["subject"].rename_categories(lambda label: f"{sample}: {label}")
    return replace(identity, roles={**identity.roles, "subject": subjects})


def _are_pairs(x: pd.DataFrame, y: pd.DataFrame, column: Hashable) -> bool:
    """Whether an ID that two files share is worth a question. Most number each file's own rows."""
    shared = x.columns[plain_columns(x)].intersection(y.columns[plain_columns(y)])
    first, second = numbers(x[shared], {}), numbers(y[shared], {})
    copies = first.shape == second.shape and np.allclose(first, second, equal_nan=True)
    if copies or not names_subjects(column):
        return False
    labels = [pd.Index(frame[column].dropna()) for frame in (x, y)]
    return words_of(column) != "id" or not all(map(count_from_start, labels))


def _row_names(table: io.Table) -> frozenset[str]:
    """The index that pandas and R write before the other columns, if the table has one."""
    first = table.frame.iloc[:, 0]
    alone = table.unnamed == {first.name} and table.frame.shape[1] > 1
    return table.unnamed if alone and first.dtype.kind != "f" and first.is_unique else frozenset()
