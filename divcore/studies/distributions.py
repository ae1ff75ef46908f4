"""A distribution to simulate from, and the true divergence between two of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import logsumexp

from divcore.arrays import Floats
from divcore.divergences.functions import Divergence, as_divergence
from divcore.errors import InputError
from divcore.options import check_between, choose
from divcore.studies.families import FAMILIES, Family

# Past this log ratio, f is continued as a power of the ratio (Pearson) or as its logarithm (KL).
_LOG_RATIO_LIMIT = 200.0
# The quadrature covers distances from 1 / _FAR to _FAR, and ignores an end below exp(-_NEGLIGIBLE).
_FAR, _NEGLIGIBLE = 1e100, 100.0
_INFINITE = 1e100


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


@lru_cache(maxsize=1024)
def true_divergence(p: Distribution, q: Distribution, divergence: str | Divergence) -> float:
    """The integral of q f(p / q) by quadrature; infinite if it diverges or is above 10^100.

    Examples
    --------
    >>> round(true_divergence(Distribution(), Distribution(scale=2), "kl"), 4)
    1.125
    """
    f = as_divergence(divergence)
    if p.discrete != q.discrete:
        return f.maximum
    if p.discrete:
        log_total = logsumexp(_log_integrand(f, p, q, np.arange(1000.0)))
    else:
        log_total = logsumexp([_log_piece(f, *piece) for piece in _pieces(p, q)])
    return float(np.exp(log_total)) if log_total < np.log(_INFINITE) else np.inf


def _pieces(p: Distribution, q: Distribution) -> Iterator[tuple[Distribution, Distribution, float]]:
    """The line in pieces that run from a location, where an edge may lie, to a signed distance.

    Each comes with both distributions moved so that it starts at 0, where floats are finest.
    """
    low, high = sorted((p.location, q.location))
    half = (high - low) / 2
    for start, reach in ((low, -_FAR), (low, half), (high, -half), (high, _FAR)):
        if abs(reach) > 1 / _FAR:
            first, second = (replace(d, location=d.location - start) for d in (p, q))
            yield first, second, reach


def _log_piece(f: Divergence, p: Distribution, q: Distribution, reach: float) -> float:
    """The log of the integral from 0 to ``reach``, by the midpoint rule in the log distance."""
    smallest, largest = min(p.scale, q.scale), max(p.scale, q.scale, abs(p.location - q.location))
    coarse = np.linspace(-np.log(_FAR), np.log(_FAR), 1001)
    fine = np.arange(np.log(1e-4 * smallest), np.log(1e4 * largest), 0.01)
    edges = np.unique(np.minimum([*coarse, *fine], np.log(abs(reach))))
    middles = (edges[1:] + edges[:-1]) / 2
    heights = _log_integrand(f, p, q, np.sign(reach) * np.exp(middles)) + middles
    # If the cell at either extreme holds no less than its neighbour, the integral diverges.
    ends = [heights[:2], heights[:-3:-1]] if abs(reach) == _FAR else [heights[:2]]
    if any(last > before - 1e-6 and last > -_NEGLIGIBLE for last, before in ends):
        return np.inf
    return float(logsumexp(heights + np.log(np.diff(edges))))


def _log_integrand(f: Divergence, p: Distribution, q: Distribution, points: Floats) -> Floats:
    """The log of q f(p / q). A huge ratio can outweigh densities that are too small for floats."""
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        log_p, log_q = p.log_density(points), q.log_density(points)
        larger = np.maximum(log_p, log_q)
        return np.where(larger > -np.inf, larger + _log_per_larger(f, log_p - log_q), -np.inf)


def _log_per_larger(f: Divergence, log_ratio: Floats) -> Floats:
    """The log of q f(r) over the larger of p and q."""

    def within(log_ratio: Floats) -> Floats:
        ratio = np.exp(log_ratio)
        return np.asarray(np.maximum(f(ratio), 0) / np.maximum(ratio, 1))

    clipped = np.clip(log_ratio, -_LOG_RATIO_LIMIT, _LOG_RATIO_LIMIT)
    values, before = within(clipped), within(clipped - np.sign(clipped))
    beyond = np.abs(log_ratio - clipped)
    grows = (beyond > 0) & (values - before > 1e-9)
    as_power = np.log(values) + beyond * np.log(values / before)
    as_logarithm = np.log(values + beyond * (values - before))
    continued = np.where(values > 1.05 * before, as_power, as_logarithm)
    return np.where(grows, continued, np.log(values))
