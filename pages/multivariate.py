"""Multivariate: do two tables come from the same distribution, and which columns differ?"""

import streamlit as st

from divcore import TABLE_METHODS
from divcore.figures.multivariate import table_charts
from divcore.report.multivariate import TableReport, script
from divcore.ui.controls import IN_URL, pick, testing_options
from divcore.ui.display import input_errors, show_side_by_side, show_table
from divcore.ui.downloads import show_exports
from divcore.ui.memory import remember, remember_long, run
from divcore.ui.multivariate_sources import table_controls
from divcore.ui.multivariate_view import show_columns
from divcore.ui.navigation import open_page

open_page()

with st.sidebar:
    source = table_controls()
    options: dict[str, object] = {"ratio": pick("Method", TABLE_METHODS, "table_method")}
    about = "The largest effect, from 0 to 1, that does not matter. At 0, any difference counts."
    if margin := st.number_input(
        "Margin", 0.0, 0.99, 0.0, 0.05, "%g", "tolerance", about, **IN_URL
    ):
        options["margin"] = margin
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
    if result.shows_pairs:
        show_table(
            "Pairs that contribute most",
            result.pair_table(),
            "Correlations are of ranks, as normal scores. In a curved relation, a column's "
            "distance from its middle takes the place of its value. A level counts as 1 where "
            "a row has it, and 0 elsewhere.",
        )
    with input_errors():
        show_columns(result, data, key)
    show_side_by_side({f"chart_{name}": charts[name] for name in ("null", "ratios")})
    show_side_by_side({f"chart_{name}": charts[name] for name in ("projection", "balance")})
    found = result.rest_pvalue <= result.alpha
    chance = "" if found else " With no significant difference, this may be chance."
    note = f"The rows of each sample that are least like the other.{chance}"
    show_table("Most unusual rows", result.row_table(), note)

    report = TableReport(result)
    show_exports(report, script(data, options), "compare_tables.py", report.about_weights())
