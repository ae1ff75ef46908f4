"""A proposal for where the samples are, which keeps the design's own columns out of them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from divcore import io
from divcore.errors import InputError
from divcore.io import Table, roles
from divcore.io.layout import measured_columns
from divcore.layouts.choices import Choices, Selection
from divcore.layouts.counts import counted_columns, counts_in_files, find_counts
from divcore.layouts.names import before_and_after, suggests
from divcore.univariate.groups.pooled_groups import MAX_GROUPS
from divcore.wording import quoted

_JUDGED_COLUMNS, _JUDGED_ROWS = 50, 20_000
# Columns of one measure seldom differ in spread by more than this factor.
_LIKE_SPREAD = 3


def propose_columns(
    table: Table,
    columns: tuple[str, ...] = (),
    group: str | None = None,
    choices: Choices | None = None,
) -> Selection:
    """Fill in whatever the user's ``columns``, ``group`` and ``choices`` leave open.

    Raises
    ------
    InputError
        If the table holds only one sample. A ``Question`` if it may be a table of counts.

    Examples
    --------
    >>> table = io.load_table(b"Control,Low,High\\n4.1,5,6\\n3.6,4,5\\n4.9,4,7\\n5,6,6\\n")
    >>> propose_columns(table).columns
    ('Control', 'Low', 'High')
    """
    choices = choices or Choices()
    columns, group = tuple(map(table.find, columns)), group and table.find(group)
    taken = [table.find(name) for name in choices.columns]
    _check_distinct([*dict.fromkeys([*columns, group or ""]), *taken])
    column = columns[0] if len(columns) == 1 else None
    if columns[1:] and (group or choices.counts):
        raise InputError("Several columns of values go with neither groups nor counts.")
    if choices.counts:
        return counted_columns(table, [*map(table.find, choices.counts)], column, group, taken)
    if choices.counts is None and (found := find_counts(table, column, group, taken)):
        if not columns[1:]:
            return found
        if not found.group and set(columns) <= set(found.counts):
            return replace(found, counts=columns)
    if columns[1:] or (column and group):
        return Selection(columns, group)
    if group:
        return Selection((likely_values(table, (*taken, group)),), group)
    proposed = _layout(_without(table, taken))
    if column is None:
        return proposed
    groups = [proposed.group, *_without(table, taken).group_columns]
    if group := next((name for name in groups if name and name != column), None):
        return Selection(columns, group)
    raise InputError(f"Name the column that holds the groups of {quoted(column)}, or two columns.")


def propose_in_files(
    tables: Sequence[Table], columns: tuple[str | None, ...], choices: Choices | None = None
) -> Selection:
    """A column from each of two tables: by default the same one, if the second has it."""
    choices = choices or Choices()
    columns = tuple(c and _find(table, c) for table, c in zip(tables, columns, strict=True))
    if choices.counts is None and (found := counts_in_files(tables, columns)):
        return found
    counts = (*choices.counts, *choices.counts)[:2] if choices.counts else ()
    first = columns[0] or likely_values(tables[0], choices.columns)
    second = columns[1]
    if second is None:
        shared = first.casefold() in map(str.casefold, tables[1].value_columns)
        named = first not in tables[0].unnamed and (shared or columns[0] is not None)
        second = _find(tables[1], first) if named else likely_values(tables[1], choices.columns)
    _check_distinct([*{first, second}, *choices.columns])
    return Selection((first, second), counts=counts)


def sample_names(table: Table, selection: Selection) -> list[str]:
    """The samples that two can be chosen from."""
    if selection.group:
        return list(io.group_labels(table, selection.group))
    return list(selection.counts or selection.columns)


def likely_values(table: Table, taken: Sequence[str] = ()) -> str:
    """The column of values, in a table whose groups are known or that holds one sample."""
    free = _without(table, taken)
    if not free.value_columns and free.frame.shape[1] == 1:
        return str(free.frame.columns[0])
    with suppress(InputError):
        return io.likely_column(_without(free, _subject_columns(free)))
    return io.likely_column(free)


def _layout(table: Table) -> Selection:
    """The reader's proposal, made first without the sites and subjects, and then with them."""
    subjects = _subject_columns(table)
    sites = [c for c in table.frame if suggests(c, "site") or suggests(c, "stratum")]
    for name, group in subjects.items():
        if group and not suggests(name, "subject"):
            with suppress(InputError):
                return Selection((io.likely_column(_without(table, [*subjects, group])),), group)
    with suppress(InputError):
        if sites and (found := _read(_without(table, [*subjects, *map(str, sites)]))).group:
            return found
    with suppress(InputError):
        if subjects:
            return _read(_without(table, list(subjects)))
    for group in filter(None, subjects.values()):
        with suppress(InputError):
            return Selection((io.likely_column(_without(table, [*subjects, group])),), group)
    return _read(table)


