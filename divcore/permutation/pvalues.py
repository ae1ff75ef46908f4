"""P-values from a statistic's values over the splits, the observed split first."""

import numpy as np

from divcore.arrays import Bools, Floats

# Equal splits can differ by rounding, and must still count as ties.
_RELATIVE_TOLERANCE = 2e-5
_ABSOLUTE_TOLERANCE = 1e-12


def as_extreme(values: Floats, observed: float) -> Bools:
    """Which values reach the observed one."""
    return values >= _lowered(np.asarray(observed))


def pvalue(values: Floats) -> float:
    """(1 + shuffles that reach the observed value) / (1 + shuffles)."""
    return float(as_extreme(values, values[0]).mean())


def combine(statistics: list[Floats], weights: list[float] | None = None) -> Floats:
    """The weighted mean of 1/p over several tests, with each split as the observed one."""
    inverses = [
        len(values) / (len(values) - np.searchsorted(np.sort(values), _lowered(values)))
        for values in statistics
    ]
    return np.asarray(np.average(inverses, axis=0, weights=weights))


def critical_value(values: Floats, alpha: float) -> float:
    """The level that a split must exceed for its p-value to be at most ``alpha``."""
    level = float(np.sort(values)[-1 - int(alpha * len(values) + 1e-9)])
    return level + abs(level) * _RELATIVE_TOLERANCE + _ABSOLUTE_TOLERANCE


def _lowered(values: Floats) -> Floats:
    return values - np.abs(values) * _RELATIVE_TOLERANCE - _ABSOLUTE_TOLERANCE
