"""A comparison of two tables on the page: its table of columns."""

from collections.abc import Hashable

import pandas as pd
import streamlit as st

from divcore import TableComparison
from divcore.table_pairs import TablePair
from divcore.ui.display import show_frame, show_table
from divcore.ui.sources import open_in_compare
from divcore.wording import percent

_ROW_HEIGHT, _SHOWN_ROWS, _SHOWN_LEVELS = 32, 11, 12


def show_columns(result: TableComparison, pair: TablePair, key: Hashable) -> None:
    """The sortable table. A click opens a column of numbers on the Compare page."""
    features = result.features
    table = result.column_table(features)
    table["Effect"] = features["effect"].to_numpy()
    table["Adjusted p"] = features["pvalue_adjusted"].to_numpy()
    if features["level"].isna().all() and not result.dates:
        table.isetitem([4, 5], features[["typical_x", "typical_y"]].to_numpy())
    looks = {
        name: st.column_config.NumberColumn(format="%.4g")
        for name in table.columns[4:]
        if table[name].dtype.kind == "f"
    }
    looks["Effect"] = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
    looks["Adjusted p"] = st.column_config.NumberColumn(format="%.3g")
    event = show_frame(
        "Which columns differ",
        table,
        "Click a row to look at that column, or a heading to sort. The effect is the largest "
        "gap in the samples' shares, from 0 to 1. The p-values allow for testing every column. "
        "A typical value is the median, or the share of the level that differs most.",
        _SHOWN_ROWS,
        _ROW_HEIGHT,
        column_config=looks,
        key=f"columns.{hash(key)}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    for position, _ in event.selection.cells:
        name = features.index[position]
        if pd.isna(features["level"].iloc[position]):
            open_in_compare(pair.column(name))
        show_table(f"Levels of {name}", _level_shares(pair, name))


def _level_shares(pair: TablePair, name: Hashable) -> pd.DataFrame:
    """The levels whose shares differ most. The Compare page takes only numbers."""
    shares = [frame[name].value_counts(normalize=True) for frame in (pair.x, pair.y)]
    both = pd.concat(shares, axis=1, keys=["x", "y"]).fillna(0)
    both = both.loc[(both["x"] - both["y"]).abs().nlargest(_SHOWN_LEVELS).index]
    titles = [f"Share of {title}" for title in pair.names]
    return both.map(percent).set_axis(titles, axis=1).reset_index(names="Level")
