"""A confidence interval for a divergence, around its adaptive estimate.

The variance is the delta method's, and grows in proportion to the divergence, so the limits are
symmetric on the scale of its square root. They also allow for what smoothing hides: the fit's
residuals, a difference too faint to fit, and a hard edge where one sample's range ends.
"""

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.divergences.functions import TINY, Divergence
from divcore.options import check_between
from divcore.ratios.adaptive import AdaptiveModel, cell_terms, within_reach

# A shorter run of one sample beyond the other's range has a chance above 5% if nothing differs.
_EDGE_SURPRISE = 3.0
# What the lower limit allows for fitted noise, and the upper for a difference that was smoothed
# away, in just detectable differences. Both were tuned on the tuning pairs of benchmarks.estimate.
_NOISE, _UNSEEN = 0.25, 4.0
# A count beyond a hard edge varies less than the delta method says. This share was tuned likewise.
_EDGE_MARGIN = 0.75


def confidence_interval(model: AdaptiveModel, f: Divergence, level: float) -> tuple[float, float]:
    """Limits for the true divergence."""
    pooled, z = model.pooled, ndtri((1 + check_between(level, "level", 0, 1)) / 2)
    p, q = within_reach(*model.observed_masses, f, pooled.size)
    terms = cell_terms(p, q, f, pooled.size)
    variance, misfit = _linearised(model, p, q, f)
    margin = z * np.sqrt(variance)
    # The divergence of a log ratio that is z standard errors up in one half and down in the other.
    ratios = np.exp(np.array([z, -z]) * np.sqrt(sum(1 / n for n in pooled.sizes)))
    detectable = f.checked(ratios) @ (1 / (1 + ratios))

    value = terms.sum()
    low = max(value + min(misfit, 0) - margin / 2, 0) ** 2 / max(value + min(misfit, 0), detectable)
    low -= _NOISE * detectable
    above = max(margin + max(misfit, 0), _hard_edges(model, terms, f) + _EDGE_MARGIN * margin)
    high = value + detectable + np.hypot(above, _UNSEEN * detectable)
    if is_lower_bound(pooled, f):
        high = np.inf
    return float(max(low, 0)), float(min(high, f.maximum))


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


def _linearised(model: AdaptiveModel, p: Floats, q: Floats, f: Divergence) -> tuple[float, float]:
    """The estimate's variance, and its change to first order from the fit to the counts.

    A value of x has the influence f'(r), and a value of y has f(r) - r f'(r).
    """
    ratio, variance, misfit = p / q, 0.0, 0.0
    slope = (f.checked(ratio * 1.001) - f.checked(ratio * 0.999)) / (2e-3 * ratio)
    in_x = model.counts(model.pooled.observed)[:, 0]
    sides = (p, slope, in_x), (q, f.checked(ratio) - ratio * slope, model.cells.totals - in_x)
    for masses, influence, counts in sides:
        centred = influence - masses @ influence
        variance += masses @ np.square(centred) / counts.sum()
        misfit += counts @ centred / counts.sum()
    return variance, misfit


def _hard_edges(model: AdaptiveModel, terms: Floats, f: Divergence) -> float:
    """What the estimate would gain if each distribution ended where its sample does."""
    pooled, edges, gain = model.pooled, model.cells.edges, 0.0
    before = np.append(0, terms.cumsum())
    for side, (n, other) in enumerate(zip(pooled.sizes, pooled.samples[::-1], strict=True)):
        if f.unbounded[side]:
            continue
        ratio = np.array([TINY if side else 1 / TINY])
        each = float(f.checked(ratio)[0] / max(ratio[0], 1)) / n
        first = int(pooled.values.searchsorted(other.min()))
        last = int(pooled.values.searchsorted(other.max(), side="right"))
        for start, stop in ((0, first), (last, pooled.size)):
            if (stop - start) * np.log(pooled.size / n) > _EDGE_SURPRISE:
                fitted = np.diff(np.interp([start, stop], edges, before))[0]
                gain += max((stop - start) * each - fitted, 0)
    return gain
