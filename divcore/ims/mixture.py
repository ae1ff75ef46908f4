"""Mixtures of shifted inverse Gaussian densities over a flat background."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.arrays import Floats, Ints

_BISECTIONS = 24


@dataclass(frozen=True, eq=False)
class Mixture:
    """f(x) = floor + sum of weight * g(x - offset), as in Kopczynski et al. (2012).

    g(z) = sqrt(lam / (2 pi z^3)) exp(-lam (z - mu)^2 / (2 mu^2 z)) for z > 0. Every field but
    ``floor`` has one value for each component.

    Examples
    --------
    >>> peak = Mixture(*np.array([[1.0], [0.45], [0.06], [2.0]]))
    >>> peak.mode.round(5), peak.density(np.array([0.5])).round(3)
    (array([0.50736]), array([28.953]))
    """

    weight: Floats
    offset: Floats
    mu: Floats
    lam: Floats
    floor: float = 0.0

    @classmethod
    def from_moments(
        cls, weight: Floats, mean: Floats, sd: Floats, skewness: Floats, floor: float = 0.0
    ) -> "Mixture":
        """The mixture whose components have these means, SDs and positive skewnesses."""
        mu = 3 * sd / skewness
        return cls(weight, mean - mu, mu, mu**3 / sd**2, floor)

    def __len__(self) -> int:
        return len(self.weight)

    def some(self, chosen: Ints, floor: float) -> "Mixture":
        """The chosen components, over another background."""
        return Mixture(
            self.weight[chosen], self.offset[chosen], self.mu[chosen], self.lam[chosen], floor
        )

    def joined(self, other: "Mixture") -> "Mixture":
        """The components and the backgrounds of both."""
        names = "weight", "offset", "mu", "lam"
        weight, offset, mu, lam = (np.append(getattr(self, n), getattr(other, n)) for n in names)
        return Mixture(weight, offset, mu, lam, self.floor + other.floor)

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.mu**3 / self.lam)

    @property
    def mode(self) -> Floats:
        return self.offset + self._top

    @property
    def _top(self) -> Floats:
        c = 1.5 * self.mu / self.lam
        return np.asarray(self.mu / (np.sqrt(1 + c * c) + c))

    @property
    def height(self) -> Floats:
        """Each weighted component's density at its mode."""
        return self.weight * _density(self._top, self.mu, self.lam)

    @cached_property
    def width(self) -> Floats:
        """Each component's full width at half its height.

        Every fit asks for this, and SciPy's ``find_root`` would slow a screening by a tenth.
        """
        top = self._top
        half = _density(top, self.mu, self.lam) / 2
        inner, outer = np.array([top, top]), np.array([0 * top, top + 3 * self.sd])
        for _ in range(_BISECTIONS):
            middle = (inner + outer) / 2
            above = _density(middle, self.mu, self.lam) > half
            inner, outer = np.where(above, middle, inner), np.where(above, outer, middle)
        return np.asarray(inner[1] - inner[0])

    def components(self, x: Floats) -> Floats:
        """Each weighted component at x: shape (components, points)."""
        z = x - self.offset[:, None]
        return self.weight[:, None] * _density(z, self.mu[:, None], self.lam[:, None])

    def density(self, x: Floats) -> Floats:
        return np.asarray(self.floor + self.components(x).sum(axis=0))


def _density(z: Floats, mu: Floats, lam: Floats) -> Floats:
    inside = z > 1e-30 * mu
    z = np.where(inside, z, mu)
    exponent = (z / mu - 1) ** 2 * (-lam / 2) / z
    # Far out, exp would underflow, which takes it many times as long.
    curve = np.exp(exponent, out=np.zeros_like(exponent), where=inside & (exponent > -700))
    return np.asarray(curve * np.sqrt(lam / (2 * np.pi) / z) / z)
