"""Dates, times, durations, ordered categories and huge integers, as floats with their units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from divcore.arrays import Floats, Ints
from divcore.data.censoring import (
    SIDES,
    Unstated,
    beyond_both,
    just_beyond,
    limits_in,
    shared_limits,
)
from divcore.data.units import Kind, Units
from divcore.errors import InputError
from divcore.wording import listed, quoted

# From here on, a float cannot hold every whole number.
EXACT_INTEGERS = 2**53

NOUNS = {
    "number": "numbers",
    "date": "dates",
    "time": "times of day",
    "duration": "durations",
    "ordinal": "ordered categories",
}
_INFERRED: dict[str, Kind] = {
    **dict.fromkeys(("date", "datetime", "datetime64"), "date"),
    **dict.fromkeys(("timedelta", "timedelta64"), "duration"),
    "time": "time",
}


def kind_of(column: pd.Series) -> Kind | None:
    """What a column measures, or None if it holds labels or a mixture."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordinal" if column.dtype.ordered else None
    if column.dtype.kind in "iuf":
        return "number"
    if column.dtype.kind in "Mm":
        return "date" if column.dtype.kind == "M" else "duration"
    return _INFERRED.get(pd.api.types.infer_dtype(column.iloc[:1000].dropna().astype(object)))


def measured(column: pd.Series) -> tuple[Floats, Units]:
    """The values of a column that has a kind, with NaN for the missing ones."""
    kind = kind_of(column)
    if kind == "ordinal":
        codes = column.cat.codes.to_numpy()
        levels = tuple(map(str, column.cat.categories))
        return np.where(codes < 0, np.nan, codes.astype(float)), Units(kind, levels)
    if kind in ("date", "time", "duration"):
        return _limited(_seconds(column, kind), kind, column.attrs)
    if origin := _origin(column):
        return (column - origin).to_numpy(float, na_value=np.nan), Units(origin=origin)
    values = column.to_numpy(float, na_value=np.nan)
    below, above = limits_in(values, column.attrs)
    return values, Units(below=below, above=above)


def times_beyond(times: Any, sides: Ints, attrs: dict[Any, Any]) -> Any:
    """Put dates or durations that have a side just beyond the rest, and list that in ``attrs``."""
    column = pd.Series(times.as_unit("us"))
    seconds = measured(column)[0]
    for side, sign in SIDES.items():
        if (rows := np.sign(sides) == sign).any():
            outermost = np.nanargmax(sign * seconds)
            column[rows] = column[outermost] + pd.Timedelta(milliseconds=sign)
            attrs[side] = sorted({*attrs.get(side, ()), Unstated(seconds[outermost])})
    return column.array


def _limited(seconds: Floats, kind: Kind, attrs: Mapping[Any, Any]) -> tuple[Floats, Units]:
    """What ``times_beyond`` placed is held as numbers beyond a limit are."""
    limits: dict[str, Any] = {}
    for side, sign in SIDES.items():
        for limit in (one for one in attrs.get(side, ()) if isinstance(one, Unstated)):
            if (rows := np.abs(seconds - limit - sign / 1000) < 1e-6).any():
                seconds = np.where(rows, just_beyond(limit, sign), seconds)
                limits[side] = limit
    return seconds, Units(kind, **limits)


def shared_units(
    values: Sequence[Floats], units: Sequence[Units], names: Sequence[str]
) -> tuple[list[Floats], Units]:
    """Two samples' values on one scale, and its units."""
    first, second = units
    if first == second:
        return list(values), first
    if {first.kind, second.kind} == {"time", "duration"}:  # 23:10 in one file, 25:40 in the other
        return shared_units(values, [replace(one, kind="duration") for one in units], names)
    if first.kind != second.kind or first.logged != second.logged:
        raise InputError(
            f"{quoted(names[0])} holds {_noun(first)} and {quoted(names[1])} holds "
            f"{_noun(second)}. Give both the same type."
        )
    if first.kind == "ordinal":
        return _shared_levels(values, units, names)
    pooled, limits = beyond_both(np.concatenate(values), *((u.below, u.above) for u in units))
    values, (below, above) = np.split(pooled, [len(values[0])]), shared_limits(*limits)
    # Taking a huge origin off small values would round them all to one.
    huge = all(u.origin or np.nanmin(abs(v)) > 2**52 for v, u in zip(values, units, strict=True))
    origin = min((one.origin for one in units if one.origin), default=0) if huge else 0
    moved = [v + float(one.origin - origin) for v, one in zip(values, units, strict=True)]
    return moved, replace(first, origin=origin, below=below, above=above)


def _noun(units: Units) -> str:
    return "logarithms" if units.logged else NOUNS[units.kind]


def _shared_levels(
    values: Sequence[Floats], units: Sequence[Units], names: Sequence[str]
) -> tuple[list[Floats], Units]:
    """One sample may lack some of the other's levels, but not order them differently."""
    fuller = max(units, key=lambda one: len(one.levels))
    places = [pd.Index(fuller.levels).get_indexer(pd.Index(one.levels)) for one in units]
    if any((np.diff(indices, prepend=-1) <= 0).any() for indices in places):
        orders = (f"{quoted(n)} has {listed(u.levels)}" for n, u in zip(names, units, strict=True))
        raise InputError(f"The categories differ: {', but '.join(orders)}. Give both one order.")
    return [np.interp(v, range(len(p)), p) for v, p in zip(values, places, strict=True)], fuller


def _seconds(column: pd.Series, kind: Kind) -> Floats:
    if kind == "time":
        micros: Floats = np.asarray(pa.array(column, pa.time64("us")).cast(pa.int64()), float)
        return micros / 1e6
    if kind == "date":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    return np.asarray(pd.to_timedelta(column).dt.total_seconds().to_numpy(float, na_value=np.nan))


def _origin(column: pd.Series) -> int:
    """The least value, if whole numbers are too large for floats and all of one sign."""
    if column.dtype.kind not in "iu" or not column.count():
        return 0
    low, high = int(column.min()), int(column.max())
    return low if max(high, -low) >= EXACT_INTEGERS and low * high > 0 else 0
