"""Uploaded and pasted tables, which survive a page switch."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

import streamlit as st

from divcore import io
from divcore.errors import InputError
from divcore.io.options import SEPARATORS
from divcore.options import line_numbers
from divcore.report.snippet import Call, File, call
from divcore.ui.controls import KEPT
from divcore.ui.display import literal
from divcore.ui.memory import run
from divcore.wording import quoted

_UPLOADED = "uploaded"
_LOST = (
    "The file that was here is gone, so please upload it again. To keep it private, a file does "
    "not outlast a reload or a long disconnection, and is never part of a link."
)
_ENCODINGS = ["utf-8", "utf-16", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254"]
_ENCODINGS += ["cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]
_WORDS = {
    "below": ("Words for below the limit", "BDL, ND"),
    "above": ("Words for above the limit", "Undetermined"),
    "missing": ("Words for missing", "lost, not done"),
}
# For each option of the reader, its label, its choices and its help. The first choice is None.
_MENUS: dict[str, tuple[str, dict[str, Any], str | None]] = {
    "header": ("Header", {"Automatic": None, "Names": True, "None": False}, None),
    "separator": ("Separator", {"Automatic": None} | {n.title(): n for n in SEPARATORS}, None),
    "encoding": (
        "Encoding",
        {"Automatic": None} | {name: name for name in _ENCODINGS},
        "cp1252 is Western, cp1250 Central European, cp1251 Cyrillic, cp1253 Greek, cp1254 "
        "Turkish, cp1255 Hebrew, cp1256 Arabic, cp932 Japanese, cp949 Korean, and gb18030 and "
        "big5 are Chinese.",
    ),
    "decimal": ("Decimal mark", {"Automatic": None, "Point": ".", "Comma": ","}, None),
    "day_first": (
        "Order of dates",
        {"Automatic": None, "Day first": True, "Month first": False},
        None,
    ),
    "minutes_first": (
        "Times such as 26:13",
        {"Automatic": None, "Hours and minutes": False, "Minutes and seconds": True},
        None,
    ),
    "suspects": (
        "Suspect values",
        {"Ask": None, "Drop": "drop", "Keep": "keep"},
        "Codes for a missing value, such as -999, and totals that have no label.",
    ),
}


def upload(label: str, key: str, *, help: str | None = None) -> File | None:
    """A file uploader. Streamlit's own empties on a page switch, so the file is kept beside it."""
    widget, kept = uploader_key(key), f"{key}.file"

    def keep() -> None:
        chosen = st.session_state[widget]
        st.session_state[kept] = chosen and File(chosen.name, chosen.file_id, chosen.getvalue())

    with st.container():
        chosen = st.file_uploader(label, key=widget, on_change=keep, help=help)
        file: File | None = st.session_state.get(kept)
        if file and not chosen:
            row = st.container(horizontal=True, vertical_alignment="center")
            row.caption(f":material/description: {literal(file.name)}")
            cleared = ({kept: None},)
            row.button("Clear", key=f"{key}.clear", on_click=st.session_state.update, args=cleared)
        warn_if_lost(kept)
    return file


def uploader_key(key: str) -> str:
    """A key of the session's own, or the browser would go on showing an ended session's file."""
    return f"{key}.widget.{st.session_state.setdefault('uploads.session', uuid4().hex)}"


def warn_if_lost(kept: str) -> None:
    """Note in the address that the session holds files under this key, though not their names.

    A session that finds the note and never had that key has lost the files, and says so.
    """
    noted = st.query_params.get_all(_UPLOADED)
    if kept not in st.session_state and kept in noted:
        st.warning(_LOST)
    elif bool(st.session_state.get(kept)) != (kept in noted):
        st.query_params[_UPLOADED] = sorted({*noted} ^ {kept})


def table_call(
    source: File | bytes, key: str, *, name: str | None = None, one_sample: bool = False
) -> Call[io.Table]:
    """Controls for how to read a file or pasted text, and the call that reads it."""
    sheet = None
    if isinstance(source, File):
        # A new file starts from the automatic settings again.
        name, key, sheets = source.name, f"{key}.{source.key}", tuple[str, ...]()
        with suppress(InputError):  # reading the table will say what is wrong
            sheets = run(call(io.sheet_names, source))
        if len(sheets) > 1:
            hint = "The first with data"
            sheet = st.selectbox(
                "Sheet", sheets, None, key=f"{key}.sheet", placeholder=hint, **KEPT
            )
    with st.expander(f"How to read {literal(str(name))}"):
        options = _reading_options(key)
    one = one_sample or None
    return call(io.load_table, source, name=name, one_sample=one, sheet=sheet, **options)


def read_each(readings: Sequence[Call[io.Table]]) -> None:
    """Read the tables. If there are two, an error says which one it is about."""
    for reading in readings:
        name = quoted(dict(reading.options)["name"])
        try:
            with st.spinner(f"Reading {literal(name)}"):
                run(reading)
        except InputError as error:
            if len(readings) == 1:
                raise
            place = "first" if reading is readings[0] else "second"
            raise InputError(f"The {place} file, {name}: {error}") from None


def _reading_options(key: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    rows = {"header_row": "Header row", "last_row": "Last row"}
    for name, label in rows.items():
        options[name] = st.number_input(
            label, 1, 2**30, None, key=f"{key}.{name}", placeholder="Automatic", **KEPT
        )
    lists = {"skip_rows": "Lines to leave out", "keep_rows": "Left-out lines to restore"}
    texts = {
        name: st.text_input(label, key=f"{key}.{name}", placeholder="5, 12-14", **KEPT)
        for name, label in lists.items()
    }
    for name, (label, example) in _WORDS.items():
        words = st.text_input(label, key=f"{key}.{name}", placeholder=f"Such as {example}", **KEPT)
        options[name] = tuple(filter(None, map(str.strip, words.split(",")))) or None
    for name, (label, choices, hint) in _MENUS.items():
        options[name] = choices[
            st.selectbox(label, choices, key=f"{key}.{name}", help=hint, **KEPT)
        ]
    return options | {name: line_numbers(text) or None for name, text in texts.items()}
