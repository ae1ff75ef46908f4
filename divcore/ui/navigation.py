"""The menu of pages."""

import streamlit as st

# File stem, which is also the URL path; title; icon. The first is the default page.
PAGES = (
    ("compare", "Compare", "compare_arrows"),
    ("multivariate", "Multivariate", "scatter_plot"),
    ("ims", "IMS", "science"),
    ("power", "Power", "trending_up"),
    ("estimators", "Estimators", "target"),
    ("learn", "Learn", "school"),
)
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 4.5rem min(2.5rem, 4vw) 3rem; }
[data-testid="stSidebarHeader"] { margin-bottom: 0; }
[data-testid="stSidebar"] [data-testid="stButtonGroup"] button { padding-inline: 0.6rem; }
:is([data-testid="stMarkdownContainer"], [data-testid="stCaptionContainer"]) code {
  font: inherit; color: inherit; background: none; padding: 0;
  white-space: normal; overflow-wrap: break-word;
}
</style>"""
_ROUTED = "routed"


def route() -> None:
    """Show the menu and run the chosen page."""
    page = _menu()
    st.set_page_config(f"{page.title} · divcore", layout="wide", initial_sidebar_state=330)
    st.html(_STYLE)
    page.run()


def open_page() -> None:
    """The first call on every page.

    Until a menu has been built once, Streamlit runs a deep link's page without the router.
    """
    if _ROUTED not in st.session_state:
        _menu()
        st.rerun()


def _menu() -> st.Page:
    st.session_state[_ROUTED] = True
    pages = [
        st.Page(f"pages/{stem}.py", title=title, icon=f":material/{icon}:", default=not index)
        for index, (stem, title, icon) in enumerate(PAGES)
    ]
    return st.navigation(pages, position="top")
