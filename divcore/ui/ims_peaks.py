"""The IMS page's view of peaks: the map, the list, one peak closely, and the user's corrections."""

from collections.abc import Callable, Hashable

import numpy as np
import streamlit as st

from divcore import ims
from divcore.errors import InputError
from divcore.figures.ims_peaks import box_charts, peak_map
from divcore.ims.peaks.starts import on_rip
from divcore.ims.raster import peak_raster
from divcore.report.ims_peaks import PeaksReport
from divcore.ui.display import (
    literal,
    show_chart,
    show_frame,
    show_notes,
    show_side_by_side,
    show_verdict,
)
from divcore.ui.ims_controls import UNIT_NAMES, Request
from divcore.ui.ims_exports import show_ims_exports
from divcore.ui.memory import remember, remember_long

_PICKED, _PROBLEM = "ims.peak", "ims.peak_problem"
_LIST_ROWS = 12


def _versions(request: Request) -> list[ims.Peaks]:
    """The peaks as found, then after each of the user's corrections."""
    settings = request.settings

    def find(progress: Callable[[int, int], object]) -> list[ims.Peaks]:
        crop = {"drift": settings.drift, "retention": settings.retention}
        return [
            ims.find_peaks(
                request.spectrogram, min_height=request.min_height, progress=progress, **crop
            )
        ]

    return remember_long("ims.peaks", _key(request), "Rounds of the search for peaks", find, keep=3)


def _key(request: Request) -> Hashable:
    return request.file, request.settings.drift, request.settings.retention, request.min_height


def current_peaks(request: Request) -> ims.Peaks:
    return _versions(request)[-1]


def show_peaks(request: Request, unit: str, layer: str, *, background: bool) -> None:
    with st.container(gap="xsmall"):
        versions = _versions(request)
        peaks = versions[-1]
        show_verdict(peaks.sentences())
        st.caption(f"{literal(request.about)} {peaks.window()}")
        show_notes(peaks.notes)
    picked = _picked(peaks, request)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_map(peaks, request, unit, layer, picked, background=background)
    with right:
        if picked:
            _show_list(peaks, request, unit)
    with st.container(horizontal=True, vertical_alignment="center"):
        if picked:
            with st.container(key="picked"):
                st.markdown(f"**{literal(peaks.describe(picked))}**")
        _show_corrections(versions, request, unit, picked)
    if problem := st.session_state.pop(_PROBLEM, None):
        st.error(literal(problem), icon=":material/error:")
    if picked:
        charts = remember("ims.box", (peaks, picked, unit), lambda: box_charts(peaks, picked, unit))
        for names in (("data", "model", "residual"), ("drift", "retention")):
            show_side_by_side({f"ims_box_{name}": charts[name] for name in names})
    show_ims_exports(request.spectrogram, lambda whole: PeaksReport(peaks, picked, unit, whole))


def _picked(peaks: ims.Peaks, request: Request) -> int | None:
    """The number of the peak that the user picked; failing that, of the highest."""
    owner, peak = st.session_state.get(_PICKED, (None, None))
    if owner == _key(request) and peak in peaks.numbers:
        return int(peak)
    return peaks.numbers[int(peaks.table["height"].argmax())] if peaks.numbers else None


def _pick(request: Request, peak: int) -> None:
    st.session_state[_PICKED] = _key(request), peak


def _show_map(
    peaks: ims.Peaks,
    request: Request,
    unit: str,
    layer: str,
    picked: int | None,
    *,
    background: bool,
) -> None:
    def clicked() -> None:
        for point in st.session_state["ims_peak_map"].selection.points[:1]:
            if "customdata" in point:
                _pick(request, int(point["customdata"]))

    key = peaks, layer, background
    shown = remember(
        "ims.peak_raster", key, lambda: peak_raster(peaks, layer, background=background)
    )
    figure = peak_map(peaks, shown, unit, picked, "Click one to pick it.")
    show_chart(figure, "ims_peak_map", on_select=clicked, selection_mode="points")


def _show_list(peaks: ims.Peaks, request: Request, unit: str) -> None:
    rows = peaks.worst.assign(
        drift=peaks.worst["drift_time"] * request.spectrogram.per_ms(unit),
        error=100 * peaks.worst["fit_error"],
    )
    columns = {
        "peak": ("No.", "%d"),
        "retention_time": ("At (s)", "%.1f"),
        "drift": (UNIT_NAMES[unit], "%.3f"),
        "height": ("Height", "%.0f"),
        "volume": ("Volume", "%.0f"),
        "error": ("Fit error", "%.0f%%"),
    }

    def clicked() -> None:
        for row, _ in st.session_state["ims_peak_list"].selection.cells:
            _pick(request, int(rows["peak"].iloc[row]))

    show_frame(
        "Worst fits first",
        rows[list(columns)],
        "Click a row to pick it. The fit error is the residual in the peak's box, beyond the "
        "noise, as a share of the peak.",
        _LIST_ROWS,
        column_config={
            n: st.column_config.NumberColumn(t, format=f) for n, (t, f) in columns.items()
        },
        key="ims_peak_list",
        on_select=clicked,
        selection_mode="single-cell",
    )


def _show_corrections(
    versions: list[ims.Peaks], request: Request, unit: str, picked: int | None
) -> None:
    peaks, scale = versions[-1], request.spectrogram.per_ms(unit)
    keys = [f"ims.add.{name}.{id(peaks)}.{unit}" for name in ("time", "drift")]

    def add() -> None:
        time, drift = (st.session_state[key] for key in keys)
        try:
            versions.append(peaks.add(time, drift / scale * request.spectrogram.per_ms("1/K0")))
            _pick(request, versions[-1].added[-1])
        except InputError as error:
            st.session_state[_PROBLEM] = str(error)

    def undo() -> None:
        del versions[max(len(versions) - 1, 1) :]

    if picked:
        st.button("Remove this peak", on_click=lambda: versions.append(peaks.remove(picked)))
    with st.popover("Add a missed peak"), st.form("ims.add", border=False):
        time, drift = _largest_bump(peaks)
        st.caption(
            "This starts at the largest residual. Point at the map to read off another place."
        )
        st.number_input("Retention time (s)", value=time, step=0.5, format="%.1f", key=keys[0])
        st.number_input(
            UNIT_NAMES[unit], value=drift * scale, step=0.001, format="%.3f", key=keys[1]
        )
        st.form_submit_button("Fit a peak here", on_click=add)
    if versions[1:]:
        st.button("Undo", on_click=undo, type="tertiary")


def _largest_bump(peaks: ims.Peaks) -> tuple[float, float]:
    """The time and drift of the highest residual off the RIP."""
    grid = peaks.grid
    left = np.where(on_rip(grid, grid.drifts), -np.inf, grid.smooth(peaks.residual))
    row, column = np.unravel_index(left.argmax(), left.shape)
    return float(grid.times[row]), float(grid.drifts[column])
