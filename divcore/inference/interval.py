"""A confidence interval for a divergence that allows for the estimate's two biases.

Noise raises the estimate by about the mean of its null distribution, and smoothing lowers it.
The lower limit takes the first off an estimate with one common kernel, which can only shrink the
true divergence. The upper limit starts from an estimate extrapolated to no smoothing at all.
Both invert a test in which the variance grows in proportion to the divergence.
"""

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats
from divcore.inference.statistic import DivergenceStatistic
from divcore.options import check_between

_MOST_POINTS = 2000


def confidence_interval(
    statistic: DivergenceStatistic, null: Floats, level: float
) -> tuple[float, float]:
    """Limits for the true divergence, from the default method's statistic and its shuffles."""
    value = statistic.value
    tail = (1 - check_between(level, "level", 0, 1)) / 2
    maximum, chance = statistic.method.divergence.maximum, float(null.mean())
    slope = ndtri(tail) ** 2 * _variance(statistic) / value if value > 0 else 0.0
    below, above = np.quantile(null, [tail, 1 - tail]) - chance

    common, halved = statistic.with_other_bandwidths()
    excess = min(value, common) - chance
    low = excess + slope / 2 - _reach(excess, slope, above) if excess > max(above, 0) else 0.0
    centre = max(value, 2 * halved - value - chance)
    high = centre + slope / 2 + _reach(centre, slope, below)
    if statistic.is_lower_bound:
        high = np.inf
    return float(np.clip(low, 0, maximum)), float(min(high, maximum))


def _reach(centre: float, slope: float, noise: float) -> float:
    """Half the distance between the roots t of (t - centre)^2 = noise^2 + slope t."""
    return float(np.sqrt(noise**2 + slope * centre + slope**2 / 4))


def _variance(statistic: DivergenceStatistic) -> float:
    """The delta method's: Var f'(r(X)) / n + Var (f - r f')(r(Y)) / m."""
    pooled, f = statistic.pooled, statistic.method.divergence
    variance = 0.0
    for in_x, n in ((True, pooled.observed.n_x), (False, pooled.observed.n_y)):
        count = min(n, _MOST_POINTS)
        ranks = ((np.arange(count) + 0.5) * n / count).astype(int)[:, None]
        points = pooled.values[pooled.observed.position(ranks, in_x=in_x)[:, 0]]
        ratio = np.clip(statistic.ratio_at(points), 1 / (2 * pooled.size), 2 * pooled.size)
        derivative = (f(ratio * 1.0001) - f(ratio * 0.9999)) / (2e-4 * ratio)
        variance += np.var(derivative if in_x else f(ratio) - ratio * derivative) / n
    return variance
