"""A named sample of finite numbers, and the check that makes one from a user's data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.arrays import Floats, Ints
from divcore.data.censoring import tie_beyond
from divcore.data.float_error import PROBED, error_note, joined, suspected
from divcore.data.frequencies import as_counts, check_total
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
    If the rows have ``counts``, each value stands so many times, and ``len`` is the number of rows.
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
    def counts(self) -> Ints | None:
        return self.identity.roles.get("count")

    @property
    def repeats(self) -> Ints:
        """The counts, or 1 for each value."""
        return np.broadcast_to(1, len(self)) if self.counts is None else self.counts

    @property
    def size(self) -> int:
        """The number of observations."""
        return len(self) if self.counts is None else int(self.counts.sum())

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
    if isinstance(data, Sample) and data.counts is None:
        return data
    return checked(unchecked(data, name))


def checked(sample: Sample) -> Sample:
    """``finite_sample``, for values that are already in a ``Sample``."""
    kept = finite_sample(sample.values, sample.name, sample.identity, sample.dropped, sample.units)
    return replace(kept, ties=sample.ties)


def unchecked(data: SampleLike, name: str) -> Sample:
    """The data as numbers, with the missing ones still in their places."""
    if isinstance(data, Sample):
        return data
    if isinstance(data, pd.DataFrame) and data.shape[1] == 1:
        data = data.iloc[:, 0]
    if isinstance(data, pd.Series) and isinstance(data.name, str):
        name = data.name
    values, units = _numbers(data, name)
    return Sample(name, values, Identity.numbered(len(values)), {}, units)


def as_samples(x: SampleLike, y: SampleLike) -> tuple[Sample, Sample]:
    """Check both samples, put them on one scale, and tell them apart if they carry one name."""
    first, second = as_sample(x, "x"), as_sample(y, "y")
    names = told_apart(first.name, second.name)
    values, units = shared_units((first.values, second.values), (first.units, second.units), names)
    ties: list[str] = []
    counts = None
    if first.counts is not None or second.counts is not None:
        check_total(first.size + second.size, "The counts of “{}” and “{}”".format(*names))
        counts = np.concatenate([first.repeats, second.repeats])
    if (units.kind in ("number", "duration") or units.limited) and not units.logged:
        values, ties = _tied(values, counts, units)
    return (
        replace(first, name=names[0], values=values[0], units=units),
        replace(second, name=names[1], values=values[1], units=units, ties=(*second.ties, *ties)),
    )


def _tied(
    values: list[Floats], counts: Ints | None, units: Units
) -> tuple[list[Floats], list[str]]:
    """Make equal what lies beyond a limit of detection, and what differs only by float error."""
    notes: list[str] = []
    n_x = len(values[0])
    if (limits := (units.below, units.above)) != (None, None):
        pooled, notes = tie_beyond(np.concatenate(values), limits, counts)
        values = np.split(pooled, [n_x])
    # A random part of the rows could miss the few that hold most of the counts.
    if (counts is not None and len(counts) > PROBED) or suspected(*values):
        pooled, changed = joined(np.concatenate(values), n_x, counts)
        if changed:
            return np.split(pooled, [n_x]), [*notes, error_note(changed)]
    return values, notes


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
    """Drop and count NaN and infinities, on top of what the caller has ``dropped``.

    If the identity has counts, they are checked, and rows that stand 0 times are left out.
    """
    identity, repeats = identity or Identity.numbered(len(values)), np.broadcast_to(1, len(values))
    kept, lost = np.isfinite(values), Counter(dropped)
    if has_counts := "count" in identity.roles:
        repeats = as_counts(identity.roles["count"], values, name)
        identity = replace(identity, roles={**identity.roles, "count": repeats})
        kept &= repeats > 0
    if not kept.all():
        lost["missing"] += int(repeats[np.isnan(values)].sum())
        lost["infinite"] += int(repeats[np.isinf(values)].sum())
        values, identity, repeats = values[kept], identity[kept], repeats[kept]
    lost = +lost
    if len(values) < 2 and repeats.sum() < 2:
        empty = "has no values" if lost else "has no count above 0" if has_counts else "is empty"
        cause = f" after dropping {_reasons(lost)}" if lost else ""
        state = "has only one value" if len(values) else empty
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
    return Sample(name, values, identity, dict(lost), units or Units())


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
