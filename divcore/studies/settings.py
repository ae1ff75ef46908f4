"""What one repetition of a study draws: two distributions and two sample sizes."""

from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from divcore.arrays import Floats
from divcore.data.roles import with_roles
from divcore.data.samples import SampleLike
from divcore.data.study import INDEPENDENT, StudyDesign
from divcore.errors import InputError
from divcore.options import check_count
from divcore.studies.distributions import Distribution
from divcore.studies.subjects import Subjects

MAX_SIZE = 1_000_000


class Source(Protocol):
    """A dataclass to draw from, such as ``Distribution``. The fields it compares identify it."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """n independent values."""


@dataclass(frozen=True)
class Setting:
    """``n_x`` values from ``p`` against ``n_y`` from ``q``.

    ``scenario`` and ``parameter`` only label the setting in tables. With ``subjects``, the sizes
    count pairs or clusters, and both distributions must be Gaussian.

    Examples
    --------
    >>> print(Setting(Distribution(), Distribution(scale=2), 30, 90))
    30 from Gaussian (mean 0, SD 1) against 90 from Gaussian (mean 0, SD 2)
    """

    p: Source
    q: Source
    n_x: int
    n_y: int
    scenario: str = ""
    parameter: float | None = None
    subjects: Subjects | None = None

    def __post_init__(self) -> None:
        for size in ("n_x", "n_y"):
            count = check_count(getattr(self, size), "A sample size", self.largest, least=2)
            object.__setattr__(self, size, count)
        if self.subjects and not all(map(_is_gaussian, (self.p, self.q))):
            raise InputError("Pairs and clusters are simulated from Gaussian distributions only.")
        if self.subjects and self.subjects.paired and self.n_x != self.n_y:
            raise InputError("Pairs need two samples of one size.")

    def __str__(self) -> str:
        text = f"{self.n_x:,} from {self.p} against {self.n_y:,} from {self.q}"
        return f"{text}, counting {self.subjects}" if self.subjects else text

    @cached_property
    def key(self) -> str:
        """The same text for settings that draw alike, however they are labelled."""
        key = f"{self.n_x} {_key(self.p)} {self.n_y} {_key(self.q)}"
        return f"{key} {_key(self.subjects)}" if self.subjects else key

    @property
    def values_each(self) -> int:
        """The values for each unit of a sample's size."""
        return self.subjects.values_each if self.subjects else 1

    @property
    def largest(self) -> int:
        """The largest size that a sample may have."""
        return MAX_SIZE // self.values_each

    @property
    def size_label(self) -> str:
        """What ``n_x`` is called on a control or an axis."""
        which = "each sample" if self.n_x == self.n_y else "x"
        if self.subjects:
            return "Number of pairs" if self.subjects.paired else f"Clusters in {which}"
        return f"Size of {which}"

    @property
    def design(self) -> StudyDesign:
        return self.subjects.design(self.n_x, self.n_y) if self.subjects else INDEPENDENT

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The values of one pair of samples."""
        p, q = self.p, self.q
        if self.subjects is None:
            return p.draw(self.n_x, rng), q.draw(self.n_y, rng)
        assert isinstance(p, Distribution)
        assert isinstance(q, Distribution)
        x, y = self.subjects.draw(self.n_x, self.n_y, rng)
        return p.location + p.scale * x, q.location + q.scale * y

    def samples(self, rng: np.random.Generator) -> tuple[SampleLike, SampleLike]:
        """What ``draw`` gives, with each value's subject if it has one."""
        if self.subjects is None:
            return self.draw(rng)
        return with_roles(*self.draw(rng), subjects=self.subjects.labels(self.n_x, self.n_y))

    def labels(self) -> dict[str, object]:
        """The columns that name this setting in a table."""
        return {
            "scenario": self.scenario or f"{self.p} against {self.q}",
            "parameter": np.nan if self.parameter is None else self.parameter,
            "n_x": self.n_x,
            "n_y": self.n_y,
        } | (asdict(self.subjects) if self.subjects else {})


def _is_gaussian(source: Source) -> bool:
    return isinstance(source, Distribution) and source.family == "gaussian"


def _key(source: Source | Subjects) -> str:
    values = (getattr(source, field.name) for field in fields(source) if field.compare)
    return ",".join(v if isinstance(v, str) else "" if v is None else f"{v:.12g}" for v in values)
