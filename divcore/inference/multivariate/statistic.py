"""Everything that is computed on the shuffles: the joint test's parts, columns and pairs."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.inference.multivariate.columns import Columns
from divcore.inference.multivariate.evidence import combined_score
from divcore.inference.multivariate.pairs import Pairs
from divcore.inference.multivariate.refits import refits
from divcore.inference.multivariate.scales import Scales, radial_functions
from divcore.inference.multivariate.sums import z_scores
from divcore.permutation.engine import Progress, permute
from divcore.permutation.splits import Splits
from divcore.ratios.catalogue import TableMethod
from divcore.tables.encoding import Encoder
from divcore.tables.rows import Rows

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


@dataclass(frozen=True, eq=False)
class Shuffled:
    """Values with a row a split, the observed one first."""

    score: Floats
    parts: dict[str, Floats]
    columns: Floats
    pairs: Floats
    exhaustive: bool


class TableStatistic:
    """Everything that can be prepared without the labels."""

    def __init__(self, method: TableMethod, rows: Rows, rng: np.random.Generator) -> None:
        self.rows, points = rows, Encoder.of(rows).pooled(rows)
        default = method.name == "multiscale"
        self._joint = Scales(rows, points, rng) if default else refits(method, rows, points, rng)
        self._radial = radial_functions(rows, points)
        self.columns = Columns(rows)
        self.pairs = Pairs(rows, self.columns)
        self._own = 1.0 * ~rows.repeats[self.columns.numeric]

    def run(
        self,
        n_resamples: int,
        rng: np.random.Generator,
        progress: Progress | None = None,
        workers: int | None = None,
    ) -> Shuffled:
        """Shuffle, and combine."""
        count = len(self.rows.columns)
        if n_resamples * (count + len(self.pairs)) > _MOST_SCORES:
            most = _MOST_SCORES // (count + len(self.pairs))
            raise InputError(f"With {count:,} columns, n_resamples can be at most {most:,}.")
        run = permute(
            self._values,
            self.rows.observed,
            n_resamples=n_resamples,
            rng=rng,
            row_elements=max(len(self.columns), self._joint.row_elements),
            progress=progress,
            workers=workers,
        )
        columns, pairs, sums, fits = np.hsplit(run.values, np.cumsum([count, len(self.pairs), 5]))
        fits = fits.astype(float)
        if not isinstance(self._joint, Scales):
            score = combined_score(fits, np.ones(fits.shape[1]))
            return Shuffled(score, {}, columns, pairs, run.exhaustive)
        return Shuffled(*_default_score(fits, columns, pairs, sums), columns, pairs, run.exhaustive)

    def _values(self, splits: Splits) -> Floats:
        labels = splits.labels()
        columns, (pairs, all_pairs) = self.columns(labels), self.pairs(labels)
        radial = (z_scores(self._radial, labels) ** 2).sum(axis=1)
        sums = [radial, *(columns.moments @ self._own.astype(pairs.dtype)).T, all_pairs]
        scores = columns.largest(len(self.rows.columns))
        return np.hstack(
            [scores, pairs, np.transpose(sums), self._joint(splits)], dtype=pairs.dtype
        )


def _default_score(
    fits: Floats, columns: Floats, pairs: Floats, sums: Floats
) -> tuple[Floats, dict[str, Floats]]:
    largest = [(scores.max(axis=1, initial=1) - 1) ** 2 for scores in (columns, pairs)]
    in_order = zip(list(PARTS)[1:], [*sums.T, *largest], strict=True)
    others = {name: values for name, values in in_order if values.any()}
    count = fits.shape[1]
    weights = np.array([PARTS["kernels"] / count] * count + [PARTS[name] for name in others])
    score = combined_score(np.column_stack([fits, *others.values()]), weights)
    return score, {"kernels": combined_score(fits, np.ones(count))} | others
