"""The lower half of the IMS page: the picked slice, and the exports."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from divcore.figures.ims_slice import slice_charts
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.ims.inspection import Inspection
from divcore.ims.result import Screening
from divcore.report import ims as exports
from divcore.report.data import csv_bytes, json_text
from divcore.results import capitalised, number
from divcore.ui.display import input_errors, literal, show_chart, show_notes, show_table
from divcore.ui.downloads import show_downloads
from divcore.ui.ims_controls import Request
from divcore.ui.ims_overview import pick
from divcore.ui.memory import remember


def show_slice(result: Screening, request: Request, index: int, unit: str) -> Inspection | None:
    """The slice with its model and tests, unless it has none."""
    left, right = st.columns(2, gap="medium")
    with left:
        _slider(result, request, index)
    with right:
        count = _components(result, request, index)
    with input_errors():
        key = (request.key, index, count)
        shown = remember("ims.slice", (key, result.finished), lambda: result.inspect(index, count))
        with st.container(key="picked", gap="xxsmall"):
            first, *rest = shown.sentences()
            st.markdown(f"**{literal(first)}** {literal(' '.join(rest))}")
            show_notes(shown.notes)
        charts = remember("ims.charts", (key, unit), lambda: slice_charts(shown, unit))
        cells = [cell for _ in range(2) for cell in st.columns(2, gap="medium")]
        for (name, figure), cell in zip(charts.items(), cells, strict=True):
            with cell:
                show_chart(figure, f"ims_{name}")
        if not shown.peaks.empty:
            note = "Width is at half height. Tailing is too broad to be one compound."
            show_table("Components", shown.component_table(unit), note)
        return shown
    return None


def _slider(result: Screening, request: Request, index: int) -> None:
    direction, positions = result.signal.direction, result.signal.positions
    if result.total < 2:
        return
    st.session_state["ims.slider"] = index
    st.select_slider(
        f"{capitalised(direction.noun)} to look at",
        result.signal.indices[:: result.settings.every].tolist(),
        format_func=lambda i: f"{i}, at {number(float(positions[i]), 4)} {direction.position_unit}",
        key="ims.slider",
        on_change=lambda: pick(request, st.session_state["ims.slider"]),
    )


def _components(result: Screening, request: Request, index: int) -> int | None:
    """The number of components to refit with; None while it is that of the screening."""
    own = int(result.table["n_components"].fillna(0)[index])
    count = st.number_input(
        "Components (change to refit)",
        1,
        max(MAX_COMPONENTS, own),
        own or None,
        key=f"ims.components.{hash((request.key, index))}",
    )
    return None if count == own else count


def show_exports(result: Screening, shown: Inspection | None, unit: str) -> None:
    """The tables, the report with the picked slice in it, and the methods paragraph."""
    st.markdown("**Take it with you**")
    source, place = result.signal.spectrogram, st.container()
    private = "Include the file's whole header, which may name an operator or a patient"
    whole = bool(source.header) and st.checkbox(private, key="ims.header")
    stem = PurePath(source.name.removesuffix(".gz")).stem
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report": (
            "report.html",
            lambda: exports.html(result, shown, unit=unit, whole_header=whole),
        ),
        "Peaks": ("peaks.csv", lambda: csv_bytes(result.peaks)),
        "Test results": ("results.csv", lambda: csv_bytes(exports.results_table(result))),
        "JSON": ("results.json", lambda: json_text(exports.record(result, whole_header=whole))),
    }
    with place:
        show_downloads({label: (f"{stem}-{name}", make) for label, (name, make) in files.items()})
    with st.expander("Methods, in words for a paper"):
        st.markdown(literal(exports.methods(result)))
        st.caption("\n\n".join(exports.REFERENCES))
