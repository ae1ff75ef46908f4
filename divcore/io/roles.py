"""What a column is for, judged by its name and values: an ID, groups, or measurements."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

_ID = re.compile(
    r"(?i:^(#|no\.?|nr\.?|index|idx|obs|row( ?(name|number|no))?s?|\.\.\.1|unnamed: 0)$"
    r"|(^|[\W_])(id|uuid|key|nr|no\.)$|^id[\W_])|[a-z](ID|Id)$"
)
_UNIT_OF_STUDY = re.compile(
    r"(?i)(subject|participant|patient|respondent|case|animal|mouse|sample|record|student"
    r"|rep(licate)?|trial|run|serial)[\W_]*(id|no|num|number|code|#)?\.?"
)
_CONTEXT = re.compile(r"(?i)(date|time ?stamp|year|month|day|zip|postcode)")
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
    values = column.iloc[:_JUDGED_ROWS].to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if len(values) < 2 or (values % 1).any():
        return False
    steps = np.diff(values)
    counting = (steps == 1) | ((steps < 0) & (values[1:] == values[0]))  # may restart by group
    if counting.all() and (steps == 1).mean() > 0.6:
        return True
    # Subjects are numbered 3, 7, 12, or stand on several rows; “Sample 1” may be data.
    return bool(_UNIT_OF_STUDY.fullmatch(name)) and bool(
        (steps >= 0).all() or not name.lower().startswith("sample")
    )


def is_context(name: str) -> bool:
    """Whether a column says when or where, rather than how much."""
    return bool(_CONTEXT.fullmatch(name))


def named_as_id(name: str) -> bool:
    """Whether a column has a name that people give to IDs and row numbers."""
    return bool(_ID.search(name))


def named_as_group(name: str) -> bool:
    """Whether a column has a name that people give to groups."""
    return bool(_GROUP.search(name))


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
        labels = column.dropna().astype(str).str.strip().str.lower()
        count, rows, first = labels.nunique(), len(labels), "".join(labels.iloc[:1])
    repeats = 2 <= count <= min(rows / 2, _MOST_GROUPS) or (count == 2 and rows == 3)
    sparse = rows < len(column) / 2  # remarks
    odd = not repeats or sparse or bool(_DATE.match(first) or named_as_id(name))
    unlikely = odd and not (count > 1 and _GROUP.fullmatch(name))
    return GroupRank(unlikely, not named_as_group(name), numeric, count)


def rank_groups(frame: pd.DataFrame) -> tuple[str, ...]:
    """Every column of text and each numeric one with few values, the most plausible first."""
    ranks = {str(name): rank for name, column in frame.items() if (rank := group_rank(column))}
    return tuple(sorted(ranks, key=ranks.__getitem__))
