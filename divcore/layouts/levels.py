"""Text that has an order: histogram buckets, and outcomes with two levels."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from divcore.errors import InputError
from divcore.io import Table
from divcore.io.cells import kind
from divcore.io.groups import find_groups
from divcore.layouts.choices import Selection
from divcore.layouts.names import suggests
from divcore.wording import listed, quoted

_MOST_LEVELS = 1000
_AMOUNT = r"[$€£]?\s*(-?(?:\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+|inf))\s*(k\b)?"
_UNIT = r"\s*(?:%|[^\W\d]+\.?)?\s*"
_FORMS = {
    "between": rf"[\[(]?\s*{_AMOUNT}{_UNIT}(?:-|–|—|to|,\s|;|\.\.)\s*<?{_AMOUNT}{_UNIT}[\])]?",
    "interval": r"[\[(](-?[\d.e+]+|-inf)(),(-?[\d.e+]+|inf)()[\])]",
    "below": rf"(?:<=?|≤|under|below|less than|up to)\s*{_AMOUNT}{_UNIT}",
    "at most": rf"{_AMOUNT}{_UNIT}(?:or|and) (?:less|fewer|under|below|younger)",
    "above": rf"(?:>=?|≥|over|above|more than|at least)\s*{_AMOUNT}{_UNIT}",
    "at least": rf"{_AMOUNT}{_UNIT}(?:\+|(?:or|and) (?:more|over|above|older|up)){_UNIT}",
    "at": rf"{_AMOUNT}",
}


def bucket_order(labels: Sequence[str], *, edges: bool = False) -> list[str] | None:
    """Buckets from the lowest to the highest, or None if these are not buckets or they overlap.

    Plain numbers alone count as buckets only if they are known to be ``edges``.

    Examples
    --------
    >>> bucket_order(["60+", "10-20", "<10", "20 to 60"])
    ['<10', '10-20', '20 to 60', '60+']
    >>> bucket_order(["1-5", "3-9"]) is None
    True
    """
    ends = {}
    for label in labels:
        if (found := _ends(label)) is None:
            return None
        ends[label] = found
    order = sorted(ends, key=ends.__getitem__)
    apart = all(ends[a][1] <= ends[b][0] and ends[a] != ends[b] for a, b in pairwise(order))
    return order if apart and (edges or any(low < high for low, high in ends.values())) else None


def level_order(tables: Sequence[Table], selection: Selection) -> tuple[str, ...]:
    """The levels of the selected values from low to high, or () if they are numbers or dates.

    Raises
    ------
    InputError
        If they are words that show no order.
    """
    if selection.across:
        return selection.counts
    tables = [*tables] if tables[1:] else [tables[0]] * len(selection.columns)
    sources = list(zip(tables, selection.columns, strict=True))
    edges = bool(selection.counts) and _are_edges(*sources[0])
    if not (edges or any(may_have_levels(table, column) for table, column in sources)):
        return ()
    cells = pd.concat([level_text(table, column) for table, column in sources])
    levels = list(cells.dropna().unique())
    if order := bucket_order(levels, edges=edges):
        return tuple(order)
    if any(column in table.value_columns for table, column in sources):
        return ()
    if len(levels) == 2:
        return tuple(sorted(levels, key=lambda level: (not suggests(level, "negative"), level)))
    if not selection.counts:
        raise InputError(
            f"Column {quoted(selection.columns[0])} holds text, such as {listed(levels, 3)}. Text "
            "can be compared here if it has two levels or is buckets such as “10-20”. Number "
            "ordered levels, or compare unordered ones as a table of many columns (multivariate)."
        )
    return _listed_order(tables, selection, cells)


def names_as_levels(names: Sequence[object]) -> tuple[str, ...]:
    """The names from low to high if they are ratings, buckets or two outcomes, and otherwise ().

    Examples
    --------
    >>> names_as_levels(["5 stars", "4 stars", "3 stars"]), names_as_levels(["yes", "no"])
    (('3 stars', '4 stars', '5 stars'), ('no', 'yes'))
    """
    texts = [str(name) for name in names]
    ratings = [re.fullmatch(r"(?i)(\d\d?)[ _]?(stars?|points?|[*★])?", text) for text in texts]
    numbers = {int(found[1]): found[0] for found in ratings if found}
    if 2 < len(texts) == len(numbers) == max(numbers) - min(numbers) + 1:
        return tuple(numbers[number] for number in sorted(numbers))
    if len(texts) == 2 and sum(suggests(text, "negative") for text in texts) == 1:
        return tuple(sorted(texts, key=lambda text: not suggests(text, "negative")))
    if len(texts) > 2 and sum(suggests(text, "rank word") for text in texts) > 1:
        return tuple(texts)
    return tuple(bucket_order(texts) or ()) if texts[1:] else ()


def are_buckets(table: Table, column: str) -> bool:
    """Whether a column holds buckets such as “10-20”, or the lower ends of some."""
    if not may_have_levels(table, column):
        return upper_ends(table, column) is not None
    return bucket_order(list(level_text(table, column).dropna().unique())) is not None


def upper_ends(table: Table, column: str) -> str | None:
    """The next column, if each of its numbers is where the next bucket of this one begins."""
    names = list(table.frame.columns)
    both = names[names.index(column) :][:2]
    if len(both) < 2 or not set(both) <= set(table.numeric_columns):
        return None
    rows = table.frame[both].iloc[: 10 * _MOST_LEVELS]
    ends = rows.drop_duplicates()
    # A long table lists each bucket for every group, in any order.
    ends = ends.sort_values(column) if len(ends) < len(rows) else ends
    low, high = ends.to_numpy(float, na_value=np.nan).T
    gaps = low[1:] - high[:-1]
    meet = len(gaps) > 1 and (np.allclose(gaps, 0) or np.allclose(gaps, 1))
    return both[1] if meet and (low < high)[:-1].all() else None


def is_outcome(table: Table, column: str) -> bool:
    """Whether a column has two levels, of which one is a word such as “no” or “failed”."""
    levels = table.frame[column].dropna().unique()
    return len(levels) == 2 and sum(suggests(level, "negative") for level in levels) == 1


def _are_edges(table: Table, column: str) -> bool:
    """Whether numbers only say where buckets begin, so that their mean would be too low."""
    few = column in table.numeric_columns and table.frame[column].nunique() <= _MOST_LEVELS
    return few and (suggests(column, "bin") or upper_ends(table, column) is not None)


def comparable_columns(table: Table) -> list[str]:
    """The columns of numbers and dates, and then those of buckets or of two words."""
    text = (str(name) for name in table.frame if name not in table.value_columns)
    found = {name: table.frame[name].iloc[: 10 * _MOST_LEVELS].dropna().unique() for name in text}
    ordered = (
        c for c, some in found.items() if len(some) == 2 or bucket_order(list(map(str, some)))
    )
    return [*table.value_columns, *ordered]


def may_have_levels(table: Table, column: str) -> bool:
    """Whether a column is text with few levels, or a few numbers among which is some text."""
    cells, typed = table.frame[column], column in table.value_columns
    if typed and (cells.dtype.kind not in "iuf" or table.unread(column).empty):
        return False
    return bool(0 < cells.iloc[: 10 * _MOST_LEVELS].nunique() <= (50 if typed else _MOST_LEVELS))


def _listed_order(tables: list[Table], selection: Selection, cells: pd.Series) -> tuple[str, ...]:
    """The table's own order, unless one sample's counts set it, which would bias the test."""
    levels = cells.dropna().unique()
    if any(suggests(level, "rank word") for level in levels):
        return tuple(levels)
    if len(tables) == 1:
        counts = tables[0].frame[list(selection.counts)]
    else:
        pairs = zip(tables, selection.counts, strict=True)
        counts = pd.concat([t.frame[t.find(name)] for t, name in pairs]).to_frame()
    counts = counts.apply(pd.to_numeric, errors="coerce").fillna(0)  # They are checked later.
    first = counts[(cells.notna() & ~cells.duplicated()).to_numpy()]
    if any(c.is_monotonic_increasing or c.is_monotonic_decreasing for _, c in first.items()):
        totals = counts.sum(axis=1).groupby(cells.to_numpy()).sum()
        rising = totals[levels[0]] < totals[levels[-1]]
        return tuple(totals.sort_values(ascending=bool(rising), kind="stable").index)
    return tuple(levels)


def level_text(table: Table, column: str) -> pd.Series:
    """A column as text, with one spelling for each level, and with NaN for a missing value."""

    groups = find_groups(table, column)
    labels = [None if _is_missing(label) else label for label in groups.labels]
    cells = pd.Series([*labels, None], dtype=object).take(groups.codes).reset_index(drop=True)
    unread = table.unread(column)  # such as “5+” below 0 to 4
    return cells.fillna(unread[[not _is_missing(cell) for cell in unread]])


def _is_missing(label: str) -> bool:
    return kind(label) == "missing" or suggests(label, "unknown")


def _ends(label: str) -> tuple[float, float] | None:
    for form, pattern in _FORMS.items():
        if match := re.fullmatch(pattern, label.strip().casefold()):
            parts = match.groups()
            try:
                ends = [_amount(*parts[i : i + 2]) for i in range(0, len(parts), 2)]
            except ValueError:
                return None
            if parts[-1] and not parts[1] and 1000 * ends[0] < ends[-1]:  # “10-20k”
                ends[0] *= 1000
            low = -math.inf if form in ("below", "at most") else ends[0]
            high = math.inf if form in ("above", "at least") else ends[-1]
            if low <= high:
                return low, high
    return None


def _amount(digits: str, thousands: str | None) -> float:
    """A comma before three digits groups them, and any other is a decimal mark."""
    plain = re.sub(r",(?=\d{3}(?!\d))", "", digits).replace(",", ".")
    return float(plain) * (1000 if thousands else 1)
