"""A statistic for each pair of columns: does their dependence differ between the samples?"""

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.rows import Rows
from divcore.multivariate.column_scores import Columns
from divcore.resampling.pvalues import step_down
from divcore.resampling.scores import standardised, z_scores
from divcore.resampling.splits import Splits

_MOST_PRODUCTS = 1000
_MOST_ENTRIES = 40_000_000
_MOST_VARIABLES = 1000
_CURVED_PENALTY = 0.35
_LISTED = 10


class Dependence:
    """Products of two columns' normal scores, levels or distances from the middle.

    If there are too many, those with the largest pooled correlation stay. That uses no labels,
    and a correlation in either sample shows in the pooled one.
    """

    def __init__(self, rows: Rows, columns: Columns) -> None:
        self._rows = rows
        variables, owners, curved = _variables(rows, columns)
        budget = min(_MOST_PRODUCTS, _MOST_ENTRIES // rows.size)
        first, second = _strongest(variables, owners, curved, budget)
        pairs = np.sort([owners[first], owners[second]], axis=0)
        order = np.lexsort(pairs)
        self._first, self._second, pairs = first[order], second[order], pairs[:, order]
        self._starts = np.flatnonzero(np.diff(pairs, prepend=-1).any(axis=0))
        self.owners, self._variables = pairs[:, self._starts], variables
        self._curved = curved[self._first] | curved[self._second]
        self._products = variables[self._first]
        for product, other in zip(self._products, self._second, strict=True):
            product *= variables[other]
        standardised(self._products)

    def __len__(self) -> int:
        return len(self._starts)

    def __call__(self, splits: Splits) -> tuple[Floats, Floats]:
        """Each pair's score, and the sum of squares over the plain correlations."""
        z = z_scores(self._products, splits)
        total = z**2 @ ~self._curved
        return np.maximum.reduceat(self._scores(z), self._starts, axis=1) if len(self) else z, total

    def table(self, scores: Floats, differing: Bools) -> pd.DataFrame:
        """The pairs that contribute most, from the scores of all splits.

        A ``differing`` column moves its products whatever the dependence, so it is left out.
        """
        rows, order = self._rows, np.argsort(-scores[0], kind="stable")
        top = order[~differing[self.owners].any(axis=0)[order]][:_LISTED]
        observed = self._scores(z_scores(self._products, Splits.from_labels(rows.in_x[None])))[0]
        stops = np.append(self._starts[1:], len(observed))
        best = [self._starts[i] + observed[self._starts[i] : stops[i]].argmax() for i in top]
        names = [sorted(self.owners[:, i], key=rows.column_places.__getitem__) for i in top]
        table = {
            "first": [rows.columns[pair[0]] for pair in names],
            "second": [rows.columns[pair[1]] for pair in names],
            "relation": np.where(self._curved[best], "curved", "monotone"),
            "correlation_x": [self._correlation(index, rows.in_x) for index in best],
            "correlation_y": [self._correlation(index, ~rows.in_x) for index in best],
            "pvalue_adjusted": step_down(scores)[1][top],
        }
        return pd.DataFrame(table)

    def _scores(self, z: Floats) -> Floats:
        return np.asarray(np.abs(z) + (1 - _CURVED_PENALTY * self._curved).astype(z.dtype))

    def _correlation(self, index: int, side: Bools) -> float:
        both = self._variables[[self._first[index], self._second[index]]][:, side]
        return float(standardised(both.astype(float)).prod(axis=0).mean())


def _variables(rows: Rows, columns: Columns) -> tuple[Floats, Ints, Bools]:
    """The variables to multiply, their columns, and which are distances from the middle."""
    own = np.flatnonzero(~rows.repeats[columns.numeric])[:_MOST_VARIABLES]
    # The second of two levels says nothing new.
    counts = np.bincount(columns.indicator_owners, minlength=len(rows.columns))[
        columns.indicator_owners
    ]
    new = (counts > 2) | (np.diff(columns.indicator_owners, prepend=-1) != 0)
    indicated = np.flatnonzero(new & ~rows.repeats[columns.indicator_owners])[:_MOST_VARIABLES]
    scores = columns.functions[0, own]
    bent = len(own) if len(own) ** 2 <= 2 * _MOST_PRODUCTS else 0
    variables = standardised(
        np.vstack([scores, columns.indicators[indicated], np.abs(scores[:bent])])
    )
    owners = [
        columns.numeric[own],
        columns.indicator_owners[indicated],
        columns.numeric[own[:bent]],
    ]
    return variables, np.concatenate(owners), np.arange(len(variables)) >= len(variables) - bent


def _strongest(variables: Floats, owners: Ints, curved: Bools, most: int) -> tuple[Ints, Ints]:
    """Variables of different columns: the plain pairs first, by pooled correlation."""
    sample = variables[:, :: -(-variables.shape[1] // 4000)]
    priority = np.abs(sample @ sample.T) / sample.shape[1] + 2 * ~(curved[:, None] | curved)
    candidates = np.flatnonzero(np.triu(owners[:, None] != owners))
    if len(candidates) > most:
        candidates = np.sort(candidates[np.argpartition(-priority.flat[candidates], most)[:most]])
    return np.divmod(candidates, max(len(owners), 1))
