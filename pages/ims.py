"""IMS: fit every spectrum of a measurement, test the fits, and look at the bad ones."""

import streamlit as st

from divcore.ui.display import input_errors, show_side_by_side
from divcore.ui.ims_controls import sidebar
from divcore.ui.ims_overview import job_for, picked, show_lists, show_overview
from divcore.ui.ims_slice import show_components, show_fit, show_ims_exports
from divcore.ui.navigation import open_page

open_page()

with input_errors():
    with st.sidebar:
        request, unit, layer = sidebar()
    job = job_for(request)
    show_overview(job, request, unit, layer)

    result, running = job.step, job.state == "running"
    index = picked(result, request, running=running)
    left, right = st.columns(2, gap="medium")
    with left:
        shown = None if index is None else show_fit(result, request, index, unit)
    with right:
        if not (running or result.worst.empty):
            show_lists(result, request)
        if shown:
            show_components(shown.inspection, unit)
    if shown:
        show_side_by_side({f"ims_{name}": shown.charts[name] for name in ("density", "ratio")})
    if not running:
        show_ims_exports(result, shown.inspection if shown else None, unit)
