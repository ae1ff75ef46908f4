"""IMS: test the fit of every spectrum, find a measurement's peaks, or align those of several."""

import streamlit as st

from divcore.ui.controls import IN_URL, choice
from divcore.ui.display import input_errors
from divcore.ui.ims_controls import sidebar
from divcore.ui.ims_files import show_files
from divcore.ui.ims_peaks import show_peaks
from divcore.ui.ims_spectra import show_spectra
from divcore.ui.navigation import open_page

open_page()

with st.sidebar:
    view = choice("View", ["Spectra", "Peaks", "Several files"], "view")

with input_errors():
    if view == "Several files":
        show_files()
    elif view == "Peaks":
        with st.sidebar:
            request, unit, layer = sidebar(spectra=False)
            about = "The reactant ion peak, its tail and any broad smears."
            background = st.toggle("Show the background", key="background", help=about, **IN_URL)
        show_peaks(request, unit, layer, background=background)
    else:
        with st.sidebar:
            request, unit, layer = sidebar()
        show_spectra(request, unit, layer)
