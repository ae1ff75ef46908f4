"""One kernel fit to one split, tuned by cross-validation on a grid that widens as needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.learner import Learner, Settings, best_cells

_MOST_WIDENINGS = 6
_WORTHWHILE = 1e-5


@dataclass(frozen=True)
class Axis:
    """Values to try, largest first. ``step`` is the factor that widens them; None fixes them."""

    values: tuple[float, ...]
    step: float | None = None
    limits: tuple[float, float] = (0, np.inf)

    def widened(self, best: int) -> "Axis":
        """With one more value beyond the best one, if that is at an edge."""
        if self.step is None or 0 < best < len(self.values) - 1:
            return self
        new = self.values[best] * (1 / self.step if best else self.step)
        if not self.limits[0] <= new <= self.limits[1]:
            return self
        return Axis(tuple(sorted((*self.values, new), reverse=True)), self.step, self.limits)


class GivenFolds(Folds):
    """Folds that a design has fixed, as the training and held-out counts of each."""

    def __init__(self, parts: list[tuple[Counts, Counts]]) -> None:
        self._parts = parts

    def __call__(self, counts: Counts) -> Iterator[tuple[Counts, Counts]]:
        return iter(self._parts)


# The best learner and penalty, and the losses of all, with a row for each width.
Tuned = tuple[Learner, float, pd.DataFrame]


def tune(
    learner: type[Learner],
    points: tuple[Floats, Floats],
    settings: Settings,
    counts: Counts,
    axes: tuple[Axis, Axis],
    folds: Folds,
) -> Tuned:
    """Search widths by penalties. ``points`` holds the nodes and the centres."""
    known: dict[tuple[float, float], float] = {}

    def row(width: float, penalties: Sequence[float]) -> list[float]:
        if new := [penalty for penalty in penalties if (width, penalty) not in known]:
            losses = learner(*points, width, settings).losses(counts, np.array(new), folds)[:, 0]
            known.update(zip(((width, penalty) for penalty in new), losses, strict=True))
        return [known[width, penalty] for penalty in penalties]

    least = np.inf
    for _ in range(_MOST_WIDENINGS + 1):
        widths, penalties = (axis.values for axis in axes)
        table = np.array([row(width, penalties) for width in widths])
        width, penalty = (int(index[0]) for index in best_cells(table[:, :, None]))
        wider = axes[0].widened(width), axes[1].widened(penalty)
        if wider == axes or table.min() > least - _WORTHWHILE:
            break
        axes, least = wider, table.min()
    losses = pd.DataFrame(
        table, pd.Index(widths, name="sigma"), pd.Index(penalties, name="penalty")
    )
    return learner(*points, widths[width], settings), penalties[penalty], losses
