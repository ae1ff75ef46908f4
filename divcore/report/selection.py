"""The call that takes the samples from tables, so that a page, a command and a script agree."""

from collections.abc import Sequence
from typing import Any

from divcore import io
from divcore.layouts.choices import DesignColumns, Selection
from divcore.layouts.several import all_columns, all_groups
from divcore.layouts.tables import COUNT, LEVEL, SAMPLE, in_order, stack_counts, with_design
from divcore.report.snippet import Call, call

Reading = io.Table | Call[io.Table]


def samples_call(
    readings: Sequence[Reading], selection: Selection, design: DesignColumns, levels: Sequence[str]
) -> Call[Any]:
    """A call that gives a ``Pair``, or a ``SampleSet`` if no two of several samples are chosen.

    ``levels`` is the order of values that are text.
    """
    columns, group, counts = selection.columns, selection.group, selection.counts
    if readings[1:]:
        return _from_files(readings, selection, design, levels)
    (table,) = readings
    if selection.across:
        table = call(stack_counts, table, *columns, *counts, into=LEVEL)
        columns, group, counts = (LEVEL,), columns[0], (COUNT,)
    elif counts and not group:
        table, group, counts = call(stack_counts, table, *columns, *counts), SAMPLE, (COUNT,)
    for column in columns if levels else ():
        table = call(in_order, table, column, tuple(levels))
    table = _designed(table, design, counts[0] if counts else None, group)
    if not group:
        chosen = selection.chosen or columns
        return call(io.from_columns if len(chosen) == 2 else all_columns, table, *chosen)
    if selection.chosen:
        return call(io.from_groups, table, *columns, group, *selection.chosen)
    return call(all_groups, table, *columns, group)


def _from_files(
    readings: Sequence[Reading], selection: Selection, design: DesignColumns, levels: Sequence[str]
) -> Call[Any]:
    tables = []
    for side, (table, column) in enumerate(zip(readings, selection.columns, strict=True)):
        table = call(in_order, table, column, tuple(levels)) if levels else table
        count = selection.counts[side] if selection.counts else None
        tables.append(_designed(table, design, count, None, "xy"[side] if design.nested else None))
    return call(io.from_tables, *tables, *selection.columns)


def _designed(
    table: Reading,
    design: DesignColumns,
    count: str | None,
    group: str | None,
    own: str | None = None,
) -> Reading:
    options = {"subject": design.subject, "strata": design.strata, "count": count}
    if not (design.paired or any(options.values())):
        return table
    within = group if design.paired or design.nested else None
    return call(with_design, table, **options, paired=design.paired or None, within=within, own=own)
