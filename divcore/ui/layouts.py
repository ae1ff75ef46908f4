"""Controls that say where the samples are in one table or two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import streamlit as st

from divcore import io
from divcore.data.samples import Pair
from divcore.errors import InputError
from divcore.io.table import no_numbers
from divcore.layouts.choices import Choices, DesignColumns, Question, Selection
from divcore.layouts.columns import propose_columns, propose_in_files, sample_names
from divcore.layouts.design import propose_design
from divcore.layouts.guessing import likely_values
from divcore.layouts.levels import comparable_columns, level_order
from divcore.report.selection import samples_call
from divcore.report.snippet import Call, call
from divcore.ui.controls import IN_URL, KEPT
from divcore.ui.design_controls import design_controls, design_key
from divcore.ui.memory import run
from divcore.univariate.groups.pooled_groups import MAX_GROUPS

T = TypeVar("T")

_LONG, _WIDE, _SEVERAL = "Values and groups", "Two columns", "Several columns"
_MOST_LISTED = 500
# Labels are read without surrounding spaces, so no group can have one of these.
_REST, _ALL = " (all the others)", "All groups "


@dataclass(frozen=True)
class GroupMenus:
    """The menus that open two of several groups. Their keys start with ``key``."""

    key: str
    names: tuple[str, ...]
    in_url: bool = False

    def draw(self, *, rest: bool = False) -> tuple[str | None, ...]:
        """Nothing for all the groups, or else two, where None stands for the ``rest``."""
        kept = IN_URL if self.in_url else KEPT
        x = _menu("First group", [_ALL, *self.names], None, f"{self.key}.first", kept=kept)
        if x == _ALL and not self.in_url:
            return ()
        # A menu writes a value to the URL only if it was on the page before the value was set.
        others = [name for name in self.names if name != x] + ([_REST] if rest else [])
        y = _menu(
            "Second group", others, None, f"{self.key}.second", kept={**kept, "disabled": x == _ALL}
        )
        return () if x == _ALL else (x, None if y == _REST else y)

    def open(self, x: str, y: str) -> None:
        """For a callback: show these two."""
        st.session_state.update({f"{self.key}.first": x, f"{self.key}.second": y})

    def close(self) -> None:
        """For a callback: show all the groups again."""
        st.session_state[f"{self.key}.first"] = _ALL


@dataclass(frozen=True)
class Taken:
    """The call that gives the samples, where they are, and notes on their design."""

    samples: Call[Any]
    selection: Selection
    notes: tuple[str, ...]
    menus: GroupMenus | None


def take_samples(readings: Sequence[Call[io.Table]], key: str, *, several: bool = True) -> Taken:
    """The menus for one table or two, starting from what is likely, and the design's controls."""
    tables, place, menus = [run(reading) for reading in readings], st.container(), None
    choices = design_controls(tables, design_key(key, tables))
    with place:
        if readings[1:]:
            selection = _two_tables(readings, choices, key)
        else:
            key = f"{table_key(key, tables[0])}.{choices.counts}"
            selection = _one_table(readings[0], choices, key)
            selection, menus = _groups(readings[0], selection, key, several=several)
    # A pair of several groups keeps the design that they all show.
    whole = replace(selection, chosen=()) if menus and not choices.paired else selection
    levels, design = run(call(_design, whole, choices, *readings))
    notes = (*filter(None, [selection.reason]), *design.notes)
    return Taken(samples_call(readings, selection, design, levels), selection, notes, menus)


def one_table(reading: Call[io.Table], key: str) -> Call[Pair]:
    """Two groups or two columns, starting from the likely ones."""
    return take_samples([reading], key, several=False).samples


def _design(
    selection: Selection, choices: Choices, *tables: io.Table
) -> tuple[tuple[str, ...], DesignColumns]:
    return level_order(tables, selection), propose_design(tables, selection, choices)


def _one_table(reading: Call[io.Table], choices: Choices, key: str) -> Selection:
    table = run(reading)
    guess, doubt = _guess(call(propose_columns, reading, choices=choices))
    if doubt and (table.frame.shape[1] == 1 or isinstance(doubt, Question) or choices.counts):
        raise doubt
    if guess and guess.counts and (choices.counts or not guess.group):
        label = _LONG
    else:
        # Without a proposal nothing is compared until the user says how the table is laid out.
        likely = guess and (_LONG if guess.group else _SEVERAL if guess.columns[2:] else _WIDE)
        label = _menu("Layout", [_LONG, _WIDE, _SEVERAL], likely, f"{key}.layout", doubt)
    if label == _LONG:
        columns, group = _long(reading, guess, choices, key)
    else:
        numeric = [name for name in _numeric(table) if name not in choices.columns]
        wide = guess.columns if guess and guess.columns[1:] else ()
        columns, group = _wide(numeric, wide, key, several=label == _SEVERAL), None
    return run(call(propose_columns, reading, columns, group, choices))


