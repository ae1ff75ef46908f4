"""A proposal for whether a table holds frequencies, and where."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from divcore.errors import InputError
from divcore.io import Table, roles
from divcore.layouts.choices import Question, Selection
from divcore.layouts.levels import are_buckets, is_outcome, names_as_levels, upper_ends
from divcore.layouts.names import before_and_after, suggests
from divcore.univariate.groups.pooled_groups import MAX_GROUPS
from divcore.wording import listed, quoted

# A table of counts has a few columns of labels, a column for each sample, and some of shares.
_MOST_LABELS, _MOST_WORDS, _JUDGED_ROWS = 5, 10, 20_000
# The commonest value is usually several times as common as the rarest, while a column of
# measurements seldom spans such a factor.
_UNEVEN = 4


def find_counts(
    table: Table, column: str | None, group: str | None, taken: Sequence[str] = ()
) -> Selection | None:
    """The frequencies in a table, if it has any. ``column`` and ``group`` are the user's word.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> find_counts(load_table(b"age,a,b\\n<10,4,7\\n10-19,9,5\\n20+,3,1\\n"), None, None).counts
    ('a', 'b')
    """
    if table.frame.shape[1] > MAX_GROUPS + _MOST_LABELS:
        return None
    if (across := _across(table, taken)) and {column, group} <= {None, *across.columns}:
        raise Question(
            f"The numbers in {listed(across.counts, 5)} may say how often each "
            f"{quoted(across.columns[0])} has these levels, or be measurements. Which are they?",
            {
                "They count the levels": {"counts": across.counts},
                "They are measurements": {"counts": ()},
            },
        )
    return _long(table, column, group, taken) or (None if group else _wide(table, column, taken))


def counted_columns(
    table: Table, counts: Sequence[str], column: str | None, group: str | None, taken: Sequence[str]
) -> Selection:
    """The values and the groups that go with these ``counts``."""
    across = _across(table, [name for name in taken if name not in counts], counts)
    if across and {column, group} <= {None, *across.columns}:
        return across
    free = [name for name in _labels(table, (*counts, *taken)) if name not in (column, group)]
    free = [name for name in free if not suggests(name, "subject")] or free
    # Values have an order, and groups have a name that says so or else few levels.
    free.sort(key=lambda name: (not _is_scale(table, name), roles.named(name) == "group"))
    if len(counts) == 1 and not group and free[0 if column else 1 :]:
        others = free if column or not _is_scale(table, free[0]) else free[1:]
        group = min(others, key=lambda name: _group_rank(table, name))
        free.remove(group)
    if not column and free:
        scales = [name for name in free if _is_scale(table, name)]
        column = scales[0] if scales else min(free[::-1], key=lambda c: _outcome_rank(table, c))
    if not column or (len(counts) == 1 and not group):
        raise InputError(
            f"Beside the counts in {listed(counts, 3)}, {quoted(table.name)} needs a column of "
            "values and one of groups. Or give a column of counts, or a file, for each sample."
        )
    return Selection((column,), group, tuple(counts))


def counts_in_files(tables: Sequence[Table], columns: Sequence[str | None]) -> Selection | None:
    """Two files that each list their distinct values with a count."""
    values, counts = [], []
    for table, column in zip(tables, columns, strict=True):
        names = _labels(table, ()) if table.frame.shape[1] <= _MOST_LABELS else []
        found = [name for name in names if name != column and _named_counts(table, name)]
        rest = [name for name in names if name not in found]
        scales = [name for name in rest if not rest[1:] or _is_scale(table, name)]
        if len(found) != 1 or len(scales) != 1 or column not in (None, scales[0]):
            return None
        if _repeats(table, rest) or _is_unit(scales[0]):
            return None
        if rest[1:] and table.frame[rest].nunique().max() > len(table.frame) / 2:
            return None
        values.append(scales[0])
        counts.append(found[0])
    selection = Selection(tuple(values), None, tuple(counts))
    return _settled(selection, clear=_vouched(tables[0], values[0], counts[0]))


def _long(
    table: Table, column: str | None, group: str | None, taken: Sequence[str]
) -> Selection | None:
    """A column of counts, beside labels that are different in every row."""
    frame, names = table.frame, _labels(table, taken)
    free = [name for name in names if name not in (column, group)]
    named = [name for name in free if _named_counts(table, name)]
    counts = named or [name for name in free[-1:] if len(names) == 3 and not _is_unit(name)]
    if len(counts) != 1 or not _are_counts(frame[counts[0]]):
        return None
    if not 3 <= sum(not suggests(name, "subject") for name in names) <= _MOST_LABELS + 1:
        return None
    selection = counted_columns(table, counts, column, group, taken)
    (values,), keys = selection.columns, [name for name in (*names, *taken) if name not in counts]
    rest = [name for name in keys if name not in (values, selection.group, *taken)]
    if _is_unit(values):
        return None
    if not group and len(before_and_after([values, selection.group or ""])) == 2:
        raise InputError(
            f"{quoted(counts[0])} seems to count pairs of {quoted(selection.group)} and "
            f"{quoted(values)}. To test for a change, give each pair a row of its own, or in "
            "Python use paired=True with counts. To compare the one by the other, name the groups."
        )
    levels = frame.iloc[:_JUDGED_ROWS][[selection.group, *rest]].nunique()
    if 2 * levels.max() > len(frame):
        return None
    if _repeats(table, keys):  # Tables of counts may have been put one under another.
        stacked = suggests(values, "scale") or are_buckets(table, values)
        few = 2 * frame[values].nunique() <= len(frame)
        return _settled(selection, clear=False) if named and not rest and stacked and few else None
    if frame[values].duplicated(keep=False).mean() < 0.5:  # the groups share few values
        return _settled(selection, clear=False) if named and not rest else None
    two_way = len(frame) == 2 * levels.iloc[0] and frame[values].nunique() == 2
    vouched = two_way or _vouched(table, values, counts[0])
    if named or two_way or suggests(values, "scale") or are_buckets(table, values):
        sure = bool(named) or values not in table.numeric_columns
        return _settled(selection, clear=vouched and sure)
    possible = vouched and _unevenness(frame[counts]) >= _UNEVEN
    return _settled(selection, clear=False) if possible else None


def _wide(table: Table, column: str | None, taken: Sequence[str]) -> Selection | None:
    """A column of distinct values, usually the first, and no numbers but counts beside it."""
    frame, names = table.frame, _labels(table, taken)
    if sum(name in table.numeric_columns for name in names) < 2:
        return None
    scales = [name for name in names if suggests(name, "scale") or are_buckets(table, name)]
    values = column or (scales[0] if len(scales) == 1 else names[0])
    counts = [name for name in names if name != values and name in table.numeric_columns]
    others = [name for name in names if name not in (values, *counts)]
    if len(counts) < 2 or any(
        2 * frame[name].iloc[:_JUDGED_ROWS].nunique() > len(frame) for name in others
    ):
        return None
    numbers = values in table.numeric_columns
    if _is_unit(values) or (numbers and values in table.unnamed):
        return None
    binned = are_buckets(table, values) or all(suggests(name, "count") for name in counts)
    scale, cells = suggests(values, "scale") or column is not None, frame[counts].fillna(0)
    shares = np.allclose(cells.sum(), 100, atol=2) or np.allclose(cells.sum(), 1, atol=0.02)
    if not all(_are_counts(frame[name]) for name in counts):
        if shares and (binned or scale):
            raise InputError(
                f"{listed(counts, 4)} seem to hold shares of each {quoted(values)}. A test needs "
                "the counts behind them. If they are measurements, set the counts to “none”."
            )
        return None
    if _repeats(table, [name for name in (*names, *taken) if name not in counts]):
        return None
    selection, uneven = Selection((values,), None, tuple(counts)), _unevenness(cells)
    words = not numbers and len(frame) <= _MOST_WORDS and values not in table.value_columns
    ranks = words and sum(suggests(level, "rank word") for level in frame[values]) > 1
    if binned or ranks or (words and (scale or is_outcome(table, values))):
        # Nearly equal numbers may be a mean for each bucket, and ones that total 100 percentages.
        vouched = not numbers or scale or _vouched(table, values, counts[0])
        return _settled(
            selection, clear=vouched and not shares and (uneven > 1.3 or len(frame) == 2)
        )
    if words:
        groups = roles.named(values) == "group" or before_and_after(counts)
        return _settled(selection, clear=False) if uneven >= _UNEVEN and not groups else None
    clear = _along_a_scale(frame[values], cells, named=scale) if numbers else None
    return None if clear is None else _settled(selection, clear=clear and not shares)


def _across(table: Table, taken: Sequence[str], counts: Sequence[str] = ()) -> Selection | None:
    """A row for each group, and a column of whole numbers for each level."""
    frame = table.frame
    if not 2 <= len(frame) <= MAX_GROUPS or not (names := _labels(table, taken)):
        return None
    label, levels = names[0], counts or [c for c in names[1:] if c in table.numeric_columns]
    if label in table.value_columns or _is_unit(label) or _repeats(table, [label]):
        return None
    # Levels down the side make it a table with a column for each sample.
    if suggests(label, "scale") or are_buckets(table, label) or names_as_levels([*frame[label]]):
        return None
    cells = frame[list(levels)]
    order = names_as_levels(levels)
    if not (order and (counts or _are_counts(pd.Series(cells.to_numpy(float).ravel())))):
        return None
    return Selection((label,), None, order, across=True)


def _along_a_scale(values: pd.Series, cells: pd.DataFrame, *, named: bool) -> bool | None:
    """Whether whole numbers beside sorted values are clearly counts. None if they are not."""
    steps = np.diff((values.sort_values() if named else values).dropna().to_numpy(float))
    if (
        not (len(steps) and ((steps > 0).all() or (steps < 0).all()))
        or roles.named(values.name) == "sample"
    ):
        return None
    even, uneven = np.isclose(steps, np.median(steps)).mean() >= 0.7, _unevenness(cells) >= _UNEVEN
    listed_in_order = values.dropna().is_monotonic_increasing
    if named and (even or (uneven and listed_in_order)):
        return bool(even and uneven)
    # Neighbouring values are about equally common, while neighbouring rows of data are strangers.
    smooth = (cells.diff().pow(2).mean() < 1.2 * cells.var()).all()
    return False if even and uneven and smooth else None


def _repeats(table: Table, keys: list[str]) -> bool:
    """Whether two rows agree in these columns. In measurements, the first rows usually show it."""
    frame = pd.DataFrame({name: table.labels(name) for name in keys})
    return any(rows.duplicated().any() for rows in (frame.iloc[:_JUDGED_ROWS], frame))


def _unevenness(cells: pd.DataFrame) -> float:
    """How many times the largest number of a typical column is its smallest."""
    return float((cells.max() / cells.min().clip(lower=1)).median())


def _settled(selection: Selection, *, clear: bool) -> Selection:
    counts, values = listed(dict.fromkeys(selection.counts), 4), quoted(selection.columns[0])
    if not clear:
        raise Question(
            f"The numbers in {counts} may say how often each {values} occurs, or be the "
            "measurements themselves. Which are they?",
            {
                f"They count each {values}": {"counts": tuple(dict.fromkeys(selection.counts))},
                "They are not counts of it": {"counts": ()},
            },
        )
    reason = f"Took the numbers in {counts} as counts of each {values}."
    return Selection(selection.columns, selection.group, selection.counts, reason=reason)


def _labels(table: Table, taken: Sequence[str]) -> list[str]:
    """The columns, less the taken ones, an index, remarks, buckets' ends, totals and shares."""
    names = [c for c in table.frame.columns if c not in taken and not _is_remark(table, c)]
    if names[3:] and (names[0] in table.unnamed or roles.named_as_id(names[0])):
        first = table.frame[names[0]]
        if not suggests(names[0], "subject") and first.dtype.kind in "iu" and first.is_unique:
            names = names[1:]
    ends = {upper_ends(table, name) for name in names[:_MOST_LABELS]}
    return names[:1] + [c for c in names[1:] if c not in ends and not _is_derived(table, c)]


