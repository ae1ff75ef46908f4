"""What one repetition of a study measures on its two samples: a row of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from divcore.data.samples import SampleLike, as_sample
from divcore.errors import InputError
from divcore.options import check_between, check_count
from divcore.resampling.runner import MAX_RESAMPLES, Permutations
from divcore.studies.methods import METHODS
from divcore.studies.procedures import PROCEDURES
from divcore.univariate.blocked_samples import pooled_by_design
from divcore.univariate.hypothesis_tests import rank_statistics


@dataclass(frozen=True)
class PValues:
    """The p-value of each test in ``names``, all from one set of shuffles."""

    names: tuple[str, ...]
    n_resamples: int

    def __post_init__(self) -> None:
        _check_names(self.names, PROCEDURES, "test")
        check_count(self.n_resamples, "n_resamples", MAX_RESAMPLES)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def effort(self) -> float:
        return _effort(self.names, self.n_resamples)

    def __call__(self, x: SampleLike, y: SampleLike, seed: int) -> Sequence[float]:
        tests, samples = [PROCEDURES[name] for name in self.names], pooled_by_design(x, y, seed)
        needed = [name for test in tests for name in test.shuffles]
        methods = {name: METHODS[name] for name in needed if name in METHODS}
        run = Permutations({}, samples.design, exhaustive=False)
        if needed:
            ranks = rank_statistics(tests)
            run = samples.permute(methods, ranks, n_resamples=self.n_resamples, workers=1)
        return [test.run(samples, run)[1] for test in tests]


@dataclass(frozen=True)
class DesignIgnored(PValues):
    """The same tests, wrongly taking every value for independent. It is there for teaching."""

    def __call__(self, x: SampleLike, y: SampleLike, seed: int) -> Sequence[float]:
        return super().__call__(as_sample(x, "x").values, as_sample(y, "y").values, seed)


@dataclass(frozen=True)
class Estimates:
    """The estimate of each method in ``names``; with a ``confidence``, then all lows and highs."""

    names: tuple[str, ...]
    confidence: float | None = None

    def __post_init__(self) -> None:
        _check_names(self.names, METHODS, "estimator")
        if self.confidence is not None:
            check_between(self.confidence, "confidence", 0, 1)

    @property
    def width(self) -> int:
        return len(self.names) * (1 if self.confidence is None else 3)

    @property
    def effort(self) -> float:
        return _effort(self.names, 20)

    def __call__(self, x: SampleLike, y: SampleLike, seed: int) -> Sequence[float]:
        methods, samples = [METHODS[name] for name in self.names], pooled_by_design(x, y, seed)
        values = samples.values(methods)
        estimates = [values[method] for method in methods]
        if self.confidence is None:
            return estimates
        limits = [samples.interval(method, self.confidence) for method in methods]
        return [*estimates, *np.transpose(limits).ravel()]


@dataclass(frozen=True)
class RatioCurves:
    """The ratio that each method in ``names`` estimates at ``points``, one curve after another."""

    names: tuple[str, ...]
    points: tuple[float, ...]

    @property
    def width(self) -> int:
        return len(self.names) * len(self.points)

    @property
    def effort(self) -> float:
        return _effort(self.names, 20)

    def __call__(self, x: SampleLike, y: SampleLike, seed: int) -> Sequence[float]:
        samples, points = pooled_by_design(x, y, seed), np.array(self.points)
        return [r for name in self.names for r in samples.model(METHODS[name]).at(points)]


Measure = PValues | Estimates | RatioCurves


def _effort(names: tuple[str, ...], splits: int) -> float:
    """A repetition's rough cost: 1 for a test with 200 shuffles, and ten times that by model."""
    models = {METHODS[name].ratio_option for name in names if name in METHODS} - {"kde"}
    return splits / 200 * (1 + 10 * len(models))


def _check_names(names: tuple[str, ...], registry: Mapping[str, object], option: str) -> None:
    if not names:
        raise InputError(f"Choose at least one {option}.")
    for name in names:
        if name not in registry:
            # There are over a hundred names, too many for a message.
            near = ", ".join(get_close_matches(str(name), registry, cutoff=0.3))
            hint = f" The nearest names: {near}." * bool(near)
            raise InputError(f"Unknown {option} {name!r}.{hint} `divcore study list` names all.")
        if names.count(name) > 1:
            raise InputError(f"The {option} {name!r} is listed twice. List it once.")
