"""The likely values and groups of a table, with the design's own columns kept out of them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from divcore import io
from divcore.errors import InputError
from divcore.io import Table, roles
from divcore.io.layout import measured_columns
from divcore.layouts.choices import Selection
from divcore.layouts.evidence import are_balanced, are_numbered
from divcore.layouts.levels import are_buckets, comparable_columns, is_outcome
from divcore.layouts.names import before_and_after, suggests
from divcore.univariate.groups.pooled_groups import MAX_GROUPS
from divcore.wording import listed, quoted

_JUDGED_COLUMNS, _JUDGED_ROWS = 50, 20_000
_FEWEST_SUBJECTS = 6
# Columns of one measure seldom differ in spread by more than this factor.
_LIKE_SPREAD = 3


def likely_samples(table: Table) -> Selection:
    """The reader's proposal, made first without the subjects and sites, and then with them.

    Examples
    --------
    >>> table = io.load_table(b"Control,Low,High\\n4.1,5,6\\n3.6,4,5\\n4.9,4,7\\n5,6,6\\n")
    >>> likely_samples(table).columns
    ('Control', 'Low', 'High')
    """
    if not measured_columns(table) and (found := _in_words(without(table, table.value_columns))):
        return found
    subjects = _subject_columns(table)
    sites = [c for c in table.frame.columns if suggests(c, "site") or suggests(c, "stratum")]
    read = None
    for hidden in ([*subjects, *sites], [*subjects]) if subjects or sites else ():
        with suppress(InputError):
            if (read := _read(without(table, hidden))).group:
                return _crossed(table, read)
    for group in filter(None, subjects.values()):
        with suppress(InputError):
            if not (read and before_and_after(read.columns)):
                return Selection((io.likely_column(without(table, [*subjects, group])),), group)
    return read or _crossed(table, _read(table))


def likely_values(table: Table, taken: Sequence[str] = ()) -> str:
    """The column of values, in a table whose groups are known or that holds one sample."""
    free = without(table, taken)
    if not free.value_columns and len(words := comparable_columns(free)) == 1:
        return words[0]
    with suppress(InputError):
        return io.likely_column(without(free, set(_subject_columns(table)) - set(taken)))
    return io.likely_column(free)


def without(table: Table, names: Iterable[str]) -> Table:
    """The table less these columns, to guess from."""
    hidden = {name.casefold() for name in names}
    if not (columns := [name for name in table.frame.columns if name.casefold() in hidden]):
        return table
    frame = table.frame.drop(columns=columns)
    return replace(table, frame=frame, unnamed=table.unnamed.difference(columns))


def _read(table: Table) -> Selection:
    layout, likely = io.propose(table), set(measured_columns(table))
    measured = [name for name in table.value_columns if name in likely]
    occasions = before_and_after(measured)
    if layout.group and layout.column:
        # Before and after say more than a column such as sex, but less than a treatment does.
        arms = roles.named(layout.group) == "group" and layout.group.lower() not in (
            "sex",
            "gender",
        )
        if arms or len(occasions) != 2:
            after = (name for name in occasions if suggests(name, "after"))
            return Selection((next(after, layout.column),), layout.group)
    if 2 <= len(occasions) <= 3:
        return Selection(tuple(occasions))
    _check_not_summaries(table, measured)
    if found := _by_plan(table, measured):
        return found
    columns = measured[measured.index(layout.x) :] if layout.x in measured else []
    if columns[2:] and columns[0].casefold() == "age":
        columns = columns[1:]
    if len(columns) <= MAX_GROUPS and columns[1:] and _one_measure(table, columns):
        return Selection(tuple(columns))
    return Selection((layout.x, layout.y))


def _check_not_summaries(table: Table, measured: list[str]) -> None:
    """Means beside their SDs, or totals beside a row's own group, are not samples."""
    moments = all(any(suggests(name, kind) for name in measured) for kind in ("centre", "error"))
    text = (c for c in table.frame.columns if c not in table.value_columns)
    groups = any(roles.named(c) == "group" and table.frame[c].is_unique for c in text)
    if moments or (groups and any(suggests(name, "count") for name in measured)):
        raise InputError(
            f"Each row of {quoted(table.name)} seems to sum up a group, in {listed(measured, 4)}. "
            "A comparison needs the values themselves, or a count of each outcome, such as columns "
            "“yes” and “no”. If these columns are samples, choose them."
        )


