"""A file's raw cells, marked with what the reader made of each row."""

import pandas as pd
import streamlit as st

from divcore import io
from divcore.errors import InputError
from divcore.report.snippet import Call, call
from divcore.ui.display import literal
from divcore.ui.memory import run
from divcore.wording import counted

_TOP_ROWS, _FLAGGED_ROWS, _COLUMNS = 100, 200, 50
_ADVICE = "If this is wrong, change it under “How to read” in the sidebar."
_STYLES = {
    "Header": "font-weight: bold; background-color: rgba(0, 114, 178, 0.18)",
    "Left out": "background-color: rgba(230, 159, 0, 0.22)",
}


def show_import(reading: Call[io.Table], *, unfold: bool = False) -> None:
    """Folded away, unless the reader guessed something or failed."""
    options = dict(reading.options)
    try:
        table = run(reading)
    except InputError:
        name = options.pop("name", "the file")
        _show_unread(call(io.first_rows, *reading.args, **options), name)
        return
    rows, columns = table.frame.shape
    sheet = f", sheet {table.sheet}" if len(table.sheets) > 1 else ""
    title = f"Read from {table.name}{sheet}: {counted(rows, 'row')}, {counted(columns, 'column')}"
    with st.expander(literal(title), unfold or table.preview.guessed, icon=":material/table:"):
        if table.preview.cells:
            _show_cells(marked_rows(table))
            st.caption(_ADVICE)
        else:  # the file has types and no lines
            st.dataframe(table.frame.iloc[:_TOP_ROWS, :_COLUMNS], height=250)


def marked_rows(table: io.Table) -> pd.DataFrame:
    """The first, the last and the left-out rows by line, each with what it was read as."""
    preview, known = table.preview, sorted(table.preview.cells)
    flagged = [line for line in known if line in preview.left_out][:_FLAGGED_ROWS]
    lines = sorted({*known[:_TOP_ROWS], *flagged, *known[-5:], preview.header or known[0]})
    frame = _frame({line: preview.cells[line] for line in lines})
    used = set(table.lines[table.lines.isin(lines)])

    def role(line: int) -> str:
        if line in preview.left_out:
            return f"Left out: line {preview.left_out[line]}"
        return "Header" if line == preview.header else "Data" if line in used else ""

    frame.insert(0, "Read as", [role(line) for line in lines])
    return frame


def _show_unread(first_rows: Call[dict[int, list[str]]], name: str) -> None:
    try:
        rows = run(first_rows)
    except InputError:  # there are no cells, and the page says why
        return
    with st.expander(literal(f"The first lines of {name}"), True, icon=":material/table:"):
        st.dataframe(_frame(rows), height=_height(len(rows)))
        st.caption("Say how to read them under “How to read” in the sidebar.")


def _frame(rows: dict[int, list[str]]) -> pd.DataFrame:
    cells = [[cell[:200] for cell in row[:_COLUMNS]] for row in rows.values()]
    frame = pd.DataFrame(cells, pd.Index(list(rows), name="Line"), dtype="str").fillna("")
    return frame.rename(columns=lambda place: f"Column {place + 1}")


def _show_cells(frame: pd.DataFrame) -> None:
    def style(row: pd.Series) -> list[str]:
        return [_STYLES.get(row["Read as"].partition(":")[0], "")] * len(row)

    st.dataframe(frame.style.apply(style, axis=1), height=_height(len(frame)), row_height=26)


def _height(rows: int) -> int:
    return min(38 + 26 * rows, 330)
