"""Give two samples the roles that make up their design: subjects, strata and counts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.arrays import Ints
from divcore.data.identity import Identity, Role
from divcore.data.samples import MAX_VALUES, Sample, SampleLike, as_sample
from divcore.errors import InputError

# One array for x and one for y.
ArrayPair = tuple[ArrayLike, ArrayLike]
OPTIONS: dict[Role, str] = {"subject": "subjects", "stratum": "strata", "count": "counts"}


def with_roles(
    x: SampleLike,
    y: SampleLike,
    *,
    paired: bool = False,
    subjects: ArrayPair | None = None,
    strata: ArrayPair | None = None,
    counts: ArrayPair | None = None,
) -> tuple[Sample, Sample]:
    """Both samples with these roles. An array has an entry for every value, missing ones too."""
    samples = as_sample(x, "x"), as_sample(y, "y")
    lengths = [_given(data, sample) for data, sample in zip((x, y), samples, strict=True)]
    places = [_places(data, sample) for data, sample in zip((x, y), samples, strict=True)]
    roles = role_arrays(lengths, paired=paired, subjects=subjects, strata=strata, counts=counts)
    if paired and any(isinstance(data, Sample) and data.dropped for data in (x, y)):
        raise InputError(
            "Values were dropped from these samples, so their positions no longer match. "
            "Name the subjects in place of paired=True."
        )
    first, second = (
        _with(sample, {role: cells[side][places[side]] for role, cells in roles.items()})
        for side, sample in enumerate(samples)
    )
    return first, second


def role_arrays(
    lengths: list[int],
    *,
    paired: bool = False,
    subjects: ArrayPair | None = None,
    strata: ArrayPair | None = None,
    counts: ArrayPair | None = None,
) -> dict[Role, list[Any]]:
    """The options of a comparison as an array for each role and sample, checked."""
    if paired:
        if subjects is not None:
            raise InputError("Give paired=True or subjects, not both.")
        if lengths[0] != lengths[1]:
            raise InputError(
                f"Pairs by position need samples of one length, and these have {lengths[0]:,} and "
                f"{lengths[1]:,}. If some halves are missing, name the subjects."
            )
        subjects = np.arange(1, lengths[0] + 1), np.arange(1, lengths[1] + 1)
    roles = {}
    for (role, option), given in zip(OPTIONS.items(), (subjects, strata, counts), strict=True):
        if given is None:
            continue
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise InputError(f"{option} must be a pair of arrays: one for x and one for y.")
        roles[role] = [
            labels_for(cells, n, f"{option} for {side}")
            for cells, n, side in zip(given, lengths, "xy", strict=True)
        ]
    return roles


def labels_for(cells: ArrayLike, length: int, what: str) -> Any:
    """An array with one entry for each of so many values."""
    if np.ndim(cells) != 1 or len(array := pd.Series(cells).array) != length:
        raise InputError(
            f"{what} must have one entry for each of the {length:,} values, "
            f"and has the shape {np.shape(cells)}."
        )
    return array


def repeated(sample: Sample) -> Sample:
    """Each value as often as its count says."""
    roles = dict(sample.identity.roles)
    if (cells := roles.pop("count", None)) is None:
        return sample
    counts = pd.to_numeric(pd.Series(cells), errors="coerce").to_numpy(float, na_value=np.nan)
    if not (np.isfinite(counts) & (counts >= 0) & (counts == np.rint(counts))).all():
        raise InputError(f"The counts of “{sample.name}” must be whole numbers from 0 up.")
    if not 2 <= counts.sum() <= MAX_VALUES:
        raise InputError(f"The counts of “{sample.name}” must total 2 to {MAX_VALUES:,}.")
    rows = np.repeat(np.arange(len(counts)), counts.astype(int))
    identity = Identity(sample.identity.line, roles)[rows]
    return replace(sample, values=sample.values[rows], identity=identity)


def _with(sample: Sample, roles: Mapping[Role, Any]) -> Sample:
    if not roles:
        return sample
    identity = sample.identity
    return replace(sample, identity=Identity(identity.line, {**identity.roles, **roles}))


def _given(data: SampleLike, sample: Sample) -> int:
    """How many values the user passed."""
    return len(sample) + (0 if data is sample else sum(sample.dropped.values()))


def _places(data: SampleLike, sample: Sample) -> Ints | slice:
    """Which of those the sample kept."""
    if data is sample or not sample.dropped:
        return slice(None)
    return np.asarray(sample.identity.line - 1)
