"""What users take with them: files, a methods paragraph and code."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import TypeVar

import streamlit as st

from divcore.results import Result
from divcore.ui.controls import KEPT
from divcore.ui.display import IMAGE_FORMAT, literal

R = TypeVar("R", bound=Result)

_LONGEST_SHOWN_CODE = 4000
_MEDIA = {
    ".html": "text/html",
    ".csv": "text/csv",
    ".json": "application/json",
    ".py": "text/plain",
}


def show_downloads(files: Mapping[str, tuple[str, Callable[[], str | bytes]]]) -> None:
    """A button for each label, from its file name and a function that runs on a click.

    The functions run outside the script, so they must not read the session state.
    """
    row = st.container(horizontal=True, vertical_alignment="center")
    for label, (name, content) in files.items():
        media = _MEDIA[PurePath(name).suffix]
        row.download_button(
            label, content, name, media, on_click="ignore", icon=":material/download:"
        )
    row.segmented_control(
        "Chart format",
        ["SVG", "PNG"],
        default="SVG",
        required=True,
        format_func="Charts as {}".format,
        key=IMAGE_FORMAT,
        label_visibility="collapsed",
        **KEPT,
    )
    row.caption("The camera in a chart's toolbar saves it.")


def show_methods(result: R, methods: Callable[[R], str], references: Iterable[str]) -> None:
    """Words to quote, which are written only once they are unfolded."""
    words = st.expander("Methods and result, in words for a paper", key="words", on_change="rerun")
    if words.open:
        words.markdown(literal(methods(result)))
        words.markdown(literal(" ".join(result.sentences())))
        words.caption("\n\n".join(references))


def show_code(code: str) -> None:
    """The snippet that gives the page's numbers."""
    python = st.expander("The same numbers in Python", key="python", on_change="rerun")
    if python.open and len(code) <= _LONGEST_SHOWN_CODE:
        python.code(code, wrap_lines=True)
    elif python.open:
        python.caption("The code holds your values and is long. Save it with the Python button.")
