"""Controls that say where the two samples are in one table or two."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from divcore import io
from divcore.data.samples import Pair
from divcore.errors import InputError
from divcore.io.table import no_numbers
from divcore.report.snippet import Call, call
from divcore.ui.controls import KEPT
from divcore.ui.memory import run

T = TypeVar("T")

_LAYOUTS = {"long": "Values and groups", "wide": "Two columns"}
_MOST_GROUPS = 500
# Labels are read without surrounding spaces, so no group can have this one.
_REST = " (all the others)"


def one_table(reading: Call[io.Table], key: str) -> Call[Pair]:
    """Two groups or two columns, starting from the likely ones."""
    table = run(reading)
    numeric, key = _numeric(table), table_key(key, table)
    guess, doubt = _guess(call(io.propose, reading))
    if doubt and table.frame.shape[1] == 1:
        raise doubt
    # Without a proposal nothing is compared until the user says how the table is laid out.
    label = _menu(
        "Layout", list(_LAYOUTS.values()), guess and _LAYOUTS[guess.kind], f"{key}.layout", doubt
    )
    if label == _LAYOUTS["wide"]:
        likely = guess if guess and guess.kind == "wide" else None
        x = _menu("First sample", numeric, likely and likely.x, f"{key}.x")
        others = [name for name in numeric if name != x] or numeric
        y = _menu("Second sample", others, likely and likely.y, f"{key}.y")
        return call(io.from_columns, reading, x, y)

    values, doubt = _guess(call(io.likely_column, reading))
    column = _menu("Values", numeric, (guess and guess.column) or values, f"{key}.column", doubt)
    names = dict.fromkeys([*table.group_columns, *table.frame.columns])
    others = [name for name in names if name != column]
    group = _menu("Groups", others, guess and guess.group, f"{key}.group")
    likely = guess if guess and guess.group == group else None
    return call(io.from_groups, reading, column, group, *group_menus(reading, group, likely, key))


def two_tables(first: Call[io.Table], second: Call[io.Table], key: str) -> Call[Pair]:
    """A column from each table, by default the same one."""
    columns: list[str | None] = []
    for reading, label in ((first, "first"), (second, "second")):
        table = run(reading)
        numeric = _numeric(table)
        likely, doubt = _guess(call(io.likely_column, reading))
        if columns and columns[0] in numeric and columns[0] not in table.unnamed:
            likely = columns[0]
        name = f"{table_key(key, table)}.{label}.{likely}"
        if len(numeric) > 1 or likely is None:
            likely = _menu(f"Column in the {label} file", numeric, likely, name, doubt)
        columns.append(likely)
    return call(io.from_tables, first, second, *columns)


def group_menus(
    reading: Call[io.Table], group: str, likely: io.Layout | None, key: str
) -> tuple[str | None, ...]:
    """Which two groups to compare; nothing to ask if there are no more."""
    counts = run(call(io.group_labels, reading, group))
    if len(counts) <= 2:
        return ()
    if len(counts) > _MOST_GROUPS:
        raise InputError(
            f"“{group}” has {len(counts):,} different values. Choose a column of groups."
        )
    key = f"{key}.{group}"
    x = _menu("First group", list(counts), likely and likely.x, f"{key}.first")
    others = [*(label for label in counts if label != x), _REST]
    y = _menu("Second group", others, likely and likely.y, f"{key}.second")
    return x, None if y == _REST else y


def _menu(
    label: str, options: Sequence[str], likely: object, key: str, doubt: InputError | None = None
) -> str:
    """A menu that starts on the likely option or, given a ``doubt``, empty and raising it."""
    # While a file is being replaced the browser can fall back on a menu's default, so the
    # default follows the user's choice.
    known = [option for option in (st.session_state.get(key), likely) if option in options]
    index = options.index(known[0]) if known else None if doubt else 0
    chosen = st.selectbox(label, options, index, key=key, **KEPT)
    if chosen is None:
        raise doubt or InputError(f"Choose an option under “{label}”.")
    return str(chosen)


def _numeric(table: io.Table) -> Sequence[str]:
    if not table.value_columns:
        raise no_numbers(list(table.frame.columns), len(table.frame))
    return table.value_columns


def _guess(question: Call[T]) -> tuple[T | None, InputError | None]:
    """The reader's proposal, or else its reason for making none."""
    try:
        return run(question), None
    except InputError as error:
        return None, error


def table_key(key: str, table: io.Table) -> str:
    """Choices carry over to another table only if it has the same columns."""
    return f"{key}.{hash(tuple(table.frame.columns))}"
