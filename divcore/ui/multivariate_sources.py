"""Where the Multivariate page's two tables come from."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from divcore import io
from divcore.errors import InputError
from divcore.examples.tables import TABLE_EXAMPLES
from divcore.report.snippet import Call, call
from divcore.table_pairs import TablePair, split_rows, whole_tables
from divcore.ui.controls import IN_URL, KEPT, choice, pick
from divcore.ui.layouts import group_menus, table_key
from divcore.ui.memory import run
from divcore.ui.sources import Source
from divcore.ui.uploads import read_each, table_call, upload

# Names are read without surrounding spaces, so no column can have this one.
_INDEPENDENT = " None: the rows are independent"
_PROMPT = (
    "Upload a file in the sidebar, with a row for each observation and a column of groups. Or "
    "upload one file for each sample, with the same column names."
)


def table_controls() -> Source[TablePair]:
    """The choice of source, and its own controls. Bad input leaves all of them in place."""
    sources = {"Example": _example, "Upload": _upload}
    with st.container():
        return sources[choice("Data", sources, "tables")]()


def _example() -> Source[TablePair]:
    example = TABLE_EXAMPLES[pick("Example", TABLE_EXAMPLES, "table_example")]
    if not example.simulated:
        return Source(call(example.make), example.about)
    seed = st.number_input("Seed of the simulation", 0, 2**32, 0, key="table_seed", **IN_URL)
    return Source(call(example.make, seed), example.about)


def _upload() -> Source[TablePair]:
    files = {
        "rows.first": upload("A file with both samples, or the first", "rows.first"),
        "rows.second": upload("A file with the second sample (optional)", "rows.second"),
    }
    tables: tuple[Call[io.Table], ...] = ()
    try:
        tables = tuple(table_call(file, key) for key, file in files.items() if file)
        read_each(tables)
        return Source(_pair(tables) if tables else None, tables=tables, prompt=_PROMPT)
    except InputError as error:
        return Source(tables=tables, problem=error)


def _pair(readings: tuple[Call[io.Table], ...]) -> Call[TablePair]:
    tables = [run(reading) for reading in readings]
    key = table_key("rows", tables[0])
    columns = list(dict.fromkeys(name for table in tables for name in table.frame.columns))
    if readings[1:]:
        return _with_choices(partial(call, whole_tables, *readings), columns, key)
    likely_first = list(dict.fromkeys([*tables[0].group_columns, *columns]))
    start = 0 if tables[0].group_columns else None
    group = st.selectbox("Groups", likely_first, start, key=f"{key}.group", **KEPT)
    if group is None:
        raise InputError(
            f"“{tables[0].name}” has no clear column of groups. Choose one under “Groups”, or "
            "upload the other sample as a second file."
        )
    chosen = group_menus(readings[0], group, None, key)
    split = partial(call, split_rows, readings[0], group, *chosen)
    return _with_choices(split, [name for name in columns if name != group], f"{key}.{group}")


def _with_choices(
    describe: Callable[..., Call[TablePair]], columns: list[str], key: str
) -> Call[TablePair]:
    """The call with the user's choice of columns and design. The plain pair says what to offer."""
    without = _some("Leave out", columns, f"{key}.without")
    plain = run(describe(without=without))
    ids = [name for name in columns if name in plain.row_ids and name not in (without or ())]
    keep = _some("Compare these IDs too", ids, f"{key}.keep") if ids else None
    return describe(without=without, keep=keep, **_design(plain, columns, key))


def _design(pair: TablePair, columns: list[str], key: str) -> dict[str, Any]:
    """Where a column may name subjects, the menu starts empty, so that the user has to choose."""
    likely = [name for name in columns if name in pair.likely_subjects]
    with st.expander("Subjects and strata", expanded=bool(likely)):
        subject = st.selectbox(
            "Subjects",
            [_INDEPENDENT, *dict.fromkeys([*likely, *columns])],
            None if likely else 0,
            key=f"{key}.subject.{bool(likely)}",
            help="The column that says whose row it is, for pairs, repeated measures and clusters.",
            **KEPT,
        )
        own = subject in columns and st.checkbox(
            "Each sample has subjects of its own",
            key=f"{key}.own",
            help="For files in which mouse 1 of one group is not mouse 1 of another.",
            **KEPT,
        )
        strata = st.selectbox(
            "Strata",
            columns,
            None,
            key=f"{key}.strata",
            placeholder="None",
            help="A column of sites or batches. Rows are compared only within each.",
            **KEPT,
        )
    if subject == _INDEPENDENT:
        return {"strata": strata, "independent": True if likely else None}
    return {"subject": subject, "strata": strata, "independent": own or None}


def _some(label: str, columns: list[str], key: str) -> tuple[str, ...] | None:
    return tuple(st.multiselect(label, columns, key=key, placeholder="None", **KEPT)) or None
