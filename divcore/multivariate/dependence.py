"""A statistic for each pair of columns: does their dependence differ between the samples?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.levels import COMMON_LEVELS
from divcore.data.rows import Rows
from divcore.multivariate.column_scores import Columns
from divcore.resampling.mean_differences import MeanDifferences
from divcore.resampling.pvalues import step_down
from divcore.resampling.scores import standardised
from divcore.resampling.splits import Splits

_MOST_PRODUCTS = 1000
_MOST_ENTRIES = 40_000_000
_MOST_VARIABLES = 1000
_CURVED_PENALTY = 0.35
_LISTED = 10


@dataclass(frozen=True, eq=False)
class Variables:
    """Standardised ``values`` with shape (rows, variables), and what each variable is.

    It belongs to one of the columns, its owner. It is that column's normal score, or its distance
    from the middle if ``curved``, or the indicator of a level unless its ``levels`` entry is -1.
    """

    values: Floats
    owners: Ints
    levels: Ints
    curved: Bools


class Dependence:
    """Products of two columns' normal scores, levels or distances from the middle.

    If there are too many, those with the largest pooled correlation stay. That uses no labels,
    and a correlation in either sample shows in the pooled one.
    """

    def __init__(self, rows: Rows, columns: Columns, differences: MeanDifferences) -> None:
        self._rows, self._differences = rows, differences
        self.variables = variables = _variables(rows, columns)
        first, second = _strongest(variables, min(_MOST_PRODUCTS, _MOST_ENTRIES // rows.size))
        pairs = np.sort([variables.owners[first], variables.owners[second]], axis=0)
        order = np.lexsort(pairs)
        self._first, self._second, pairs = first[order], second[order], pairs[:, order]
        self._starts = np.flatnonzero(np.diff(pairs, prepend=-1).any(axis=0))
        self.owners = pairs[:, self._starts]
        self._curved = variables.curved[self._first] | variables.curved[self._second]
        self._products = differences.scores(self._multiplied, len(order))

    def __len__(self) -> int:
        return len(self._starts)

    def __call__(self, splits: Splits) -> tuple[Floats, Floats]:
        """Each pair's score, and the sum of squares over the plain correlations."""
        z = self._differences.on(self._products, splits)
        total = z**2 @ ~self._curved
        return np.maximum.reduceat(self._scores(z), self._starts, axis=1) if len(self) else z, total

    def table(self, scores: Floats, differing: Bools, shares: Floats) -> pd.DataFrame:
        """The pairs that contribute most, from the scores of all splits and the rows' ``shares``.

        A ``differing`` column moves its products whatever the dependence, so it is left out.
        """
        rows, order = self._rows, np.argsort(-scores[0], kind="stable")
        top = order[~differing[self.owners].any(axis=0)[order]][:_LISTED]
        z = self._differences.on(self._products, self._differences.design.observed)
        observed, stops = self._scores(z)[0], np.append(self._starts[1:], z.shape[1])
        best = [self._starts[i] + observed[self._starts[i] : stops[i]].argmax() for i in top]
        both = np.array([self._first[best], self._second[best]])
        places = rows.column_places[self.variables.owners[both]]
        first, second = np.take_along_axis(both, places.argsort(axis=0), axis=0)
        nominal = (self.variables.levels[both] >= 0).any(axis=0)
        table = {
            "first": [rows.columns[index] for index in self.variables.owners[first]],
            "second": [rows.columns[index] for index in self.variables.owners[second]],
            "relation": np.select([self._curved[best], nominal], ["curved", "levels"], "monotone"),
            "correlation_x": self._correlations(first, second, shares * rows.in_x),
            "correlation_y": self._correlations(first, second, shares * ~rows.in_x),
            "pvalue_adjusted": step_down(scores)[1][top],
            "first_level": pd.array([self._level(index) for index in first], dtype="str"),
            "second_level": pd.array([self._level(index) for index in second], dtype="str"),
        }
        return pd.DataFrame(table)

    def _multiplied(self, some: Ints | slice) -> Floats:
        values = self.variables.values[some]
        return values.take(self._first, axis=1) * values.take(self._second, axis=1)

    def _scores(self, z: Floats) -> Floats:
        return np.asarray(np.abs(z) + (1 - _CURVED_PENALTY * self._curved).astype(z.dtype))

    def _level(self, variable: int) -> str | None:
        level = self.variables.levels[variable]
        if level < 0:
            return None
        names = self._rows.levels[self._rows.columns[self.variables.owners[variable]]]
        return names[level] if level < COMMON_LEVELS else "a rare level"

    def _correlations(self, first: Ints, second: Ints, shares: Floats) -> Floats:
        """Within the sample whose rows have these shares; 0 if a variable is constant there."""
        some = np.flatnonzero(shares)
        values = self.variables.values.take([*first, *second], axis=1)[some].astype(float)
        values -= shares[some] @ values
        covariance = (values.T * shares[some]) @ values
        spread = np.sqrt(np.where(covariance.diagonal() > 1e-9, covariance.diagonal(), np.inf))
        return np.asarray((covariance / spread / spread[:, None]).diagonal(len(first)))


def _variables(rows: Rows, columns: Columns) -> Variables:
    own = np.flatnonzero(rows.joint[columns.numeric])[:_MOST_VARIABLES]
    owners = columns.indicator_owners
    levels = np.arange(len(owners)) - owners.searchsorted(owners)
    # The second of two levels says nothing new.
    new = (np.bincount(owners, minlength=len(rows.columns))[owners] > 2) | (levels == 0)
    indicated = np.flatnonzero(new & rows.joint[owners])[:_MOST_VARIABLES]
    scores = columns.normal_scores[own]
    bent = len(own) if len(own) ** 2 <= 2 * _MOST_PRODUCTS else 0
    values = np.vstack([scores, columns.indicators[indicated], standardised(np.abs(scores[:bent]))])
    return Variables(
        values=np.ascontiguousarray(values.T),
        owners=np.r_[columns.numeric[own], owners[indicated], columns.numeric[own[:bent]]],
        levels=np.r_[np.full(len(own), -1), levels[indicated], np.full(bent, -1)],
        curved=np.arange(len(values)) >= len(values) - bent,
    )


def _strongest(variables: Variables, most: int) -> tuple[Ints, Ints]:
    """Variables of different columns: the plain pairs first, by pooled correlation."""
    owners, curved = variables.owners, variables.curved
    sample = variables.values[:: -(-len(variables.values) // 4000)]
    priority = np.abs(sample.T @ sample) / len(sample) + 2 * ~(curved[:, None] | curved)
    candidates = np.flatnonzero(np.triu(owners[:, None] != owners))
    if len(candidates) > most:
        candidates = np.sort(candidates[np.argpartition(-priority.flat[candidates], most)[:most]])
    return np.divmod(candidates, max(len(owners), 1))
