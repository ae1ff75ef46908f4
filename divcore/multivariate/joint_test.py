"""Everything that is computed on the shuffles: the joint test's parts, columns and pairs."""

from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.data.encoding import Encoder
from divcore.data.rows import Rows
from divcore.errors import InputError
from divcore.multivariate.column_scores import Columns, radial_functions
from divcore.multivariate.dependence import Dependence
from divcore.ratios.protocol import TableMethod
from divcore.resampling.designs import FreeShuffling
from divcore.resampling.pvalues import combined_score
from divcore.resampling.runner import Permutations, permute
from divcore.resampling.scores import z_scores
from divcore.resampling.splits import Splits

_MOST_SCORES = 100_000_000
# The default test's parts, and their shares of the false alarm rate.
PARTS = {
    "kernels": 0.42,
    "distance from the centre": 0.08,
    "all locations": 0.16,
    "all spreads": 0.04,
    "all skews": 0.05,
    "all pairs": 0.06,
    "one column": 0.13,
    "one pair": 0.06,
}


class JointTest:
    """Everything that can be prepared without the labels."""

    def __init__(self, method: TableMethod, rows: Rows, rng: np.random.Generator) -> None:
        if rows.size > method.most_rows:
            raise InputError(
                f"{method.label} takes at most {method.most_rows:,} rows, not {rows.size:,}. "
                "Use the multiscale method."
            )
        self._method, self._rows, points = method, rows, Encoder.of(rows).pooled(rows)
        self._kernels = method.statistic(rows, points, rng)
        self._radial = radial_functions(rows, points)
        self.columns = Columns(rows)
        self.dependence = Dependence(rows, self.columns)
        self._own = (~rows.repeats[self.columns.numeric]).astype(rows.precision)

    def permute(self, n_resamples: int, **options: Any) -> Permutations:
        """The parts, and the scores of all "columns" and "pairs". The options are the runner's."""
        count = len(self._rows.columns)
        if n_resamples > (most := _MOST_SCORES // (count + len(self.dependence))):
            raise InputError(f"With {count:,} columns, n_resamples can be at most {most:,}.")
        design = FreeShuffling(Splits.from_labels(self._rows.in_x[None]))
        longest = max(len(self.columns), self._kernels.row_elements)
        return permute(
            self._statistics, design, n_resamples=n_resamples, row_elements=longest, **options
        )

    def score(self, run: Permutations) -> tuple[Floats, dict[str, Floats]]:
        """The combined score on every split and, if it has several parts, each of those."""
        fits = run["kernels"].astype(float)
        count = fits.shape[1]
        kernels = combined_score(fits, np.ones(count))
        if not self._method.screens:
            return kernels, {}
        others = {name: run[name] for name in PARTS if name != "kernels" and run[name].any()}
        weights = np.array([PARTS["kernels"] / count] * count + [PARTS[name] for name in others])
        score = combined_score(np.column_stack([fits, *others.values()]), weights)
        return score, {"kernels": kernels} | others

    def _statistics(self, splits: Splits) -> dict[str, Floats]:
        scores, (pairs, all_pairs) = self.columns(splits), self.dependence(splits)
        columns = scores.largest(len(self._rows.columns))
        locations, spreads, skews = (scores.moments @ self._own).T
        values = {
            "columns": columns,
            "pairs": pairs,
            "kernels": self._kernels(splits),
            "distance from the centre": (z_scores(self._radial, splits) ** 2).sum(axis=1),
            "all locations": locations,
            "all spreads": spreads,
            "all skews": skews,
            "all pairs": all_pairs,
            "one column": (columns.max(axis=1, initial=1) - 1) ** 2,
            "one pair": (pairs.max(axis=1, initial=1) - 1) ** 2,
        }
        return {name: v.astype(self._rows.precision, copy=False) for name, v in values.items()}
