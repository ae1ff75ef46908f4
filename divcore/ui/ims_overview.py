"""The top of the IMS page: the screening as it runs, and the ways to pick a slice from it."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from divcore.figures.ims_map import LAYERS, heat_map, picture, quality_chart
from divcore.ims.job import Job
from divcore.ims.result import Screening
from divcore.ims.screening import screen_in_steps
from divcore.ims.settings import Settings
from divcore.results import capitalised
from divcore.ui.display import literal, show_chart, show_notes, show_table, show_verdict
from divcore.ui.ims_controls import Request
from divcore.ui.memory import remember

_PICKED, _RESTARTS = "ims.picked", "ims.restarts"
_REFRESH_SECONDS = 1.0
_LIST_ROWS, _ROW_PIXELS = 9, 28
_EXAMPLE = (
    "Simulated data: seven compounds, and three spectra hit by electrical interference. "
    "Open your own file in the sidebar."
)


def job_for(request: Request) -> Job:
    """The session's screening. A new request ends the work on the last one."""
    steps = partial(screen_in_steps, request.spectrogram, request.settings, request.model)
    if _is_opening(request):
        return _opening_job(steps)
    key = (request.key, st.session_state.get(_RESTARTS, 0))
    return remember("ims.job", key, lambda: Job(steps()))


def _is_opening(request: Request) -> bool:
    return request.is_example and request.model is None and request.settings == Settings()


@st.cache_resource(validate=lambda job: job.error is None)
def _opening_job(_steps: Callable[[], Generator[Screening, None, None]]) -> Job:
    """Every visitor starts from the same example, so it is screened once, unless that fails."""
    return Job(_steps())


def picked(result: Screening, request: Request, *, running: bool) -> int | None:
    """The number of the slice that the user picked; failing that, the worst once all are in."""
    owner, index = st.session_state.get(_PICKED, (None, None))
    if owner == (request.file, request.settings.along) and index in result.table.index:
        return int(index)
    return None if running or result.worst.empty else int(result.worst.index[0])


def pick(request: Request, index: int) -> None:
    st.session_state[_PICKED] = (request.file, request.settings.along), index


def show_overview(job: Job, request: Request, unit: str, layer: str, *, running: bool) -> None:
    """The verdict and both charts. While the job runs they redraw alone, and then the page does."""

    @st.fragment(run_every=_REFRESH_SECONDS if running else None)
    def overview() -> None:
        if running and not job.running:
            st.rerun()
        result = job.latest
        _show_status(job, result, request)
        index = picked(result, request, running=running)
        progress = 0 if layer == "Data" else len(result.checks)
        thinned = partial(picture, result, layer)
        shown = remember("ims.picture", (request.key, layer, progress), thinned, keep=len(LAYERS))
        left, right = st.columns(2, gap="medium")
        with left:
            if running and layer == "Data":
                # Redrawing the map at every step would take the cores from the fits.
                still = heat_map(replace(result, checks=()), shown, unit, index, clickable=False)
                show_chart(still, "ims_map")
            else:
                _show_clickable(heat_map(result, shown, unit, index), "ims_map", request)
        with right:
            _show_clickable(quality_chart(result, unit, index), "ims_quality", request)

    overview()


def _show_status(job: Job, result: Screening, request: Request) -> None:
    plural, done = result.signal.direction.plural, len(result.checks)
    with st.container(gap="xsmall"):
        if job.running:
            show_verdict([f"Fitting and testing {result.total:,} {plural}…"])
            row = st.container(horizontal=True, vertical_alignment="bottom")
            last = "Shuffling further where p-values are smallest"
            row.progress(done / result.total, f"{done:,} done" if done < result.total else last)
            if not _is_opening(request):
                row.button("Stop", on_click=job.stop)
        else:
            show_verdict(result.sentences())
        about = " ".join(request.spectrogram.sentences())
        fits = f" {result.window()}" + " They come from your upload." * result.supplied
        st.caption((_EXAMPLE if request.is_example else literal(about)) + fits)
        show_notes(request.spectrogram.notes if job.running else result.notes)
        if job.stopped and st.button("Start again"):
            st.session_state[_RESTARTS] = st.session_state.get(_RESTARTS, 0) + 1
            st.rerun()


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
    """Options for a compact ``st.dataframe`` that scrolls if it is long."""
    return {"height": min(rows, _LIST_ROWS) * _ROW_PIXELS + 36, "row_height": _ROW_PIXELS}


def show_lists(result: Screening, request: Request) -> None:
    """The worst-first list, in which a click picks a slice, and the two-by-two table."""
    direction, rows = result.signal.direction, result.worst.reset_index()
    columns = {
        direction.key: (capitalised(direction.key), "%d"),
        direction.position: (f"At ({direction.position_unit})", "%.2f"),
        "hellinger_distance": ("Distance", "%.3f"),
        "pvalue_divergence": ("p", "%.2g"),
        "pvalue_divergence_adjusted": ("Adjusted", "%.2g"),
        "pvalue_ad": ("p (AD)", "%.2g"),
    }
    config = {name: st.column_config.NumberColumn(t, format=f) for name, (t, f) in columns.items()}

    def clicked() -> None:
        for row, _ in st.session_state["ims_worst"].selection.cells:
            pick(request, int(rows[direction.key][row]))

    with st.container(gap="xxsmall"):
        st.markdown("**Worst fits first**")
        st.dataframe(
            rows[[*columns, "misfit"]],
            hide_index=True,
            column_config=config | {"misfit": "Misfit"},
            key="ims_worst",
            on_select=clicked,
            selection_mode="single-cell",
            **list_size(len(rows)),
        )
        st.caption("Click a row to pick it. p is the divergence test's, AD is Anderson-Darling.")
    note = "Counts of fits, with what chance would give if every model were true."
    show_table("Where the two tests agree", result.two_by_two(), note)
