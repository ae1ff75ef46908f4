"""A first guess at where the two samples are in a table."""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

from divcore.errors import InputError
from divcore.io.cells import kind
from divcore.io.groups import group_labels
from divcore.io.roles import group_rank, is_context, is_id, named_as_group, named_as_id
from divcore.io.table import Table
from divcore.io.wording import listed, quoted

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
    """Guess the layout and the columns, never taking an ID or a row number for the values.

    Raises
    ------
    InputError
        If the table holds only one sample.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> propose(load_table(b"id,arm,mm\\n1,a,4.5\\n2,a,3.0\\n3,b,5.5\\n4,b,6.0\\n"))
    Layout(kind='long', x='a', y='b', column='mm', group='arm')
    """
    measured = _measured(table)
    for group in table.group_columns:
        columns = [column for column in measured if column != group]
        if columns and _names_groups(table, group, columns[0]):
            counts = group_labels(table, group)
            # NA is a group, but in a column with two others it more likely marks a gap.
            labels = sorted(counts, key=lambda label: (counts[label] < 2, kind(label) == "missing"))
            if len(labels) > 1:
                x, y = sorted(labels[:2], key=list(counts).index)
                return Layout("long", x, y, columns[0], group)
    if len(measured) < 2:
        raise InputError(
            f"{quoted(table.name)} seems to hold one sample, {quoted(likely_column(table))}. "
            "Add a second file, a second column of values, or a column that names the groups."
        )
    x, y = sorted(measured[:2], key=table.numeric_columns.index)
    return Layout("wide", x, y)


def likely_column(table: Table) -> str:
    """Guess which column holds the values, in a file with one sample.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> likely_column(load_table(b"id,mm\\n1,4.5\\n2,3.0\\n3,5.5\\n"))
    'mm'
    """
    if measured := _measured(table):
        return measured[0]
    raise InputError(
        f"The only numbers in {quoted(table.name)} seem to be IDs or row numbers, in "
        f"{listed(table.numeric_columns)}. Choose the column to compare."
    )


def _measured(table: Table) -> list[str]:
    """The columns that may hold measurements, dates and codes only as a last resort."""
    names = table.numeric_columns
    found = list(islice((n for n in names if not is_id(table.frame[n])), _JUDGED_COLUMNS))
    # Counting up is no sign of a row number if nothing else could be the data: 1, 2, 3.
    found = found or [name for name in names if not named_as_id(name)]
    plain = [name for name in found if not is_context(name)] or found
    codes = set(table.group_columns)
    return sorted(plain, key=lambda name: name in codes)


def _names_groups(table: Table, group: str, column: str) -> bool:
    """Numbers name groups only by the column's name, or as two codes beside finer values."""
    rank = group_rank(table.frame[group])
    if rank is None or rank.unlikely:
        return False
    if not rank.numeric:
        return True
    if not rank.other_name:
        # “Group 1” beside “Group 2”, or “treatment” beside “control”, are two samples.
        return not named_as_group(column) and column.lower() not in ("control", "placebo")
    coded = set(table.frame[group].unique()) in ({0, 1}, {1, 2})
    return coded and column not in table.group_columns
