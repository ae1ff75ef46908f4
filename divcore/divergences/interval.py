"""A confidence interval for a divergence that allows for the estimate's two biases.

Noise raises the estimate by about the mean of its null distribution, and smoothing lowers it.
The lower limit takes the first off an estimate with one common kernel, which can only shrink the
true divergence. The upper limit starts from an estimate extrapolated to no smoothing at all.
Both invert a test in which the variance grows in proportion to the divergence.
"""

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.divergences.estimators import Estimand
from divcore.divergences.functions import Divergence
from divcore.options import check_between
from divcore.ratios.kde import KdeModel

_MOST_POINTS = 2000


def confidence_interval(
    model: KdeModel, estimand: Estimand, null: Floats, level: float
) -> tuple[float, float]:
    """Limits for the true divergence, from the numerical estimate and its values on shuffles."""
    value, f = model.value(estimand), estimand.divergence
    tail = (1 - check_between(level, "level", 0, 1)) / 2
    maximum, chance = f.maximum, float(null.mean())
    slope = ndtri(tail) ** 2 * _variance(model, f) / value if value > 0 else 0.0
    below, above = np.quantile(null, [tail, 1 - tail]) - chance

    common, halved = model.with_other_bandwidths(estimand)
    excess = min(value, common) - chance
    low = excess + slope / 2 - _reach(excess, slope, above) if excess > max(above, 0) else 0.0
    centre = max(value, 2 * halved - value - chance)
    high = centre + slope / 2 + _reach(centre, slope, below)
    if is_lower_bound(model.pooled, f):
        high = np.inf
    return float(np.clip(low, 0, maximum)), float(min(high, maximum))


def is_lower_bound(pooled: Pooled, divergence: Divergence) -> bool:
    """Whether the divergence could be far larger, where one sample has no values at all."""
    if not any(divergence.unbounded):
        return False
    in_x = np.diff(pooled.observed.below(pooled.edges)[:, 0])
    in_y = np.diff(pooled.edges) - in_x
    directions = zip(divergence.unbounded, (in_x, in_y), (in_y, in_x), strict=True)
    return any(unbounded and _fills_a_gap(one, other) for unbounded, one, other in directions)


def _fills_a_gap(one: Ints, other: Ints) -> bool:
    """From counts by level: does more of one sample lie in one gap of the other than by chance?"""
    n, m = one.sum(), other.sum()
    most = np.bincount(np.cumsum(other > 0), weights=one * (other == 0)).max()
    # Under P = Q, the widest gap among m values holds a share of about log(m) / m.
    return bool(most == n or most >= max(5, n * (0.02 + (4 + np.log(m)) / m)))


def _reach(centre: float, slope: float, noise: float) -> float:
    """Half the distance between the roots t of (t - centre)^2 = noise^2 + slope t."""
    return float(np.sqrt(noise**2 + slope * centre + slope**2 / 4))


def _variance(model: KdeModel, f: Divergence) -> float:
    """The delta method's: Var f'(r(X)) / n + Var (f - r f')(r(Y)) / m."""
    pooled, variance = model.pooled, 0.0
    for in_x, n in zip((True, False), pooled.sizes, strict=True):
        count = min(n, _MOST_POINTS)
        ranks = ((np.arange(count) + 0.5) * n / count).astype(int)[:, None]
        points = pooled.values[pooled.observed.position(ranks, in_x=in_x)[:, 0]]
        ratio = np.clip(model.at(points), 1 / (2 * pooled.size), 2 * pooled.size)
        derivative = (f(ratio * 1.0001) - f(ratio * 0.9999)) / (2e-4 * ratio)
        variance += np.var(derivative if in_x else f(ratio) - ratio * derivative) / n
    return variance
