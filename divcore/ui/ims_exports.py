"""The downloads at the foot of the IMS page."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from divcore.ims import Spectrogram
from divcore.report.export import Report
from divcore.ui.downloads import show_downloads, show_methods


def show_ims_exports(source: Spectrogram, make_report: Callable[[bool], Report[Any]]) -> None:
    """The files and the methods paragraph of a report, made with or without the whole header."""
    st.markdown("**Take it with you**")
    place = st.container()
    private = "Include the file's whole header, which may name an operator or a patient"
    report = make_report(bool(source.header) and st.checkbox(private, key="ims.header"))
    stem = PurePath(source.name.removesuffix(".gz")).stem
    with place:
        show_downloads({f"{stem}-{name}": file for name, file in report.files().items()})
    show_methods(report)
