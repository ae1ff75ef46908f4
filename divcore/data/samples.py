"""A named sample of finite numbers, and the check that makes one from a user's data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.arrays import Floats
from divcore.data.identity import Identity
from divcore.data.units import Units
from divcore.errors import InputError
from divcore.wording import counted

MAX_VALUES = 50_000_000
MAX_MAGNITUDE = 1e150


@dataclass(frozen=True, eq=False)
class Sample:
    """At least two finite values, the rows they stood in, and how many were dropped and why."""

    name: str
    values: Floats
    identity: Identity
    dropped: Mapping[str, int]
    units: Units = field(default_factory=Units)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was dropped and why, as a sentence; empty if nothing was."""
        if not self.dropped:
            return ()
        values = counted(sum(self.dropped.values()), "value")
        return (f"Dropped {values} from “{self.name}”: {_reasons(self.dropped)}.",)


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
    return finite_sample(_numbers(data, name), name)


def as_samples(x: SampleLike, y: SampleLike) -> tuple[Sample, Sample]:
    """Check both samples, and tell them apart if they carry one name."""
    first, second = as_sample(x, "x"), as_sample(y, "y")
    name_x, name_y = told_apart(first.name, second.name)
    return replace(first, name=name_x), replace(second, name=name_y)


def told_apart(x: str, y: str) -> tuple[str, str]:
    """Two samples' names, marked if they are the same."""
    return (f"{x} (x)", f"{y} (y)") if x == y else (x, y)


def finite_sample(
    values: Floats,
    name: str,
    identity: Identity | None = None,
    dropped: Mapping[str, int] | None = None,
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
    return Sample(name, values, identity, dict(counts))


def _reasons(dropped: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def _numbers(data: Any, name: str) -> Floats:
    """One dimension of float64, with NaN for whatever is missing."""
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise InputError(f"Sample “{name}” has rows of unequal length. Pass one column.") from None
    if array.ndim == 2 and 1 in array.shape and not isinstance(data, pd.DataFrame):
        array = array.ravel()
    if array.ndim != 1:
        found = f"has shape {array.shape}" if array.ndim else f"is a single {type(data).__name__}"
        raise InputError(f"Sample “{name}” {found}. Pass one column of numbers.")
    if array.dtype.kind in "biuf":
        return np.asarray(np.ma.filled(array.astype(float, copy=False), np.nan))
    if array.dtype.kind not in "OUST":
        raise InputError(f"Sample “{name}” holds {array.dtype} values. Pass real numbers.")
    try:
        return np.where(pd.isna(array), np.nan, array.astype(object)).astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"Sample “{name}” holds text or other values that are not numbers ({error})."
        ) from None
