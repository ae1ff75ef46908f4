"""Where the samples differ: a simultaneous permutation band around the density ratio.

A monotone map changes no density ratio, so this one is estimated on the pooled normal scores.
There one bandwidth suits both samples, the bulk and the tails alike.
"""

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.ratios.protocol import RatioModel
from divcore.resampling.pvalues import critical_value
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples

_PROBES = 120


class RatioBand:
    """Follows x's share of the data around some probe cells. A point mass is not smoothed."""

    def __init__(self, samples: PooledSamples, bandwidth_factor: float) -> None:
        self._samples, pooled, cells = samples, samples.pooled, samples.cells
        self._pooled, self._cells = pooled, cells
        scores, is_atom = cells.scores, pooled.is_atom[pooled.level_at(cells.edges[:-1])]
        spaced = np.searchsorted(scores, np.linspace(scores[0], scores[-1], _PROBES))
        self._probes = np.union1d(spaced, np.flatnonzero(is_atom))
        self._is_atom = is_atom[self._probes]

        n_x, n_y = samples.effective_sizes
        self._width = width = bandwidth_factor * (2 / (1 / n_x + 1 / n_y)) ** -0.2
        distance = (scores[self._probes, None] - scores) / width
        kernel = np.exp(-0.5 * np.minimum(distance**2, 100)) * ~is_atom
        kernel[self._is_atom] = distance[self._is_atom] == 0
        self._nearby = kernel @ cells.totals
        self._kernel = kernel / self._nearby[:, None]

    def angles(self, ranks: Ranks) -> Floats:
        """The arcsine root of x's share, whose noise is near normal: shape (splits, probes)."""
        share = ranks.local_share(self._kernel)
        return np.asarray(np.arcsin(np.sqrt(np.clip(share, 0, 1))).T)

    def table(self, angles: Floats, alpha: float, model: RatioModel) -> pd.DataFrame:
        """The observed ratio, and limits that a shuffle crosses anywhere at most alpha of the time.

        ``angles`` has a row for each split. Each probe is studentised over all the rows, the
        observed one included, which keeps them exchangeable. ``side`` is 1 above the band and
        -1 below it; ``thin`` marks probes with under 5 values of the smaller sample expected near.
        ``estimate`` is the model's ratio at the same values, to which the limits do not apply.
        """
        (n_x, n_y), edges = self._samples.effective_sizes, self._cells.edges
        centre, spread = angles.mean(axis=0), angles.std(axis=0) + 1e-7
        standardised = (angles - centre) / spread
        limit = critical_value(np.abs(standardised).max(axis=1), alpha)
        curves = np.clip(
            [angles[0], centre - limit * spread, centre + limit * spread], 0, np.pi / 2
        )
        ratio, low, high = np.tan(curves) ** 2 * (n_y / n_x)
        values = self._pooled.runs[(edges[self._probes] + edges[self._probes + 1]) // 2]
        columns = {
            "value": values,
            "ratio": ratio,
            "low": low,
            "high": high,
            "side": np.sign(standardised[0]).astype(int) * (np.abs(standardised[0]) > limit),
            "thin": self._nearby * min(n_x, n_y) / self._pooled.size < 5,
            "atom": self._is_atom,
            "estimate": model.at(values),
        }
        return pd.DataFrame(columns)

    def regions(self, table: pd.DataFrame) -> pd.DataFrame:
        """The runs of probes outside the band, with each sample's share of its values there."""
        side = self._widened(table["side"].to_numpy())
        first, last = _runs(side)
        starts = self._cells.edges[self._probes[first]]
        stops = self._cells.edges[self._probes[last] + 1]
        share_x, share_y = self._samples.shares_between(starts, stops)
        columns = {
            "low": self._pooled.runs[starts],
            "high": self._pooled.runs[stops - 1],
            "excess": np.where(side[first] > 0, "x", "y"),
            "share_x": share_x,
            "share_y": share_y,
        }
        # A kernel can carry an excess past the values that cause it; the counts must agree.
        agree = np.sign(share_x - share_y) == side[first]
        return pd.DataFrame({name: column[agree] for name, column in columns.items()})

    def _widened(self, side: Ints) -> Ints:
        """Each run at least a bandwidth wide: a lone probe rests on the values all around it."""
        scores, widened = self._cells.scores[self._probes], side.copy()
        for first, last in zip(*_runs(side), strict=True):
            near = np.abs(scores - (scores[first] + scores[last]) / 2) <= self._width / 2
            if not self._is_atom[first]:
                widened[near & (side == 0) & ~self._is_atom] = side[first]
        return widened


def _runs(side: Ints) -> tuple[Ints, Ints]:
    """The first and last index of each run of one value other than 0."""
    changes = np.flatnonzero(np.diff(side, prepend=0, append=0))
    outside = side[changes[:-1]] != 0
    return changes[:-1][outside], changes[1:][outside] - 1
