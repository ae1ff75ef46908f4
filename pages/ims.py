"""IMS: fit every spectrum of a measurement, test the fits, and look at the bad ones."""

import streamlit as st

from divcore.ui.display import input_errors, show_chart
from divcore.ui.ims_controls import sidebar
from divcore.ui.ims_overview import job_for, picked, show_lists, show_overview
from divcore.ui.ims_slice import show_components, show_fit, show_ims_exports
from divcore.ui.jobs import watch
from divcore.ui.navigation import open_page

open_page()

with input_errors():
    with st.sidebar:
        request, unit, layer = sidebar()
    job = job_for(request)
    result, state = watch(job, wait=0)
    running = state == "running"
    show_overview(job, state, request, unit, layer)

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
        for name, cell in zip(("density", "ratio"), st.columns(2, gap="medium"), strict=True):
            with cell:
                show_chart(shown.charts[name], f"ims_{name}")
    if not running:
        show_ims_exports(result, shown.inspection if shown else None, unit)
