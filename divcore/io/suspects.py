"""Numbers that may not be measurements: unlabelled totals, and codes for a missing value."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.errors import InputError
from divcore.io.table import Table
from divcore.wording import counted, quoted

# Bounds on the chance that real values would match a summary so well.
_CERTAIN, _SUSPECT = 1e-6, 2e-3
_MOST_SUMMARIES, _LEAST_VALUES = 5, 4
_LEAST_GAP, _JUDGED_COLUMNS = 5, 50
_CODE = re.compile(r"-9|-?99+|(-99|-?999+)\.9+|-999\.25")


@dataclass(frozen=True)
class _Suspect:
    column: str
    rows: Ints
    reason: str
    chance: float = 1.0


def check_values(table: Table, columns: Sequence[str]) -> None:
    """Raise ``InputError`` if a number in these columns may be a total or a code for missing.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> check_values(load_table(b"age,kg\\n-999,70\\n31,82\\n45,64\\n28,77\\n"), ["kg"])
    """
    numeric = [name for name in columns if table.frame[name].dtype.kind in "iuf"]
    if table.unchecked and (found := [*_totals(table, numeric), *_codes(table, numeric)]):
        raise InputError(
            f"In {quoted(table.name)}, {found[0].reason} If that is no measurement, delete it or "
            "set suspect values to “drop”. If it is one, set them to “keep”. The setting is under "
            "“How to read” on a page, and is the option suspects elsewhere."
        )


def without_suspects(table: Table, *, ask: bool) -> Table:
    """Drop the suspect values or, to ``ask`` about the others later, only the certain totals."""
    numeric = list(table.numeric_columns)
    # A certain total needs every number in the last row to match, so one column can rule it out.
    reaching = (c for c in numeric if table.frame[c].iloc[-1:].notna().all())
    if ask and not any(_total(table.frame[c]) for c in islice(reaching, 1)):
        return replace(table, unchecked=True)
    totals = [total for total in _totals(table, numeric) if total.chance < _CERTAIN or not ask]
    if not (found := totals if ask else [*totals, *_codes(table, numeric)]):
        return replace(table, unchecked=ask)
    frame = table.frame.copy()
    for suspect in found:
        frame[suspect.column] = frame[suspect.column].mask(frame.index.isin(suspect.rows))
    if totals:  # rows that held no other numbers go with them
        frame = frame.iloc[: np.flatnonzero(frame[numeric].count(axis=1))[-1] + 1]
    unread = {c: {r: text[r] for r in text if r < len(frame)} for c, text in table.unread.items()}
    notes = [f"{suspect.reason} Left it out." for suspect in found[:3]]
    notes += [f"Did the same in {counted(len(found) - 3, 'more case')}."] * (len(found) > 3)
    return replace(table, frame=frame, notes=(*table.notes, *notes), unread=unread, unchecked=ask)


def check_blocks(table: Table, group: str, starts: Ints) -> None:
    """Raise ``InputError`` if every block of rows under a label ends in its own sum or mean."""
    for name in table.numeric_columns[:_JUDGED_COLUMNS]:
        bounds = pairwise([*starts.tolist(), len(table.frame)])
        if name != group and all(_total(table.frame[name].iloc[a:b], 2) for a, b in bounds):
            raise InputError(
                f"Each block of {quoted(group)} ends in the sum or the mean of its values of "
                f"{quoted(name)}. Delete those rows or, if they are measurements, write the "
                "label on every row."
            )


def _codes(table: Table, columns: list[str]) -> Iterator[_Suspect]:
    """Nines, such as -999, that lie far outside the other values or are the only negative ones."""
    for name in columns:
        values = table.frame[name].to_numpy(float, na_value=np.nan)
        ends = sorted({np.fmin.reduce(values), np.fmax.reduce(values)})
        # Surveys put “refused” and “does not know” next to the code: 97, 98, 99.
        nines = (end for end in ends if _CODE.fullmatch(_shown(end)))
        codes = {end: np.isin(values, end + np.arange(-2, 3)) for end in nines}
        for code, rows in codes.items():
            rest = values[np.isfinite(values) & ~np.any(list(codes.values()), axis=0)]
            if len(rest) < 3:
                break
            low, high = rest.min(), rest.max()
            gap = max(low - values[rows].max(), values[rows].min() - high)
            # 99 and -9 are ordinary readings too, and then seldom the few.
            few = abs(code) > 100 or rows.sum() < len(rest)
            if (few and gap > max(2 * (high - low), _LEAST_GAP)) or (code < -9 and low >= 0):
                reason = (
                    f"{_shown(code)} in {quoted(name)} ({counted(rows.sum(), 'cell')}) looks like "
                    f"a code for a missing value, as the others run from {low:g} to {high:g}."
                )
                yield _Suspect(name, np.flatnonzero(rows), reason)


def _totals(table: Table, columns: list[str]) -> Iterator[_Suspect]:
    """Columns that end in the sum or the mean of their values, perhaps with an SD below."""
    frame = table.frame
    found = [total for name in columns if (total := _total(frame[name]))]
    for row in sorted({total.rows[0] for total in found}):
        labels = frame.iloc[max(0, row - 50) : row + 1].drop(columns=list(table.numeric_columns))
        if any(labels[c].iloc[-1] in set(labels[c].iloc[:-1].dropna()) for c in labels):
            continue  # the row belongs to a group
        beside = sorted(total.chance for total in found if total.rows[-1] >= row)
        all_match = len(beside) >= frame.iloc[row][columns].count()
        for total in (total for total in found if total.rows[0] == row):
            # Columns may be copies of each other, so a second one counts for little. A match
            # beside ordinary values is never certain, and had every column to happen in.
            alone = max(total.chance * len(columns), _CERTAIN)
            together = max(math.prod(beside[:2]), beside[0] / 10)
            if (chance := together if all_match else alone) < _SUSPECT:
                yield replace(total, chance=chance)


@np.errstate(over="ignore", invalid="ignore")
def _total(cells: pd.Series, least: int = _LEAST_VALUES) -> _Suspect | None:
    name, column = str(cells.name), cells.to_numpy(float, na_value=np.nan)
    values, whole = column, float(column.sum())
    if not math.isfinite(whole):
        values = column[np.isfinite(column)]
        whole = float(values.sum())
    for n in range(max(least, len(values) - _MOST_SUMMARIES), len(values)):
        first, *others = values[n:].tolist()
        total, step = whole - first - sum(others), _step(first)
        # The sum of rounded cells strays from the rounded sum.
        targets = {"mean": (total / n, step), "sum": (total, step * n**0.5 if step < 1 else step)}
        for what, (target, width) in targets.items():
            if abs(first - target) <= width / 2 and (chance := _chance(values, n, width)) < 1:
                reason = (
                    f"{_shown(first)} at the foot of {quoted(name)} is the {what} of the "
                    f"{n:,} values above it."
                )
                return _Suspect(name, np.flatnonzero(np.isfinite(column))[n:], reason, chance)
    return None


def _chance(values: Floats, n: int, width: float) -> float:
    """How often a real value would hit a target of this ``width`` after ``n`` others."""
    above, (first, *others) = values[:n], values[n:].tolist()
    mean, sd = above.mean(), above.std(ddof=1)
    usual = [n * mean, mean, sd, above.std(), sd / n**0.5, np.median(above), n]
    if not sd > 0 or not all(any(abs(v - u) <= _step(v) / 2 for u in usual) for v in others):
        return 1.0
    density = 1 / sd / max(1, abs(first - mean) / sd) ** 3  # generous, for heavy tails
    latest = [*above[-50:].tolist(), first]
    more_decimals = _step(first) < min(map(_step, latest[:-1]))
    if all(value.is_integer() for value in latest):  # doses such as 100, 200, 300
        width = max(width, math.gcd(*map(int, latest)))
    # An SD or a count below it is further evidence.
    return float(width * density / (100 if more_decimals else 1) / 10 ** len(others))


def _step(value: float) -> float:
    """The unit of a number's last digit, of the ten or so that a spreadsheet shows."""
    return float(10.0 ** int(Decimal(_shown(value)).as_tuple().exponent))


def _shown(value: float) -> str:
    return f"{value:.10g}"
