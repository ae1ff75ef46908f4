"""What a column is for, judged by its name and values: an ID, an axis, groups or measurements."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.io.cells import kind

Role = Literal["id", "subject", "sample", "group", "context", "axis"]

# The first pattern that matches a whole name decides.
_NAMES: dict[Role, str] = {
    "id": r"#|№|n[or°]\.?|index|idx|obs|seqn|row( ?(name|number|no))?s?|\.\.\.1|unnamed: 0"
    r"|(.*[\W_])?(id|uuid|key|nr|no\.)|id[\W_].*|(?-i:.*[a-z]I[Dd])",
    "subject": r"(subject|participant|patient|respondent|case|animal|mouse|sample|record|student"
    r"|rep(licate)?|trial|run|serial)[\W_]*(id|no|num|number|code|#)?\.?",
    "sample": r"control|placebo|treated|before|after|pre|post",
    "group": r"(.*[\W_])?(group|grp|gruppe|groupe|grupo|treat(ment)?|cond(ition)?|arm|class|label"
    r"|category|cohort|variant|sex|gender|species|genotype|type|status)s?([\W_].*)?",
    "context": r"date|time ?stamp|year|month|day|zip|postcode",
    "axis": r"(t|time|zeit|elapsed|seconds|minutes|hours|wave(length|number)|frequency)([\W_].*)?",
}
MOST_CODES = 12
_MOST_GROUPS = 1000
_JUDGED_ROWS = 20_000


class GroupRank(NamedTuple):
    """Sorts the most plausible column first."""

    unlikely: bool
    other_name: bool
    numeric: bool
    groups: int


def named(name: object) -> Role | None:
    """What people mean by a column of this name."""
    return next((role for role in _NAMES if re.fullmatch(_NAMES[role], str(name), re.I)), None)


def named_as_id(name: str) -> bool:
    """Whether a column has a name that people give to IDs and row numbers."""
    return named(name) == "id"


def is_id(column: pd.Series) -> bool:
    """Whether a numeric column numbers the rows or the subjects."""
    role, values = named(column.name), _values(column)
    if role in ("id", "sample") or len(values) < 2 or not is_whole(column):
        return role == "id"
    steps = np.diff(values)
    if (_forward_steps(values) == 1).all() and (steps == 1).mean() > 0.6:
        return True
    # Subjects are numbered 3, 7, 12, or stand on several rows; “Sample” may be data.
    may_be_data = str(column.name).lower().startswith("sample") and (steps < 0).any()
    return role == "subject" and not may_be_data


def is_axis(column: pd.Series) -> bool:
    """Whether a column runs along a scale, as the times of a recording do."""
    role, values = named(column.name), _values(column)
    steps = _forward_steps(values)
    steps = steps[steps != 0] if role == "axis" else steps  # several readings at each time
    if len(steps) < 2 or role == "sample" or not ((steps > 0).all() or (steps < 0).all()):
        return False
    even = np.allclose(steps, np.median(steps), rtol=0.05, atol=0)  # thirds are rounded
    if role == "axis":
        return bool(even or values[0] == 0)
    # A few sorted measurements are often even by chance: 1.2, 1.3, 1.4.
    return bool(even and len(steps) > 0.6 * len(values) and (len(steps) > 6 or values[0] == 0))


def is_whole(column: pd.Series) -> bool:
    """Whether a numeric column has no fractions."""
    return not (_values(column) % 1).any()


def is_rising(column: pd.Series) -> bool:
    """Whether a column has whole numbers that only go up, as filtered row numbers do."""
    steps = np.diff(_values(column))
    return len(steps) > 1 and bool((steps > 0).all()) and is_whole(column)


def group_rank(column: pd.Series) -> GroupRank | None:
    """How well a column would name groups; None for numbers with many values."""
    numeric, role = column.dtype.kind in "iuf", named(column.name)
    # A random subset, since a stride could keep hitting one of two alternating groups.
    if len(column) > _JUDGED_ROWS:
        column = column.take(np.random.default_rng(0).integers(len(column), size=_JUDGED_ROWS))
    if numeric:
        values = _values(column)
        count, rows, first = len(np.unique(values)), len(values), ""
        if count > min(MOST_CODES, rows / 2):
            return None
    else:
        labels = column.dropna().astype(str).str.strip()
        count, rows, first = labels.str.lower().nunique(), len(labels), "".join(labels.iloc[:1])
        count = labels.nunique() if count == 1 else count  # AA, Aa and aa
    repeats = 2 <= count <= min(rows / 2, _MOST_GROUPS) or (count == 2 and rows == 3)
    sparse = rows < len(column) / 2  # remarks
    odd = not repeats or sparse or kind(first) == "date" or role == "id"
    vouched = count > 1 and role == "group" and str(column.name).isalpha()
    return GroupRank(odd and not vouched, role != "group", numeric, count)


def _values(column: pd.Series) -> Floats:
    values: Floats = column.iloc[:_JUDGED_ROWS].to_numpy(float, na_value=np.nan)
    return values[np.isfinite(values)]


def _forward_steps(values: Floats) -> Floats:
    """The steps, without those that fall back to the start for the next group."""
    steps = np.diff(values)
    return np.asarray(steps[(steps >= 0) | (values[1:] != values[:1])])
