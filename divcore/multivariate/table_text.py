"""The tables of a comparison of two tables, as text for people."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from divcore.data.columns import date_text
from divcore.wording import listed, number, percent, probability, quoted

# A gap in the missing shares is shown from this size on, even if the column differs in more.
_NOTABLE_GAP = 0.05


def typical_cells(
    features: pd.DataFrame, dates: frozenset[Hashable], alpha: float
) -> list[list[str]]:
    """For each of some rows of ``features``, what is typical of x and of y."""
    rows: Any = features.itertuples()
    return [_typical(row, row.Index in dates, row.pvalue_adjusted <= alpha) for row in rows]


def _typical(row: Any, dated: bool, differs: bool) -> list[str]:
    """The medians or a level's shares, and whatever else it takes to see why a column is named."""
    values, missing = (row.typical_x, row.typical_y), (row.missing_x, row.missing_y)
    remarks = []
    if isinstance(row.level, str):
        level = quoted(row.level) if row.level[0].isdigit() else row.level
        cells = [f"{percent(value)} {level}" for value in values]
    else:
        cells = _told_apart(values, dated, differs)
        if differs and row.differs_in == "location" and cells[0] == cells[1]:
            means = _told_apart((row.mean_x, row.mean_y), dated, True)
            remarks.append([f"mean {mean}" for mean in means])
    if differs and (row.differs_in == "missing values" or np.ptp(missing) >= _NOTABLE_GAP):
        remarks.append([f"{percent(share)} missing" for share in missing])
    for side, own in enumerate(zip(*remarks, strict=True)):
        cells[side] += f" ({', '.join(own)})"
    return ["all missing" if gap == 1 else cell for cell, gap in zip(cells, missing, strict=True)]


def _told_apart(values: tuple[float, float], dated: bool, needed: bool) -> list[str]:
    """Two values, if ``needed`` with enough digits to show that they differ."""
    if dated:
        return ["" if np.isnan(value) else date_text(value) for value in values]
    for digits in range(4, 11) if needed else ():
        if len(set(cells := [number(value, digits) for value in values])) > 1:
            return cells
    return [number(value, 4) for value in values]


def pair_rows(pairs: pd.DataFrame, names: tuple[str, str], alpha: float) -> pd.DataFrame:
    """Some rows of ``pairs``. A categorical column is named with the level that counts."""
    first, second = (
        [
            f"{column} = {level}" if isinstance(level, str) else str(column)
            for column, level in zip(pairs[which], pairs[f"{which}_level"], strict=True)
        ]
        for which in ("first", "second")
    )
    table = {
        "Pair": [f"{a} with {b}" for a, b in zip(first, second, strict=True)],
        "Relation": pairs["relation"],
        f"Correlation in {names[0]}": pairs["correlation_x"].map("{:z.2f}".format),
        f"Correlation in {names[1]}": pairs["correlation_y"].map("{:z.2f}".format),
        "Adjusted p": [probability(p, alpha) for p in pairs["pvalue_adjusted"]],
    }
    return pd.DataFrame(table)


def unshared_sentence(column: Hashable, levels: pd.DataFrame, names: tuple[str, str]) -> str:
    """Which of a column's levels each sample has alone, from those rows of ``levels``."""
    clauses = []
    for name, side in zip(names, "xy", strict=True):
        if len(own := levels[levels[f"share_{side}"] > 0]):
            share = percent(min(own[f"share_{side}"].sum().round(9), 1))
            which = listed(own["level"].tolist(), 3)
            clauses.append(f"only {quoted(name)} has {which} ({share} of its values)")
    return f"In {quoted(column)}, {'; '.join(clauses)}."
