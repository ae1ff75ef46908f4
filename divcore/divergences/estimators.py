"""Ways from a density ratio to a divergence: the adaptive one, and the paper's three (section 2.2).

Each is a weighted sum of f(r) over some nodes; they differ in the nodes and the weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.divergences.functions import TINY, Divergence
from divcore.options import choose
from divcore.resampling.splits import Splits


@dataclass(frozen=True)
class Estimator:
    """``weights(ratio, in_x, in_y, n_x, n_y)`` weighs the data points; None integrates q f(r)."""

    name: str
    description: str
    weights: Callable[[Floats, Floats, Floats, Floats, Floats], Floats] | None

    def __reduce__(self) -> tuple[Any, ...]:
        return as_estimator, (self.name,)


@dataclass(frozen=True)
class Estimand:
    """One estimator of one divergence. ``smooth`` puts the paper's spline before the integral."""

    divergence: Divergence
    estimator: Estimator
    smooth: bool = field(default=False, kw_only=True)

    def average(self, ratio: Floats, counts: Sequence[Ints], splits: Splits) -> Floats:
        """The estimate from the ratio and each sample's count, all of shape (cells, splits)."""
        assert self.estimator.weights is not None
        numbers = (count.astype(ratio.dtype) for count in (*counts, splits.n_x, splits.n_y))
        weights = self.estimator.weights(ratio, *numbers)
        return np.asarray((weights * self.divergence.checked(ratio)).sum(axis=0, dtype=float))


ESTIMATORS = {
    estimator.name: estimator
    for estimator in (
        Estimator(
            "adaptive",
            "Integrates over a fitted ratio that is as detailed as the data support. Skew, long "
            "tails, gaps and ties do not disturb it.",
            None,
        ),
        Estimator(
            "numerical",
            "Integrates q f(p/q) over both density estimates. The paper's recommendation.",
            None,
        ),
        Estimator(
            "natural",
            "Averages f(r) over the second sample, so the order of the samples matters.",
            lambda ratio, in_x, in_y, n_x, n_y: in_y / n_y,
        ),
        Estimator(
            "decomposed",
            "Averages f(r) over both samples, with Kanamori's optimal weights.",
            lambda ratio, in_x, in_y, n_x, n_y: (in_x + in_y) / (n_y + n_x * ratio),
        ),
    )
}


def as_estimator(name: str) -> Estimator:
    """A registered estimator by name."""
    return choose(ESTIMATORS, name, "estimator")


def ratio_of(p: Floats, q: Floats, single: Floats, divergence: Divergence) -> tuple[Floats, Floats]:
    """p / q, and the q that goes with it. ``single`` is what one observation adds to each.

    Where a sample has no values its KDE falls like exp(-t^2), which says more about the kernel
    than about the data, and an unbounded f would make that most of the divergence. So each
    density has a floor there.
    """
    p, q = p.clip(TINY, np.inf), q.clip(TINY, np.inf)
    if np.isinf(divergence.maximum):
        floor_p, floor_q = (
            one * _least_count(other / one, divergence)
            for one, other in zip(single, (q, p), strict=True)
        )
        p, q = np.maximum(p, floor_p), np.maximum(q, floor_q)
    p /= q
    return p, q


def _least_count(expected: Floats, divergence: Divergence) -> Floats:
    """The fewest observations credited to a sample where, under P = Q, k are ``expected``.

    Seeing none has the chance exp(-k), so the more are missing, the larger the ratio may be:
    up to (1 + k/4)^6, a tempered exponential, and never past a thousandth of an observation.
    An f that grows as a power would blow even that up, and gets half an observation.
    """
    if divergence.grows_fast:
        return np.minimum(expected, 0.5)
    k = np.minimum(expected, 16)
    squared = np.square(1 + k / 4)
    return np.asarray(k / (squared * squared * squared))
