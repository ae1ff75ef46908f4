"""A first guess at where the two samples are in a table."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from divcore.errors import InputError
from divcore.io import roles
from divcore.io.cells import kind
from divcore.io.groups import group_labels
from divcore.io.table import Table, no_numbers
from divcore.wording import counted, listed, quoted

_JUDGED_COLUMNS = 50


@dataclass(frozen=True)
class Layout:
    """Two groups of one ``column`` (long), or two columns (wide).

    ``x`` and ``y`` are labels in ``group`` if the layout is long, and columns if it is wide.

    Examples
    --------
    >>> Layout("wide", x="before", y="after").group is None
    True
    """

    kind: Literal["long", "wide"]
    x: str
    y: str
    column: str | None = None
    group: str | None = None


def propose(table: Table) -> Layout:
    """Guess the layout and the columns, never taking an ID, a row number or an axis for the values.

    Raises
    ------
    InputError
        If the table holds only one sample, or can be read in two ways.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> propose(load_table(b"id,arm,mm\\n1,a,4.5\\n2,a,3.0\\n3,b,5.5\\n4,b,6.0\\n"))
    Layout(kind='long', x='a', y='b', column='mm', group='arm')
    """
    measured = measured_columns(table)
    for group in table.group_columns:
        columns = _past_index(table, [name for name in measured if name != group], needed=1)
        if columns and _names_groups(table, group, columns):
            counts = group_labels(table, group)
            # NA is a group, but in a column with two others it more likely marks a gap.
            labels = sorted(counts, key=lambda label: (counts[label] < 2, kind(label) == "missing"))
            if len(labels) > 1 and counts[labels[0]] > 1:
                x, y = sorted(labels[:2], key=list(counts).index)
                return Layout("long", x, y, columns[0], group)
    _check_upright(table, measured)
    measured = _past_index(table, measured, needed=2)
    if len(measured) < 2:
        column = likely_column(table)
        passed = [name for name in table.numeric_columns if name != column]
        why = f" Passed over {listed(passed, 3)} as IDs, dates or an axis." if passed else ""
        why += " If each line is a sample, start it with its name." * (column in table.unnamed)
        raise InputError(
            f"{quoted(table.name)} seems to hold one sample, {quoted(column)}.{why} Add a second "
            "file or a column that names the groups, or choose two columns of values."
        )
    x, y = sorted(measured[:2], key=table.value_columns.index)
    return Layout("wide", x, y)


def likely_column(table: Table) -> str:
    """Guess which column holds the values, in a file with one sample.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> likely_column(load_table(b"id,mm\\n1,4.5\\n2,3.0\\n3,5.5\\n"))
    'mm'
    """
    if not table.value_columns:
        raise no_numbers(list(table.frame.columns), len(table.frame))
    if measured := measured_columns(table):
        if table.turned and len(measured) > 1:
            raise InputError(
                f"{quoted(table.name)} has several rows of values, {listed(measured)}. "
                "Choose one or, if they are all one sample, put them on one line."
            )
        if table.unnamed.issuperset(measured):
            _check_upright(table, measured)
        return _past_index(table, measured, needed=1)[0]
    raise InputError(
        f"The only numbers in {quoted(table.name)} seem to be IDs or row numbers, in "
        f"{listed(table.numeric_columns)}. Choose the column to compare."
    )


def measured_columns(table: Table) -> list[str]:
    """The columns that may hold measurements; dates, axes and codes only as a last resort."""
    frame = table.frame
    names = [n for n in table.numeric_columns if not (roles.named_as_id(n) or _is_index(table, n))]
    # Counting up is no sign of a row number if nothing else could be the data: 1, 2, 3.
    names = list(islice((n for n in names if not roles.is_id(frame[n])), _JUDGED_COLUMNS)) or names
    names = [name for name in names if roles.named(name) != "context"] or names
    names = [name for name in names if not roles.is_axis(frame[name])] or names
    others = table.value_columns[len(table.numeric_columns) :]
    if others and all(roles.is_id(frame[n]) or roles.named(n) == "group" for n in names):
        names = [name for name in others if roles.named(name) != "group"] or list(others)
    return sorted(names, key=set(table.group_columns).__contains__)


def _is_index(table: Table, name: str) -> bool:
    """pandas and R write their index first with no name, and R reads that back as “X”."""
    frame = table.frame
    if name != frame.columns[0]:
        return False
    if name in table.unnamed:
        return len(table.unnamed) < frame.shape[1] and roles.is_whole(frame[name])
    return name == "X" and "Y" not in frame and roles.is_rising(frame[name])


def _past_index(table: Table, names: list[str], needed: int) -> list[str]:
    """Drop a first column of row numbers with gaps, unless it may be a sample saved sorted."""
    first = table.frame[names[0]] if len(names) > 1 else None
    if (
        first is None
        or first.dtype.kind not in "iuf"
        or roles.named(first.name) == "sample"
        or not roles.is_rising(first)
    ):
        return names
    second = table.frame[names[1]]
    alike = needed == 2 and roles.is_whole(second)
    if alike and second.dropna().is_monotonic_increasing:  # both were sorted
        return names
    if (first.diff().dropna() == 1).mean() >= 0.5:
        return names[1:]
    wanted = (alike and len(names) == 2) or second.nunique() <= 2
    return names if wanted or names[0] != table.numeric_columns[0] else names[1:]


def _check_upright(table: Table, measured: list[str]) -> None:
    """Refuse to guess in a table that is wider than long, unless a header vouches for it."""
    rows, columns = len(table.frame), len(table.numeric_columns)
    if len(measured) > rows and (rows <= 3 or table.unnamed.issuperset(measured)):
        raise InputError(
            f"{quoted(table.name)} has {counted(rows, 'row')} and {columns:,} columns of numbers, "
            "so its samples may be in rows. Put each sample in a column under its name, or "
            "choose the columns to compare."
        )


def _names_groups(table: Table, group: str, columns: list[str]) -> bool:
    """Words name groups; numbers do by the column's name, or as a few codes beside richer ones."""
    codes, values = table.frame[group], table.frame[columns[0]]
    rank = roles.group_rank(table.labels(group) if group in table.label_columns else codes)
    if values.dtype.kind not in "iuf" and group in table.value_columns:  # two dates, two ratings
        return codes.dtype != values.dtype or roles.named(group) == "group"
    if rank is None or rank.unlikely or (rank.numeric and _are_paired(table, group, columns[0])):
        return False
    if not rank.numeric:
        return True
    counts, richness = codes.value_counts(), values.iloc[:: len(values) // 20_001 + 1].nunique()
    # A sample may be called Treatment too, and then has about as many values as the other.
    like = len(counts) > 2 and richness < 2 * len(counts) and counts.nunique() > 1
    if not (rank.other_name or (like and (not roles.is_whole(codes) or "treat" in group.lower()))):
        return True
    if codes.count() < 0.9 * values.count() or richness <= 2:  # a shorter or a like sample
        return False
    if len(counts) > 2:  # doses, unlike ratings or counts, are balanced or stand beside fractions
        designed = counts.nunique() == 1 or (roles.is_whole(codes) and not roles.is_whole(values))
        alone = len(columns) == 1 and not roles.is_id(codes)
        return alone and designed and richness >= 2 * len(counts)
    # Ratings and counts may happen to take only two values of the other column's scale.
    low, high = sorted(counts.index)
    scale = roles.is_whole(values) and values.min() <= 10 and high <= min(values.max(), 10)
    if scale and low < 2:
        raise InputError(
            f"{quoted(group)} holds only {low:g} and {high:g}, so it may name the groups of "
            f"{quoted(columns[0])} or be a sample on the same scale. Choose the columns of values "
            "and of groups, or the two columns to compare."
        )
    return not (scale and high <= low + 3 and values.max() <= 10)


def _are_paired(table: Table, first: str, second: str) -> bool:
    """Whether names go with two samples: control, Q1 beside Q2, Group A beside Group B."""
    stems = [re.sub(r"\d+$", "", name) for name in (first, second)]
    named = list(map(roles.named, stems))
    alike = stems[0] == stems[1] and first not in table.unnamed
    return alike or "sample" in named or named == ["group", "group"]
