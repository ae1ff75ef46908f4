"""Multivariate: do two tables come from the same distribution, and which columns differ?"""

import streamlit as st

from divcore import TABLE_METHODS, compare_multivariate
from divcore.figures.multivariate import table_charts
from divcore.report.multivariate import TableReport
from divcore.report.snippet import snippet
from divcore.ui.controls import pick, testing_options
from divcore.ui.display import input_errors, show_chart, show_side_by_side, show_table
from divcore.ui.downloads import show_exports
from divcore.ui.memory import remember, remember_long, run
from divcore.ui.multivariate_sources import table_controls
from divcore.ui.multivariate_view import show_columns
from divcore.ui.navigation import open_page

open_page()

with st.sidebar:
    source = table_controls()
    options = {"ratio": pick("Method", TABLE_METHODS, "table_method")}
    with st.expander("Shuffles and alpha"):
        options |= testing_options()

answer = st.container(gap="xsmall")
with input_errors():
    data = source.ready()
    pair, key = run(data), (data, *options.values())
    with answer:
        result = remember_long(
            "tables", key, "Shuffles", lambda step: pair.compare(progress=step, **options), keep=3
        )
        source.show_answer(result.sentences(), result.notes)

    charts = remember("table_charts", key, lambda: table_charts(result))
    show_side_by_side({f"chart_{name}": charts[name] for name in ("null", "ratios")})
    if result.shows_pairs:
        show_table(
            "Pairs that contribute most",
            result.pair_table(),
            "Correlations are of ranks, as normal scores. In a curved relation, a column's "
            "distance from its middle takes the place of its value.",
        )
    with input_errors():
        show_columns(result, pair, key)
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(charts["projection"], "chart_projection")
    with right:
        chance = (
            "" if result.significant else " With no significant difference, this may be chance."
        )
        note = f"The rows of each sample that are least like the other.{chance}"
        show_table("Most unusual rows", result.row_table(), note)

    code = snippet(compare_multivariate, data, {"names": pair.names} | options)
    report = TableReport(result)
    show_exports(report, code, "compare_tables.py", report.about_weights())
