"""A distribution to simulate from, and the true divergence between two of them."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.divergences.functions import Divergence, as_divergence
from divcore.errors import InputError
from divcore.options import check_between, choose
from divcore.studies.families import FAMILIES, Family

# Past this log ratio, f is continued as a straight line in it, which is exact for KL.
_LOG_RATIO_LIMIT = 200.0
_INFINITE = 1e6


@dataclass(frozen=True)
class Distribution:
    """``location + scale * Z``, with Z from a family in ``FAMILIES``.

    Examples
    --------
    >>> print(Distribution("t", scale=2, shape=4))
    Student t (mean 0, SD 2, degrees of freedom 4)
    """

    family: str = "gaussian"
    location: float = 0.0
    scale: float = 1.0
    shape: float | None = None

    def __post_init__(self) -> None:
        family = choose(FAMILIES, self.family, "family")
        check_between(self.location, "location", -np.inf, np.inf)
        check_between(self.scale, "scale", 0, np.inf)
        if family.discrete and (self.location, self.scale) != (0, 1):
            raise InputError(f"{family.label} cannot be shifted or scaled.")
        if family.shape and not family.shape.low <= self._shape <= family.shape.high:
            limits = f"from {family.shape.low:g} to {family.shape.high:g}"
            raise InputError(f"The shape of {family.label} must be {limits}, not {self.shape}.")

    def __str__(self) -> str:
        family = self._family
        values = zip(family.terms, (self.location, self.scale), strict=True)
        parts = [] if family.discrete else list(values)
        if family.shape:
            label = family.shape.label
            parts.append(
                (label if label[:2].isupper() else label[0].lower() + label[1:], self._shape)
            )
        return f"{family.label} ({', '.join(f'{name} {value:g}' for name, value in parts)})"

    @property
    def discrete(self) -> bool:
        return self._family.discrete

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """n independent values."""
        return self.location + self.scale * self._family.draw(rng, n, self._shape)

    def log_density(self, points: Floats) -> Floats:
        """The log of the density, or of the probability for counts."""
        z = (points - self.location) / self.scale
        return np.asarray(self._family.log_density(z, self._shape) - np.log(self.scale))

    @property
    def _family(self) -> Family:
        return FAMILIES[self.family]

    @property
    def _shape(self) -> float:
        if self.shape is not None:
            return self.shape
        return self._family.shape.default if self._family.shape else 0.0


def true_divergence(p: Distribution, q: Distribution, divergence: str | Divergence) -> float:
    """The integral of q f(p / q) by quadrature; infinite if it is above a million.

    Examples
    --------
    >>> round(true_divergence(Distribution(), Distribution(scale=2), "kl"), 4)
    1.125
    """
    f = as_divergence(divergence)
    if p.discrete != q.discrete:
        return f.maximum
    points, widths = (np.arange(1000.0), np.ones(1000)) if p.discrete else _nodes(p, q)
    log_p, log_q = p.log_density(points), q.log_density(points)
    larger = np.exp(np.maximum(log_p, log_q))
    alive = larger > 0
    total = float((larger * widths)[alive] @ _per_larger(f, log_p[alive] - log_q[alive]))
    return total if total < _INFINITE else np.inf


def _nodes(p: Distribution, q: Distribution) -> tuple[Floats, Floats]:
    """Midpoints and widths of cells that are finest at each location, where edges lie."""
    outwards = np.union1d(np.geomspace(1e-12, 1e9, 3000), np.linspace(0, 10, 2000))
    both_ways = np.concatenate([-outwards, outwards])
    edges = np.union1d(p.location + p.scale * both_ways, q.location + q.scale * both_ways)
    return (edges[1:] + edges[:-1]) / 2, np.diff(edges)


def _per_larger(f: Divergence, log_ratio: Floats) -> Floats:
    """q f(r) over the larger of p and q."""

    def within(log_ratio: Floats) -> Floats:
        ratio = np.exp(log_ratio)
        return f(ratio) / np.maximum(ratio, 1)

    clipped = np.clip(log_ratio, -_LOG_RATIO_LIMIT, _LOG_RATIO_LIMIT)
    values = within(clipped)
    slope = values - within(clipped - np.sign(clipped))
    return np.asarray(values + slope * np.where(slope > 1e-9, np.abs(log_ratio - clipped), 0))