def _read(table: Table) -> Selection:
    layout = io.propose(table)
    measured = [name for name in table.value_columns if name in set(measured_columns(table))]
    occasions = before_and_after(measured)
    if layout.group and layout.column:
        # Before and after say more than a column such as sex, but less than a treatment does.
        arms = roles.named(layout.group) == "group" and layout.group.lower() not in (
            "sex",
            "gender",
        )
        if arms or len(occasions) != 2:
            return Selection((layout.column,), layout.group)
    if 2 <= len(occasions) <= 3:
        return Selection(tuple(occasions))
    columns = measured[measured.index(layout.x) :] if layout.x in measured else []
    if 3 <= len(columns) <= MAX_GROUPS and _one_measure(table, columns):
        return Selection(tuple(columns))
    return Selection((layout.x, layout.y))


def _one_measure(table: Table, names: list[str]) -> bool:
    """Whether columns are samples of one variable, and not several variables of the same rows."""
    frame = table.frame[names]
    if any(dtype.kind not in "iuf" for dtype in frame.dtypes):
        return False
    stems = {re.sub(r"[\d.]+|(?<![^\W_])[^\W\d_](?![^\W_])", "", name) for name in names}
    ragged = len({frame[name].last_valid_index() for name in names}) > 1
    if len(stems) == 1 or "sample" in map(roles.named, names):
        return True
    spread = frame.iloc[:_JUDGED_ROWS].std()
    low, high = frame.min().to_numpy(), frame.max().to_numpy()
    overlaps = ((low[:, None] <= high) & (low <= high[:, None])).sum(axis=1) > 1
    alike = spread.max() <= _LIKE_SPREAD * spread.min()
    return bool(overlaps.all() and (alike or ragged))


def _subject_columns(table: Table) -> dict[str, str | None]:
    """Columns that repeat a subject, each with a column of codes that sorts them into groups."""
    frame = table.frame.iloc[:_JUDGED_ROWS, :_JUDGED_COLUMNS]
    found: dict[str, str | None] = {}
    for name in map(str, frame.columns):
        cells, named = frame[name], suggests(name, "subject")
        if not (named or (cells.dtype.kind in "iu" and roles.named(name) is None)):
            continue
        sizes = cells.value_counts()
        planned = len(sizes) >= 6 and np.bincount(sizes)[2:].max(initial=0) >= 0.7 * len(sizes)
        if planned or (named and 3 <= len(sizes) < cells.count()):
            groups = (c for c in table.group_columns if c in frame and _holds(frame[c], cells))
            if (group := next(groups, None)) or named:
                found[name] = group
    return found


def _holds(groups: pd.Series, subjects: pd.Series) -> bool:
    """Whether each subject is in one group, and each group has several subjects."""
    both = pd.DataFrame({"group": groups, "subject": subjects}).dropna().drop_duplicates()
    sizes = both["group"].value_counts()
    return bool(both["subject"].is_unique and len(sizes) > 1 and sizes.min() > 1)


def _without(table: Table, names: Iterable[str]) -> Table:
    hidden = {name.casefold() for name in names}
    columns = [name for name in table.frame if str(name).casefold() in hidden]
    if not columns:
        return table
    return replace(
        table, frame=table.frame.drop(columns=columns), unnamed=table.unnamed - {*columns}
    )


def _find(table: Table, column: str) -> str:
    """A list of numbers with no header answers to any name."""
    bare = table.frame.shape[1] == 1 and table.frame.columns[0] in table.unnamed
    return str(table.frame.columns[0]) if bare else table.find(column)


def _check_distinct(names: list[str]) -> None:
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(
            f"{quoted(twice[0])} was chosen twice. The values, groups, subjects, strata and "
            "counts each need a column of their own."
        )
