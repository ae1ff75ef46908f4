"""Words to dates, times of day or durations."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools
from divcore.errors import InputError
from divcore.io import cells
from divcore.wording import quoted

_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]"
_SHORT_YEAR = r"(?i)^(\d\d?[-/.]\d\d?[-/.]|\d\d?[- ]?[a-z]+\.?[- ]?|[a-z.]+ \d\d?,? )(\d\d)\b"


def parse_dates(words: pa.Array, filled: Bools, day_first: bool | None) -> Any:
    """A column's distinct words as an array of one of these types; None if under 4 in 5 fit.

    Raises ``InputError`` if day and month could be either way round.
    """
    if "date" not in map(cells.kind, words[:10].to_pylist()):
        return None
    least = 0.8 * filled.sum()
    for pattern, parse in (
        (cells.DATE, partial(_dates, day_first=day_first)),
        (cells.TIME, _times),
        (cells.DURATION, _durations),
    ):
        fits = pc.match_substring_regex(words, f"(?i)^(?:{pattern})$")
        if fits.true_count >= least:
            parsed = parse(pd.Series(pc.if_else(fits, words, None), dtype="str"))
            if parsed.count() >= least:
                return parsed.array
    return None


def _times(text: pd.Series) -> pd.Series:
    times = pd.to_datetime("2000-01-01 " + text, format="mixed", errors="coerce")
    clock = pa.array(times).cast(pa.time64("us"), safe=False)
    # 25:30 is no time of day, and makes durations of the rest.
    return pd.Series(
        clock if times.count() == text.count() else [], dtype=pd.ArrowDtype(clock.type)
    )


def _durations(text: pd.Series) -> pd.Series:
    return pd.to_timedelta(
        text.str.replace(r"^([^:]*:\d\d)$", r"\1:00", regex=True), errors="coerce"
    )


def _dates(text: pd.Series, day_first: bool | None) -> pd.Series:
    with suppress(ValueError):
        return pd.to_datetime(text, format="ISO8601", utc=True).dt.tz_localize(None)
    first, marks, second = (part for _, part in text.str.extract(_DAY_AND_MONTH).items())
    first, second = first.astype(float), second.astype(float)
    # Nobody writes the month first with dots.
    days, months = (first > 12).any() or (marks == ".").any(), (second > 12).any()
    if day_first is None and days == months and (doubts := (first != second) & first.notna()).any():
        raise InputError(
            f"{quoted(text[doubts].iloc[0])} could have the day or the month first, and the other "
            "dates do not settle it. Set the order of dates (day_first, --day-first/--month-first)."
        )
    day_first = bool(days) if day_first is None else day_first
    # pandas would swap day and month in the cells that do not fit, so the order is made plain.
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    text = _with_centuries(text).str.replace(r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})", order, regex=True)
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    rest = dates.isna() & ~text.str.match(r"\d{4}-(1[3-9]|[23]\d)", na=True)
    dates = dates.fillna(pd.to_datetime(text[rest], format="mixed", errors="coerce", utc=True))
    return dates.dt.tz_localize(None)


def _with_centuries(text: pd.Series) -> pd.Series:
    """Years of two digits, placed as close together as they can be, the last from 1950 to 2049."""
    years = np.unique(text.str.extract(_SHORT_YEAR)[1].dropna().astype(int))
    if not len(years):
        return text
    around = np.concatenate([years[-1:] + 1900, years + 2000, years[:1] + 2100])
    last = around[np.where(abs(around[:-1] - 1999.5) < 50, np.diff(around), 0).argmax()]
    return text.str.replace(
        _SHORT_YEAR, lambda m: f"{m[1]}{last - (last - int(m[2])) % 100}", regex=True
    )
