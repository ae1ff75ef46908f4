"""What one repetition of a study draws: two distributions and two sample sizes."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from divcore.arrays import Floats
from divcore.options import check_count

MAX_SIZE = 1_000_000


class Source(Protocol):
    """A dataclass to draw from, such as ``Distribution``. The fields it compares identify it."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """n independent values."""


@dataclass(frozen=True)
class Setting:
    """``n_x`` values from ``p`` against ``n_y`` from ``q``.

    ``scenario`` and ``parameter`` only label the setting in tables.

    Examples
    --------
    >>> from divcore.studies.distributions import Distribution
    >>> print(Setting(Distribution(), Distribution(scale=2), 30, 90))
    30 from Gaussian (mean 0, SD 1) against 90 from Gaussian (mean 0, SD 2)
    """

    p: Source
    q: Source
    n_x: int
    n_y: int
    scenario: str = ""
    parameter: float | None = None

    def __post_init__(self) -> None:
        for size in ("n_x", "n_y"):
            count = check_count(getattr(self, size), "A sample size", MAX_SIZE, least=2)
            object.__setattr__(self, size, count)

    def __str__(self) -> str:
        return f"{self.n_x:,} from {self.p} against {self.n_y:,} from {self.q}"

    @cached_property
    def key(self) -> str:
        """The same text for settings that draw alike, however they are labelled."""
        return f"{self.n_x} {_key(self.p)} {self.n_y} {_key(self.q)}"

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """One pair of samples."""
        return self.p.draw(self.n_x, rng), self.q.draw(self.n_y, rng)

    def labels(self) -> dict[str, object]:
        """The columns that name this setting in a table."""
        return {
            "scenario": self.scenario or f"{self.p} against {self.q}",
            "parameter": np.nan if self.parameter is None else self.parameter,
            "n_x": self.n_x,
            "n_y": self.n_y,
        }


def _key(source: Source) -> str:
    values = (getattr(source, field.name) for field in fields(source) if field.compare)
    return ",".join(v if isinstance(v, str) else "" if v is None else f"{v:.12g}" for v in values)
