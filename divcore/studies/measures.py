"""What one repetition of a study measures on its two samples: a row of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.inference.battery import RANK_STATISTICS, Evidence
from divcore.inference.divergence import estimate_divergence
from divcore.inference.ranks import RankCells, Ranks
from divcore.options import check_between, check_count
from divcore.permutation.engine import MAX_RESAMPLES, permute
from divcore.permutation.splits import Splits
from divcore.studies.methods import METHODS, RECOMMENDED, SharedStatistics
from divcore.studies.procedures import PROCEDURES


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

    def __call__(self, x: Floats, y: Floats, seed: int) -> Sequence[float]:
        procedures = [PROCEDURES[name] for name in self.names]
        needed = dict.fromkeys(name for procedure in procedures for name in procedure.shuffles)
        methods = [name for name in needed if name in METHODS]
        ranked = [name for name in needed if name not in METHODS]
        statistics = SharedStatistics(x, y, methods, seed)
        evidence = Evidence(statistics.default, {}, exhaustive=False)
        if needed:
            values, exhaustive = self._shuffle(statistics, ranked, seed)
            shuffled = dict(zip(methods + ranked, values, strict=True))
            if RECOMMENDED in shuffled:
                shuffled["divergence"] = shuffled[RECOMMENDED]
            evidence = Evidence(statistics.default, shuffled, exhaustive)
        return [procedure.pvalue(evidence) for procedure in procedures]

    def _shuffle(
        self, statistics: SharedStatistics, ranked: list[str], seed: int
    ) -> tuple[Floats, bool]:
        pooled = statistics.default.pooled
        cells = RankCells.of(pooled)

        def everything(splits: Splits) -> Floats:
            ranks = Ranks(cells, splits)
            return np.array([*statistics(splits), *(RANK_STATISTICS[n](ranks) for n in ranked)]).T

        source = np.random.default_rng(seed)
        source.integers(2**63)  # The ratio method's draw: one seed then shuffles as in `compare`.
        run = permute(
            everything,
            pooled.observed,
            n_resamples=self.n_resamples,
            rng=source,
            row_elements=statistics.row_elements,
            workers=1,
        )
        return np.ascontiguousarray(run.values.T), run.exhaustive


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
        return _effort(self.names, 20 if self.confidence is None else 999 * len(self.names))

    def __call__(self, x: Floats, y: Floats, seed: int) -> Sequence[float]:
        if self.confidence is None:
            return [values[0] for values in SharedStatistics(x, y, self.names, seed)()]
        estimates = [
            estimate_divergence(
                x,
                y,
                divergence=method.divergence,
                estimator=method.estimator.name,
                ratio=method.ratio.name,
                rng=seed,
            )
            for method in map(METHODS.__getitem__, self.names)
        ]
        lows, highs = zip(*(e.confidence_interval(self.confidence) for e in estimates), strict=True)
        return [*(estimate.value for estimate in estimates), *lows, *highs]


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

    def __call__(self, x: Floats, y: Floats, seed: int) -> Sequence[float]:
        by_ratio = SharedStatistics(x, y, self.names, seed).by_ratio
        statistics = (by_ratio[METHODS[name].ratio.name] for name in self.names)
        return [r for statistic in statistics for r in statistic.ratio_at(np.array(self.points))]


Measure = PValues | Estimates | RatioCurves


def _effort(names: tuple[str, ...], splits: int) -> float:
    """A repetition's rough cost: 1 for a test with 200 shuffles, and ten times that by model."""
    models = {METHODS[name].ratio.name for name in names if name in METHODS} - {"kde"}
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
