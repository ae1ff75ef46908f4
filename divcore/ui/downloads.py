"""What users take with them: files, a methods paragraph and code."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import streamlit as st

from divcore.report.export import Download, Report
from divcore.ui.controls import KEPT
from divcore.ui.display import IMAGE_FORMAT, image_format, literal

_LONGEST_SHOWN_CODE = 4000
_MEDIA = {
    ".html": "text/html",
    ".csv": "text/csv",
    ".json": "application/json",
    ".py": "text/plain",
}


def show_exports(report: Report[Any], code: str, script: str, note: str = "") -> None:
    """The downloads with a ``note``, the methods paragraph, and the code in a ``script``."""
    st.markdown("**Take it with you**")
    show_downloads(report.files() | {script: Download("Python", lambda: code)})
    if note:
        st.caption(literal(note))
    show_methods(report)
    _show_code(code)


def show_downloads(files: Mapping[str, Download]) -> None:
    """A button for each file. Its content is made on a click, with no session state to read."""
    row = st.container(horizontal=True, vertical_alignment="center")
    for name, (label, content) in files.items():
        media = _MEDIA[PurePath(name).suffix]
        row.download_button(
            label, content, name, media, on_click="ignore", icon=":material/download:"
        )
    row.segmented_control(
        "Chart format",
        ["SVG", "PNG"],
        default=image_format(),
        required=True,
        format_func="Charts as {}".format,
        key=IMAGE_FORMAT,
        label_visibility="collapsed",
        **KEPT,
    )
    row.caption("The camera in a chart's toolbar saves it.")


def show_methods(report: Report[Any]) -> None:
    """Words to quote, which are written only once they are unfolded."""
    words = st.expander("Methods and result, in words for a paper", key="words", on_change="rerun")
    if words.open:
        words.markdown(literal(report.methods()))
        words.markdown(literal(" ".join(report.result.sentences())))
        words.caption("\n\n".join(report.references))


def _show_code(code: str) -> None:
    """The snippet that gives the page's numbers."""
    python = st.expander("The same numbers in Python", key="python", on_change="rerun")
    if python.open and len(code) <= _LONGEST_SHOWN_CODE:
        python.code(code, wrap_lines=True)
    elif python.open:
        python.caption("The code holds your values and is long. Save it with the Python button.")
