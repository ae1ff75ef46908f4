"""Give two samples the roles that make up their design: subjects, strata and counts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.data.frequencies import as_counts
from divcore.data.identity import Identity, Role
from divcore.data.samples import MAX_VALUES, Sample, SampleLike, checked, unchecked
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
    samples = unchecked(x, "x"), unchecked(y, "y")
    lengths = [len(sample) for sample in samples]
    roles = role_arrays(lengths, paired=paired, subjects=subjects, strata=strata, counts=counts)
    if paired and any(isinstance(data, Sample) and data.dropped for data in (x, y)):
        raise InputError(
            "Values were dropped from these samples, so their positions no longer match. "
            "Name the subjects in place of paired=True."
        )
    first, second = (
        _with(sample, {role: cells[side] for role, cells in roles.items()})
        for side, sample in enumerate(samples)
    )
    if paired and (first.counts is not None or second.counts is not None):
        first, second = _repeated_pairs(first, second)
    return checked(first), checked(second)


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
    counts = as_counts(cells, sample.values, sample.name)
    if counts.sum() > MAX_VALUES:
        raise InputError(
            f"The counts of “{sample.name}” total {counts.sum():,}. With pairs, subjects or "
            f"strata each value is repeated, and the limit is {MAX_VALUES:,}."
        )
    rows = np.repeat(np.arange(len(counts)), counts)
    identity = Identity(sample.identity.line, roles)[rows]
    return replace(sample, values=sample.values[rows], identity=identity)


def _repeated_pairs(x: Sample, y: Sample) -> tuple[Sample, Sample]:
    """A row with a count stands for so many pairs, and not for one subject with many values."""
    of_x, of_y = (as_counts(one.repeats, one.values, one.name) for one in (x, y))
    if (of_x != of_y).any():
        raise InputError("With paired=True a count is a number of pairs. Give x and y the same.")
    x, y = repeated(x), repeated(y)
    pairs: dict[Role, Any] = {"subject": np.arange(1, len(x) + 1)}
    return _with(x, pairs), _with(y, pairs)


def _with(sample: Sample, roles: Mapping[Role, Any]) -> Sample:
    if not roles:
        return sample
    identity = sample.identity
    return replace(sample, identity=Identity(identity.line, {**identity.roles, **roles}))
