"""Each pair of groups by its own permutation test, with the family-wise error held.

Shuffling all the groups would be wrong for two that are alike while a third differs. So a pair's
shuffles use its own values alone, and Shaffer's (1986) step-down adjusts the p-values.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.data.samples import Sample
from divcore.errors import InputError
from divcore.options import Progress
from divcore.resampling.counted import CountedShuffling
from divcore.resampling.pvalues import as_extreme, holm
from divcore.resampling.runner import MAX_RESAMPLES
from divcore.univariate.blocked_samples import BlockedSamples, pooled_by_design
from divcore.univariate.hypothesis_tests import RANK_STATISTICS
from divcore.univariate.ranks import RankCells, Ranks
from divcore.univariate.statistics import Method, PooledSamples
from divcore.univariate.weighted_differences import ordered_by_design
from divcore.wording import counted, listing

# A pair that so many shuffles reach needs no more of them (Besag and Clifford, 1991).
_SETTLED = 10
# The statistic reads about a hundred cells, so from this size counts are quicker to draw than bits.
_LEAST_COUNTED = 40_000
_COMBINED = {"combined": RANK_STATISTICS["combined"]}


class PairTests:
    """All pairs of the ``samples``, or the others against the ``reference``."""

    def __init__(
        self,
        samples: Sequence[Sample],
        reference: int | None,
        method: Method,
        *,
        n_resamples: int,
        alpha: float,
        seed: int,
        workers: int | None,
    ) -> None:
        self._samples, self._method, self._alpha, self._seed = samples, method, alpha, seed
        self._workers, groups = workers, range(len(samples))
        self._pairs = list(itertools.combinations(groups, 2))
        if reference is not None:
            self._pairs = [(group, reference) for group in groups if group != reference]
        self._most_true = _most_true(len(samples), all_pairs=reference is None)
        # Half the level that the smallest p-value must reach should be within the resolution.
        needed = min(math.ceil(2 * self._most_true[0] / alpha), MAX_RESAMPLES)
        self._rounds = [n_resamples, needed] if needed > n_resamples else [n_resamples]
        self._nulls: dict[tuple[object, ...], tuple[RankCells, Floats]] = {}
        self.thinned = False

    def table(self, overall: float, progress: Progress | None) -> pd.DataFrame:
        """No pair is significant unless the test of all groups, with this p-value, is."""
        rows = []
        for x, y in self._pairs:
            rows.append([self._samples[x].name, self._samples[y].name, *self._row(x, y)])
            if progress:
                progress(len(rows), len(self._pairs))
        columns = ["x", "y", "pvalue", "smallest_pvalue", "divergence", "difference"]
        table = pd.DataFrame(rows, columns=columns)
        pvalues = table["pvalue"].to_numpy()
        adjusted = np.maximum(holm(np.nan_to_num(pvalues, nan=1), self._most_true), overall)
        table.insert(3, "pvalue_adjusted", np.where(np.isnan(pvalues), np.nan, adjusted))
        table.insert(4, "significant", table["pvalue_adjusted"] <= self._alpha)
        return table

    def notes(self, table: pd.DataFrame) -> Iterator[str]:
        """Which pairs could not be tested, or could not have been significant."""
        rows = table.loc[table["pvalue"].isna(), ["x", "y"]].to_numpy()
        if untested := [f"“{x}” with “{y}”" for x, y in rows]:
            if len(untested) > 3:
                untested[3:] = [f"{len(untested) - 3} more pairs"]
            yield f"Too few values share a subject or stratum to compare {listing(untested)}."
        if self.thinned:
            yield (
                "Where subjects have more values in one group of a pair than in the other, the "
                "pair's test and divergence use random subsets of like size."
            )
        best = holm(table["smallest_pvalue"].fillna(1).to_numpy(), self._most_true)
        if hopeless := int((best[table["pvalue"].notna()] > self._alpha).sum()):
            yield (
                f"The groups are so small that {counted(hopeless, 'pair')} could not be "
                "significant after adjustment, however large the difference."
            )

    def _row(self, x: int, y: int) -> tuple[float, float, float, float]:
        try:
            samples = pooled_by_design(self._samples[x], self._samples[y], self._seed)
        except InputError:  # Each group is sound by itself, so the design leaves these nothing.
            return (np.nan,) * 4
        self.thinned |= samples.thinned_from is not None
        if samples.pooled.size >= _LEAST_COUNTED and not isinstance(samples, BlockedSamples):
            samples.design = CountedShuffling(samples.pooled.observed)
        reached = np.empty(0, dtype=bool)
        for shuffles in self._rounds:
            observed, null = self._shuffled(samples, shuffles)
            reached = np.append(reached, as_extreme(null, observed))
            if samples.design.count(shuffles + 1):
                reached = reached[-len(null) :]
                break
            if reached.sum() >= _SETTLED:
                break
        ordered = ordered_by_design(samples.whole)
        return (
            (1 + reached.sum()) / (1 + len(reached)),
            samples.design.smallest_pvalue(max(self._rounds)),
            samples.model(self._method).value(self._method),
            ordered.mean(self._alpha)[2] if ordered.units.have_means else np.nan,
        )

    def _shuffled(self, samples: PooledSamples, shuffles: int) -> tuple[float, Floats]:
        """The statistic and its null distribution, which free pairs with the same ties share."""
        cells = samples.cells
        key = shuffles, samples.pooled.sizes, cells.edges.tobytes(), cells.one_level.tobytes()
        if key in self._nulls:
            cells, null = self._nulls[key]
            return float(_COMBINED["combined"](Ranks(cells, samples.pooled.observed))[0]), null
        seed = {} if shuffles == self._rounds[0] else {"rng": self._seed + 1}
        run = samples.permute({}, _COMBINED, n_resamples=shuffles, workers=self._workers, **seed)
        if not (isinstance(samples, BlockedSamples) or run.exhaustive):
            self._nulls[key] = cells, run["combined"][1:]
        return float(run["combined"][0]), run["combined"][1:]


def _most_true(groups: int, *, all_pairs: bool) -> Ints:
    """How many pairs can be alike after each rejection, once not all groups are."""
    pairs = math.comb(groups, 2) if all_pairs else groups - 1
    possible = np.array(sorted(_alike_pairs(groups))) if all_pairs else np.arange(groups)
    left = np.minimum(np.arange(pairs, 0, -1), pairs - 1)
    return np.asarray(np.maximum(possible[possible.searchsorted(left, "right") - 1], 1))


@cache
def _alike_pairs(groups: int) -> frozenset[int]:
    """The numbers of pairs that can be alike, however the groups fall into classes."""
    sizes = range(1, groups + 1)
    counts = (math.comb(n, 2) + rest for n in sizes for rest in _alike_pairs(groups - n))
    return frozenset(counts) or frozenset([0])
