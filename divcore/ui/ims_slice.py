"""The lower half of the IMS page: the picked slice."""

from dataclasses import replace
from typing import NamedTuple

import plotly.graph_objects as go
import streamlit as st

from divcore.figures.ims_slice import slice_charts
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.ims.inspection import Inspection
from divcore.ims.result import Screening
from divcore.ui.display import input_errors, literal, show_chart, show_frame
from divcore.ui.ims_controls import Request
from divcore.ui.ims_overview import kept_fits, pick
from divcore.ui.memory import remember
from divcore.wording import capitalised, number


class Picked(NamedTuple):
    inspection: Inspection
    charts: dict[str, go.Figure]


def show_fit(result: Screening, request: Request, index: int, unit: str) -> Picked | None:
    """The slice with its model, residual and tests, unless it has no model."""
    wide, narrow = st.columns([3, 2])
    with wide:
        _slider(result, request, index)
    with narrow:
        count = _components(result, request, index)
    with input_errors():
        key = (request.key, index, count, kept_fits(request).get(index))
        shown = remember("ims.slice", (key, result), lambda: result.inspect(index, count))
        with st.container(key="picked", gap="xxsmall"):
            first, *rest = replace(shown, unit=unit).sentences()
            st.markdown(f"**{literal(first)}** {literal(' '.join(rest))}")
            for note in shown.notes:
                st.caption(f":material/info: {literal(note)}")
        _keeping(request, index, count)
        charts = remember("ims.charts", (key, unit), lambda: slice_charts(shown, unit))
        for name in ("fit", "residual"):
            show_chart(charts[name], f"ims_{name}")
        return Picked(shown, charts)
    return None


def _keeping(request: Request, index: int, count: int | None) -> None:
    """Keep a trial fit in the tables, or go back from one that was kept."""
    kept = kept_fits(request)

    def keep(chosen: int) -> None:
        kept[index] = chosen
        # A better fit is no longer the worst, which is the one shown until the user picks.
        pick(request, index)

    def forget() -> None:
        kept.pop(index, None)

    if count is not None:
        st.button("Keep this fit", on_click=keep, args=(count,))
    elif index in kept:
        st.button("Go back to the first fit", on_click=forget)


def show_components(shown: Inspection, unit: str) -> None:
    note = "Width is at half height. Tailing is too broad for a compound, and a filler is no peak."
    for title, table in replace(shown, unit=unit).tables().items():
        show_frame(title, table, note, len(table))


def _slider(result: Screening, request: Request, index: int) -> None:
    direction, positions = result.signal.direction, result.signal.positions
    if len(result.checks) < 2:
        return
    st.session_state["ims.slider"] = index
    st.select_slider(
        f"{capitalised(direction.noun)} to look at",
        result.table.index.tolist(),
        format_func=lambda i: f"{i}, at {number(float(positions[i]), 4)} {direction.position_unit}",
        key="ims.slider",
        on_change=lambda: pick(request, st.session_state["ims.slider"]),
    )


def _components(result: Screening, request: Request, index: int) -> int | None:
    """The number of components to refit with; None while it is that of the screening."""
    own = int(result.table["n_components"].fillna(0)[index])
    count = st.number_input(
        "Components in this fit",
        1,
        max(MAX_COMPONENTS, own),
        own or None,
        help="Change it to fit this one again, as a trial.",
        key=f"ims.components.{hash((request.key, index, own))}",
    )
    return None if count == own else count
