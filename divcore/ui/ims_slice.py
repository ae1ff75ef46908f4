"""The lower half of the IMS page: the picked slice, and the exports."""

from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import plotly.graph_objects as go
import streamlit as st

from divcore.figures.ims_slice import slice_charts
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.ims.inspection import Inspection
from divcore.ims.result import Screening
from divcore.report.ims import ScreeningReport
from divcore.ui.display import input_errors, literal, show_chart, show_frame, show_notes
from divcore.ui.downloads import show_downloads, show_methods
from divcore.ui.ims_controls import Request
from divcore.ui.ims_overview import pick
from divcore.ui.memory import remember
from divcore.wording import capitalised, number


class Picked(NamedTuple):
    inspection: Inspection
    charts: dict[str, go.Figure]


def show_fit(result: Screening, request: Request, index: int, unit: str) -> Picked | None:
    """The slice with its model, residual and tests, unless it has no model."""
    wide, narrow = st.columns([3, 2])
    with wide:
        _slider(result, request, index)
    with narrow:
        count = _components(result, request, index)
    with input_errors():
        key = (request.key, index, count)
        shown = remember("ims.slice", (key, result), lambda: result.inspect(index, count))
        with st.container(key="picked", gap="xxsmall"):
            first, *rest = shown.sentences()
            st.markdown(f"**{literal(first)}** {literal(' '.join(rest))}")
            show_notes(shown.notes)
        charts = remember("ims.charts", (key, unit), lambda: slice_charts(shown, unit))
        for name in ("fit", "residual"):
            show_chart(charts[name], f"ims_{name}")
        return Picked(shown, charts)
    return None


def show_components(shown: Inspection, unit: str) -> None:
    note = "Width is at half height. Tailing is too broad to be one compound."
    for title, table in replace(shown, unit=unit).tables().items():
        show_frame(title, table, note, len(table))


def _slider(result: Screening, request: Request, index: int) -> None:
    direction, positions = result.signal.direction, result.signal.positions
    if len(result.checks) < 2:
        return
    st.session_state["ims.slider"] = index
    st.select_slider(
        f"{capitalised(direction.noun)} to look at",
        result.table.index.tolist(),
        format_func=lambda i: f"{i}, at {number(float(positions[i]), 4)} {direction.position_unit}",
        key="ims.slider",
        on_change=lambda: pick(request, st.session_state["ims.slider"]),
    )


def _components(result: Screening, request: Request, index: int) -> int | None:
    """The number of components to refit with; None while it is that of the screening."""
    own = int(result.table["n_components"].fillna(0)[index])
    count = st.number_input(
        "Components in this fit",
        1,
        max(MAX_COMPONENTS, own),
        own or None,
        help="Change it to fit this one again, as a trial.",
        key=f"ims.components.{hash((request.key, index))}",
    )
    return None if count == own else count


def show_ims_exports(result: Screening, shown: Inspection | None, unit: str) -> None:
    """The tables, the report with the picked slice in it, and the methods paragraph."""
    st.markdown("**Take it with you**")
    source, place = result.signal.spectrogram, st.container()
    private = "Include the file's whole header, which may name an operator or a patient"
    whole = bool(source.header) and st.checkbox(private, key="ims.header")
    stem = PurePath(source.name.removesuffix(".gz")).stem
    report = ScreeningReport(result, shown, unit, whole)
    with place:
        show_downloads({f"{stem}-{name}": file for name, file in report.files().items()})
    show_methods(report)