def _long(
    reading: Call[io.Table], guess: Selection | None, choices: Choices, key: str
) -> tuple[tuple[str, ...], str | None]:
    table, likely = run(reading), guess if guess and not guess.columns[1:] else None
    values, doubt = _guess(call(likely_values, reading, choices.columns))
    values = likely.columns[0] if likely else values
    comparable = dict.fromkeys([*run(call(comparable_columns, reading)), *filter(None, [values])])
    taken = (*choices.columns, *(likely.counts if likely and not likely.group else ()))
    free = [name for name in comparable if name not in taken] or _numeric(table)
    column = _menu("Values", free, values, f"{key}.column", doubt)
    if likely and not likely.group:  # a column of counts for each sample
        return (column,), None
    names = dict.fromkeys([*table.group_columns, *table.frame.columns])
    others = [name for name in names if name not in (column, *choices.columns)]
    return (column,), _menu("Groups", others, likely and likely.group, f"{key}.group")


def _wide(
    numeric: list[str], likely: tuple[str, ...], key: str, *, several: bool
) -> tuple[str, ...]:
    if several:
        start = likely if likely[2:] else numeric[:3]
        chosen = st.multiselect("Samples", numeric, start, key=f"{key}.columns", **KEPT)
        if len(chosen) < 2:
            raise InputError("Choose at least two columns under “Samples”.")
        return tuple(chosen)
    x = _menu("First sample", numeric, likely and likely[0], f"{key}.x")
    others = [name for name in numeric if name != x] or numeric
    return x, _menu("Second sample", others, likely and likely[1], f"{key}.y")


def _groups(
    reading: Call[io.Table], selection: Selection, key: str, *, several: bool
) -> tuple[Selection, GroupMenus | None]:
    """Which of the samples to compare. Up to ``MAX_GROUPS`` start out all together."""
    names = run(call(sample_names, reading, selection))
    labelled = bool(selection.group or selection.counts)
    if len(names) <= 2:
        return replace(selection, chosen=(None, None) if labelled else ()), None
    key = f"{key}.{selection.group}"
    if several and len(names) <= MAX_GROUPS:
        menus = GroupMenus(key, tuple(names))
        return replace(selection, chosen=menus.draw(rest=labelled)), menus
    chosen = _two_menus(names, selection.group or "", None, key, rest=labelled)
    return replace(selection, chosen=chosen), None


def _two_tables(readings: Sequence[Call[io.Table]], choices: Choices, key: str) -> Selection:
    """A column from each table, by default the same one."""
    guess, doubt = _guess(call(_in_files, (None, None), choices, *readings))
    if isinstance(doubt, Question):
        raise doubt
    columns: list[str | None] = []
    for side, (reading, label) in enumerate(zip(readings, ("first", "second"), strict=True)):
        table = run(reading)
        likely, doubt = _guess(call(likely_values, reading, choices.columns))
        likely = guess.columns[side] if guess else likely
        comparable = [*run(call(comparable_columns, reading)), *filter(None, [likely])]
        options = [c for c in dict.fromkeys(comparable) if c not in choices.columns] or _numeric(
            table
        )
        if columns and columns[0] in options and columns[0] not in table.unnamed:
            likely = columns[0]
        name = f"{table_key(key, table)}.{label}.{likely}"
        if len(options) > 1 or likely is None:
            likely = _menu(f"Column in the {label} file", options, likely, name, doubt)
        columns.append(likely)
    return run(call(_in_files, tuple(columns), choices, *readings))


def _in_files(columns: tuple[str | None, ...], choices: Choices, *tables: io.Table) -> Selection:
    return propose_in_files(tables, columns, choices)


def group_menus(
    reading: Call[io.Table], group: str, likely: io.Layout | None, key: str
) -> tuple[str | None, ...]:
    """Which two groups to compare; nothing to ask if there are no more."""
    names = list(run(call(io.group_labels, reading, group)))
    return _two_menus(names, group, likely, f"{key}.{group}", rest=True) if names[2:] else ()


def _two_menus(
    names: list[str], group: str, likely: io.Layout | None, key: str, *, rest: bool
) -> tuple[str | None, ...]:
    if len(names) > _MOST_LISTED:
        raise InputError(
            f"“{group}” has {len(names):,} different values. Choose a column of groups."
        )
    x = _menu("First group", names, likely and likely.x, f"{key}.first")
    others = [name for name in names if name != x] + ([_REST] if rest else [])
    y = _menu("Second group", others, likely and likely.y, f"{key}.second")
    return x, None if y == _REST else y


def _menu(
    label: str,
    options: Sequence[str],
    likely: object,
    key: str,
    doubt: InputError | None = None,
    kept: Mapping[str, Any] = KEPT,
) -> str:
    """A menu that starts on the likely option or, given a ``doubt``, empty and raising it."""
    # While a file is being replaced the browser can fall back on a menu's default, so the
    # default follows the user's choice.
    latest = None if "bind" in kept else st.session_state.get(key)  # A URL leaves defaults out.
    known = [option for option in (latest, likely) if option in options]
    index = options.index(known[0]) if known else None if doubt else 0
    chosen = st.selectbox(label, options, index, key=key, **kept)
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
