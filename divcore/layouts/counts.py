"""A proposal for whether a table holds frequencies, and where."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from divcore.errors import InputError
from divcore.io import Table, roles
from divcore.layouts.choices import Question, Selection
from divcore.layouts.levels import bucket_order, level_text, may_have_levels
from divcore.layouts.names import before_and_after, suggests
from divcore.univariate.groups.pooled_groups import MAX_GROUPS
from divcore.wording import listed, quoted

# A table of counts has a few columns of labels, a column for each sample, and some of shares.
_MOST_LABELS, _MOST_WORDS = 5, 10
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
    if table.frame.shape[1] > MAX_GROUPS + _MOST_LABELS or table.turned:
        return None
    return _long(table, column, group, taken) or (None if group else _wide(table, column, taken))


def counted_columns(
    table: Table, counts: Sequence[str], column: str | None, group: str | None, taken: Sequence[str]
) -> Selection:
    """The values and the groups that go with these ``counts``."""
    free = [name for name in _labels(table, (*counts, *taken)) if name not in (column, group)]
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
        if len(found) != 1 or len(rest) != 1 or column not in (None, rest[0]):
            return None
        if not table.frame[rest[0]].is_unique or _is_unit(rest[0]):
            return None
        values.append(rest[0])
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
    count = named[-1] if named else free[-1] if len(names) == 3 and free else None
    if count is None or not 3 <= len(names) <= _MOST_LABELS + 1 or not _are_counts(frame[count]):
        return None
    selection = counted_columns(table, [count], column, group, taken)
    (values,), keys = selection.columns, [name for name in (*names, *taken) if name != count]
    rest = [name for name in keys if name not in (values, selection.group, *taken)]
    two_way = len(frame) == 2 * frame[selection.group].nunique()  # too few rows to be samples
    two_way &= frame[values].nunique() == 2
    if not (named or two_way or suggests(values, "scale") or _are_buckets(table, values)):
        return None
    if _is_unit(values) or any(suggests(name, "subject") for name in rest):
        return None
    labels = (frame[name].nunique() <= len(frame) / 2 for name in (selection.group, *rest))
    if not all(labels) or frame.duplicated(keys).any():
        return None
    recurring = frame[values].duplicated(keep=False).mean() >= 0.5
    if not recurring and (rest or not named):
        return None
    vouched = two_way or _vouched(table, values, count)
    clear = recurring and vouched and (bool(named) or values not in table.numeric_columns)
    return _settled(selection, clear=clear)


def _wide(table: Table, column: str | None, taken: Sequence[str]) -> Selection | None:
    """Distinct values in the first column, and nothing but counts beside them."""
    frame = table.frame
    values, *counts = _labels(table, taken) or [""]
    if (
        len(counts) < 2
        or column not in (None, values)
        or (values in table.unnamed and values in table.numeric_columns)
    ):
        return None
    if not all(_are_counts(frame[name]) for name in counts) or _is_unit(values):
        return None
    if frame.duplicated([values, *taken]).any():
        return None
    selection = Selection((values,), None, tuple(counts))
    if _are_buckets(table, values) or all(suggests(name, "count") for name in counts):
        return _settled(selection, clear=_vouched(table, values, counts[0]) or column is not None)
    cells, scale = frame[counts].fillna(0), suggests(values, "scale") or column is not None
    uneven = bool((cells.max() >= _UNEVEN * cells.min().clip(lower=1)).mean() >= 0.5)
    if values not in table.numeric_columns:
        if len(frame) > _MOST_WORDS or values in table.value_columns:
            return None
        ranks = sum(suggests(level, "rank word") for level in frame[values]) > 1
        if scale or ranks or _is_outcome(table, values):
            return _settled(selection, clear=True)
        groups = roles.named(values) == "group" or before_and_after(counts)
        return _settled(selection, clear=False) if uneven and not groups else None
    steps = np.diff(frame[values].dropna().to_numpy(float))
    if (
        not len(steps)
        or not ((steps > 0).all() or (steps < 0).all())
        or roles.named(values) == "sample"
    ):
        return None
    even = np.isclose(steps, np.median(steps)).mean() >= 0.7
    if scale and (even or uneven):
        return _settled(selection, clear=bool(even and uneven))
    # Neighbouring values are about equally common, while neighbouring rows of data are strangers.
    smooth = (cells.diff().pow(2).mean() < 1.2 * cells.var()).all()
    return _settled(selection, clear=False) if even and uneven and smooth else None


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
    """The columns, less those that are taken, an index, and the totals or shares of the counts."""
    names = [str(name) for name in table.frame if name not in taken]
    if names[3:] and (names[0] in table.unnamed or roles.named_as_id(names[0])):
        first = table.frame[names[0]]
        if not suggests(names[0], "subject") and first.dtype.kind in "iu" and first.is_unique:
            names = names[1:]
    return names[:1] + [name for name in names[1:] if not _is_derived(table, name)]


def _is_derived(table: Table, name: str) -> bool:
    return name in table.numeric_columns and ("%" in name or suggests(name, "share"))


def _are_counts(cells: pd.Series) -> bool:
    return (
        cells.dtype.kind in "iuf" and roles.is_whole(cells) and cells.min() >= 0 < cells.max() - 1
    )


def _named_counts(table: Table, name: str) -> bool:
    return suggests(name, "count") and _are_counts(table.frame[name])


def _are_buckets(table: Table, name: str) -> bool:
    if not may_have_levels(table, name):
        return False
    return bucket_order(list(level_text(table, name).dropna().unique())) is not None


def _is_unit(name: str) -> bool:
    """Whether a column names what was measured, such as a plot or a day, and not a value."""
    role = roles.named(name)
    unit = role in ("id", "subject", "context", "axis") or suggests(name, "subject")
    return (unit or suggests(name, "unit") or suggests(name, "site")) and not suggests(
        name, "scale"
    )


def _is_scale(table: Table, name: str) -> bool:
    ordered = name in table.value_columns and roles.named(name) != "group"
    return (ordered and table.frame[name].nunique() > 2) or _are_buckets(table, name)


def _vouched(table: Table, values: str, count: str) -> bool:
    """Whether the values cannot well be a list of things, each of which had something counted."""
    if suggests(values, "scale") or suggests(count, "frequency") or _are_buckets(table, values):
        return True
    return values in table.numeric_columns and table.frame[values].min() != 1


def _group_rank(table: Table, name: str) -> tuple[bool, bool, bool, int]:
    other = suggests(name, "scale") or suggests(name, "site")
    return (
        roles.named(name) != "group",
        _is_outcome(table, name),
        other,
        table.frame[name].nunique(),
    )


def _outcome_rank(table: Table, name: str) -> tuple[bool, bool, int]:
    return not _is_outcome(table, name), not suggests(name, "scale"), table.frame[name].nunique()


def _is_outcome(table: Table, name: str) -> bool:
    """Whether a column has two levels, of which one is a word such as “no” or “failed”."""
    levels = table.frame[name].dropna().unique()
    return len(levels) == 2 and sum(suggests(level, "negative") for level in levels) == 1
