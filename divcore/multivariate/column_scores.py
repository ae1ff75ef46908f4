"""A statistic for each column that sees location, spread, shape, levels and missing values.

Each is a smooth test (Neyman, 1937): squared mean differences of orthonormal functions of the
pooled ranks. The column's score is the most surprising of them, on the scale of a z-score.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Floats, Ints
from divcore.data.levels import COMMON_LEVELS
from divcore.data.rows import Rows
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.scores import standardised
from divcore.resampling.splits import Splits

KINDS = ("location", "spread", "shape", "levels", "missing values")
_FUNCTIONS = 6
_ROWS = 2048
# What each kind must beat location by, since differences in location are the commonest.
_SPREAD_PENALTY, _SHAPE_PENALTY = 0.15, 0.25


@dataclass(frozen=True, eq=False)
class ColumnScores:
    """``parts`` holds, for each of ``KINDS``, the columns that have it and their scores.

    ``moments`` has the squared z-scores for location, spread and skew, with shape (splits, 3,
    numeric columns), and ``squares`` their sum with those for the other shapes. ``levels`` has
    each categorical column's chi-squared over its common levels, scaled to the same variance.
    """

    parts: list[tuple[Ints, Floats]]
    moments: Floats
    squares: Floats
    levels: Floats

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
    """The features of every column.

    ``normal_scores`` has a row for each ``numeric`` column. ``indicators`` has one for each common
    level, and one for a column's other levels together; ``indicator_owners`` are their columns.
    """

    def __init__(self, rows: Rows, differences: MeanDifferences) -> None:
        dtype, self._differences = rows.precision, differences
        self.numeric = np.flatnonzero(~rows.categorical)
        functions = _functions_by_row(rows.ranks[self.numeric], dtype)
        self.normal_scores = functions[:, 0].T.copy()
        by_row = functions.reshape(rows.size, -1)
        self._functions = differences.scores(by_row.__getitem__, by_row.shape[1])
        self._incomplete = np.flatnonzero(rows.present < rows.size)
        self._gaps = differences.scores_of((rows.ranks[self._incomplete] == 0).astype(dtype))
        self.categorical = np.flatnonzero(rows.categorical & (rows.present > 0))
        parts = [_indicators(rows.values[index], dtype) for index in self.categorical]
        self.indicators = np.vstack([np.empty((0, rows.size), dtype), *(own for own, _ in parts)])
        self._levels = np.array([len(shares) for _, shares in parts], dtype=int)
        self.indicator_owners = np.repeat(self.categorical, self._levels)
        # Times 1 less its level's share, a squared z-score is a term of Pearson's chi-squared.
        terms = np.sqrt(1 - np.concatenate([[], *(shares for _, shares in parts)])).astype(dtype)
        self._indicators = differences.scores_of(self.indicators) * terms
        rare = {place: _rare_codes(rows.values[i]) for place, i in enumerate(self.categorical)}
        self._rare = {
            place: (differences.of_levels(codes), int(codes.max()) + 1)
            for place, codes in rare.items()
            if codes.max() >= 0
        }

    def __len__(self) -> int:
        """The number of features."""
        dense = self._functions.shape[1] + len(self.indicators) + self._gaps.shape[1]
        return int(dense) + max((count for _, count in self._rare.values()), default=0)

    def observed(self) -> ColumnScores:
        """The observed split's scores, on a scale that shows in what a column differs most."""
        return self._scores(self._differences.studentised, self._differences.design.observed)

    def __call__(self, splits: Splits) -> ColumnScores:
        return self._scores(self._differences.on, splits)

    def _scores(self, on: Callable[[Floats, Splits], Floats], splits: Splits) -> ColumnScores:
        z = on(self._functions, splits).reshape(len(splits), _FUNCTIONS, len(self.numeric))
        squares = np.einsum("sfc,sfc->sc", z, z)
        shape = np.sqrt(squares) - (_offset(_FUNCTIONS) + _SHAPE_PENALTY)
        chi_squared, freedom = self._chi_squared(splits), np.maximum(self._levels - 1, 1)
        parts: list[tuple[Ints, Floats]] = [
            (self.numeric, np.abs(z[:, 0])),
            (self.numeric, np.abs(z[:, 1]) - _SPREAD_PENALTY),
            (self.numeric, shape),
            (self.categorical, self._of_levels(chi_squared, freedom, splits)),
            (self._incomplete, np.abs(on(self._gaps, splits)) - _SHAPE_PENALTY),
        ]
        return ColumnScores(parts, z[:, :3] ** 2, squares, chi_squared / np.sqrt(freedom))

    def _chi_squared(self, splits: Splits) -> Floats:
        """Pearson's, with the rare levels as one."""
        squares = self._differences.on(self._indicators, splits) ** 2
        if not len(self._levels):
            return squares
        return np.add.reduceat(squares, np.cumsum(self._levels) - self._levels, axis=1)

    def _of_levels(self, chi_squared: Floats, freedom: Ints, splits: Splits) -> Floats:
        """Thousands of rare levels would drown a change in a common one, so both ways count."""
        scores: Floats = np.sqrt(chi_squared) - [_offset(count) for count in freedom]
        for place, (z_scores, count) in self._rare.items():
            z = z_scores(splits)
            total = chi_squared[:, place] + np.einsum("ls,ls->s", z, z)
            every = np.sqrt(total) - (_offset(freedom[place] + count) + _SHAPE_PENALTY)
            scores[:, place] = np.maximum(scores[:, place], every)
        return scores


def _offset(freedom: int) -> float:
    """By about how much a chi variable's tail lies beyond that of |z|."""
    return float(np.sqrt(freedom) - 1)


def _functions_by_row(ranks: Ints, dtype: type[np.floating]) -> Floats:
    """``rank_functions``, with shape (rows, functions, columns).

    Columns without ties or gaps have the same values in another order, and look them up.
    """
    size = ranks.shape[1]
    plain = np.arange(2, 2 * size + 1, 2)
    table = rank_functions(plain[None], dtype)[:, 0]
    functions = np.empty((size, _FUNCTIONS, len(ranks)), dtype)
    # Any tie or gap lowers the sum of the squared ranks.
    tied = np.einsum("cr,cr->c", ranks, ranks, dtype=np.int64) != plain @ plain
    if not tied.all():
        places, table = ranks.T // 2 - 1, np.ascontiguousarray(table.T)
        for start in range(0, size, _ROWS):
            part = slice(start, start + _ROWS)
            functions[part] = table.take(places[part], axis=0).swapaxes(1, 2)
    functions[:, :, tied] = rank_functions(ranks[tied], dtype).transpose(2, 0, 1)
    return functions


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


def _indicators(codes: Floats, dtype: type[np.floating]) -> tuple[Floats, Floats]:
    """A standardised indicator for each common level and one for the rest, and their shares."""
    present, lumped = ~np.isnan(codes), np.minimum(codes, COMMON_LEVELS)
    indicators = lumped == np.arange(lumped[present].max() + 1)[:, None]
    shares = indicators.sum(axis=1) / present.sum()
    centred = np.where(present, indicators - shares[:, None].astype(dtype), 0)
    return standardised(centred), shares


def _rare_codes(codes: Floats) -> Ints:
    """The levels past the common ones, numbered from 0, and -1 for the other rows.

    Levels that occur once differ in nothing but their names, so they lose nothing as one level.
    """
    rare: Ints = np.where(codes >= COMMON_LEVELS, codes - COMMON_LEVELS, -1).astype(int)
    return rare.clip(max=int(np.count_nonzero(np.bincount(rare[rare >= 0]) > 1)))
