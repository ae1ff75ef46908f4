"""Buttons that save a result."""

from collections.abc import Callable, Mapping
from pathlib import PurePath

import streamlit as st

from divcore.ui.display import IMAGE_FORMAT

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
        persist_state="session",
        label_visibility="collapsed",
    )
    row.caption("The camera in a chart's toolbar saves it.")
