"""The menu of pages."""

from importlib.resources import files
from urllib.parse import parse_qs

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from divcore.ui.sessions import free_after_disconnection

# Titles by file stem, which is also the URL path. The first is the default page. There are no
# icons, because Streamlit would fetch a page's Material icon from Google for the browser tab.
PAGES = {
    "compare": "Compare",
    "multivariate": "Multivariate",
    "ims": "IMS",
    "power": "Power",
    "estimators": "Estimators",
    "learn": "Learn",
}
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"
fill="none" stroke-width="3.5">
<path d="M0 28C9 28 7 4 12 4S15 28 24 28" stroke="#2b83c6"/>
<path d="M8 28C17 28 15 12 21 12S25 28 32 28" stroke="#e07b1a"/>
</svg>"""
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 4.5rem min(2.5rem, 4vw) 3rem; }
[data-testid="stSidebarHeader"] { margin-bottom: 0; }
[data-testid="stSidebar"] [data-testid="stButtonGroup"] button { padding-inline: 0.6rem; }
:is([data-testid="stMarkdownContainer"], [data-testid="stCaptionContainer"]) code {
  font: inherit; color: inherit; background: none; padding: 0;
  white-space: normal; overflow-wrap: break-word;
}
div:has(> .st-key-script) { display: none; }
/* A chart's toolbar goes above its title, which it would cover in a narrow chart. */
.stElementContainer:has(.stPlotlyChart), .stPlotlyChart, .js-plotly-plot {
  overflow: visible !important;
}
.js-plotly-plot .plotly .modebar { top: -24px !important; }
@media (hover: none) { .stElementContainer:has(.stPlotlyChart) { margin-top: 1.2rem; } }
.short-table > b { font-weight: 600; font-size: 1.05rem; }
.short-table > div { overflow-x: auto; margin: 0.3rem 0; }
.short-table table { width: 100%; border-collapse: collapse; font-size: 0.9rem; }
.short-table :is(th, td) {
  text-align: left; padding: 0.35rem 0.9rem 0.35rem 0; border: 0;
  border-bottom: 1px solid rgba(135, 141, 150, 0.25);
}
.short-table th { font-weight: 400; opacity: 0.65; }
@media (max-width: 640px) { .short-table :is(th, td:first-child) { white-space: normal; } }
.short-table p { font-size: 0.875rem; opacity: 0.6; margin: 0; }
</style>"""
_SCRIPT = f"<script>{files(__package__).joinpath('browser.js').read_text('utf-8')}</script>"
_ROUTED = "routed"


def route() -> None:
    """Show the menu and run the chosen page."""
    page = _menu()
    st.set_page_config(f"{page.title} · divcore", _ICON, layout="wide", initial_sidebar_state=330)
    st.html(_STYLE)
    st.container(key="script").html(_SCRIPT, unsafe_allow_javascript=True)
    free_after_disconnection()
    _restore_shared_settings()
    page.run()


def open_page() -> None:
    """The first call on every page.

    Until a menu has been built once, Streamlit runs a deep link's page without the router.
    """
    if _ROUTED not in st.session_state:
        _menu()
        st.rerun()


def _restore_shared_settings() -> None:
    """After Back, Streamlit drops from the address any setting that the page just left has too."""
    context = get_script_run_ctx()
    if context and context.is_history_navigation:
        address = parse_qs(context.query_string, keep_blank_values=True)
        known = {*st.query_params, "embed", "embed_options"}
        if dropped := {key: values for key, values in address.items() if key not in known}:
            st.query_params.update(dropped)
            st.rerun()


def _menu() -> st.Page:
    st.session_state[_ROUTED] = True
    pages = [
        st.Page(f"pages/{stem}.py", title=title, default=not index)
        for index, (stem, title) in enumerate(PAGES.items())
    ]
    return st.navigation(pages, position="top")
