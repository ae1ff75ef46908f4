"""The top of the IMS page: the screening as it runs, and the ways to pick a slice from it."""

from dataclasses import replace
from functools import partial, reduce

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
from divcore.ui.controls import keep_in_url
from divcore.ui.display import literal, show_chart, show_frame, show_notes, show_table, show_verdict
from divcore.ui.ims_controls import Request
from divcore.ui.memory import remember

_PICKED = "ims.picked.{0.file}.{0.settings.along}"
# A screening goes on this long while its user looks at another page.
_LEASE_SECONDS = 120.0
_LIST_ROWS = 9


def job_for(request: Request) -> jobs.Job[Screening]:
    """The session's screening. Every visitor starts from one example, which is screened once."""

    def start() -> Background[Screening]:
        first = begin(request.spectrogram, request.settings, request.model)
        return Background(
            screen_in_steps, first, lease=_LEASE_SECONDS, share=lambda s: len(s.checks) / s.total
        )

    if request.is_example and request.model is None and request.settings == Settings():
        return jobs.watch("ims", jobs.shared("The opening IMS example", start), wait=0)
    return jobs.watch("ims", remember("ims.job", request.key, start), wait=0)


def kept_fits(request: Request) -> dict[int, int]:
    """The number of components that the user chose, by slice. Changing the dict changes that."""
    return remember("ims.kept", request.key, dict, keep=8)


def with_kept_fits(result: Screening, request: Request) -> Screening:
    def revise() -> Screening:
        trials = (result.inspect(*one) for one in kept.items() if one[0] in result.table.index)
        return reduce(Screening.keep, trials, result)

    kept = kept_fits(request)
    return remember("ims.revised", (result, tuple(kept.items())), revise) if kept else result


def picked(result: Screening, request: Request, *, running: bool) -> int | None:
    """The number of the slice that the user picked; failing that, the worst once all are in."""
    key = _PICKED.format(request)
    if request.is_example:
        keep_in_url(key, "slice", 1)
    (index,) = st.session_state.get(key, [None])
    if index in result.table.index:
        return int(index)
    return None if running or result.worst.empty else int(result.worst.index[0])


def pick(request: Request, index: int) -> None:
    st.session_state[_PICKED.format(request)] = (index,)


def show_overview(job: jobs.Job[Screening], request: Request, unit: str, layer: str) -> None:
    """The verdict and both charts. While the job runs they redraw alone, and then the page does."""
    status, running = st.container(), job.state == "running"
    left, right = st.columns(2, gap="medium")
    # The data do not change, and redrawing them at every step would take the cores from the fits.
    still = running and layer == "Data"
    if still:
        with left:
            result = replace(job.step, checks=())
            shown = _raster(result, request, layer)
            index = picked(job.step, request, running=True)
            show_chart(heat_map(result, shown, unit, index, clickable=False), "ims_map")

    def overview(step: Screening) -> None:
        result = with_kept_fits(step, request)
        index = picked(result, request, running=running)
        with status:
            _show_status(job, request)
        if not still:
            with left:
                figure = heat_map(result, _raster(result, request, layer), unit, index)
                _show_clickable(figure, "ims_map", request)
        with right:
            _show_clickable(quality_chart(result, unit, index), "ims_quality", request)

    job.follow(overview)


def _raster(result: Screening, request: Request, layer: str) -> Raster:
    key = request.key, layer, None if layer == "Data" else result
    return remember("ims.raster", key, partial(raster, result, layer), keep=len(LAYERS))


def _show_status(job: jobs.Job[Screening], request: Request) -> None:
    result, running = with_kept_fits(job.step, request), job.state == "running"
    plural, done = result.signal.direction.plural, len(result.checks)
    with st.container(gap="xsmall"):
        if running:
            show_verdict([f"Fitting and testing {result.total:,} {plural}…"])
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.progress(
                    done / result.total, _progress(job.work.seconds_left, done, result.total)
                )
                job.button()
        else:
            show_verdict(result.sentences())
        source = "the model of peaks" if request.tests_peaks else "your upload"
        origin = f" They come from {source}." if result.supplied else ""
        st.caption(f"{literal(request.about)} {result.window()}{origin}")
        show_notes(request.spectrogram.notes if running else result.notes)
        if not running:
            job.button()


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


def show_lists(result: Screening, request: Request, unit: str) -> None:
    """The worst-first list, in which a click picks a slice, and the two-by-two table."""
    _show_worst(result, request, unit)
    note = "Counts of fits, with what chance would give if every model were true."
    show_table("Where the two tests agree", result.two_by_two(), note)


def _show_worst(result: Screening, request: Request, unit: str) -> None:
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
    shown, legend = rows[list(columns)], ""
    if rows["misfit"].any():
        places = rows["residual_position"] * result.signal.scale(unit)
        faults = [
            f"{h:+.0f} at {x:.3f}" for h, x in zip(rows["residual_height"], places, strict=True)
        ]
        shown.insert(2, "Misfit", np.where(rows["misfit"], faults, ""))
        legend = "Misfit is the residual in counts, and its place. "

    def clicked() -> None:
        for row, _ in st.session_state["ims_worst"].selection.cells:
            pick(request, int(rows[direction.key][row]))

    show_frame(
        "Worst fits first",
        shown,
        f"Click a row to pick it. {legend}p is the divergence test's, then adjusted for the number "
        "of fits. AD is Anderson-Darling.",
        _LIST_ROWS,
        column_config=config | {"Misfit": st.column_config.TextColumn(width=105)},
        key="ims_worst",
        on_select=clicked,
        selection_mode="single-cell",
    )
