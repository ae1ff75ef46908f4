"""Two tables to compare, from two groups of one file's rows or from two files."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from divcore import io
from divcore.errors import InputError
from divcore.inference.multivariate.compare import compare_multivariate
from divcore.inference.multivariate.comparison import TableComparison
from divcore.samples import as_samples, finite_sample
from divcore.tables.columns import date_text, numbers
from divcore.wording import not_found, quoted

# No column of a table has this name, since their names are never blank.
_ROW = ""
_DAY = 86_400


@dataclass(frozen=True, eq=False)
class TablePair:
    """Two samples of rows, indexed by their number in the file, and notes on how they were read."""

    x: pd.DataFrame
    y: pd.DataFrame
    names: tuple[str, str]
    notes: tuple[str, ...] = ()

    def compare(self, **options: Any) -> TableComparison:
        """``compare_multivariate``, with the reader's notes before its own."""
        result = compare_multivariate(self.x, self.y, names=self.names, **options)
        return replace(result, notes=self.notes + result.notes)

    def column(self, name: Hashable) -> io.Pair:
        """One column of numbers, as two samples. Dates count the days from the earliest."""
        x, y = (numbers(frame[[name]], {})[0] for frame in (self.x, self.y))
        variable = str(name)
        if self.x[name].dtype.kind == "M":
            start = np.nanmin(np.concatenate([x, y])) // _DAY * _DAY
            x, y = (x - start) / _DAY, (y - start) / _DAY
            variable = f"{name}, in days from {date_text(start)}"
        samples = map(finite_sample, (x, y), self.names)
        return io.Pair(*as_samples(*samples), variable, ())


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
    guessed = group is None
    group = table.find(table.group_columns[0] if group is None else group)
    io.group_labels(table, group)  # Refuses subtotals, which the row numbers alone would hide.
    split = io.from_groups(_numbered(table, [group]), _ROW, group, x, y)
    (frame,), notes = _chosen([table], only, (*without, group))
    notes += (f"The groups are from {quoted(group)}.",) * guessed
    first, second = (frame.iloc[sample.values.astype(int)] for sample in (split.x, split.y))
    return TablePair(first, second, (split.x.name, split.y.name), split.notes + notes)


def whole_tables(
    first: io.Table, second: io.Table, *, only: Sequence[str] = (), without: Sequence[str] = ()
) -> TablePair:
    """Two files, each named after itself."""
    named = io.from_tables(_numbered(first, []), _numbered(second, []), _ROW, _ROW)
    (x, y), notes = _chosen([first, second], only, without)
    return TablePair(x, y, (named.x.name, named.y.name), named.notes + notes)


def _numbered(table: io.Table, columns: list[str]) -> io.Table:
    """The row numbers as the values, so that splitting them says which rows go where."""
    return replace(table, frame=table.frame[columns].assign(**{_ROW: np.arange(len(table.frame))}))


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
        io.check_values(table, [name for name in table.numeric_columns if name in kept])
    notes = (
        f"Left out {quoted(name)}, which has no heading and names the rows." for name in labels
    )
    return [frame.loc[:, frame.columns.isin(kept)] for frame in frames], tuple(notes)


def _row_names(table: io.Table) -> frozenset[str]:
    """The index that pandas and R write before the other columns, if the table has one."""
    first = table.frame.iloc[:, 0]
    alone = table.unnamed == {first.name} and table.frame.shape[1] > 1
    return table.unnamed if alone and first.dtype.kind != "f" and first.is_unique else frozenset()
