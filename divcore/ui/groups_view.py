"""Several groups on the Compare page, and the way to one pair of them and back."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from divcore.figures.groups import group_charts
from divcore.layouts.several import SampleSet
from divcore.pairs import compare_set
from divcore.report.groups import GroupsReport, groups_snippet
from divcore.ui.controls import IN_URL, KEPT
from divcore.ui.display import show_chart, show_frame, show_table
from divcore.ui.downloads import show_exports
from divcore.ui.layouts import GroupMenus
from divcore.ui.memory import remember, remember_long, run
from divcore.ui.sources import Source

_SHOWN_PAIRS, _SIDE_BY_SIDE = 15, 12


def reference_option(menus: GroupMenus) -> dict[str, Any]:
    """The group that the others are compared with, if the user chooses one."""
    reference = st.selectbox(
        "Reference group",
        menus.names,
        None,
        key=f"{menus.key}.reference",
        help="Comparing each group with one control takes fewer tests, and so finds more.",
        placeholder="None: compare all pairs",
        **(IN_URL if menus.in_url else KEPT),
    )
    return {} if reference is None else {"reference": reference}


def show_groups(
    source: Source[SampleSet], menus: GroupMenus, options: Mapping[str, Any], answer: DeltaGenerator
) -> None:
    """The verdict in ``answer``, and under it the charts, the tables and the exports."""
    data = source.ready()
    groups, key = run(data), (data, *options.items())
    work = partial(compare_set, groups, **options)
    with answer:
        result = remember_long("groups", key, "Shuffles", lambda done: work(progress=done), keep=2)
        result = replace(result, notes=source.notes + result.notes)
        source.show_answer(result.sentences(), result.notes)
    charts = remember(
        "group charts", key, lambda: group_charts(result, groups.variable, groups.samples)
    )
    wide = len(result.names) > _SIDE_BY_SIDE
    left, right = (st.container(), st.container()) if wide else st.columns(2, gap="medium")
    with left:
        show_chart(charts["density"], "chart_groups")
    with right:
        _show_matrix(charts["matrix"], menus, list(result.names))
    if "subjects" in charts:
        show_chart(charts["subjects"], "chart_subjects")
    tables, pairs = result.tables(), result.pairs.dropna(subset="pvalue")[["x", "y"]].to_numpy()
    left, right = st.columns([3, 2], gap="medium")

    def clicked() -> None:
        for row, _ in st.session_state["pairs"].selection.cells:
            menus.open(*pairs[row])

    with left:
        show_frame(
            "Pairs",
            tables["Pairs"],
            "Click a row, or a cell of the matrix, to open that pair. The adjusted p-values allow "
            "for all these tests.",
            _SHOWN_PAIRS,
            key="pairs",
            on_select=clicked,
            selection_mode="single-cell",
        )
    with right:
        show_table("Groups", tables["Groups"])
    warning = "Go by the combined test: picking the smallest p-value inflates false alarms."
    show_table("The tests side by side", tables["Tests"], warning)
    report = GroupsReport(result, groups.variable, charts.values(), source.about)
    show_exports(report, groups_snippet(data, options), "compare_groups.py")


def show_way_back(menus: GroupMenus) -> None:
    """Above one pair of several groups: a button that leads to all of them."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.button(f"All {len(menus.names)} groups", icon=":material/arrow_back:", on_click=menus.close)
    row.caption("This is one comparison on its own. Its p-value does not allow for the others.")


def _show_matrix(figure: go.Figure, menus: GroupMenus, names: list[str]) -> None:
    def clicked() -> None:
        for point in st.session_state["chart_matrix"].selection.points[:1]:
            x, y = divmod(int(point["customdata"]), len(names))
            menus.open(names[x], names[y])

    show_chart(figure, "chart_matrix", on_select=clicked, selection_mode="points")
