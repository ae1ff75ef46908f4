"""A confidence interval for a divergence, around its adaptive estimate.

The variance is the delta method's, and grows in proportion to the divergence, so the limits are
symmetric on the scale of its square root. They also allow for what smoothing hides: the fit's
residuals, a difference too faint to fit, and a hard edge where one sample's range ends.
"""

from collections.abc import Callable
from functools import partial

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
_TRADED = 0.05


def confidence_interval(model: AdaptiveModel, f: Divergence, level: float) -> tuple[float, float]:
    """Limits for the true divergence."""
    pooled, level = model.pooled, check_between(level, "level", 0, 1)
    p, q = within_reach(*model.observed_masses, f, pooled.size)
    terms = cell_terms(p, q, f, pooled.size)
    margin, misfit, detectable = _allowances(model, p, q, f.checked, level)
    low = _lower_limit(terms.sum(), margin, misfit, detectable)
    if any(f.unbounded):
        # A few extreme ratios can swamp the variance. A smaller, bounded divergence is steadier.
        mixed = partial(_after_mixing, f)
        smaller = float(q @ mixed(p / q))
        low = max(low, _lower_limit(smaller, *_allowances(model, p, q, mixed, level)))
    if model.too_coarse or is_lower_bound(pooled, f):
        return low, f.maximum

    above = max(margin + max(misfit, 0), _hard_edges(model, terms, f) + _EDGE_MARGIN * margin)
    high = terms.sum() + detectable + np.hypot(above, _UNSEEN * detectable)
    return low, float(min(high, f.maximum))


def _lower_limit(value: float, margin: float, misfit: float, detectable: float) -> float:
    value += min(misfit, 0)
    low = max(value - margin / 2, 0) ** 2 / max(value, detectable)
    return float(max(low - _NOISE * detectable, 0))


def _after_mixing(f: Divergence, ratio: Floats) -> Floats:
    """The f of D(P', Q') / (1 - 2e), where P and Q trade a share e. By convexity it is below D."""
    moved = _TRADED * (ratio - 1)
    return (1 + moved) * f.checked((ratio - moved) / (1 + moved)) / (1 - 2 * _TRADED)


def is_lower_bound(pooled: Pooled, divergence: Divergence) -> bool:
    """Whether the divergence could be far larger, where one sample has no values at all."""
    if not any(divergence.unbounded):
        return False
    in_x = pooled.in_x
    in_y = pooled.runs.repeats - in_x
    directions = zip(divergence.unbounded, (in_x, in_y), (in_y, in_x), strict=True)
    return any(unbounded and _fills_a_gap(one, other) for unbounded, one, other in directions)


def _fills_a_gap(one: Ints, other: Ints) -> bool:
    """From counts by level: does more of one sample lie in one gap of the other than by chance?"""
    n, m = one.sum(), other.sum()
    most = np.bincount(np.cumsum(other > 0), weights=one * (other == 0)).max()
    # Under P = Q, the widest gap among m values holds a share of about log(m) / m.
    return bool(most == n or most >= max(5, n * (0.02 + (4 + np.log(m)) / m)))


def _allowances(
    model: AdaptiveModel, p: Floats, q: Floats, f: Callable[[Floats], Floats], level: float
) -> tuple[float, float, float]:
    """The margin of error, the change from the fit to the counts, and a just detectable divergence.

    To first order, a value of x has the influence f'(r), and a value of y has f(r) - r f'(r).
    """
    ratio, masses, z = p / q, np.array([p, q]), ndtri((1 + level) / 2)
    slope = (f(ratio * 1.001) - f(ratio * 0.999)) / (2e-3 * ratio)
    influences = np.array([slope, f(ratio) - ratio * slope])
    influences -= (masses * influences).sum(axis=1, keepdims=True)
    counts = model.observed_counts(model.cells.edges)
    misfit = float((counts * influences).sum(axis=1) @ (1 / counts.sum(axis=1)))
    # The divergence of a log ratio that is z standard errors up in one half and down in the other.
    ratios = np.exp(np.array([z, -z]) * np.sqrt(sum(1 / n for n in model.sizes)))
    return (
        model.half_width(influences, masses, level),
        misfit,
        float(f(ratios) @ (1 / (1 + ratios))),
    )


def _hard_edges(model: AdaptiveModel, terms: Floats, f: Divergence) -> float:
    """What the estimate would gain if each distribution ended where its sample does."""
    pooled, edges, gain = model.pooled, model.cells.edges, 0.0
    before = np.append(0, terms.cumsum())
    for side, (n, (least, most)) in enumerate(zip(pooled.sizes, pooled.ranges[::-1], strict=True)):
        if f.unbounded[side]:
            continue
        ratio = np.array([TINY if side else 1 / TINY])
        each = float(f.checked(ratio)[0] / max(ratio[0], 1)) / n
        first = int(pooled.runs.searchsorted(least))
        last = int(pooled.runs.searchsorted(most, side="right"))
        for start, stop in ((0, first), (last, pooled.size)):
            if (stop - start) * np.log(pooled.size / n) > _EDGE_SURPRISE:
                fitted = np.diff(np.interp([start, stop], edges, before))[0]
                gain += max((stop - start) * each - fitted, 0)
    return gain
