"""How sure a difference between two weighted means is, when units are the replicates.

The variance is the sandwich of a regression on the sample and the block, with each residual
scaled by its leverage (HC2; MacKinnon and White, 1985). For pairs that is the paired t test's
variance, and for clusters it is Welch's on their means.
"""

import numpy as np

from divcore.arrays import Floats
from divcore.resampling.block_shuffling import BlockShuffling


class Sandwich:
    """``freedom`` is Satterthwaite's, for units of equal variance; below 1 nothing is known."""

    def __init__(self, design: BlockShuffling) -> None:
        self._blocks, self._in_x = design.blocks, design.in_x
        weights = design.weights
        self._own = np.array([weights * design.in_x, weights * ~design.in_x])
        self._signed = self._own[0] - self._own[1]
        leverage = 1 / self._blocks.block_sizes[self._blocks.block]
        leverage += weights * np.abs(design.in_x - design.chance)
        self._inflation = 1 / np.maximum(1 - leverage, 1e-9)
        squares = weights**2
        self._squares = squares * self._inflation
        self._own_squares = self._own**2 / np.maximum(1 - weights, 1e-9)
        self.freedom = float(squares.sum() ** 2 / (squares**2 @ self._inflation))

    def means(self, values: Floats) -> Floats:
        """The weighted mean of some values of the rows, in x and in y."""
        return np.asarray(self._own @ self._blocks.means(values))

    def moments(self, values: Floats) -> tuple[float, float]:
        """The variance of x's mean less y's, and its third cumulant."""
        residuals = self._blocks.centred(self._residuals(values))
        squares = self._squares * residuals**2
        return float(squares.sum()), float(squares @ (residuals * self._signed * self._inflation))

    def variances(self, values: Floats) -> Floats:
        """The variances of x's mean, of y's, and of their difference."""
        residuals = self._residuals(values)
        own = self._own_squares @ residuals**2
        return np.append(own, self._squares @ self._blocks.centred(residuals) ** 2)

    def _residuals(self, values: Floats) -> Floats:
        means = self._blocks.means(values)
        return np.asarray(means - np.where(self._in_x, *(self._own @ means)))
