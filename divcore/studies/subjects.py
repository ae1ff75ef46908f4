"""Simulated pairs and clusters: Gaussian values that share a part with their subject's others."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.data.study import StudyDesign
from divcore.errors import InputError
from divcore.options import check_count

MAX_CLUSTER_SIZE = 10_000


@dataclass(frozen=True)
class Subjects:
    """Pairs or, given a ``cluster_size``, subjects with so many values in one sample each.

    Any two values of one subject have this ``correlation``: in standard units, a value is
    sqrt(correlation) times its subject's effect plus sqrt(1 - correlation) times its own.

    Examples
    --------
    >>> print(Subjects(0.2, cluster_size=20))
    clusters of 20 values, with a correlation of 0.2 within each
    """

    correlation: float
    cluster_size: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.correlation < 1:
            raise InputError(f"The correlation must be from 0 to below 1, not {self.correlation}.")
        if self.cluster_size is not None:
            check_count(self.cluster_size, "The cluster size", MAX_CLUSTER_SIZE, least=2)

    def __str__(self) -> str:
        what = "pairs" if self.paired else f"clusters of {self.cluster_size:,} values"
        return f"{what}, with a correlation of {self.correlation:g} within each"

    @property
    def paired(self) -> bool:
        return self.cluster_size is None

    @property
    def values_each(self) -> int:
        """A subject's values in a sample."""
        return self.cluster_size or 1

    def design(self, n_x: int, n_y: int) -> StudyDesign:
        """The design of a study with so many subjects in each sample."""
        return StudyDesign(n_x, n_x) if self.paired else StudyDesign(n_x + n_y, replicated=True)

    def labels(self, n_x: int, n_y: int) -> tuple[Ints, Ints]:
        """The subject of each value of x and of y."""
        first_of_y = 0 if self.paired else n_x
        x, y = np.arange(n_x), first_of_y + np.arange(n_y)
        return x.repeat(self.values_each), y.repeat(self.values_each)

    def draw(self, n_x: int, n_y: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Standard Gaussian values for x and for y, in the order of ``labels``."""
        effects = np.sqrt(self.correlation) * rng.standard_normal(n_x + n_y)
        x, y = (
            effects[subject] + np.sqrt(1 - self.correlation) * rng.standard_normal(len(subject))
            for subject in self.labels(n_x, n_y)
        )
        return x, y
