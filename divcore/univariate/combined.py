"""The combined test's statistic: a Bayes factor against equal distributions, from the ranks alone.

Each alternative tilts the log odds that a pooled value belongs to x along one row of scores, so
its log likelihood ratio is a line in that row's z-score. By Neyman and Pearson's lemma, the
weighted mean of those ratios has the best mean power. The lines are approximate, which costs
only power: every split is treated alike, so the shuffles calibrate the result exactly.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from divcore.arrays import Floats
from divcore.univariate.combined_parts import PARTS, RankScores
from divcore.univariate.ranks import RankCells, Ranks

_NEWTON_STEPS = 2


class Alternatives:
    """Every part's rows of standardised ``scores``, each tilted towards x and then towards y."""

    def __init__(self, fine: RankCells) -> None:
        source = RankScores(fine)
        self.cells = source.cells
        rows, weights, effects = [], [], []
        for part in PARTS.values():
            scores, relative = part.scores(source)
            rows.append(scores)
            weights.append(part.weight * relative / relative.sum())
            effects.append(np.full(len(scores), part.effect))
        self.scores = self.cells.standardised(np.vstack(rows))
        self.effects = np.tile(np.concatenate(effects), 2)
        self.weights = np.tile(np.concatenate(weights), 2)
        self.weights /= self.weights.sum()
        self._lines: dict[float, tuple[Floats, Floats]] = {}

    def log_bayes_factor(self, z: Floats, log_odds: float) -> Floats:
        """From z-scores of shape (rows, splits), on splits with this log(n_x / n_y)."""
        if log_odds not in self._lines:
            self._lines[log_odds] = self._fit_lines(log_odds)
        slopes, offsets = self._lines[log_odds]
        logs = (slopes.reshape(2, -1, 1) * z).reshape(len(slopes), -1)
        logs -= offsets[:, None]
        largest = logs.max(axis=0)
        logs -= largest
        return np.asarray(largest + np.log(self.weights @ np.exp(logs, out=logs)))

    def _fit_lines(self, log_odds: float) -> tuple[Floats, Floats]:
        """Each log likelihood ratio's slope in z, and the offset that gives the ratio mean 1.

        In large samples these are the effect and half its square.
        """
        size, share = self.cells.size, expit(log_odds)
        scores = np.vstack([self.scores, -self.scores])
        sd = size * np.sqrt(share * (1 - share) / (size - 1))
        tilts = np.minimum(self.effects / sd, _largest_tilts(scores, self.effects, log_odds, size))
        offsets = _cumulants(tilts[:, None] * scores, self.cells, log_odds)
        return np.repeat([sd, -sd], len(self.scores)) * tilts, offsets


_PREPARED: WeakKeyDictionary[RankCells, Alternatives] = WeakKeyDictionary()


def combined(ranks: Ranks) -> Floats:
    """log(1 + Bayes factor) for each split.

    It cannot overflow and it is positive, so a relative tolerance for ties suits all its values.
    """
    if ranks.cells not in _PREPARED:
        _PREPARED[ranks.cells] = Alternatives(ranks.cells)
    alternatives, splits = _PREPARED[ranks.cells], ranks.splits
    z = Ranks(alternatives.cells, splits).z_scores(alternatives.scores)
    # Rounding lets splits of nearly the same sizes share their lines.
    log_odds = np.round(np.log(splits.n_x) - np.log(splits.n_y), 1)
    logs = np.empty(len(splits))
    for value in np.unique(log_odds).tolist():
        alike = log_odds == value
        logs[alike] = alternatives.log_bayes_factor(z if alike.all() else z[:, alike], value)
    return np.asarray(np.logaddexp(0, logs))


def _largest_tilts(scores: Floats, effects: Floats, log_odds: float, size: int) -> Floats:
    """Tilts that raise the smaller sample's share nowhere by more than the effect in arcsine units.

    A small share grows exponentially with its log odds. Unchecked, an alternative would expect
    the whole of a small sample among the few most extreme values, and miss anything less.
    """
    smaller = -abs(log_odds)
    peaks = np.maximum((scores if log_odds < 0 else -scores).max(axis=1), 1e-9)
    angles = np.arcsin(np.sqrt(expit(smaller))) + effects * peaks / (2 * np.sqrt(size))
    raised = 2 * np.log(np.tan(np.minimum(angles, np.pi / 2)))
    return np.where(angles < np.pi / 2, (raised - smaller) / peaks, np.inf)


def _cumulants(tilted: Floats, cells: RankCells, log_odds: float) -> Floats:
    """The log of the mean over shuffles of exp(each row's sum over x), by the saddlepoint bound.

    The labels are taken as independent, with an intercept that keeps x at its size. Stopping
    Newton's method early overstates the result, which only gives that alternative less weight.
    """
    share, intercepts = expit(log_odds), np.zeros(len(tilted))
    for _ in range(_NEWTON_STEPS):
        local = expit(log_odds + tilted + intercepts[:, None])
        curvature = np.maximum(local * (1 - local) @ cells.shares, 1e-300)
        intercepts -= np.clip((local @ cells.shares - share) / curvature, -1, 1)
    logs = np.logaddexp(0, log_odds + tilted + intercepts[:, None]) - np.logaddexp(0, log_odds)
    return np.asarray(cells.size * (logs @ cells.shares - intercepts * share))
