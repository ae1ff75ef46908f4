"""What a column is for, judged by its name and values: an ID, groups, or measurements."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from divcore.arrays import Floats

_ID = re.compile(
    r"(?i:^(#|no\.?|nr\.?|index|idx|obs|seqn|row( ?(name|number|no))?s?|\.\.\.1|unnamed: 0)$"
    r"|(^|[\W_])(id|uuid|key|nr|no\.)$|^id[\W_])|[a-z](ID|Id)$"
)
_UNIT_OF_STUDY = re.compile(
    r"(?i)(subject|participant|patient|respondent|case|animal|mouse|sample|record|student"
    r"|rep(licate)?|trial|run|serial)[\W_]*(id|no|num|number|code|#)?\.?"
)
_CONTEXT = re.compile(r"(?i)(date|time ?stamp|year|month|day|zip|postcode)")
_AXIS = re.compile(
    r"(?i)(t|time|zeit|elapsed|seconds|minutes|hours|wavelength|wavenumber|frequency)([\W_].*)?"
)
_SAMPLE = re.compile(r"(?i)control|placebo|treated|before|after|pre|post")
_GROUP = re.compile(
    r"(?i)(^|[\W_])(group|grp|gruppe|groupe|grupo|treatment|condition|arm|class|label|category"
    r"|cohort|variant|sex|gender|species|genotype|type|status)s?($|[\W_])"
)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_MOST_CODES = 12
_MOST_GROUPS = 1000
_JUDGED_ROWS = 20_000


class GroupRank(NamedTuple):
    """Sorts the most plausible column first."""

    unlikely: bool
    other_name: bool
    numeric: bool
    groups: int


def is_id(column: pd.Series) -> bool:
    """Whether a numeric column numbers the rows or the subjects."""
    name = str(column.name)
    if named_as_id(name):
        return True
    values = _values(column)
    if len(values) < 2 or not is_whole(column) or named_as_sample(name):
        return False
    steps = np.diff(values)
    if (_forward_steps(values) == 1).all() and (steps == 1).mean() > 0.6:
        return True
    # Subjects are numbered 3, 7, 12, or stand on several rows; “Sample 1” may be data.
    return bool(_UNIT_OF_STUDY.fullmatch(name)) and bool(
        (steps >= 0).all() or not name.lower().startswith("sample")
    )


def is_axis(column: pd.Series) -> bool:
    """Whether a column runs along a scale, as the times of a recording do."""
    values = _values(column)
    steps, named = _forward_steps(values), bool(_AXIS.fullmatch(str(column.name)))
    steps = steps[steps != 0] if named else steps  # several readings at each time
    if (
        len(steps) < 2
        or named_as_sample(str(column.name))
        or not ((steps > 0).all() or (steps < 0).all())
    ):
        return False
    even = np.allclose(steps, np.median(steps), rtol=0.05, atol=0)  # thirds are rounded
    if named:
        return bool(even or values[0] == 0)
    # A few sorted measurements are often even by chance: 1.2, 1.3, 1.4.
    return bool(even and len(steps) > 0.6 * len(values) and (len(steps) > 6 or values[0] == 0))


def is_whole(column: pd.Series) -> bool:
    """Whether a numeric column has no fractions."""
    return not (_values(column) % 1).any()


def rising_steps(column: pd.Series) -> Floats | None:
    """The steps of a column of whole numbers that only go up, as filtered row numbers do."""
    steps = np.diff(_values(column))
    return steps if len(steps) > 1 and (steps > 0).all() and is_whole(column) else None


def _values(column: pd.Series) -> Floats:
    values: Floats = column.iloc[:_JUDGED_ROWS].to_numpy(float, na_value=np.nan)
    return values[np.isfinite(values)]


def _forward_steps(values: Floats) -> Floats:
    """The steps, without those that fall back to the start for the next group."""
    steps = np.diff(values)
    return np.asarray(steps[(steps >= 0) | (values[1:] != values[:1])])


def is_context(name: str) -> bool:
    """Whether a column says when or where, rather than how much."""
    return bool(_CONTEXT.fullmatch(name))


def named_as_id(name: str) -> bool:
    """Whether a column has a name that people give to IDs and row numbers."""
    return bool(_ID.search(name))


def named_as_group(name: str) -> bool:
    """Whether a column has a name that people give to groups."""
    return bool(_GROUP.search(name))


def named_as_sample(name: str) -> bool:
    """Whether a column has a name that people give to one of two samples."""
    return bool(_SAMPLE.fullmatch(name))


def group_rank(column: pd.Series) -> GroupRank | None:
    """How well a column would name groups; None for numbers with many values."""
    numeric, name = column.dtype.kind in "iuf", str(column.name)
    # A random subset, since a stride could keep hitting one of two alternating groups.
    if len(column) > _JUDGED_ROWS:
        column = column.take(np.random.default_rng(0).integers(len(column), size=_JUDGED_ROWS))
    if numeric:
        values = column.to_numpy(float, na_value=np.nan)
        values = values[~np.isnan(values)]
        count, rows, first = len(np.unique(values)), len(values), ""
        if count > _MOST_CODES or count > rows / 2:
            return None
    else:
        labels = column.dropna().astype(str).str.strip()
        count, rows, first = labels.str.lower().nunique(), len(labels), "".join(labels.iloc[:1])
        count = labels.nunique() if count == 1 else count  # AA, Aa and aa
    repeats = 2 <= count <= min(rows / 2, _MOST_GROUPS) or (count == 2 and rows == 3)
    sparse = rows < len(column) / 2  # remarks
    odd = not repeats or sparse or bool(_DATE.match(first) or named_as_id(name))
    unlikely = odd and not (count > 1 and _GROUP.fullmatch(name))
    return GroupRank(unlikely, not named_as_group(name), numeric, count)


def rank_groups(frame: pd.DataFrame) -> tuple[str, ...]:
    """Every column of text and each numeric one with few values, the most plausible first."""
    ranks = {str(name): rank for name, column in frame.items() if (rank := group_rank(column))}
    return tuple(sorted(ranks, key=ranks.__getitem__))
