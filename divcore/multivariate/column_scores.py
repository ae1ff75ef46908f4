"""A statistic for each column that sees location, spread, shape, levels and missing values.

Each is a smooth test (Neyman, 1937): squared mean differences of orthonormal functions of the
pooled ranks. The column's score is the most surprising of them, on the scale of a z-score.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats, Ints
from divcore.data.rows import Rows, midranks
from divcore.resampling.scores import standardised, z_scores
from divcore.resampling.splits import Splits

KINDS = ("location", "spread", "shape", "levels", "missing values")
_FUNCTIONS = 6
# What each kind must beat location by, since differences in location are the commonest.
_SPREAD_PENALTY, _SHAPE_PENALTY = 0.15, 0.25


@dataclass(frozen=True, eq=False)
class ColumnScores:
    """``parts`` holds, for each of ``KINDS``, the columns that have it and their scores.

    ``moments`` has the squared z-scores for location, spread and skew, with shape (splits, 3,
    numeric columns), and ``squares`` their sum with those for the other shapes.
    """

    parts: list[tuple[Ints, Floats]]
    moments: Floats
    squares: Floats

    def simple_share(self) -> Floats:
        """How much of each numeric column's difference is in location and spread."""
        return np.asarray(self.moments[:, :2].sum(axis=1) / (self.squares + 1e-12))

    def largest(self, columns: int) -> Floats:
        """Each column's score, raised by 1 to keep ties at 0 within the relative tolerance."""
        numeric, best = self.parts[0][0], np.maximum(self.parts[0][1], self.parts[1][1])
        np.maximum(best, self.parts[2][1], out=best)
        if len(numeric) < columns:
            best, of_numeric = np.zeros((len(best), columns), dtype=best.dtype), best
            best[:, numeric] = of_numeric
        for index, scores in self.parts[3:]:
            best[:, index] = np.maximum(best[:, index], scores)
        return best + 1


class Columns:
    """The features of every column. ``functions`` has shape (functions, numeric columns, rows)."""

    def __init__(self, rows: Rows) -> None:
        dtype = rows.precision
        self.numeric = np.flatnonzero(~rows.categorical)
        self.functions = rank_functions(rows.ranks[self.numeric], dtype)
        self._incomplete = np.flatnonzero(rows.present < rows.size)
        self._gaps = standardised((rows.ranks[self._incomplete] == 0).astype(dtype))
        self._categorical = np.flatnonzero(rows.categorical)
        indicators = [_indicators(rows.values[index], dtype) for index in self._categorical]
        self.indicators = np.vstack([np.empty((0, rows.size), dtype), *indicators])
        self._levels = np.array([len(part) for part in indicators], dtype=int)
        self.indicator_owners = np.repeat(self._categorical, self._levels)

    def __len__(self) -> int:
        """The number of features."""
        return _FUNCTIONS * len(self.numeric) + len(self.indicators) + len(self._gaps)

    def __call__(self, splits: Splits) -> ColumnScores:
        z = z_scores(self.functions.reshape(-1, splits.size), splits)
        z = z.reshape(len(splits), _FUNCTIONS, len(self.numeric))
        squares = np.einsum("sfc,sfc->sc", z, z)
        shape = np.sqrt(squares) - (_offset(_FUNCTIONS) + _SHAPE_PENALTY)
        parts: list[tuple[Ints, Floats]] = [
            (self.numeric, np.abs(z[:, 0])),
            (self.numeric, np.abs(z[:, 1]) - _SPREAD_PENALTY),
            (self.numeric, shape),
            (self._categorical, self._of_levels(splits)),
            (self._incomplete, np.abs(z_scores(self._gaps, splits)) - _SHAPE_PENALTY),
        ]
        return ColumnScores(parts, z[:, :3] ** 2, squares)

    def _of_levels(self, splits: Splits) -> Floats:
        """From Pearson's chi-squared."""
        squares = z_scores(self.indicators, splits) ** 2
        if not len(self._levels):
            return squares
        totals = np.add.reduceat(squares, np.cumsum(self._levels) - self._levels, axis=1)
        offsets = [_offset(max(count - 1, 1)) for count in self._levels]
        return np.asarray(np.sqrt(totals) - offsets)


def _offset(freedom: int) -> float:
    """By about how much a chi variable's tail lies beyond that of |z|."""
    return float(np.sqrt(freedom) - 1)


def rank_functions(ranks: Ints, dtype: type[np.floating]) -> Floats:
    """Three powers of the normal score and three cosines, made orthonormal; 0 if missing."""
    present = ranks > 0
    count = np.maximum(present.sum(axis=1, keepdims=True), 1)
    share = np.where(present, ranks / (2 * count + 2), 0.5).astype(dtype)
    functions = np.empty((_FUNCTIONS, *ranks.shape), dtype=dtype)
    functions[0] = ndtri(share)
    functions[1] = functions[0] ** 2
    functions[2] = functions[0] * functions[1]
    for order in range(3, _FUNCTIONS):
        functions[order] = np.cos(dtype(np.pi * (order + 1)) * share)
    for order, function in enumerate(functions):
        function -= (function * present).sum(axis=1, keepdims=True) / count.astype(dtype)
        function *= present
        for earlier in functions[:order]:
            function -= earlier * (function * earlier).mean(axis=1, keepdims=True)
        standardised(function)
    return functions


def radial_functions(rows: Rows, points: Floats) -> Floats:
    """The location and spread functions of each row's distance from the pooled centre."""
    # Rounded, so that equal distances stay tied whatever the units.
    squares = np.einsum("ij,ij->i", points, points).astype(np.float32)
    return rank_functions(midranks(squares[None])[1], rows.precision)[:2, 0]


def _indicators(codes: Floats, dtype: type[np.floating]) -> Floats:
    """An indicator for each level, scaled so that the squared z-scores sum to chi-squared."""
    present = ~np.isnan(codes)
    indicators = codes == np.unique(codes[present])[:, None]
    counts = indicators.sum(axis=1, keepdims=True)
    centred = (indicators - counts / present.sum()) * present
    return np.asarray(centred * np.sqrt(len(codes) / counts), dtype=dtype)
