"""An axis that fits the data: even, or logarithmic away from zero if they are strongly skewed."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.data.units import Units
from divcore.density.pooled import Pooled

# The upper half of the data is this many times as long as the lower: 3.6 if they are exponential.
_SKEWED = 6
# A logarithm helps only if they also reach this many times their median.
_FAR_FROM_MEDIAN = 3
# The least knee, as a share of the largest value, so that nothing overflows.
_FINEST = 1e-50


@dataclass(frozen=True)
class Axis:
    """Places a value at asinh(value / ``knee``), or without a knee at the value itself.

    That is a logarithm well above the knee, and a straight line through zero.
    """

    units: Units
    knee: float | None = None

    @classmethod
    def fitting(cls, pooled: Pooled, units: Units) -> "Axis":
        least, most = units.unlogged(pooled.runs[[0, -1]]).tolist()
        values, finest = pooled.continuous, _FINEST * max(-least, most, _FINEST)
        if units.logged:
            return cls(units, max(least / 10, finest))
        if units.kind not in ("number", "duration") or units.origin or not len(values):
            return cls(units)
        low, middle, high = values[(np.array([0.05, 0.5, 0.95]) * len(values)).astype(int)]
        if not (high - middle > _SKEWED * (middle - low) and high > _FAR_FROM_MEDIAN * middle > 0):
            return cls(units)
        first = int(values.searchsorted(0, "right"))
        small = float(values[first + (len(values) - first) // 20])
        knee = max(least, small / 1e6) / 10 if least > 0 else max(small, -float(low))
        return cls(units, max(knee, finest))

    def place(self, values: Floats) -> Floats:
        """Where values in the user's units lie."""
        return values if self.knee is None else np.arcsinh(values / self.knee)

    def value(self, places: Floats) -> Floats:
        """The inverse of ``place``."""
        return places if self.knee is None else self.knee * np.sinh(places)

    def stretch(self, values: Floats) -> Floats:
        """What turns a density per unit of the data into one per unit of the axis."""
        return np.ones_like(values) if self.knee is None else np.hypot(values, self.knee)
