"""The IMS page's view of single spectra: the screening, and one fit closely."""

from dataclasses import replace

import streamlit as st

from divcore.report.ims import ScreeningReport
from divcore.ui.display import show_side_by_side
from divcore.ui.ims_controls import Request
from divcore.ui.ims_exports import show_ims_exports
from divcore.ui.ims_overview import job_for, picked, show_lists, show_overview, with_kept_fits
from divcore.ui.ims_peaks import current_peaks
from divcore.ui.ims_slice import show_components, show_fit


def show_spectra(request: Request, unit: str, layer: str) -> None:
    if request.tests_peaks:
        peaks = current_peaks(request)
        request = replace(request, model=peaks, key=(request.key, peaks))
    job = job_for(request)
    show_overview(job, request, unit, layer)

    result, running = with_kept_fits(job.step, request), job.state == "running"
    index = picked(result, request, running=running)
    left, right = st.columns(2, gap="medium")
    with left:
        shown = None if index is None else show_fit(result, request, index, unit)
    with right:
        if not (running or result.worst.empty):
            show_lists(result, request, unit)
        if shown:
            show_components(shown.inspection, unit)
    if shown:
        show_side_by_side({f"ims_{name}": shown.charts[name] for name in ("density", "ratio")})
    if not running:
        close = shown.inspection if shown else None
        show_ims_exports(
            request.spectrogram, lambda whole: ScreeningReport(result, close, unit, whole)
        )
