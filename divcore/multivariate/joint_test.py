"""Everything that is computed on the shuffles: the joint test's parts, columns and pairs."""

from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.data.encoding import Encoder
from divcore.errors import InputError
from divcore.multivariate.column_scores import Columns, ColumnScores
from divcore.multivariate.dependence import Dependence
from divcore.multivariate.row_design import RowDesign
from divcore.multivariate.row_summaries import RowSummaries
from divcore.ratios.multiscale import Scales
from divcore.ratios.protocol import TableMethod
from divcore.resampling.pvalues import combined_score
from divcore.resampling.runner import Permutations, permute
from divcore.resampling.splits import Splits

_MOST_SCORES = 100_000_000
# The default test's parts, and their shares of the false alarm rate. They were tuned on the
# problems of ``benchmarks.multivariate_problems``, except for the fresh ones.
PARTS = {
    "kernels": 0.15,
    "all means": 0.4,
    "all locations": 0.1,
    "a few locations": 0.09,
    "a common shift": 0.03,
    "all spreads": 0.015,
    "all skews": 0.01,
    "all tails": 0.025,
    "distance from the centre": 0.035,
    "far rows": 0.015,
    "local density": 0.035,
    "all pairs": 0.025,
    "one column": 0.04,
    "one pair": 0.03,
}
# The prior variance of a shifted column's z-score, in the part for a few locations.
_SHIFT_VARIANCE = 4.0


class JointTest:
    """Everything that can be prepared without the labels.

    ``points`` are the encoded rows, which the fit uses again.
    """

    def __init__(self, method: TableMethod, design: RowDesign, rng: np.random.Generator) -> None:
        self._method, self._rows = method, (rows := design.rows)
        if rows.size > method.most_rows:
            raise InputError(
                f"{method.label} takes at most {method.most_rows:,} rows, not {rows.size:,}. "
                "Use the multiscale method."
            )
        self.points = Encoder.of(rows).pooled(rows)
        self.differences = differences = design.differences(rng, may_bundle=method.screens)
        self._kernels = method.statistic(rows, self.points, differences, rng)
        self.columns = Columns(rows, differences)
        self.dependence = Dependence(rows, self.columns, differences)
        self._numeric = rows.joint[self.columns.numeric]
        self._summaries = None
        if isinstance(self._kernels, Scales):
            density, total = self._kernels.density, self._numeric @ self.columns.normal_scores
            self._summaries = RowSummaries(rows, self.points, density, total, differences)

    def permute(self, n_resamples: int, **options: Any) -> Permutations:
        """The parts, and the scores of all "columns" and "pairs". The options are the runner's."""
        count = len(self._rows.columns)
        if n_resamples > (most := _MOST_SCORES // (count + len(self.dependence))):
            raise InputError(f"With {count:,} columns, n_resamples can be at most {most:,}.")
        design, longest = (
            self.differences.design,
            max(len(self.columns), self._kernels.row_elements),
        )
        return permute(
            self._statistics, design, n_resamples=n_resamples, row_elements=longest, **options
        )

    def score(self, run: Permutations) -> tuple[Floats, Floats, dict[str, Floats]]:
        """On every split: the score, that without the columns set aside, and any parts of it."""
        fits = run["kernels"].astype(float)
        count = fits.shape[1]
        values, weights, parts = [*fits.T], [PARTS["kernels"] / count] * count, {}
        if self._method.screens:
            parts = {name: run[name] for name in PARTS if name != "kernels" and run[name].any()}
            values, weights = [*values, *parts.values()], weights + [PARTS[name] for name in parts]
            parts = {"kernels": combined_score(fits, np.ones(count))} | parts
        whole = rest = combined_score(np.column_stack(values), np.array(weights))
        if self._rows.aside.any():
            values.append(_largest_square(run["columns"][:, self._rows.aside]))
            whole = combined_score(np.column_stack(values), np.array([*weights, sum(weights)]))
        return whole, rest, parts

    def _statistics(self, splits: Splits) -> dict[str, Floats]:
        scores, (pairs, all_pairs) = self.columns(splits), self.dependence(splits)
        columns = scores.largest(len(self._rows.columns))
        values = {"columns": columns, "pairs": pairs, "kernels": self._kernels(splits)}
        if self._summaries is not None:
            values |= self._summaries(splits) | self._sums(scores)
            values |= {
                "all pairs": all_pairs,
                "one column": _largest_square(columns[:, ~self._rows.aside]),
                "one pair": _largest_square(pairs),
            }
        return {name: v.astype(self._rows.precision, copy=False) for name, v in values.items()}

    def _sums(self, scores: ColumnScores) -> dict[str, Floats]:
        """The parts that add up over the columns. A change in levels counts as one in location."""
        locations, spreads, skews = (scores.moments @ self._numeric).T
        levels = scores.levels @ self._rows.joint[self.columns.categorical]
        return {
            "all locations": locations + levels,
            "a few locations": _sparse_evidence(scores.moments[:, 0, self._numeric]),
            "all spreads": spreads,
            "all skews": skews,
        }


def _largest_square(scores: Floats) -> Floats:
    return np.asarray((scores.max(axis=1, initial=1) - 1) ** 2)


def _sparse_evidence(squares: Floats) -> Floats:
    """The log Bayes factor, less its least value, for a shift in about the root of the columns."""
    share = 1 / np.sqrt(max(squares.shape[1], 4))
    odds = float(share / (1 - share) / np.sqrt(1 + _SHIFT_VARIANCE))
    logs = squares * (_SHIFT_VARIANCE / (2 + 2 * _SHIFT_VARIANCE))
    # This is log(1 + odds * exp(logs)), in a form that cannot overflow.
    terms = logs + np.log((odds + np.exp(-np.minimum(logs, 50))) / (1 + odds))
    return np.asarray(terms.sum(axis=1))
