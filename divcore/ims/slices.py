"""One cut through a measurement, along either axis."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.ims.noise import Noise

_BLANK_BELOW = 5.0


@dataclass(frozen=True)
class Direction:
    """The axis that slices run along, and the words for them."""

    name: str
    noun: str
    plural: str
    unit: str
    key: str
    position: str
    position_unit: str


DIRECTIONS = {
    direction.name: direction
    for direction in (
        Direction("drift", "spectrum", "spectra", "ms", "spectrum", "retention_time", "s"),
        Direction("retention", "chromatogram", "chromatograms", "s", "point", "drift_time", "ms"),
    )
}


@dataclass(frozen=True, eq=False)
class Slice:
    """Intensities ``y`` over the baseline at the points ``x``, with the SD of their noise.

    ``growth`` says how the noise grows with the signal, of which ``subtracted`` was taken out.
    """

    x: Floats
    y: Floats
    noise: float = 0.0
    growth: Noise | None = None
    subtracted: Floats | float = 0.0

    @property
    def growing_noise(self) -> Noise:
        """``growth`` or, for a slice on its own, noise that is the same at every level."""
        if self.growth is not None:
            return self.growth
        sd = np.array([max(self.noise, 1e-6 * float(self.y.max()))])
        return Noise(np.zeros(1), sd, sd, 1.0, len(self.x))

    @cached_property
    def edges(self) -> Floats:
        """The borders of the bins, halfway between the points."""
        x = self.x
        padded = np.concatenate([[2 * x[0] - x[1]], x, [2 * x[-1] - x[-2]]])
        return np.asarray((padded[1:] + padded[:-1]) / 2)

    @cached_property
    def widths(self) -> Floats:
        return np.diff(self.edges)

    @property
    def length(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    @cached_property
    def area(self) -> float:
        """The area under the signal, with negative intensities as 0."""
        return float(np.maximum(self.y, 0) @ self.widths)

    @cached_property
    def mass(self) -> Floats:
        """The share of the area in each bin."""
        return self.shares(self.y)

    @property
    def blank(self) -> bool:
        """Whether nothing rises clear of the noise."""
        return bool(self.y.max() <= _BLANK_BELOW * self.noise or self.area <= 0)

    def shares(self, curve: Floats) -> Floats:
        """Each bin's share of the area under a curve at ``x``."""
        areas = np.maximum(curve, 0) * self.widths
        return np.asarray(areas / areas.sum())

    def hellinger_distance(self, curve: Floats) -> float:
        """sqrt(1 - sum(sqrt(p q))) between the signal and a curve: 0 if alike, 1 if apart."""
        gaps = np.sqrt(self.mass) - np.sqrt(self.shares(curve))
        return float(np.sqrt(gaps @ gaps / 2))

    def noise_distance(self, curve: Floats) -> float:
        """About the Hellinger distance that noise alone would put between a curve and its data."""
        noisy = curve + self.noise * _fixed_noise(len(curve))
        return Slice(self.x, noisy).hellinger_distance(curve)

    def draw(self, curve: Floats, n: int, rng: np.random.Generator) -> Floats:
        """A sample from a curve, spread evenly within each bin.

        Signal and model are both drawn this way, so the grid itself is never a difference.
        """
        bins = rng.choice(len(self.x), size=n, p=self.shares(curve))
        return np.asarray(self.edges[bins] + rng.random(n) * self.widths[bins])


@lru_cache(maxsize=4)
def _fixed_noise(points: int) -> Floats:
    return np.random.default_rng(0).standard_normal(points)


def group_means(axis: Floats, starts: Ints) -> Floats:
    """The mean of each run of points, from one start up to the next."""
    return np.asarray(np.add.reduceat(axis, starts) / np.diff(starts, append=len(axis)))
