"""Controls that say where the two samples are in one table or two."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from divcore import io
from divcore.errors import InputError
from divcore.report.snippet import Call, call
from divcore.ui.controls import KEPT
from divcore.ui.memory import run

_LAYOUTS = {"long": "Values and groups", "wide": "Two columns"}
_MOST_GROUPS = 500


def one_table(reading: Call[io.Table], key: str) -> Call[io.Pair]:
    """Two groups or two columns, starting from the likely ones."""
    table = run(reading)
    numeric, key = _numeric(table), _keyed(key, table)
    # A lone column can only be one sample, and the proposal's error says what to add.
    guess = run(call(io.propose, reading)) if table.frame.shape[1] == 1 else None
    with suppress(InputError):
        guess = run(call(io.propose, reading))
    kinds = list(_LAYOUTS)
    index = kinds.index(guess.kind) if guess else 0
    kind = st.radio("Layout", kinds, index, _LAYOUTS.__getitem__, f"{key}.layout", **KEPT)
    if kind == "wide":
        likely = guess if guess and guess.kind == "wide" else None
        x = _menu("First sample", numeric, likely and likely.x, f"{key}.x")
        others = [name for name in numeric if name != x] or numeric
        y = _menu("Second sample", others, likely and likely.y, f"{key}.y")
        return call(io.from_columns, reading, x, y)

    column = _menu("Values", numeric, guess.column if guess else _likely(reading), f"{key}.column")
    names = dict.fromkeys([*table.group_columns, *table.frame.columns])
    others = [name for name in names if name != column]
    group = _menu("Groups", others, guess and guess.group, f"{key}.group")
    likely = guess if guess and guess.group == group else None
    return call(io.from_groups, reading, column, group, *_groups(reading, group, likely, key))


def two_tables(first: Call[io.Table], second: Call[io.Table], key: str) -> Call[io.Pair]:
    """A column from each table, by default the same one."""
    columns: list[str | None] = []
    for reading, label in ((first, "first"), (second, "second")):
        table = run(reading)
        numeric = _numeric(table)
        same = columns and columns[0] in numeric and columns[0] not in table.unnamed
        likely = columns[0] if same else _likely(reading)
        name = f"{_keyed(key, table)}.{label}.{likely}"
        if len(numeric) > 1:
            likely = _menu(f"Column in the {label} file", numeric, likely, name)
        columns.append(likely)
    return call(io.from_tables, first, second, *columns)


def _groups(
    reading: Call[io.Table], group: str, likely: io.Layout | None, key: str
) -> tuple[str | None, ...]:
    counts = run(call(io.group_labels, reading, group))
    if len(counts) <= 2:
        return ()
    if len(counts) > _MOST_GROUPS:
        raise InputError(
            f"“{group}” has {len(counts):,} different values. Choose a column of groups."
        )
    key = f"{key}.{group}"
    x = _menu("First group", list(counts), likely and likely.x, f"{key}.first")
    others: list[str | None] = [*(label for label in counts if label != x), None]
    index = others.index(likely.y) if likely and likely.y in others else 0
    y = st.selectbox(
        "Second group",
        range(len(others)),
        index,
        lambda position: others[position] or "(all the others)",
        f"{key}.{x}.second",
        **KEPT,
    )
    return x, others[y]


def _menu(label: str, options: Sequence[str], likely: object, key: str) -> str:
    index = options.index(likely) if likely in options else 0
    return str(st.selectbox(label, options, index, key=key, **KEPT))


def _numeric(table: io.Table) -> Sequence[str]:
    if not table.numeric_columns:
        raise InputError(f"“{table.name}” has no column of numbers.")
    return table.numeric_columns


def _likely(reading: Call[io.Table]) -> str | None:
    with suppress(InputError):
        return run(call(io.likely_column, reading))
    return None


def _keyed(key: str, table: io.Table) -> str:
    """Choices carry over to another table only if it has the same columns."""
    return f"{key}.{hash(tuple(table.frame.columns))}"
