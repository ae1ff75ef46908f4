"""What the pages and the command line do with a pair of samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np

from divcore.data.samples import Pair, Sample, as_samples, finite_sample
from divcore.data.units import Units
from divcore.errors import InputError
from divcore.layouts.several import SampleSet
from divcore.univariate.compare_samples import compare
from divcore.univariate.groups.compare_groups import compare_many
from divcore.univariate.groups.group_comparison import GroupComparison
from divcore.univariate.sample_comparison import Comparison
from divcore.wording import quoted


def pair_of(
    x: Sequence[float],
    y: Sequence[float],
    names: tuple[str, str],
    variable: str,
    units: Units | None = None,
) -> Pair:
    """A pair from values that are already at hand."""
    first, second = (
        finite_sample(np.array(values, dtype=float), name, units=units)
        for values, name in zip((x, y), names, strict=True)
    )
    return Pair(*as_samples(first, second), variable)


def swap(pair: Pair) -> Pair:
    """The second sample first."""
    return replace(pair, x=pair.y, y=pair.x)


def as_independent(pair: Pair) -> Pair:
    """The same values, without their subjects and strata."""

    def bare(sample: Sample) -> Sample:
        roles = dict(sample.identity.roles)
        roles.pop("subject", None)
        roles.pop("stratum", None)
        return replace(sample, identity=replace(sample.identity, roles=roles))

    return replace(pair, x=bare(pair.x), y=bare(pair.y))


@overload
def logarithms(data: Pair) -> Pair: ...
@overload
def logarithms(data: SampleSet) -> SampleSet: ...
def logarithms(data: Pair | SampleSet) -> Pair | SampleSet:
    """The samples' logarithms to base 10, for the tests. Results are in the data's own units."""
    if isinstance(data, Pair):
        return replace(data, x=_logged(data.x, data.variable), y=_logged(data.y, data.variable))
    return replace(data, samples=tuple(_logged(one, data.variable) for one in data.samples))


def _logged(sample: Sample, variable: str) -> Sample:
    units = sample.units
    if units.kind not in ("number", "duration") or units.origin:
        raise InputError(f"Logarithms need sizes, and {quoted(variable)} holds none.")
    if (lowest := sample.values.min()) <= 0:
        raise InputError(f"Logarithms need values above 0, and “{sample.name}” has {lowest:g}.")
    return replace(sample, values=np.log10(sample.values), units=replace(units, logged=True))


def compare_pair(pair: Pair, **options: Any) -> Comparison:
    """``compare``, with the reader's notes before its own."""
    result = compare(pair.x, pair.y, **options)
    return replace(result, notes=pair.notes + result.notes)


def compare_set(groups: SampleSet, **options: Any) -> GroupComparison:
    """``compare_many``, with the reader's notes before its own."""
    result = compare_many(groups.samples, **options)
    return replace(result, notes=groups.notes + result.notes)
