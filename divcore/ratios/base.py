"""What a ratio method supplies so that it can estimate and test a divergence in one dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.divergences import Divergence
from divcore.estimators import Estimator
from divcore.permutation.splits import Splits


@dataclass(frozen=True, eq=False)
class DataRatios:
    """A fitted ratio at the pooled values (or at cells of them), and each sample's count there.

    All three have the shape (cells, splits).
    """

    ratio: Floats
    in_x: Ints
    in_y: Ints


class RatioModel(Protocol):
    """A ratio method, prepared on one pooled sample. It must be safe to call from threads."""

    @property
    def row_elements(self) -> int:
        """The length of the longest array that one split needs."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about the fit to the observed split."""

    def at_data(self, splits: Splits) -> DataRatios:
        """Fit every split, tuning included."""

    def at(self, points: Floats) -> Floats:
        """The observed split's ratio at points in the user's units."""


@dataclass(frozen=True)
class RatioMethod:
    """A way to model the ratio. ``prepare`` is None for the KDE ratio, which has densities too.

    A ``parametric`` model is trusted where it extrapolates beyond one of the samples.
    """

    name: str
    label: str
    description: str
    prepare: Callable[[Pooled, np.random.Generator], RatioModel] | None
    parametric: bool = False


def modelled_divergence(
    model: RatioModel,
    divergence: Divergence,
    estimator: Estimator,
    splits: Splits,
    parametric: bool = False,
) -> Floats:
    """The natural or decomposed estimate for each split."""
    fitted = model.at_data(splits)
    # No sample can support a ratio far beyond its size, and f need not be finite at 0.
    bound = 2.0 * splits.size if np.isinf(divergence.maximum) and not parametric else 1e12
    ratio = np.clip(fitted.ratio, 1 / bound, bound)
    total = estimator.average(divergence, ratio, (fitted.in_x, fitted.in_y), splits)
    return np.asarray(np.minimum(total, divergence.maximum))
