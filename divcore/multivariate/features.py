"""The table of columns: how much each differs, in what, and whether chance explains it."""

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.rows import Rows
from divcore.multivariate.column_scores import KINDS, Columns, ColumnScores
from divcore.resampling.pvalues import step_down
from divcore.resampling.splits import Splits


def feature_table(rows: Rows, columns: Columns, scores: Floats) -> pd.DataFrame:
    """A row for each column, the clearest difference first. ``scores`` has a row a split."""
    plain, adjusted = step_down(scores)
    observed = columns(Splits.from_labels(rows.in_x[None]))
    sorted_in_x = rows.in_x[rows.by_value]
    present = np.arange(rows.size) < rows.present[:, None]
    counts: list[Ints] = [
        np.cumsum(side & present, axis=1, dtype=np.int32) for side in (sorted_in_x, ~sorted_in_x)
    ]
    sizes = rows.sizes
    missing = [1 - count[:, -1] / size for count, size in zip(counts, sizes, strict=True)]
    gap, level = _largest_gaps(rows, counts), np.full(len(rows.columns), None)
    typical = [_medians(rows, count) for count in counts]
    for index in np.flatnonzero(rows.categorical).tolist():
        gap[index], level[index], typical[0][index], typical[1][index] = _level_gap(rows, index)
    table = {
        "effect": np.fmax(gap, np.abs(missing[0] - missing[1])),
        "pvalue": plain,
        "pvalue_adjusted": adjusted,
        "score": scores[0].astype(float) - 1,
        "differs_in": _kinds(observed, len(rows.columns)),
        "level": pd.array(level, dtype="str"),
        "typical_x": typical[0],
        "typical_y": typical[1],
        "missing_x": missing[0],
        "missing_y": missing[1],
    }
    names = pd.Index(rows.columns, name="column", tupleize_cols=False)
    return pd.DataFrame(table, names).iloc[np.lexsort((rows.column_places, -scores[0]))]


def _largest_gaps(rows: Rows, counts: list[Ints]) -> Floats:
    """The Kolmogorov-Smirnov distance of each column's values; NaN if a sample has none."""
    ranks = np.take_along_axis(rows.ranks, rows.by_value, axis=1)
    ends: Bools = np.diff(ranks, axis=1, append=-1) != 0
    with np.errstate(invalid="ignore"):
        gaps = counts[0] / counts[0][:, -1:]
        gaps -= counts[1] / counts[1][:, -1:]
    return np.asarray((np.abs(gaps, out=gaps) * ends).max(axis=1))


def _medians(rows: Rows, count: Ints) -> Floats:
    """One sample's medians, from its running count along each sorted column."""
    total, index = count[:, -1:], np.arange(len(count))
    low, high = (
        rows.values[index, rows.by_value[index, (count > rank).argmax(axis=1)]]
        for rank in ((total - 1) // 2, total // 2)
    )
    return np.where(total[:, 0] > 0, (low + high) / 2, np.nan)


def _level_gap(rows: Rows, index: int) -> tuple[float, str, float, float]:
    """The total variation distance, the level that differs most, and its share in each sample."""
    names, codes = [*rows.levels[rows.columns[index]], "(rare levels)"], rows.values[index]
    shares = []
    for side in (rows.in_x, ~rows.in_x):
        seen = codes[side & ~np.isnan(codes)].astype(int)
        shares.append(np.bincount(seen, minlength=len(names)) / (len(seen) or np.nan))
    gaps = np.abs(shares[0] - shares[1])
    most = int(gaps.round(12).argmax())
    return float(gaps.sum() / 2), names[most], shares[0][most], shares[1][most]


def _kinds(observed: ColumnScores, columns: int) -> list[str]:
    """The part with the largest score."""
    scores = np.full((len(KINDS), columns), -np.inf)
    for row, (index, values) in zip(scores, observed.parts, strict=True):
        row[index] = values[0]
    # Shape's score includes location and spread, so it is named only if they are the lesser part.
    scores[KINDS.index("shape"), observed.parts[0][0][observed.simple_share()[0] > 0.6]] = -np.inf
    return [KINDS[kind] for kind in scores.argmax(axis=0)]
