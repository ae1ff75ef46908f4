"""The top of the IMS page: the screening as it runs, and the ways to pick a slice from it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from divcore.figures.ims_map import heat_map, quality_chart
from divcore.ims.raster import LAYERS, Raster, raster
from divcore.ims.result import Screening
from divcore.ims.screening import begin, screen_in_steps
from divcore.ims.settings import Settings
from divcore.parallel.background import Background
from divcore.ui import jobs
from divcore.ui.display import literal, show_chart, show_notes, show_table, show_verdict
from divcore.ui.ims_controls import Request
from divcore.ui.memory import remember

_PICKED = "ims.picked"
# A screening goes on this long while its user looks at another page.
_LEASE_SECONDS = 120.0
_LIST_ROWS, _ROW_PIXELS = 9, 28
_EXAMPLE = (
    "Simulated data: seven compounds, and three spectra hit by electrical interference. "
    "Open your own file in the sidebar."
)


def job_for(request: Request) -> Background[Screening]:
    """The session's screening. Every visitor starts from one example, which is screened once."""

    def start() -> Background[Screening]:
        first = begin(request.spectrogram, request.settings, request.model)
        return Background(
            screen_in_steps, first, lease=_LEASE_SECONDS, share=lambda s: len(s.checks) / s.total
        )

    if request.is_example and request.model is None and request.settings == Settings():
        return jobs.shared("The opening IMS example", start)
    return remember("ims.job", request.key, start)


def picked(result: Screening, request: Request, *, running: bool) -> int | None:
    """The number of the slice that the user picked; failing that, the worst once all are in."""
    owner, index = st.session_state.get(_PICKED, (None, None))
    if owner == (request.file, request.settings.along) and index in result.table.index:
        return int(index)
    return None if running or result.worst.empty else int(result.worst.index[0])


def pick(request: Request, index: int) -> None:
    st.session_state[_PICKED] = (request.file, request.settings.along), index


def show_overview(
    job: Background[Screening], state: jobs.State, request: Request, unit: str, layer: str
) -> None:
    """The verdict and both charts. While the job runs they redraw alone, and then the page does."""
    status, running = st.container(), state == "running"
    left, right = st.columns(2, gap="medium")
    # The data do not change, and redrawing them at every step would take the cores from the fits.
    still = running and layer == "Data"
    if still:
        with left:
            result = replace(job.latest, checks=())
            shown = _raster(result, request, layer)
            index = picked(job.latest, request, running=True)
            show_chart(heat_map(result, shown, unit, index, clickable=False), "ims_map")

    def overview(result: Screening) -> None:
        index = picked(result, request, running=running)
        with status:
            _show_status(result, state, job.seconds_left, request)
        if not still:
            with left:
                figure = heat_map(result, _raster(result, request, layer), unit, index)
                _show_clickable(figure, "ims_map", request)
        with right:
            _show_clickable(quality_chart(result, unit, index), "ims_quality", request)

    jobs.follow(job, state, overview)


def _raster(result: Screening, request: Request, layer: str) -> Raster:
    key = request.key, layer, 0 if layer == "Data" else len(result.checks)
    return remember("ims.raster", key, partial(raster, result, layer), keep=len(LAYERS))


def _show_status(
    result: Screening, state: jobs.State, left: float | None, request: Request
) -> None:
    plural, done = result.signal.direction.plural, len(result.checks)
    with st.container(gap="xsmall"):
        if state == "running":
            show_verdict([f"Fitting and testing {result.total:,} {plural}…"])
            row = st.container(horizontal=True, vertical_alignment="bottom")
            row.progress(done / result.total, _progress(left, done, result.total))
            with row:
                jobs.stop_button()
        else:
            show_verdict(result.sentences())
        about = " ".join(request.spectrogram.sentences())
        fits = f" {result.window()}" + " They come from your upload." * result.supplied
        st.caption((_EXAMPLE if request.is_example else literal(about)) + fits)
        show_notes(request.spectrogram.notes if state == "running" else result.notes)
        if state == "stopped":
            jobs.go_on_button()


def _progress(left: float | None, done: int, total: int) -> str:
    if done == total:
        return "Shuffling further where p-values are smallest"
    return f"{done:,} done" + (f", about {np.ceil(left):,.0f} s to go" if left else "")


def _show_clickable(figure: go.Figure, key: str, request: Request) -> None:
    def clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            pick(request, int(point["customdata"]))
            st.session_state["ims.clicked"] = True

    show_chart(figure, key, on_select=clicked, selection_mode="points")
    # A click reruns only this fragment, and the slice is drawn outside it.
    if st.session_state.pop("ims.clicked", False):
        st.rerun()


def list_size(rows: int) -> dict[str, Any]:
    """Options for a compact ``st.dataframe`` with room for so many rows."""
    return {"height": rows * _ROW_PIXELS + 36, "row_height": _ROW_PIXELS}


def show_lists(result: Screening, request: Request) -> None:
    """The worst-first list, in which a click picks a slice, and the two-by-two table."""
    _show_worst(result, request)
    note = "Counts of fits, with what chance would give if every model were true."
    show_table("Where the two tests agree", result.two_by_two(), note)


def _show_worst(result: Screening, request: Request) -> None:
    direction, rows = result.signal.direction, result.worst.reset_index()
    columns = {
        direction.key: ("No.", "%d"),
        direction.position: (f"At ({direction.position_unit})", "%.2f"),
        "hellinger_distance": ("Distance", "%.3f"),
        "pvalue_divergence": ("p", "%.2g"),
        "pvalue_divergence_adjusted": ("Adjusted", "%.2g"),
        "pvalue_ad": ("p (AD)", "%.2g"),
    }
    config = {name: st.column_config.NumberColumn(t, format=f) for name, (t, f) in columns.items()}

    rows["mark"], marked = np.where(rows["misfit"], "▲", ""), bool(rows["misfit"].any())

    def clicked() -> None:
        for row, _ in st.session_state["ims_worst"].selection.cells:
            pick(request, int(rows[direction.key][row]))

    with st.container(gap="xxsmall"):
        st.markdown("**Worst fits first**")
        st.dataframe(
            rows[["mark"] * marked + list(columns)],
            hide_index=True,
            column_config=config | {"mark": st.column_config.TextColumn("", width=30)},
            key="ims_worst",
            on_select=clicked,
            selection_mode="single-cell",
            **list_size(min(len(rows), _LIST_ROWS)),
        )
        st.caption(
            "Click a row to pick it. "
            + "▲ marks a misfit. " * marked
            + "p is the divergence test's, then adjusted for the number of fits. "
            "AD is Anderson-Darling."
        )
