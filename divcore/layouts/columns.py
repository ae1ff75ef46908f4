"""Where the samples are: what the user has said of a table, completed by what it shows."""

from collections.abc import Sequence
from dataclasses import replace

from divcore import io
from divcore.errors import InputError
from divcore.io import Table
from divcore.layouts.choices import Choices, Selection
from divcore.layouts.counts import counted_columns, counts_in_files, find_counts
from divcore.layouts.guessing import likely_samples, likely_values, without
from divcore.wording import quoted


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
    >>> table = io.load_table(b"kg,cm,arm\\n61,170,a\\n83,181,a\\n72,166,b\\n90,192,b\\n")
    >>> propose_columns(table, ("cm",)).group
    'arm'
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
    proposed = likely_samples(without(table, taken))
    if column is None:
        return proposed
    groups = [proposed.group, *without(table, taken).group_columns]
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
    if group := selection.columns[0] if selection.across else selection.group:
        return list(io.group_labels(table, group))
    return list(selection.counts or selection.columns)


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
