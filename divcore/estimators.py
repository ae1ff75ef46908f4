"""The report's three ways from a density ratio to a divergence (section 2.2).

Each is a weighted sum of f(r) over some nodes; they differ in the nodes and the weights.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.divergences import TINY, Divergence

# The least that a sample is taken to have where the other has more, in observations.
PSEUDO_COUNT = 0.5


@dataclass(frozen=True)
class Estimator:
    """``weights(ratio, in_x, in_y, n_x, n_y)`` weighs the data points; None integrates q f(r)."""

    name: str
    description: str
    weights: Callable[[Floats, Floats, Floats, int, int], Floats] | None


ESTIMATORS = {
    estimator.name: estimator
    for estimator in (
        Estimator(
            "numerical",
            "Integrates q f(p/q) over both density estimates. The report's recommendation.",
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


def ratio_of(p: Floats, q: Floats, single: Floats, divergence: Divergence) -> tuple[Floats, Floats]:
    """p / q, and the q that goes with it. ``single`` is what one observation adds to each.

    A sample cannot tell a density of half an observation from one of 0, and an unbounded f
    would turn that guess into most of the divergence. There each density is raised towards
    the other, up to half an observation's worth.
    """
    p, q = np.maximum(p, TINY), np.maximum(q, TINY)
    if np.isinf(divergence.maximum):
        least_p, least_q = PSEUDO_COUNT * single
        p, q = np.maximum(p, np.minimum(q, least_p)), np.maximum(q, np.minimum(p, least_q))
    p /= q
    return p, q
