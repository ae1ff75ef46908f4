"""Numbers that may not be measurements: unlabelled totals, and codes for a missing value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.data.censoring import measured_only
from divcore.errors import InputError
from divcore.io.table import Table
from divcore.wording import counted, quoted

_MOST_SUMMARIES, _LEAST_VALUES = 5, 4
_LEAST_GAP, _JUDGED_COLUMNS = 5, 50
_MOST_ROWS = 100_000  # beyond this, totals are looked for only in the columns that are compared
_CODE = re.compile(r"-?99+|(-9+|999+)\.9+|-9|-999\.25")


@dataclass(frozen=True)
class _Suspect:
    column: str
    rows: Ints
    reason: str
    unlike: bool = False  # for a total: it does not look like one more measurement
    precise: bool = False  # it matches to so many digits that chance is unlikely
    certain: bool = False


def check_values(table: Table, columns: Sequence[str]) -> None:
    """Raise ``InputError`` if a number in these columns may be a total or a code for missing.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> check_values(load_table(b"age,kg\\n-999,70\\n31,82\\n45,64\\n28,77\\n"), ["kg"])
    """
    if doubts := [table.doubts[name] for name in columns if name in table.doubts]:
        raise InputError(f"In {quoted(table.name)}, {doubts[0]}")
    numeric = [name for name in columns if table.frame[name].dtype.kind in "iuf"]
    if not table.options.suspects and (
        found := [*_totals(table, numeric), *_codes(table, numeric)]
    ):
        raise InputError(
            f"In {quoted(table.name)}, {found[0].reason} If that is no measurement, delete it or "
            "set suspect values to “drop”. If it is one, set them to “keep”. The setting is under "
            "“How to read” on a page, and is the option suspects elsewhere."
        )


def without_suspects(table: Table) -> Table:
    """Drop the suspect values or, if the user is to be asked later, only the certain totals."""
    numeric, choice = list(table.numeric_columns), table.options.suspects
    # A certain total needs every number in the last row to match, so one column can rule it out.
    last = next((table.frame[c] for c in numeric if pd.notna(table.frame[c].iloc[-1])), None)
    possible = last is not None and len(last) <= _MOST_ROWS and _total(last)
    if choice == "keep" or not (choice or possible):
        return table
    totals = [total for total in _totals(table, numeric) if total.certain or choice]
    if not (found := [*totals, *_codes(table, numeric)] if choice else totals):
        return table
    frame, written = table.frame.copy(), dict(table.written)
    for suspect in found:
        frame[suspect.column] = frame[suspect.column].mask(frame.index.isin(suspect.rows))
        written.pop(suspect.column, None)
    if totals:  # rows that held no other numbers go with them
        frame = frame.iloc[: np.flatnonzero(frame[numeric].count(axis=1))[-1] + 1]
    notes = [f"{suspect.reason} Left it out." for suspect in found[:3]]
    notes += [f"Did the same in {counted(len(found) - 3, 'more case')}."] if found[3:] else []
    lines = (line for t in totals for line in table.identity(t.column).line[t.rows].tolist())
    left_out = {**table.preview.left_out, **dict.fromkeys(lines, "of totals with no label")}
    preview = replace(table.preview, left_out=left_out, guessed=True)
    written = {name: cells[: len(frame)] for name, cells in written.items()}
    said = (*table.notes, *notes)
    return replace(table, frame=frame, notes=said, written=written, preview=preview)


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
        values = measured_only(
            table.frame[name].to_numpy(float, na_value=np.nan), table.frame.attrs
        )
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
    """Columns that end in the sum or the mean of their values, in a row with no group's label."""
    frame = table.frame
    found = [total for name in columns if (total := _total(frame[name]))]
    for total in found:
        row, lines = total.rows[0], table.identity(total.column).line
        labels = frame.iloc[max(0, row - 50) : row + 1].drop(columns=list(table.numeric_columns))
        grouped = any(labels[c].iloc[-1] in set(labels[c].iloc[:-1].dropna()) for c in labels)
        beside = [other.precise for other in found if other.rows[-1] >= row]
        whole_row = all(beside) and len(beside) >= frame.iloc[row][columns].count()
        apart = whole_row and (len(beside) > 1 or lines[row] > lines[row - 1] + 1)
        if (total.unlike or apart) and not (grouped or lines[row] in table.options.keep_rows):
            sure = apart or (whole_row and "is the sum" in total.reason)
            yield replace(total, certain=total.unlike and sure)


@np.errstate(over="ignore", invalid="ignore")
def _total(cells: pd.Series, least: int = _LEAST_VALUES) -> _Suspect | None:
    """A value, new to its column, that is the sum or mean of those above; with any SD below."""
    name, column = str(cells.name), cells.to_numpy(float, na_value=np.nan)
    values = column if np.isfinite(column).all() else column[np.isfinite(column)]
    whole = values.sum()
    for n in range(max(least, len(values) - _MOST_SUMMARIES), len(values)):
        above, (first, *others) = values[:n], values[n:].tolist()
        total, step = whole - first - sum(others), _step(first)
        # The sum of rounded cells strays from the rounded sum.
        is_sum = abs(first - total) <= (step * n**0.5 if step < 1 else step) / 2
        if not (is_sum or abs(first - total / n) <= step / 2) or first in above:
            continue
        sd, largest, grain = above.std(ddof=1), np.abs(above).max(), _grain(above[-50:])
        usual = [total, total / n, sd, above.std(), sd / n**0.5, np.median(above), n]
        if not all(any(abs(v - u) <= _step(v) / 2 for u in usual) for v in others):
            continue
        # A sum stands out by its size, and a mean by more decimals or the summaries below it.
        finer = n > 5 and min(map(_step, [first, *others])) < grain / 2
        unlike = finer or step < sd / 1e4 or (len(others) > 1 and step < sd / 10)
        unlike = abs(first) > max(2.5 * largest, largest + 4 * grain) if is_sum else unlike
        what = f"is the {'sum' if is_sum else 'mean'} of the {n:,} values above it"
        reason = f"{_shown(first)} at the foot of {quoted(name)} {what}."
        precise = step < sd / 50 or (unlike and abs(first) >= 1000 * step)
        return _Suspect(name, np.flatnonzero(np.isfinite(column))[n:], reason, unlike, precise)
    return None


def _grain(values: Floats) -> float:
    """The step that values are rounded to: 0.1, or 100 for the doses 100, 200 and 300."""
    step = min(map(_step, values.tolist()))
    return float(max(1, np.gcd.reduce(values.astype(np.int64)))) if step == 1 else step


def _step(value: float) -> float:
    """The unit of a number's last digit, of the ten or so that a spreadsheet shows."""
    return float(10.0 ** int(Decimal(_shown(value)).as_tuple().exponent))


def _shown(value: float) -> str:
    return f"{value:.10g}"
