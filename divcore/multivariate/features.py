"""The table of columns: how much each differs, in what, and whether chance explains it."""

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.data.rows import Rows, column_chunks
from divcore.multivariate.column_scores import KINDS, ColumnScores
from divcore.multivariate.level_shares import LevelShares
from divcore.multivariate.margin import radius
from divcore.multivariate.row_design import RowDesign
from divcore.resampling.pvalues import step_down

_HALF = 0.5 * np.array([1 - 1e-9, 1 + 1e-9])


def feature_table(
    design: RowDesign,
    observed: ColumnScores,
    scores: Floats,
    levels: dict[int, LevelShares],
    alpha: float,
) -> pd.DataFrame:
    """A row for each column, the clearest difference first. ``scores`` has a row a split."""
    rows, (plain, adjusted) = design.rows, step_down(scores)
    gap, typical, present = _summaries(rows)
    least, level = gap.copy(), np.full(len(rows.columns), None)
    for index, shares in levels.items():
        gap[index], least[index] = shares.effect, shares.least
        level[index], typical[0, index], typical[1, index] = shares.most_changed()
    missing = (1 - present).round(12) + 0.0
    # The dependence takes as much of alpha as one column does.
    each = alpha / (len(rows.columns) + 1)
    least -= radius(design.noise @ (1 / np.maximum(present, 1e-12)), each / 2)
    missing_gap = np.abs(missing[0] - missing[1])
    least = np.fmax(least, missing_gap - radius(design.noise.sum(), each / 2))
    means = np.where(rows.categorical, np.nan, _means(rows, present))
    table = {
        "effect": np.fmax(gap, missing_gap),
        "pvalue": plain,
        "pvalue_adjusted": adjusted,
        "score": scores[0].astype(float) - 1,
        "differs_in": _kinds(observed, len(rows.columns)),
        "level": pd.array(level, dtype="str"),
        "typical_x": typical[0],
        "typical_y": typical[1],
        "missing_x": missing[0],
        "missing_y": missing[1],
        "mean_x": means[0],
        "mean_y": means[1],
        "effect_low": np.maximum(least, 0),
    }
    names = pd.Index(rows.columns, name="column", tupleize_cols=False)
    return pd.DataFrame(table, names).iloc[np.lexsort((rows.column_places, -scores[0]))]


def _summaries(rows: Rows) -> tuple[Floats, Floats, Floats]:
    """Each column's Kolmogorov-Smirnov distance, and each sample's median and share of values."""
    gaps, medians, present = np.empty(len(rows.columns)), *np.empty((2, 2, len(rows.columns)))
    shares = [np.where(side, rows.shares, 0) for side in (rows.in_x, ~rows.in_x)]
    for part in column_chunks(rows.values):
        order = rows.by_value[part]
        values = np.take_along_axis(rows.values[part], order, axis=1)
        filled, ecdfs = ~np.isnan(values), []
        for side, own in enumerate(shares):
            totals = np.cumsum(np.where(filled, own[order], 0), axis=1)
            present[side, part] = totals[:, -1]
            ecdfs.append(totals / np.where(totals[:, -1:] > 0, totals[:, -1:], np.nan))
            medians[side, part] = _medians(values, ecdfs[-1])
        ends: Bools = np.diff(values, axis=1, append=np.inf) != 0
        gaps[part] = np.where(ends, np.abs(ecdfs[0] - ecdfs[1]), 0).max(axis=1)
    return gaps.round(12), medians, present


def _medians(values: Floats, ecdfs: Floats) -> Floats:
    """From sorted values and one sample's ECDF along them, which is NaN if it has none."""
    index = np.arange(len(values))
    low, high = (values[index, (ecdfs > half).argmax(axis=1)] for half in _HALF)
    return np.where(np.isnan(ecdfs[:, -1]), np.nan, (low + high) / 2)


def _means(rows: Rows, present: Floats) -> Floats:
    values = rows.values if (rows.present == rows.size).all() else np.nan_to_num(rows.values)
    sums = np.array([values @ np.where(side, rows.shares, 0) for side in (rows.in_x, ~rows.in_x)])
    return np.asarray(sums / np.where(present > 0, present, np.nan))


def _kinds(observed: ColumnScores, columns: int) -> list[str]:
    """The part with the largest score."""
    scores = np.full((len(KINDS), columns), -np.inf)
    for row, (index, values) in zip(scores, observed.parts, strict=True):
        row[index] = values[0]
    # Shape's score includes location and spread, so it is named only if they are the lesser part.
    scores[KINDS.index("shape"), observed.parts[0][0][observed.simple_share()[0] > 0.6]] = -np.inf
    return [KINDS[kind] for kind in scores.argmax(axis=0)]
