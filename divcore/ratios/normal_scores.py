"""The kernel methods on one column, on cells of the pooled sample's normal scores.

A density ratio is the same after any increasing change of scale, so the kernels can work on a
scale where skew and outliers are gone and one grid of widths suits all data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.divergences.estimators import Estimand
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.learner import Learner, best_cells, tuned_ratios
from divcore.ratios.protocol import RatioModel, VariableMethod, direct_estimates
from divcore.resampling.splits import Splits

_CELLS = 56
_WIDTHS = (2.0, 1.0, 0.5, 0.25)
_GAP_DISTANCE = 3.0


@dataclass(frozen=True)
class NormalScoreKernels(KernelMethod, VariableMethod):
    """A kernel method that serves one variable too, with these penalties, largest first."""

    score_penalties: tuple[float, ...] = (10, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4)

    def prepare(
        self, pooled: Pooled, rng: np.random.Generator, bandwidth_factor: float = 1.0
    ) -> "NormalScoreModel":
        edges, scores = _cells(pooled)
        learners = [
            self.learner(scores[:, None], _centres(scores, width)[:, None], width, self.settings)
            for width in _WIDTHS
        ]
        penalties = np.array(self.score_penalties)
        return NormalScoreModel(pooled, edges, learners, penalties, Folds(pooled.sizes, rng))


@dataclass(eq=False)
class NormalScoreModel(RatioModel):
    """Cells and kernels ignore the labels; only the tuning uses them."""

    pooled: Pooled
    edges: Ints
    learners: list[Learner]
    penalties: Floats
    folds: Folds

    @property
    def row_elements(self) -> int:
        # More than the longest array, since batches that fit the processor's cache are faster.
        return 4 * self.learners[-1].design.size

    def estimates(self, splits: Splits, estimands: Sequence[Estimand]) -> list[Floats]:
        counts = Counts.of(splits, self.edges)
        ratio = self._plain(tuned_ratios(self.learners, counts, self.penalties, self.folds))
        return direct_estimates(ratio, counts, splits, estimands, trusted=False)

    def at(self, points: Floats) -> Floats:
        learner, coefficients = self._observed
        middles = self.pooled.runs[(self.edges[:-1] + self.edges[1:] - 1) // 2]
        scores = np.interp(points, middles, learner.nodes[:, 0])
        return self._plain(learner.predict(coefficients, scores.reshape(-1, 1))).reshape(
            scores.shape
        )

    @cached_property
    def _observed(self) -> tuple[Learner, Floats]:
        counts = Counts.of(self.pooled.observed, self.edges)
        losses = [one.losses(counts, self.penalties, self.folds) for one in self.learners]
        width, penalty = best_cells(np.stack(losses))
        learner = self.learners[width[0]]
        return learner, learner.fit(counts, self.penalties[penalty])

    def _plain(self, ratio: Floats) -> Floats:
        """p / q from a fit that may be relative, or negative."""
        mix = self.learners[0].settings.mix
        return (
            (1 - mix) * np.maximum(ratio, 0) / np.maximum(1 - mix * ratio, 0.1 / self.pooled.size)
        )


def _cells(pooled: Pooled) -> tuple[Ints, Floats]:
    """Cell edges, which never part ties, and each cell's score. Cells across a break stay apart."""
    size, breaks = pooled.size, _breaks(pooled)
    reach = min(-ndtri(0.5 / size), 3.5)
    wanted = (size * ndtr(np.linspace(-reach, reach, _CELLS + 1)[1:-1])).round().astype(int)
    level = pooled.level_at(np.minimum(wanted, size - 1))
    tied = level[pooled.edges[level + 1] - pooled.edges[level] > size / _CELLS]
    edges = np.unique(
        np.concatenate([[0, size], pooled.edges[level], pooled.edges[tied + 1], breaks])
    )
    scores = ndtri((edges[:-1] + edges[1:]) / (2 * size))
    return edges, scores + _GAP_DISTANCE * np.searchsorted(breaks, edges[:-1], side="right")


def _breaks(pooled: Pooled) -> Ints:
    """Positions that start or end a point mass, or follow a gap far wider than its neighbours."""
    values, side = pooled.runs, max(5, pooled.size // 20)
    after = pooled.edges[(pooled.edges >= side) & (pooled.edges <= pooled.size - side)]
    spans = values[after + side - 1] - values[after - side]
    wide = after[values[after] - values[after - 1] > np.sqrt(0.5) * spans]
    atoms = np.flatnonzero(pooled.is_atom)
    atoms = atoms[pooled.edges[atoms + 1] - pooled.edges[atoms] >= pooled.size / _CELLS]
    return np.unique(np.concatenate([wide, pooled.edges[atoms], pooled.edges[atoms + 1]]))


def _centres(scores: Floats, width: float) -> Floats:
    """Centres about a width apart along each stretch of scores; closer ones would add nothing."""
    stretches = np.split(scores, 1 + np.flatnonzero(np.diff(scores) > max(width, 1.0)))
    return np.concatenate(
        [np.linspace(s[0], s[-1], 1 + int(np.ceil((s[-1] - s[0]) / width))) for s in stretches]
    )