def _is_remark(table: Table, name: str) -> bool:
    """Whether a column of text has at most one thing to say."""
    cells = table.frame[name].iloc[:: len(table.frame) // _JUDGED_ROWS + 1]
    return name not in table.value_columns and cells.nunique() < 2


def _is_derived(table: Table, name: str) -> bool:
    return name in table.numeric_columns and ("%" in name or suggests(name, "share"))


def _are_counts(cells: pd.Series) -> bool:
    return (
        cells.dtype.kind in "iuf" and roles.is_whole(cells) and cells.min() >= 0 < cells.max() - 1
    )


def _named_counts(table: Table, name: str) -> bool:
    return suggests(name, "count") and _are_counts(table.frame[name])


def _is_unit(name: str) -> bool:
    """Whether a column names what was measured, such as a plot or a day, and not a value."""
    role = roles.named(name)
    unit = role in ("id", "subject", "context", "axis") or suggests(name, "subject")
    return (unit or suggests(name, "unit") or suggests(name, "site")) and not suggests(
        name, "scale"
    )


def _is_scale(table: Table, name: str) -> bool:
    ordered = name in table.value_columns and roles.named(name) != "group"
    return (ordered and table.frame[name].nunique() > 2) or are_buckets(table, name)


def _vouched(table: Table, values: str, count: str) -> bool:
    """Whether the values cannot well be a list of things, each of which had something counted."""
    if suggests(values, "scale") or suggests(count, "frequency") or are_buckets(table, values):
        return True
    return values in table.numeric_columns and table.frame[values].min() != 1


def _group_rank(table: Table, name: str) -> tuple[bool, bool, bool, int]:
    other = suggests(name, "scale") or suggests(name, "site")
    return (
        roles.named(name) != "group",
        is_outcome(table, name),
        other,
        table.frame[name].nunique(),
    )


def _outcome_rank(table: Table, name: str) -> tuple[bool, bool, int]:
    return not is_outcome(table, name), not suggests(name, "scale"), table.frame[name].nunique()
