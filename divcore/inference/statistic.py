"""A divergence estimate as a function of the split, set up for two samples."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.kde import Fit, Kde
from divcore.density.pooled import Pooled, pool
from divcore.divergences import DIVERGENCES, TINY, Divergence, as_divergence
from divcore.errors import InputError
from divcore.estimators import ESTIMATORS, Estimator
from divcore.options import Seed, check_between, choose, generator
from divcore.permutation.engine import Permutations, Statistic, permute
from divcore.permutation.splits import Splits
from divcore.ratios.base import RatioMethod, modelled_divergence
from divcore.ratios.kde import KdeDivergence
from divcore.ratios.registry import RATIOS
from divcore.samples import SampleLike, as_samples


@dataclass(frozen=True)
class Method:
    """What is estimated, and how."""

    divergence: Divergence
    estimator: Estimator
    ratio: RatioMethod
    bandwidth_factor: float = 1.0
    smooth: bool = False

    def default(self) -> "Method":
        """The default way to estimate this divergence, which confidence intervals rest on."""
        return as_method(self.divergence, None, "kde")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle registered entries by name, since their functions are anonymous."""
        f = self.divergence
        names = f.name if DIVERGENCES.get(f.name) is f else f, self.estimator.name, self.ratio.name
        return as_method, (*names, self.bandwidth_factor, self.smooth)


def estimators_for(ratio: str) -> list[str]:
    """The estimators that a ratio method can feed: integrating needs the densities themselves."""
    has_densities = choose(RATIOS, ratio, "ratio").prepare is None
    return [name for name, estimator in ESTIMATORS.items() if has_densities or estimator.weights]


def as_method(
    divergence: str | Divergence,
    estimator: str | None,
    ratio: str,
    bandwidth_factor: float = 1.0,
    smooth: bool = False,
) -> Method:
    """Check the options. Without an estimator, take the best that the ratio method allows."""
    allowed = estimators_for(ratio)
    if estimator is None:
        estimator = "numerical" if "numerical" in allowed else "decomposed"
    chosen = choose(ESTIMATORS, estimator, "estimator")
    if estimator not in allowed:
        raise InputError(
            f"The {estimator} estimator integrates over both densities, and ratio={ratio!r} "
            f"estimates only their ratio. Use {' or '.join(allowed)}."
        )
    if smooth and chosen.weights:
        raise InputError("smooth=True smooths an integrand, so it needs the numerical estimator.")
    factor = check_between(bandwidth_factor, "bandwidth_factor", 0.01, 100)
    return Method(as_divergence(divergence), chosen, RATIOS[ratio], factor, smooth)


class DivergenceStatistic:
    """Everything that can be prepared without the labels; call it on a batch of splits."""

    def __init__(
        self,
        x: SampleLike,
        y: SampleLike,
        method: Method,
        rng: np.random.Generator,
        pooled: Pooled | None = None,
    ) -> None:
        self.x, self.y = as_samples(x, y)
        self.method = method
        self.pooled = pooled or pool(self.x.values, self.y.values)
        self.kde = Kde(self.pooled, method.bandwidth_factor)
        # Drawn whatever the method, so that one seed gives every method the same shuffles.
        own = np.random.default_rng(rng.integers(2**63))
        self.model = method.ratio.prepare(self.pooled, own) if method.ratio.prepare else None
        self._of_kde = KdeDivergence(method.divergence, method.estimator, method.smooth)

    def by(self, method: Method, rng: np.random.Generator) -> "DivergenceStatistic":
        """The statistic of any method on these samples, which are not sorted again."""
        if method == self.method:
            return self
        return DivergenceStatistic(self.x, self.y, method, rng, self.pooled)

    @property
    def row_elements(self) -> int:
        return (self.model or self.kde).row_elements

    def __call__(self, splits: Splits) -> Floats:
        """The estimate for each split."""
        if self.model is None:
            return self._of_kde(self.kde.fit(splits))
        method = self.method
        return modelled_divergence(
            self.model, method.divergence, method.estimator, splits, method.ratio.parametric
        )

    def permute(self, statistic: Statistic, **options: Any) -> Permutations:
        """Run the engine on these samples, for this statistic or one that includes it."""
        return permute(statistic, self.pooled.observed, row_elements=self.row_elements, **options)

    @cached_property
    def observed_fit(self) -> Fit:
        """The KDEs of the two samples themselves, in double precision."""
        kde = self.kde
        if kde.ladder.dtype is not np.float64:
            kde = Kde(self.pooled, self.method.bandwidth_factor, precise=True)
        return kde.fit(self.pooled.observed)

    @cached_property
    def value(self) -> float:
        """The estimate for the two samples themselves."""
        values = self(self.pooled.observed) if self.model else self._of_kde(self.observed_fit)
        return float(values[0])

    @cached_property
    def is_lower_bound(self) -> bool:
        """Whether the divergence could be far larger, where one sample has no values at all."""
        if not any(self.method.divergence.unbounded):
            return False
        in_x = np.diff(self.pooled.observed.below(self.pooled.edges)[:, 0])
        in_y = np.diff(self.pooled.edges) - in_x
        directions = zip(self.method.divergence.unbounded, (in_x, in_y), (in_y, in_x), strict=True)
        return any(unbounded and _fills_a_gap(one, other) for unbounded, one, other in directions)

    def with_other_bandwidths(self) -> tuple[float, float]:
        """The estimate with one common bandwidth, and with half of each."""
        fit, least = self.observed_fit, self.kde.least
        common = np.full_like(fit.widths, np.sqrt(fit.widths.prod()))
        # Kernels narrower than the rounding are spikes, which compare only at equal widths.
        halved = np.full_like(common, least / 2) if fit.widths.min() < 2 * least else fit.widths / 2
        first, second = (self._of_kde(replace(fit, widths=widths)) for widths in (common, halved))
        return float(first[0]), float(second[0])

    def ratio_at(self, points: Floats) -> Floats:
        """The observed ratio at points in the user's units."""
        if self.model is not None:
            return self.model.at(points)
        p, q = self.observed_fit.at(points)[:, :, 0]
        return np.asarray(np.maximum(p, TINY) / np.maximum(q, TINY))


def _fills_a_gap(one: Ints, other: Ints) -> bool:
    """From counts by level: does more of one sample lie in one gap of the other than by chance?"""
    n, m = one.sum(), other.sum()
    most = np.bincount(np.cumsum(other > 0), weights=one * (other == 0)).max()
    # Under P = Q, the widest gap among m values holds a share of about log(m) / m.
    return bool(most == n or most >= max(5, n * (0.02 + (4 + np.log(m)) / m)))


def ratio_curve(
    x: SampleLike,
    y: SampleLike,
    points: Floats,
    *,
    ratio: str,
    rng: Seed = None,
    bandwidth_factor: float = 1.0,
) -> Floats:
    """One method's density ratio at some points, as the estimators use it."""
    method = as_method("hellinger", None, ratio, bandwidth_factor)
    return DivergenceStatistic(x, y, method, generator(rng)).ratio_at(points)
