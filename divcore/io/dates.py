"""Words to dates, times of day or durations."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from divcore.arrays import Bools
from divcore.errors import InputError
from divcore.io import cells
from divcore.io.options import Options
from divcore.wording import quoted

_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]"
_SHORT_YEAR = r"(?i)^(\d\d?[-/.]\d\d?[-/.]|\d\d?[- ]?[a-z]+\.?[- ]?|[a-z.]+ \d\d?,? )(\d\d)\b"


def parse_dates(
    words: pa.Array, filled: Bools, options: Options, *, clock: bool = True
) -> tuple[Any, str]:
    """A column's distinct words with one of these types (None if under 4 in 5 fit), and a note.

    Times of day need a ``clock``.
    Raises ``InputError`` if the order of the values depends on a guess.
    """
    if "date" not in map(cells.kind, words[:10].to_pylist()):
        return None, ""
    least, written = 0.8 * filled.sum(), pd.Series(words, dtype="str")
    text, note = _with_hours(written, options.minutes_first)
    dates = partial(_dates, day_first=options.day_first)
    parsers: dict[str, Any] = {cells.DATE: dates} | ({cells.TIME: _times} if clock else {})
    parsers = {} if note and options.minutes_first else parsers  # minutes make a duration
    for pattern, parse in (*parsers.items(), (cells.DURATION, _durations)):
        fits = text.str.match(f"(?i)^(?:{pattern})$")
        if fits.sum() >= least and (parsed := parse(text.where(fits))).count() >= least:
            cell, first = written[parsed.notna()].iloc[0], parsed.dropna().iloc[0]
            plain = str(first).startswith(cell)
            return parsed.array, note or ("" if plain else f"read {quoted(cell)} as {first}.")
    return None, ""


def _with_hours(text: pd.Series, minutes_first: bool | None) -> tuple[pd.Series, str]:
    """Times of two parts, such as 26:13, with hours put before any minutes, and a note."""
    if not (short := text.str.fullmatch(r"-?\d+:[0-5]\d")).any():
        return text, ""
    cell, option = quoted(text[short].iloc[0]), "(minutes_first, --minutes-first/--hours-first)"
    if minutes_first:
        parts = text[short].str.extract(r"(-?)(\d+)(:\d\d)").itertuples(index=False)
        text = text.copy()
        text[short] = [f"{sign}{int(m) // 60}:{int(m) % 60:02}{s}" for sign, m, s in parts]
        return text, f"read {cell} as minutes and seconds."
    # 59:30 is longer than 1:02:10 in hours, and shorter in minutes. AM and PM show hours.
    beside_long = text.str.fullmatch(r"-?\d+:\d\d:[\d.]+").any()
    if minutes_first is None and beside_long and not text.str.contains(r"(?i)\d ?[ap]m|day").any():
        raise InputError(
            f"{cell} could be hours and minutes, or minutes and seconds, and so could be longer or "
            f"shorter than the times of three parts. Set which it is {option}."
        )
    advice = f" If it is minutes and seconds, set that {option}." if minutes_first is None else ""
    return text, f"read {cell} as hours and minutes.{advice}"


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
