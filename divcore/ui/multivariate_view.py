"""A comparison of two tables on the page: its table of columns."""

from collections.abc import Hashable

import pandas as pd
import streamlit as st

from divcore import TableComparison
from divcore.report.snippet import Call, call
from divcore.table_pairs import TablePair, one_column
from divcore.ui.display import literal, show_frame, show_table
from divcore.ui.sources import open_in_compare
from divcore.wording import percent, quoted

_ROW_HEIGHT, _SHOWN_ROWS, _SHOWN_LEVELS = 32, 11, 12


def show_columns(result: TableComparison, tables: Call[TablePair], key: Hashable) -> None:
    """The sortable table, and a closer look at the column that is selected in it."""
    features = result.features
    table = result.column_table(features)
    table["Effect"] = features["effect"].to_numpy()
    table["Adjusted p"] = features["pvalue_adjusted"].to_numpy()
    looks = {
        "Effect": st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1),
        "Adjusted p": st.column_config.NumberColumn(format="%.3g"),
    }
    event = show_frame(
        "Which columns differ",
        table,
        "Select a row to look at that column, or a heading to sort. The effect is the largest "
        "gap in the samples' shares, from 0 to 1. The p-values allow for testing every column. "
        "A typical value is the median, or the share of the level that differs most.",
        _SHOWN_ROWS,
        _ROW_HEIGHT,
        column_config=looks,
        key=f"columns.{hash(key)}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    with st.container():
        for position, _ in event.selection.cells:
            name = features.index[position]
            if pd.notna(features["level"].iloc[position]):
                show_table(f"Levels of {name}", _level_shares(result, name))
            # The grid selects a cell whenever it gets the focus, so that must not leave the page.
            elif st.button(literal(f"Open {quoted(name)} on the Compare page")):
                open_in_compare(call(one_column, tables, name))


def _level_shares(result: TableComparison, name: Hashable) -> pd.DataFrame:
    """The levels whose shares differ most. The Compare page takes only numbers."""
    levels = result.levels[result.levels["column"] == name].set_index("level").fillna(0)
    gaps = (levels["share_x"] - levels["share_y"]).abs()
    shares = levels.loc[gaps.nlargest(_SHOWN_LEVELS).index, ["share_x", "share_y"]]
    titles = [f"Share of {title}" for title in result.names]
    return shares.map(percent).set_axis(titles, axis=1).reset_index(names="Level")
