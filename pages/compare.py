"""Compare: do samples come from the same distribution, and if not, where do they differ?"""

from dataclasses import replace

import streamlit as st

from divcore import DIVERGENCES, compare
from divcore.figures import comparison_charts
from divcore.report.compare import ComparisonReport
from divcore.report.snippet import snippet
from divcore.studies.distributions import true_divergence
from divcore.ui.compare_view import (
    bandwidth_option,
    compared,
    margin_option,
    overlay_control,
    overlays,
)
from divcore.ui.controls import method_options, pick, testing_options
from divcore.ui.display import input_errors, show_chart, show_table
from divcore.ui.downloads import show_exports
from divcore.ui.groups_view import reference_option, show_groups, show_way_back
from divcore.ui.memory import remember, run
from divcore.ui.navigation import open_page
from divcore.ui.sources import source_controls
from divcore.wording import number

open_page()

with st.sidebar:
    source = source_controls()
    groups = source.menus if source.several else None
    with st.container():
        if groups:
            options = reference_option(groups)
            options["divergence"] = pick("Divergence", DIVERGENCES, "divergence")
        else:
            options = margin_option() | method_options()
            curves = overlay_control()
    with st.expander("Shuffles, alpha and bandwidth"):
        options |= testing_options()
        if not groups:
            options |= bandwidth_option()

answer = st.container(gap="xsmall")
with input_errors():
    if groups:
        show_groups(source, groups, options, answer)
        st.stop()
    if source.menus:
        with answer:
            show_way_back(source.menus)
    data = source.ready()
    pair, truth = run(data), source.truth
    key = (data, *options.items())
    with answer:
        result = compared(pair, options, key)
    result = replace(result, notes=source.notes + result.notes)

    # Everything is ready before anything is sent, so that the browser lays the page out once.
    sentences, tables = result.sentences(), result.tables()
    if truth:
        # Simulated values are independent, so the reader has no assumption to check.
        sentences.remove(result.design.sentence())
        true_value = true_divergence(*truth, options["divergence"])
        sentences.append(f"The true value is {number(true_value)}.")
    more = overlays(pair, result, curves, key)
    charts = remember(
        "charts", (key, *curves), lambda: comparison_charts(result, pair.variable, truth, more)
    )

    with answer:
        source.show_answer(sentences, result.notes)
    cells = (cell for _ in range(4) for cell in st.columns(2, gap="medium"))
    for name in ("density", "ratio", "shift"):
        with next(cells):
            show_chart(charts[name], f"chart_{name}")
    with next(cells):
        about = "The first sample less the second. Each interval stands on its own."
        show_table("Differences", tables.pop("Differences"), about)
    with next(cells):
        show_chart(charts["null"], "chart_null")
    with next(cells):
        warning = (
            "Go by the combined test: picking the smallest p-value inflates false alarms. A "
            "p-value “at limit” is the smallest that these shuffles can give."
        )
        show_table("The tests side by side", tables.pop("Tests"), warning)
    with next(cells):
        show_chart(charts["ecdf"], "chart_ecdf")
    with next(cells):
        for title, rows in tables.items():
            show_table(title, rows)
    report = ComparisonReport(result, pair.variable, charts.values(), source.about)
    show_exports(report, snippet(compare, data, options), "compare_samples.py")
