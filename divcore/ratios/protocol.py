"""What a ratio method supplies: a model of one variable, or a fit and a test of a table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.data.encoding import Encoder
from divcore.data.rows import Rows
from divcore.density.pooled import Pooled
from divcore.divergences.estimators import Estimand
from divcore.ratios.counts import Counts
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.splits import Splits

Predictor = Callable[[Floats], Floats]


class RatioModel(ABC):
    """A ratio method on one pooled sample. It must be safe to call from threads."""

    pooled: Pooled

    @property
    @abstractmethod
    def row_elements(self) -> int:
        """The length of the longest array that one split needs."""

    @abstractmethod
    def estimates(self, splits: Splits, estimands: Sequence[Estimand]) -> list[Floats]:
        """Fit every split once, tuning included, and give each estimand's values."""

    @abstractmethod
    def at(self, points: Floats) -> Floats:
        """The observed split's ratio at points in the user's units."""

    def values(self, estimands: Sequence[Estimand]) -> list[float]:
        """The estimates for the two samples themselves."""
        return [float(values[0]) for values in self.estimates(self.pooled.observed, estimands)]

    def value(self, estimand: Estimand) -> float:
        return self.values([estimand])[0]

    def notes(self, names: tuple[str, str]) -> Iterator[str]:
        """What the user should know about the fit to the samples with these names."""
        yield from ()


def direct_estimates(
    ratio: Floats, counts: Counts, splits: Splits, estimands: Sequence[Estimand], *, trusted: bool
) -> list[Floats]:
    """Estimates from a ratio fitted at cells of the data, which may be ``trusted`` beyond them."""
    estimates = []
    for estimand in estimands:
        maximum = estimand.divergence.maximum
        # No sample can support a ratio far beyond its size, and f need not be finite at 0.
        bound = 2.0 * splits.size if np.isinf(maximum) and not trusted else 1e12
        total = estimand.average(np.clip(ratio, 1 / bound, bound), (counts.x, counts.y), splits)
        estimates.append(np.minimum(total, maximum))
    return estimates


class TableStatistic(Protocol):
    """A ratio method's statistics on the splits of a table: shape (splits, statistics)."""

    row_elements: int

    def __call__(self, splits: Splits) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fit to a table. ``on(members)`` fits other pooled rows, with the tuning fixed.

    ``mix`` is the share of p in its denominator, and ``used`` and ``losses`` are a ``RatioFit``'s.
    """

    predictor: Predictor
    on: Callable[[Bools], Predictor]
    mix: float = 0.0
    used: dict[str, Any] = field(default_factory=dict)
    losses: pd.DataFrame | None = None


@dataclass(frozen=True)
class RatioMethod:
    """An entry of the registry: a ``VariableMethod``, a ``TableMethod``, or both."""

    name: str
    label: str
    description: str


class VariableMethod(RatioMethod, ABC):
    """A method for one variable, which can feed the ``estimators``."""

    estimators: ClassVar[tuple[str, ...]] = ("natural", "decomposed")
    default_estimator: ClassVar[str] = "decomposed"
    caveats: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def prepare(
        self, pooled: Pooled, rng: np.random.Generator, bandwidth_factor: float = 1.0
    ) -> RatioModel:
        """Do all that does not depend on the labels."""

    def source(self, bandwidth_factor: float, *, has_density: bool, has_masses: bool) -> str:
        """Where the ratio came from, for a methods section."""
        return f"a density ratio fitted by {self.label}"


class TableMethod(RatioMethod, ABC):
    """A method for any number of columns, which works on the rows as encoded ``points``.

    One that ``screens`` also looks at single columns and pairs, in its test and in its fit.
    """

    screens: ClassVar[bool] = False
    most_rows: ClassVar[float] = 10_000

    @property
    def options(self) -> tuple[str, ...]:
        """What a user may set."""
        return ()

    @abstractmethod
    def fit(self, rows: Rows, points: Floats, members: Bools, rng: np.random.Generator) -> Fitted:
        """Tune and fit it on some of the pooled rows."""

    @abstractmethod
    def statistic(
        self, rows: Rows, points: Floats, differences: MeanDifferences, rng: np.random.Generator
    ) -> TableStatistic:
        """Prepare its test, without the labels."""

    def configured(self, given: Mapping[str, Any], encoder: Encoder) -> "TableMethod":
        """The method with the user's ``options``, checked."""
        return self
