"""A method fitted to encoded rows, and fitted again without each fold."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from divcore.arrays import Bools, Floats, Ints
from divcore.ratios.catalogue import TableMethod
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.learner import chance_of_x
from divcore.ratios.lhss import Lhss
from divcore.ratios.product import ProductKde
from divcore.ratios.spectral import Spectral
from divcore.ratios.tuning import Axis, Tuned, default_widths, tune
from divcore.tables.rows import Rows

MOST_FITTED_ROWS = 10_000
_EFFORT = 30
_CHUNK = 10_000

Predictor = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Choices:
    """What the user fixed. The rest is tuned, or comes from the method."""

    sigmas: tuple[float, ...] | None = None
    penalties: tuple[float, ...] | None = None
    centres: int | Floats | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    """``on(members)`` fits some of the pooled rows with the tuning fixed; ``members`` is all."""

    on: Callable[[Bools], Predictor]
    predictor: Predictor
    members: Bools
    mix: float = 0.0
    used: dict[str, Any] = field(default_factory=dict)
    losses: pd.DataFrame | None = None

    def held_out(self, points: Floats, in_x: Bools) -> Floats:
        """Each pooled row's ratio from a fit that did not see its label."""
        fold, ratios = np.full(len(points), -1), np.empty(len(points))
        sides = in_x & self.members, ~in_x & self.members
        # Two rows of a sample must be left to fit; the rows' order is already random.
        count = 5 if min(side.sum() for side in sides) > 2 else 0
        for side in sides if count else ():
            fold[side] = np.arange(side.sum()) % count
        for name in np.unique(fold):
            predictor = self.predictor if name < 0 else self.on(self.members & (fold != name))
            ratios[fold == name] = predictor(points[fold == name])
        return ratios


def fit_points(
    method: TableMethod, rows: Rows, points: Floats, choices: Choices, rng: np.random.Generator
) -> Fitted:
    """Tune and fit a method on the pooled rows' points."""
    members = np.zeros(rows.size, dtype=bool)
    for side in (rows.in_x, ~rows.in_x):
        members[rng.permutation(np.flatnonzero(side))[:MOST_FITTED_ROWS]] = True
    if method.learner is None:

        def product(chosen: Bools) -> Predictor:
            return ProductKde(points[chosen], rows.in_x[chosen])

        return Fitted(product, product(members), members)

    occupied = np.flatnonzero(np.add.reduceat(members, rows.edges[:-1]))

    def counted(chosen: Bools) -> Counts:
        return Counts(*(_totals(chosen & side, rows)[occupied] for side in (rows.in_x, ~rows.in_x)))

    tuned = _tune(method, points[rows.edges[occupied]], counted(members), choices, rng)

    def solve(chosen: Bools) -> Floats:
        return tuned.learner.fit(counted(chosen), np.array([tuned.penalty]))

    coefficients = solve(members)
    return Fitted(
        on=lambda chosen: _predictor(tuned, solve(chosen)),
        predictor=_predictor(tuned, coefficients),
        members=members,
        mix=method.settings.mix,
        used=_used(method, tuned, counted(members), coefficients),
        losses=tuned.losses,
    )


def plain_ratio(ratio: Floats, mix: float, size: int) -> Floats:
    """p / q from any fit to ``size`` rows, within a factor of sqrt(size) of 1.

    Beyond that a ratio is mostly noise (Ionides, 2008, Truncated importance sampling).
    """
    least = 1 / (1 + size**0.5)
    chance = np.clip(chance_of_x(ratio, mix), least, 1 - least)
    return np.asarray(chance / (1 - chance))


def pick_centres(nodes: NDArray[Any], count: int, rng: np.random.Generator) -> NDArray[Any]:
    """Some of the distinct pooled rows, or all if there are no more."""
    return nodes[np.sort(rng.permutation(len(nodes))[:count])]


def _totals(chosen: Bools, rows: Rows) -> Ints:
    return np.add.reduceat(chosen, rows.edges[:-1], dtype=np.int32)[:, None]


def _tune(
    method: TableMethod, nodes: Floats, counts: Counts, choices: Choices, rng: np.random.Generator
) -> Tuned:
    assert method.learner is not None
    centres = choices.centres
    if not isinstance(centres, np.ndarray):
        centres = pick_centres(nodes, centres or method.centres, rng)
    widths = Axis(tuple(default_widths(method.learner, nodes, centres, method.widths)), 1.6)
    penalties = Axis(method.penalties, 10, (1e-10, 1e4))
    if method.learner is Spectral:
        most = min(len(centres), counts.sizes[1])
        penalties = Axis(
            tuple(v for v in method.penalties if v * most > 0.999), 1.35, (1 / most, 1)
        )
    axes = (
        Axis(choices.sigmas) if choices.sigmas else widths,
        Axis(choices.penalties) if choices.penalties else penalties,
    )
    settings = replace(method.settings, effort=_EFFORT)
    return tune(method.learner, (nodes, centres), settings, counts, axes, Folds(counts.sizes, rng))


def _predictor(tuned: Tuned, coefficients: Floats) -> Predictor:
    def predict(points: Floats) -> Floats:
        chunks = np.array_split(points, 1 + len(points) // _CHUNK)
        return np.concatenate([tuned.learner.predict(coefficients, part)[:, 0] for part in chunks])

    return predict


def _used(
    method: TableMethod, tuned: Tuned, counts: Counts, coefficients: Floats
) -> dict[str, Any]:
    learner = tuned.learner
    used: dict[str, Any] = {"sigma": float(learner.sigma), "centres": len(learner.centres)}
    used["baseline"] = learner.settings.baseline
    if isinstance(learner, Spectral):
        return used | {"components": min(round(1 / tuned.penalty), learner.most_terms(counts))}
    used |= {
        "penalty": float(tuned.penalty),
        "coefficients": coefficients[: len(learner.penalised), 0],
    }
    if isinstance(learner, Lhss):
        directions = learner.directions(coefficients)
        used |= {"components": directions.shape[1], "directions": directions}
    return used | ({"mix": method.settings.mix} if "mix" in method.options else {})
