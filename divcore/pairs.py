"""What the pages and the command line do with a pair of samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from divcore.data.samples import Pair, as_samples, finite_sample
from divcore.data.units import Units
from divcore.errors import InputError
from divcore.univariate.compare_samples import compare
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


def logarithms(pair: Pair) -> Pair:
    """Both samples' logarithms to base 10, for the tests. Results are in the data's own units."""
    units = pair.x.units
    if units.kind not in ("number", "duration") or units.origin:
        raise InputError(f"Logarithms need sizes, and {quoted(pair.variable)} holds none.")
    for sample in (pair.x, pair.y):
        if (lowest := sample.values.min()) <= 0:
            raise InputError(f"Logarithms need values above 0, and “{sample.name}” has {lowest:g}.")
    x, y = (
        replace(sample, values=np.log10(sample.values), units=replace(units, logged=True))
        for sample in (pair.x, pair.y)
    )
    return replace(pair, x=x, y=y)


def compare_pair(pair: Pair, **options: Any) -> Comparison:
    """``compare``, with the reader's notes before its own."""
    result = compare(pair.x, pair.y, **options)
    return replace(result, notes=pair.notes + result.notes)
