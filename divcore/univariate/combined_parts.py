"""The kinds of difference that the combined test looks for, each as scores on the pooled ranks.

The weights, effects, blends and widths were chosen on ``benchmarks/power_tuning.py``.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.univariate.ranks import RankCells

# With so many even cuts, a cell is narrower than the narrowest bump's SD.
_EVEN_CELLS = 64
# How many bumps of each width span the ranks, and that width's weight.
_BUMPS = {16: 5.0, 32: 1.0}
# The width of the dip between two peaks, as a share of the ranks.
_DIP_SD = 0.12
# Fewer than six ties, even if all in one of two equal samples, are not significant at 5%.
_MOST_TIES, _LEAST_TIED = 16, 6

# Rows of scores with a column for each cell, and each row's relative weight.
WeightedScores = tuple[Floats, Floats]


class RankScores:
    """Scores for about a hundred ``cells``. They come from the pooled sample without its labels."""

    def __init__(self, fine: RankCells) -> None:
        size, tied = fine.size, _most_tied(fine)
        doublings = np.arange(1, np.log2(max(size / 8, 2)) + 0.01, 0.5)
        self._tail_sizes = np.unique(np.rint(2**doublings))
        cuts = np.linspace(0, size, _EVEN_CELLS + 1), self._tail_sizes, size - self._tail_sizes
        self.cells = fine.merged(np.concatenate([*cuts, fine.edges[tied], fine.edges[tied + 1]]))
        self._ranks = self.cells.midranks / size
        self._of_ranks = self._polynomials(self._ranks - 0.5)
        self._of_normal_scores = self._polynomials(self.cells.scores)

    def shift(self) -> WeightedScores:
        """Mostly Wilcoxon's scores, with some of van der Waerden's."""
        return self._blend(1, normal=1 / 3)

    def spread(self) -> WeightedScores:
        """Mostly Klotz's scores, with some of Mood's."""
        return self._blend(2, normal=0.75)

    def shift_and_spread(self) -> WeightedScores:
        """The higher sample is also the wider one, or also the narrower."""
        shift, spread = self.shift()[0], self.spread()[0]
        return np.vstack([shift + spread, shift - spread]), np.ones(2)

    def skewness(self) -> WeightedScores:
        return self._blend(3, normal=1.0)

    def heavy_tails(self) -> WeightedScores:
        """A higher kurtosis, with the narrower middle that it brings if the SD stays the same."""
        return self._blend(4, normal=1.0)[0] - self.spread()[0] / 2, np.ones(1)

    def two_peaks(self) -> WeightedScores:
        """A lower kurtosis, or a dip in the middle that a change of spread does not explain."""
        dip = self._bumps(np.array([0.5]), np.array([_DIP_SD]), degree=2)
        return np.vstack([self._blend(4, normal=0.5)[0], dip]), np.ones(2)

    def peaks(self) -> WeightedScores:
        """Gaussian bumps one SD apart, less the shift that another part looks for."""
        centres = np.concatenate([(np.arange(count) + 0.5) / count for count in _BUMPS])
        counts = list(_BUMPS)
        sds = 1 / np.repeat(counts, counts)
        return self._bumps(centres, sds, degree=1), np.repeat(list(_BUMPS.values()), counts) * sds

    def tails(self) -> WeightedScores:
        """Indicators of the 2, 3, 4, 6, 8, ... lowest or highest values, up to an eighth of all."""
        midranks, sizes = self.cells.midranks, self._tail_sizes[:, None]
        inside = np.vstack([midranks < sizes, self.cells.size - midranks < sizes])
        return inside.astype(float), np.tile(1 / self._tail_sizes, 2)

    def ties(self) -> WeightedScores:
        """Indicators of the values that repeat most. Continuous data have none."""
        tied = _most_tied(self.cells)
        return np.eye(len(self._ranks))[tied], np.ones(len(tied))

    def _bumps(self, centres: Floats, sds: Floats, *, degree: int) -> Floats:
        """Gaussian bumps on the ranks, less their fit by a polynomial in the normal scores."""
        exponents = ((centres[:, None] - self._ranks) / sds[:, None]) ** 2 / 2
        # A bump within a point mass can be far from every midrank, and moves to the nearest.
        bumps = np.exp(np.maximum(exponents.min(axis=1, keepdims=True) - exponents, -50))
        smooth = self._of_normal_scores[1 : degree + 1]
        return np.asarray(bumps - (bumps * self.cells.shares) @ smooth.T @ smooth)

    def _blend(self, degree: int, *, normal: float) -> WeightedScores:
        blend = normal * self._of_normal_scores[degree] + (1 - normal) * self._of_ranks[degree]
        return self.cells.standardised(blend[None]), np.ones(1)

    def _polynomials(self, values: Floats) -> Floats:
        """Degrees 0 to 4, orthonormal over the pooled sample, or 0 where the levels are too few."""
        root = np.sqrt(self.cells.shares)[:, None]
        basis, triangle = np.linalg.qr(np.vander(values, 5, increasing=True) * root)
        rows = np.zeros((5, len(values)))
        rows[: basis.shape[1]] = (basis * np.sign(triangle.diagonal()) / root).T
        return rows


@dataclass(frozen=True)
class Part:
    """A kind of difference, with its prior ``weight`` in percent.

    ``effect`` is the z-score of the difference that it expects. A part that searches many places
    needs a larger one to stand out.
    """

    scores: Callable[[RankScores], WeightedScores]
    weight: float
    effect: float


PARTS = {
    "shift": Part(RankScores.shift, 54, 3.5),
    "spread": Part(RankScores.spread, 9, 3.5),
    "shift_and_spread": Part(RankScores.shift_and_spread, 10, 3.5),
    "skewness": Part(RankScores.skewness, 3, 3),
    "heavy_tails": Part(RankScores.heavy_tails, 2, 3),
    "two_peaks": Part(RankScores.two_peaks, 5, 3.5),
    "peaks": Part(RankScores.peaks, 6, 4),
    "tails": Part(RankScores.tails, 9, 5),
    "ties": Part(RankScores.ties, 2, 4),
}


def _most_tied(cells: RankCells) -> Ints:
    counts = np.where(cells.one_level, cells.totals, 0)
    largest = np.argsort(-counts, kind="stable")[:_MOST_TIES]
    return np.asarray(largest[counts[largest] >= _LEAST_TIED])
