"""Results on the page. Users' text reaches Markdown only through ``literal``."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from divcore.errors import InputError
from divcore.figures.theme import caption, toolbar

IMAGE_FORMAT = "image_format"


def literal(text: str) -> str:
    """Markdown that shows the text as it is: a code span, which the pages style as prose."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # Streamlit rewrites icon codes before it parses Markdown; a word joiner hides them.
    flat = " ".join(text.split()).replace(":material/", ":\u2060material/")
    return f"{fence} {flat} {fence}"


def show_verdict(sentences: list[str]) -> None:
    """The answer as a heading, and the rest as a paragraph."""
    with st.container(key="verdict", gap="xxsmall"):
        st.subheader(literal(sentences[0]), anchor=False)
        if sentences[1:]:
            st.markdown(literal(" ".join(sentences[1:])))


def show_notes(notes: Iterable[str], key: str = "notes") -> None:
    """A result's notes, in small print."""
    if lines := [f":material/info: {literal(note)}" for note in notes]:
        with st.container(key=key):
            st.caption("  \n".join(lines))


def image_format() -> str:
    """How charts are saved. They come before its control, so it is kept in the URL from here."""
    in_url = "PNG" if st.query_params.get(IMAGE_FORMAT) == "PNG" else "SVG"
    chosen: str = st.session_state.get(IMAGE_FORMAT, in_url)
    if chosen != in_url:
        st.query_params[IMAGE_FORMAT] = chosen
    return chosen


def show_chart(figure: go.Figure, key: str, **options: Any) -> Any:
    """A chart with its line on how to read it. ``options`` go to ``st.plotly_chart``."""
    config = toolbar(figure, image_format().lower())
    with st.container(gap="xxsmall"):
        event = st.plotly_chart(figure, key=key, config=config, **options)
        st.caption(literal(caption(figure)))
    return event


def show_side_by_side(charts: Mapping[str, go.Figure], widths: list[int] | None = None) -> None:
    """A row of charts, by their keys."""
    for key, cell in zip(charts, st.columns(widths or len(charts), gap="medium"), strict=True):
        with cell:
            show_chart(charts[key], key)


def show_frame(
    title: str, table: pd.DataFrame, note: str, rows: int, row_height: int = 28, **options: Any
) -> Any:
    """A sortable table that scrolls past so many ``rows``. ``options`` go to ``st.dataframe``."""
    height = min(len(table), rows) * row_height + 36
    with st.container(gap="xxsmall"):
        st.markdown(f"**{title}**")
        event = st.dataframe(
            table, height=height, row_height=row_height, hide_index=True, **options
        )
        st.caption(note)
    return event


def show_table(title: str, table: pd.DataFrame, note: str = "") -> None:
    """A short table of text under a title, with a line on how to read it."""
    # One block of HTML draws far sooner than st.table, which renders each cell as Markdown.
    rows = [_row("th", table.columns), *(_row("td", cells) for cells in table.to_numpy(object))]
    grid = f"<div><table>{''.join(rows)}</table></div>"
    st.html(f'<div class="short-table"><b>{escape(title)}</b>{grid}<p>{escape(note)}</p></div>')


def _row(tag: str, cells: Iterable[object]) -> str:
    """Short cells, such as numbers, stay on one line."""
    texts = map(str, cells)
    marked = (f"<{tag}{' nowrap' if len(t) <= 18 else ''}>{escape(t)}</{tag}>" for t in texts)
    return f"<tr>{''.join(marked)}</tr>"


@contextmanager
def input_errors() -> Iterator[None]:
    """Show bad input as a plain message, and carry on below the block."""
    try:
        yield
    except InputError as error:
        st.error(literal(str(error)), icon=":material/error:")
