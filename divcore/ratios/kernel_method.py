"""A kernel method on tables: its options, its tuned fit, and its test."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.data.encoding import Encoder
from divcore.data.rows import Rows, held_out_folds
from divcore.data.tables import as_pandas
from divcore.errors import InputError
from divcore.options import check_between, check_count, choose
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.kernels import pick_centres
from divcore.ratios.learner import Learner, Settings
from divcore.ratios.lhss import Lhss
from divcore.ratios.nonnegative import Nonnegative
from divcore.ratios.protocol import Fitted, TableMethod, TableStatistic
from divcore.ratios.refits import Refits, Series
from divcore.ratios.spectral import Spectral
from divcore.ratios.tuning import Axis, GivenFolds, Tuned, tune
from divcore.resampling.mean_differences import MeanDifferences

_MOST_CENTRES = 2000
# One fit can afford this many times the steps that a fit on every shuffle gets.
_EFFORT = 30
_CHUNK = 10_000


@dataclass(frozen=True)
class KernelMethod(TableMethod):
    """A learner, and where its tuning starts. The grid widens from there unless a user fixed it."""

    # With more rows than this, the width is chosen on about so many, and only the penalty on all.
    tuning_rows: ClassVar[float] = np.inf
    # The factor by which the grid of widths grows past an edge.
    widening: ClassVar[float] = 1.6

    learner: type[Learner]
    settings: Settings = field(default_factory=Settings)
    penalties: tuple[float, ...] = (100, 10, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-5, 1e-6)
    own_options: tuple[str, ...] = ("penalty",)
    baselines: tuple[str, ...] = ("one", "zero", "fitted")
    centres: int | Floats = 100
    widths: int = 7
    fixed_widths: Axis | None = None
    fixed_penalties: Axis | None = None

    @property
    def options(self) -> tuple[str, ...]:
        return ("sigma", "centres", "baseline", *self.own_options)

    def configured(self, given: Mapping[str, Any], encoder: Encoder) -> "KernelMethod":
        settings = self.settings
        if "baseline" in given:
            names = {name: name for name in self.baselines}
            settings = replace(settings, baseline=choose(names, given["baseline"], "baseline"))
        if "mix" in given:
            settings = replace(settings, mix=check_between(given["mix"], "mix", 0, 1))
        # Only the methods without a matrix to invert can do without a penalty.
        least = -1e-300 if issubclass(self.learner, Nonnegative) else 0
        penalties = _axis(given.get("penalty"), lambda v: check_between(v, "penalty", least, 1e100))
        if "components" in given and self.learner is Lhss:
            dimensions = check_count(given["components"], "components", 20)
            settings = replace(settings, dimensions=dimensions)
        elif "components" in given:
            penalties = _axis(given["components"], lambda v: 1 / check_count(v, "components", 1000))
        centres = as_pandas(given.get("centres", self.centres))
        counted = np.ndim(centres) == 0
        check_count(centres if counted else len(centres), "The number of centres", _MOST_CENTRES)
        return replace(
            self,
            settings=settings,
            centres=int(centres) if counted else encoder(centres),
            fixed_widths=_axis(
                given.get("sigma"), lambda v: check_between(v, "sigma", 1e-100, 1e100)
            ),
            fixed_penalties=penalties,
        )

    def statistic(
        self, rows: Rows, points: Floats, differences: MeanDifferences, rng: np.random.Generator
    ) -> TableStatistic:
        if self.learner is Spectral:
            return Series(rows, points, differences, rng)
        return Refits(self.learner, self.settings, rows, points, rng)

    def fit(self, rows: Rows, points: Floats, members: Bools, rng: np.random.Generator) -> Fitted:
        nodes, few = _Nodes(rows, members), _thinned(rows, members, self.tuning_rows)
        centres = self.centres
        if not isinstance(centres, np.ndarray):
            centres = points[pick_centres(nodes.rows, centres, rng)]
        widths = self.fixed_widths
        if few is not members:
            widths = Axis((self._tune(_Nodes(rows, few), points, centres, widths, rng)[0].sigma,))
        learner, penalty, losses = self._tune(nodes, points, centres, widths, rng)

        def solve(chosen: Bools) -> Floats:
            return learner.fit(nodes.counts(chosen), np.array([penalty]))

        coefficients = solve(members)
        used = learner.used(penalty, nodes.counts(members), coefficients)
        return Fitted(
            predictor=partial(_predict, learner, coefficients),
            on=lambda chosen: partial(_predict, learner, solve(chosen)),
            mix=self.settings.mix,
            used=used | ({"mix": self.settings.mix} if "mix" in self.options else {}),
            losses=losses,
        )

    def _tune(
        self,
        nodes: "_Nodes",
        points: Floats,
        centres: Floats,
        widths: Axis | None,
        rng: np.random.Generator,
    ) -> Tuned:
        at, counts = points[nodes.rows], nodes.counts(nodes.members)
        if widths is None:
            grid = self.learner.default_widths(at, centres, self.widths)
            widths = Axis(tuple(grid), self.widening)
        penalties = Axis(self.penalties, 10, (1e-10, 1e4))
        if self.learner is Spectral:
            most = min(len(centres), nodes.sizes[1])
            usable = tuple(penalty for penalty in self.penalties if penalty * most > 0.999)
            penalties = Axis(usable, 1.35, (1 / most, 1))
        axes = widths, self.fixed_penalties or penalties
        settings = replace(self.settings, effort=_EFFORT)
        return tune(self.learner, (at, centres), settings, counts, axes, nodes.folds(rng))


class _Nodes:
    """The distinct rows among some ``members``. ``rows`` has one pooled row for each."""

    def __init__(self, pooled: Rows, members: Bools) -> None:
        self._pooled, self.members, self._starts = pooled, members, pooled.edges[:-1]
        self._occupied = np.flatnonzero(np.add.reduceat(members, self._starts))
        self.rows = self._starts[self._occupied]
        self.sizes = int((members & pooled.in_x).sum()), int((members & ~pooled.in_x).sum())
        self._folds = [] if pooled.folds is None else held_out_folds(pooled, members)

    def counts(self, chosen: Bools) -> Counts:
        """Under a design, a row counts in proportion to its share, so not in whole numbers."""
        pooled = self._pooled
        sides: list[Any] = [chosen & pooled.in_x, chosen & ~pooled.in_x]
        if self._folds:
            sides = [side * pooled.shares * n for side, n in zip(sides, pooled.sizes, strict=True)]
        dtype = float if self._folds else np.int32
        sums = (np.add.reduceat(side, self._starts, dtype=dtype) for side in sides)
        return Counts(*(own[self._occupied, None] for own in sums))

    def folds(self, rng: np.random.Generator) -> Folds:
        if not self._folds:
            return Folds(self.sizes, rng)
        parts = [(self.members & ~held, self.members & held) for held in self._folds]
        return GivenFolds([(self.counts(rest), self.counts(held)) for rest, held in parts])


def _thinned(rows: Rows, members: Bools, most: float) -> Bools:
    """At most half so many members of each sample. Their order is as good as random."""
    if members.sum() <= 1.5 * most:
        return members
    few = np.zeros_like(members)
    for side in (rows.in_x, ~rows.in_x):
        own = np.flatnonzero(members & side)
        few[own[:: int(np.ceil(2 * len(own) / most))]] = True
    return few


def _predict(learner: Learner, coefficients: Floats, points: Floats) -> Floats:
    chunks = np.array_split(points, 1 + len(points) // _CHUNK)
    return np.concatenate([learner.predict(coefficients, part)[:, 0] for part in chunks])


def _axis(values: Any, check: Callable[[Any], float]) -> Axis | None:
    if values is None:
        return None
    if not np.size(values):
        raise InputError("A list of values to choose from needs at least one.")
    return Axis(tuple(sorted({check(value) for value in np.ravel(values).tolist()}, reverse=True)))
