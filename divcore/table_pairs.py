"""Two tables to compare, from two groups of one file's rows or from two files."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from divcore import io
from divcore.data.columns import numbers
from divcore.data.frames import Records
from divcore.data.identity import Identity
from divcore.data.kinds import kind_of, measured
from divcore.data.samples import Pair, as_samples, finite_sample, told_apart
from divcore.errors import InputError
from divcore.io.groups import find_groups
from divcore.io.selection import choose_groups, name_tables, with_groups
from divcore.multivariate.compare_tables import compare_multivariate
from divcore.multivariate.table_comparison import TableComparison
from divcore.wording import not_found, quoted


@dataclass(frozen=True, eq=False)
class TablePair:
    """Two samples of rows, indexed by their number in the table, and notes on their reading."""

    x: pd.DataFrame
    y: pd.DataFrame
    names: tuple[str, str]
    identities: tuple[Identity | None, Identity | None] = (None, None)
    notes: tuple[str, ...] = ()

    def compare(self, **options: Any) -> TableComparison:
        """``compare_multivariate``, with the reader's notes before its own."""
        x, y = map(Records, (self.x, self.y), self.identities)
        result = compare_multivariate(x, y, names=self.names, **options)
        return replace(result, notes=self.notes + result.notes)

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


def split_rows(
    table: io.Table,
    group: str | None = None,
    x: str | None = None,
    y: str | None = None,
    *,
    only: Sequence[str] = (),
    without: Sequence[str] = (),
) -> TablePair:
    """Two groups of a table's rows, chosen as in ``io.from_groups``, without the group column.

    Examples
    --------
    >>> pair = split_rows(io.load_table(b"arm,u,v\\na,1,5\\nb,2,3\\na,4,4\\nb,3,9\\n"), "arm")
    >>> pair.names, pair.y.index.tolist(), list(pair.y)
    (('a', 'b'), [2, 4], ['u', 'v'])
    """
    if group is None and not table.group_columns:
        raise InputError(f"“{table.name}” has no column of groups. Name one, or give two files.")
    groups = find_groups(table, table.group_columns[0] if group is None else group)
    members, notes = choose_groups(groups, x, y, np.ones(len(table.frame), dtype=bool))
    (frame,), left_out = _chosen([table], only, (*without, groups.column))
    guess = [f"The groups are from {quoted(groups.column)}."] if group is None else []
    (x_name, in_x), (y_name, in_y) = members
    identity, said = (
        with_groups(table.identity(), groups),
        (*table.notes, *notes, *left_out, *guess),
    )
    return TablePair(
        frame[in_x], frame[in_y], told_apart(x_name, y_name), (identity[in_x], identity[in_y]), said
    )


def whole_tables(
    first: io.Table, second: io.Table, *, only: Sequence[str] = (), without: Sequence[str] = ()
) -> TablePair:
    """Two files, each named after itself."""
    names, notes = name_tables(first, second)
    (x, y), left_out = _chosen([first, second], only, without)
    return TablePair(x, y, names, (first.identity(), second.identity()), (*notes, *left_out))


def _chosen(
    tables: list[io.Table], only: Sequence[str], without: Sequence[str]
) -> tuple[list[pd.DataFrame], tuple[str, ...]]:
    known = list(dict.fromkeys(name for table in tables for name in table.frame.columns))
    for name in (*only, *without):
        if name not in known:
            raise not_found("column", name, tables[0].name, known)
    frames = [
        table.frame.copy().set_axis(pd.RangeIndex(1, len(table.frame) + 1)) for table in tables
    ]
    kept = set(only or known) - set(without)
    labels = sorted(kept.difference(only) & {name for one in tables for name in _row_names(one)})
    kept.difference_update(labels)
    if not kept:
        raise InputError("No column is left to compare. Keep at least one beside the groups.")
    for table in tables:
        io.check_values(table, [name for name in table.frame.columns if name in kept])
    notes = (
        f"Left out {quoted(name)}, which has no heading and names the rows." for name in labels
    )
    return [frame.loc[:, frame.columns.isin(kept)] for frame in frames], tuple(notes)


def _row_names(table: io.Table) -> frozenset[str]:
    """The index that pandas and R write before the other columns, if the table has one."""
    first = table.frame.iloc[:, 0]
    alone = table.unnamed == {first.name} and table.frame.shape[1] > 1
    return table.unnamed if alone and first.dtype.kind != "f" and first.is_unique else frozenset()
