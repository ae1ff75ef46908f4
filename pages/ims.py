"""IMS: fit every spectrum of a measurement, test the fits, and look at the bad ones."""

import streamlit as st

from divcore.ui.display import input_errors
from divcore.ui.ims_controls import sidebar
from divcore.ui.ims_overview import job_for, picked, show_lists, show_overview
from divcore.ui.ims_slice import show_exports, show_slice
from divcore.ui.navigation import open_page

open_page()

with input_errors():
    with st.sidebar:
        request, unit = sidebar()
    job = job_for(request)
    running, result = job.running, job.latest
    show_overview(job, request, unit, running=running)

    index = picked(result, request, running=running)
    if not (running or result.worst.empty):
        show_lists(result, request)
    shown = None if index is None else show_slice(result, request, index, unit)
    if not running:
        show_exports(result, shown, unit)
