"""Where the Multivariate page's two tables come from."""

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
    table = run(readings[0])
    key, columns = table_key("rows", table), list(table.frame.columns)
    if readings[1:]:
        return call(whole_tables, *readings, without=_left_out(columns, key))
    likely_first = list(dict.fromkeys([*table.group_columns, *columns]))
    start = 0 if table.group_columns else None
    group = st.selectbox("Groups", likely_first, start, key=f"{key}.group", **KEPT)
    if group is None:
        raise InputError(
            f"“{table.name}” has no clear column of groups. Choose one under “Groups”, or upload "
            "the other sample as a second file."
        )
    chosen = group_menus(readings[0], group, None, key)
    without = _left_out([name for name in columns if name != group], f"{key}.{group}")
    return call(split_rows, readings[0], group, *chosen, without=without)


def _left_out(columns: list[str], key: str) -> tuple[str, ...] | None:
    chosen = st.multiselect("Leave out", columns, key=f"{key}.without", placeholder="None", **KEPT)
    return tuple(chosen) or None
