"""Uploaded and pasted tables, which survive a page switch."""

import streamlit as st

from divcore import io
from divcore.errors import InputError
from divcore.report.snippet import Call, File, call
from divcore.ui.controls import KEPT
from divcore.ui.display import literal
from divcore.ui.memory import remember, run
from divcore.wording import counted

_DECIMALS = {"Automatic": None, "Point": ".", "Comma": ","}
_HEADERS = {"Automatic": None, "Names": True, "Values": False}
_SUSPECTS = {"Ask": None, "Drop": "drop", "Keep": "keep"}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 50


def upload(label: str, key: str, *, help: str | None = None) -> File | None:
    """A file uploader. Streamlit's own empties on a page switch, so the file is kept beside it."""
    widget, kept = f"{key}.widget", f"{key}.file"

    def keep() -> None:
        chosen = st.session_state[widget]
        st.session_state[kept] = chosen and File(chosen.name, chosen.file_id, chosen.getvalue())

    chosen = st.file_uploader(label, key=widget, on_change=keep, help=help)
    file: File | None = st.session_state.get(kept)
    if file and not chosen:
        row = st.container(horizontal=True, vertical_alignment="center")
        row.caption(f":material/description: {literal(file.name)}")
        row.button("Clear", key=f"{key}.clear", on_click=st.session_state.pop, args=(kept,))
    return file


def table_call(
    source: File | bytes, key: str, *, name: str | None = None, one_sample: bool = False
) -> Call[io.Table]:
    """Controls for how to read a file or pasted text, and the call that reads it."""
    sheet = None
    if isinstance(source, File):
        name, content = source.name, source.content
        # A new file starts from the automatic settings again.
        key = f"{key}.{source.key}"
        sheets = remember("sheets", source, lambda: io.sheet_names(content), keep=3)
        if len(sheets) > 1:
            hint = "The first with data"
            sheet = st.selectbox(
                "Sheet", sheets, None, key=f"{key}.sheet", placeholder=hint, **KEPT
            )
    with st.expander(f"How to read {literal(str(name))}"):
        decimal = st.selectbox("Decimal mark", _DECIMALS, key=f"{key}.decimal", **KEPT)
        header = st.selectbox("First row", _HEADERS, key=f"{key}.header", **KEPT)
        hint = "Codes for a missing value, such as -999, and totals that have no label."
        suspects = st.selectbox(
            "Suspect values", _SUSPECTS, key=f"{key}.suspects", help=hint, **KEPT
        )
    options = {"sheet": sheet, "decimal": _DECIMALS[decimal], "header": _HEADERS[header]}
    options["suspects"] = _SUSPECTS[suspects]
    return call(io.load_table, source, name=name, one_sample=one_sample or None, **options)


def show_preview(reading: Call[io.Table]) -> None:
    """The top of a table as it was read, folded away. Nothing, if it cannot be read."""
    try:
        table = run(reading)
    except InputError:
        return
    rows, columns = table.frame.shape
    sheet = f", sheet {table.sheet}" if len(table.sheets) > 1 else ""
    size = f"{counted(rows, 'row')}, {counted(columns, 'column')}"
    with st.expander(literal(f"Read from {table.name}{sheet}: {size}"), icon=":material/table:"):
        st.dataframe(table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS], height=250)
