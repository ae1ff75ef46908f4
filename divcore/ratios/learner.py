"""What the kernel methods share: r(z) = baseline + sum of a_l k(z, c_l), and its tuning."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.kernels import kernel, squared_distances, typical_distances

_MOST_PRODUCTS = 2**23

# From a penalty for each split to the coefficients, a column a split.
Solver = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Settings:
    """Choices that are never tuned.

    ``baseline`` is "one", "zero" or "fitted". ``mix`` is the share of p in the denominator of a
    relative ratio. ``effort`` multiplies the steps of the iterative solvers. ``dimensions``
    is the size of LHSS's subspace.
    """

    baseline: str = "one"
    mix: float = 0.0
    effort: int = 1
    dimensions: int | None = None


@dataclass(frozen=True, eq=False)
class Learner(ABC):
    """One kernel method at one width, on nodes that every split shares."""

    nodes: Floats
    centres: Floats
    sigma: float
    settings: Settings

    @abstractmethod
    def fit(self, counts: Counts, penalties: Floats) -> Floats:
        """Coefficients, a column a split. Each split has its own penalty."""

    @abstractmethod
    def path(self, counts: Counts, penalties: Floats) -> Sequence[Floats]:
        """The ratio at the nodes for each penalty, as exact as tuning needs it."""

    @property
    def offset(self) -> float:
        """The part of the ratio that is not fitted."""
        return float(self.settings.baseline == "one")

    @abstractmethod
    def untuned_penalties(self, sizes: tuple[int, int]) -> Floats:
        """A few penalties that span the useful range, chosen without the labels."""

    @staticmethod
    def default_widths(nodes: Floats, centres: Floats, count: int) -> Floats:
        """Widths, largest first, from the median distance down to that between near neighbours."""
        squares = squared_distances(nodes[:: -(-len(nodes) // 500)], centres)
        near, middle = typical_distances(squares, [0.02, 0.5])
        return np.geomspace(1.5 * middle, 0.4 * near, count)

    def used(self, penalty: float, counts: Counts, coefficients: Floats) -> dict[str, Any]:
        """What one split's fit used, for its user."""
        return {
            "sigma": float(self.sigma),
            "centres": len(self.centres),
            "baseline": self.settings.baseline,
            "penalty": float(penalty),
            "coefficients": coefficients[: len(self.penalised), 0],
        }

    def features(self, points: Floats) -> Floats:
        """The basis functions at points."""
        return self.with_baseline(kernel(points, self.centres, self.sigma))

    def with_baseline(self, kernels: Floats) -> Floats:
        """A fitted baseline is the first basis function."""
        return (
            np.insert(kernels, 0, 1.0, axis=-1) if self.settings.baseline == "fitted" else kernels
        )

    @cached_property
    def design(self) -> Floats:
        return self.features(self.nodes)

    @cached_property
    def penalised(self) -> Floats:
        """1 for each coefficient that the penalty applies to, and 0 for a fitted baseline."""
        return 1 - self.with_baseline(np.zeros(len(self.centres)))

    def gram(self, weights: Floats) -> Floats:
        """The weighted sum of the nodes' outer products, with shape (splits, basis, basis)."""
        size = self.design.shape[1]
        if weights.shape[1] > 1 and self.design.size * size <= _MOST_PRODUCTS:
            return np.asarray((weights.T @ self._products).reshape(-1, size, size))
        # A matrix times its own transpose takes half the work.
        rooted = (self.design * np.sqrt(column)[:, None] for column in weights.T)
        return np.array([one.T @ one for one in rooted])

    def ridge(self, gram: Floats, target: Floats, penalties: Floats) -> Floats:
        """Solve each split's penalised normal equations. The result has a column a split."""
        gram = gram + penalties[:, None, None] * np.diag(self.penalised)
        return np.linalg.solve(gram, target[:, :, None])[:, :, 0].T

    def predict(self, coefficients: Floats, points: Floats | None = None) -> Floats:
        """The ratio before any clipping, at the points or else at the nodes."""
        design = self.design if points is None else self.features(points)
        return self.offset + design @ coefficients

    def divergence(self, ratio: Floats, p: Floats, q: Floats) -> Floats:
        """The Pearson divergence that a fit shows: half the gap between its two means."""
        return np.asarray(((p - q) * ratio).sum(axis=0) * (1 - self.settings.mix) / 2)

    def losses(self, counts: Counts, penalties: Floats, folds: Folds) -> Floats:
        """The cross-validated loss, with shape (penalties, splits)."""
        total = np.zeros((len(penalties), len(counts)))
        n_x, n_y = counts.sizes
        for training, held in folds(counts):
            for row, ratio in zip(total, self.path(training, penalties), strict=True):
                row += self.loss(ratio, ratio, held.x / n_x, held.y / n_y).sum(axis=0)
        return total

    def loss(self, at_x: Floats, at_y: Floats, p: Floats, q: Floats) -> Floats:
        """Each node's part of the Brier score for telling x from y by held-out ratios.

        The true ratio minimises it, as it does the usual squared error. But it is bounded, so
        two stray values cannot make a wild fit look best.
        """
        mix = self.settings.mix
        return p * (1 - chance_of_x(at_x, mix)) ** 2 + q * chance_of_x(at_y, mix) ** 2

    @cached_property
    def _products(self) -> Floats:
        """Each node's outer product, so that a whole batch's sums are one matrix product."""
        return (self.design[:, :, None] * self.design[:, None, :]).reshape(len(self.design), -1)


class DirectLearner(Learner):
    """A method whose equations are set up once for a batch, and then solved for any penalty."""

    @abstractmethod
    def solver(self, counts: Counts) -> Solver: ...

    def fit(self, counts: Counts, penalties: Floats) -> Floats:
        return self.solver(counts)(penalties)

    def path(self, counts: Counts, penalties: Floats) -> Sequence[Floats]:
        solve = self.solver(counts)
        return [self.predict(solve(np.full(len(counts), penalty))) for penalty in penalties]


def chance_of_x(ratio: Floats, mix: float) -> Floats:
    """p / (p + q), from a fitted ratio that may be relative, or out of its range."""
    ratio = np.clip(ratio, 0, 1 / mix if mix else None)
    return np.asarray((1 - mix) * ratio / (1 + (1 - 2 * mix) * ratio))


def best_cells(losses: Floats) -> tuple[Ints, Ints]:
    """Each split's best (width, penalty), from losses with shape (widths, penalties, splits).

    Of cells that differ only by rounding the first wins, so list the smoothest fits first.
    """
    flat = losses.reshape(-1, losses.shape[-1])
    return np.divmod((flat <= flat.min(axis=0) + 1e-9).argmax(axis=0), losses.shape[1])


def tuned_ratios(
    learners: Sequence[Learner], counts: Counts, penalties: Floats, folds: Folds
) -> Floats:
    """The ratio at the nodes, with the width and penalty tuned for each split on its own."""
    width, penalty = best_cells(
        np.stack([one.losses(counts, penalties, folds) for one in learners])
    )
    ratios = np.empty(counts.x.shape)
    for index in np.unique(width):
        chosen, learner = np.flatnonzero(width == index), learners[index]
        ratios[:, chosen] = learner.predict(learner.fit(counts[chosen], penalties[penalty[chosen]]))
    return ratios