def _in_words(table: Table) -> Selection | None:
    """Two columns of text: buckets in both, or groups beside buckets or an outcome."""
    names = list(table.frame.columns)
    values = [name for name in names if are_buckets(table, name) or is_outcome(table, name)]
    if len(names) != 2 or not values:
        return None
    if values[1:] and set(table.frame[names[0]].dropna()) & set(table.frame[names[1]].dropna()):
        return Selection(tuple(names))
    names.remove(values[-1])
    return Selection((values[-1],), names[0])


def _crossed(table: Table, found: Selection) -> Selection:
    """Many tiny groups, each seen once in each of a few years or visits, are subjects."""
    if not found.group or roles.named(found.group) == "group":
        return found
    frame = table.frame.iloc[:_JUDGED_ROWS, :_JUDGED_COLUMNS]
    levels = frame.nunique()
    most = levels.get(found.group, 0) / (1 if suggests(found.group, "subject") else 4)
    for name in frame.columns:
        repeat = suggests(name, "site") or suggests(name, "stratum") or suggests(name, "unit")
        free = name not in (*found.columns, found.group) and roles.named(name) not in (
            "id",
            "subject",
        )
        few = 2 <= levels[name] <= min(most, MAX_GROUPS)
        if free and few and not repeat and not frame.duplicated([name, found.group]).any():
            return Selection(found.columns, name)
    return found


def _by_plan(table: Table, measured: list[str]) -> Selection | None:
    """Numbers that each come equally often were set by a plan, as doses and numbered trees are."""
    if len(table.frame) > _JUDGED_ROWS:
        return None
    sizes = {name: table.frame[name].value_counts() for name in measured}
    planned = [name for name, n in sizes.items() if len(n) > 2 and n.min() == n.max() > 2]
    values = [name for name in measured if name not in planned]
    if len(values) != 1 or not planned:
        return None
    # Subjects are listed one after another, each with all its conditions.
    changes = {name: (table.frame[name].diff() != 0).sum() for name in planned}
    return Selection((values[0],), max(planned, key=changes.__getitem__))


def _one_measure(table: Table, names: list[str]) -> bool:
    """Whether columns are samples of one variable, and not several variables of the same rows."""
    frame = table.frame[names].iloc[:_JUDGED_ROWS]
    if any(dtype.kind not in "iuf" for dtype in frame.dtypes):
        return False
    stems = {re.sub(r"[\d.]+|(?<![^\W_])[^\W\d_](?![^\W_])", "", name) for name in names}
    if len(stems) == 1 or "sample" in map(roles.named, names):
        return True
    spread, low, high = frame.std(), frame.min().to_numpy(), frame.max().to_numpy()
    overlaps = ((low[:, None] <= high) & (low <= high[:, None])).sum(axis=1) > 1
    ragged = len({frame[name].last_valid_index() for name in names}) > 1
    return bool(overlaps.all() and (ragged or spread.max() <= _LIKE_SPREAD * spread.min()))


def _subject_columns(table: Table) -> dict[str, str | None]:
    """Columns that repeat a subject, each with any column that sorts those into groups."""
    frame = table.frame.iloc[:_JUDGED_ROWS, :_JUDGED_COLUMNS]
    found: dict[str, str | None] = {}
    for name in frame.columns:
        cells, named = frame[name], suggests(name, "subject")
        if not (named or (cells.dtype.kind in "iu" and roles.named(name) is None)):
            continue
        sizes = cells.value_counts()
        if len(sizes) == cells.count() or len(sizes) < (3 if named else _FEWEST_SUBJECTS):
            continue
        balanced = are_balanced(sizes.to_numpy())
        numbered = are_numbered(sizes.index, sizes.to_numpy())
        if named or balanced or numbered:
            groups = (c for c in table.group_columns if c in frame and _holds(frame[c], cells))
            if (group := next(groups, None)) or named or (balanced and numbered):
                found[name] = group
    return found


def _holds(groups: pd.Series, subjects: pd.Series) -> bool:
    """Whether each subject is in one group, and each group has several subjects."""
    both = pd.DataFrame({"group": groups, "subject": subjects}).dropna().drop_duplicates()
    sizes = both["group"].value_counts()
    return bool(both["subject"].is_unique and len(sizes) > 1 and sizes.min() > 1)
