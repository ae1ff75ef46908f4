"""A named sample of finite numbers, and the check that makes one from a user's data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.arrays import Floats
from divcore.data.censoring import tie_beyond
from divcore.data.float_error import equalised, error_note
from divcore.data.identity import Identity
from divcore.data.kinds import kind_of, measured, shared_units
from divcore.data.units import Units
from divcore.errors import InputError
from divcore.wording import counted

MAX_VALUES = 50_000_000
MAX_MAGNITUDE = 1e150


@dataclass(frozen=True, eq=False)
class Sample:
    """At least two finite values, the rows they stood in, and how many were dropped and why.

    ``ties`` says which values were made equal. It speaks of both samples, and one carries it.
    """

    name: str
    values: Floats
    identity: Identity
    dropped: Mapping[str, int]
    units: Units = field(default_factory=Units)
    ties: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was dropped and why, and what was tied, as sentences."""
        if not self.dropped:
            return self.ties
        values = counted(sum(self.dropped.values()), "value")
        return (f"Dropped {values} from “{self.name}”: {_reasons(self.dropped)}.", *self.ties)


@dataclass(frozen=True, eq=False)
class Pair:
    """The two samples to compare, the name of what they measure, and notes on their reading."""

    x: Sample
    y: Sample
    variable: str
    notes: tuple[str, ...] = ()


SampleLike = Sample | ArrayLike | pd.Series | pd.DataFrame


def as_sample(data: SampleLike, name: str) -> Sample:
    """Check one sample. ``name`` is used unless the data carry their own."""
    if isinstance(data, Sample):
        return data
    if isinstance(data, pd.DataFrame) and data.shape[1] == 1:
        data = data.iloc[:, 0]
    if isinstance(data, pd.Series) and isinstance(data.name, str):
        name = data.name
    values, units = _numbers(data, name)
    return finite_sample(values, name, units=units)


def as_samples(x: SampleLike, y: SampleLike) -> tuple[Sample, Sample]:
    """Check both samples, put them on one scale, and tell them apart if they carry one name."""
    first, second = as_sample(x, "x"), as_sample(y, "y")
    names = told_apart(first.name, second.name)
    values, units = shared_units((first.values, second.values), (first.units, second.units), names)
    ties: list[str] = []
    if units.kind in ("number", "duration") and not units.logged:
        pooled, ties = _tied(np.concatenate(values), len(first), units)
        values = np.split(pooled, [len(first)]) if ties else values
    return (
        replace(first, name=names[0], values=values[0], units=units),
        replace(second, name=names[1], values=values[1], units=units, ties=(*second.ties, *ties)),
    )


def _tied(pooled: Floats, n_x: int, units: Units) -> tuple[Floats, list[str]]:
    """Make equal what lies beyond a limit of detection, and what differs only by float error."""
    notes: list[str] = []
    if (limits := (units.below, units.above)) != (None, None):
        pooled, notes = tie_beyond(pooled, limits)
    pooled, changed = equalised(pooled, n_x)
    return pooled, [*notes, error_note(changed)] if changed else notes


def told_apart(x: str, y: str) -> tuple[str, str]:
    """Two samples' names, marked if they are the same."""
    return (f"{x} (x)", f"{y} (y)") if x == y else (x, y)


def finite_sample(
    values: Floats,
    name: str,
    identity: Identity | None = None,
    dropped: Mapping[str, int] | None = None,
    units: Units | None = None,
) -> Sample:
    """Drop and count NaN and infinities, on top of what the caller has ``dropped``."""
    counts, identity = Counter(dropped), identity or Identity.numbered(len(values))
    finite = np.isfinite(values)
    if not finite.all():
        counts.update(missing=int(np.isnan(values).sum()), infinite=int(np.isinf(values).sum()))
        values, identity = values[finite], identity[finite]
    counts = +counts
    if len(values) < 2:
        state = "has only one value" if len(values) else "has no values" if counts else "is empty"
        cause = f" after dropping {_reasons(counts)}" if counts else ""
        raise InputError(f"Sample “{name}” {state}{cause}. It needs at least 2 numbers.")
    if len(values) > MAX_VALUES:
        raise InputError(
            f"Sample “{name}” has {len(values):,} values, and the limit is {MAX_VALUES:,}. "
            "Use a random subset."
        )
    if max(values.max(), -values.min()) > MAX_MAGNITUDE:
        raise InputError(
            f"Sample “{name}” has a value beyond ±{MAX_MAGNITUDE:g}. "
            "Remove it if it marks a missing value, or rescale the data."
        )
    return Sample(name, values, identity, dict(counts), units or Units())


def _reasons(dropped: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def _numbers(data: Any, name: str) -> tuple[Floats, Units]:
    """One dimension of float64, with NaN for whatever is missing."""
    if isinstance(data, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        column = data if isinstance(data, pd.Series) else pd.Series(data)
        if kind_of(column):
            return measured(column)
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise InputError(f"Sample “{name}” has rows of unequal length. Pass one column.") from None
    if array.ndim == 2 and 1 in array.shape and not isinstance(data, pd.DataFrame):
        array = array.ravel()
    if array.ndim != 1:
        found = f"has shape {array.shape}" if array.ndim else f"is a single {type(data).__name__}"
        raise InputError(f"Sample “{name}” {found}. Pass one column of numbers.")
    if array.dtype.kind in "iuMmO":
        column = pd.Series(pd.array(array) if array.dtype.kind == "O" else np.asarray(array))
        if np.ma.is_masked(array):
            column = column.convert_dtypes().mask(np.ma.getmaskarray(array))
        if kind_of(column):
            return measured(column)
    if array.dtype.kind in "bf":
        return np.asarray(np.ma.filled(array.astype(float, copy=False), np.nan)), Units()
    if array.dtype.kind not in "OUST":
        raise InputError(f"Sample “{name}” holds {array.dtype} values. Pass real numbers.")
    try:
        return np.where(pd.isna(array), np.nan, array.astype(object)).astype(float), Units()
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"Sample “{name}” holds text or other values that are not numbers ({error})."
        ) from None
