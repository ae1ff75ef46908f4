"""Whether a difference is beyond a margin with confidence, on the effects' scale from 0 to 1.

Every effect is a gap between shares of rows, which one row can move by at most 1 / n. So the
inequalities of Hoeffding (1963) and of Dvoretzky, Kiefer and Wolfowitz (1956) bound its error,
whatever the distributions.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.multivariate.dependence import Variables
from divcore.multivariate.row_design import RowDesign

_CHUNK = 8192


@dataclass(frozen=True)
class DependenceEffect:
    """How much the dependence differs, and the ``low`` end of that with confidence.

    It is found in a ``pair`` of columns or, if that is None, in all of them together.
    """

    effect: float
    low: float
    pair: tuple[Hashable, Hashable] | None


def radius(noise: float | Floats, alpha: float) -> Floats:
    """The error that a gap exceeds with the chance ``alpha``; ``noise`` is 1 / n + 1 / m."""
    return np.asarray(np.sqrt(noise * np.log(2 / alpha) / 2))


def pair_effect(design: RowDesign, variables: Variables, alpha: float) -> DependenceEffect:
    """The largest change in how often two columns agree, beyond the changes in each.

    Two columns agree in a row if both are above their middles or neither is. For a level, being
    above the middle is having that level.
    """
    rows, count = design.rows, len(variables.owners)
    signed = np.where(rows.in_x, rows.shares, -rows.shares)
    agreement, alone = np.zeros((count, count)), np.zeros(count)
    for start in range(0, rows.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        sides = np.where(variables.values[part] > 0, 1.0, -1.0)
        agreement += (sides.T * signed[part]) @ sides
        alone += signed[part] @ sides
    effects = (np.abs(agreement) - np.abs(alone) - np.abs(alone)[:, None]) / 2
    distinct = variables.owners[:, None] < variables.owners
    if not distinct.any():
        return DependenceEffect(0.0, 0.0, None)
    best = np.unravel_index(np.where(distinct, effects, -np.inf).argmax(), effects.shape)
    first, second = sorted(variables.owners[list(best)], key=rows.column_places.__getitem__)
    low = effects[best] - radius(design.noise.sum(), alpha / distinct.sum())
    pair = rows.columns[first], rows.columns[second]
    return DependenceEffect(max(float(effects[best]), 0), max(float(low), 0), pair)


def joint_effect(
    design: RowDesign, ratio: Floats, columns: float, alpha: float
) -> DependenceEffect:
    """How well the held-out ratio tells the samples apart, beyond the sum of the columns' effects.

    Independent columns could do no better than that sum, so the rest is in their dependence.
    """
    rows = design.rows
    effect = float(np.where(rows.in_x, rows.shares, -rows.shares) @ (ratio > 1)) - columns
    low = effect - float(radius(design.noise.sum(), alpha))
    return DependenceEffect(max(effect, 0), max(low, 0), None)
