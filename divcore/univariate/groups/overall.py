"""The overall test of several groups, from each group's gap to the rest on one set of shuffles.

Its statistic is a Bayes factor, as for two samples. Some of its weight is on one group differing
from the rest in any way, and the remainder on all groups differing in a shift or another moment.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc, logsumexp

from divcore.arrays import Floats, Ints
from divcore.options import Seed
from divcore.resampling.block_shuffling import BlockShuffling
from divcore.resampling.cell_shares import CellShares
from divcore.resampling.group_shuffling import GroupLabels, GroupShuffling, Tables, TableShuffling
from divcore.resampling.pvalues import pvalue
from divcore.resampling.runner import Permutations, permute
from divcore.resampling.splits import Splits
from divcore.resampling.verdict import resolution_limit
from divcore.univariate.block_ranks import MOST_CELLS, midranks, stratum_cells
from divcore.univariate.classical import standardise_anderson_darling
from divcore.univariate.combined import Alternatives
from divcore.univariate.groups.pooled_groups import PooledGroups
from divcore.univariate.ranks import RankCells

# The prior weights, chosen on benchmarks.groups with other seeds and sizes than it reports.
WEIGHTS = {"one_group": 0.25, "shift": 0.45, "moments": 0.3}
# The first rows of the two-sample test's scores: a shift, and its smooth changes of shape.
_SMOOTH_ROWS = 8
# The expected sum of squared z-scores that a difference adds, for one degree of freedom. It grows
# as the root of their number, as does the noise that it must stand out from.
_SIGNAL = 8.0
# Up to so many independent values, labels are quicker to shuffle than tables are to draw.
_MOST_LABELLED = 2000
_TEXTBOOK_CELLS = 2**15
# From this size in every group, Kruskal and Wallis's statistic is taken to be chi-squared.
_CHI_SQUARED = 10


class TableGaps:
    """For independent values, held as tables."""

    def __init__(self, groups: PooledGroups) -> None:
        self.alternatives = Alternatives(RankCells.of(groups.pooled))
        self.cells = self.alternatives.cells
        self.design = TableShuffling(groups.table(self.cells.edges))
        self.shares = groups.effective_sizes / groups.pooled.size
        self.matched = 0.0

    def __call__(self, splits: Splits) -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each group, its shares of the cells less the rest's, the z-scores of the
        alternatives' scores, and that of the ranks within subjects or else of a shift."""
        assert isinstance(splits, Tables)
        size = self.cells.size
        for counts, share in zip(splits.counts, self.shares, strict=True):
            gaps = (counts / (share * size) - self.cells.shares[:, None]) / (1 - share)
            z = self.alternatives.scores @ gaps * np.sqrt(share * (1 - share) * (size - 1))
            yield gaps, z, z[0]


class LabelGaps:
    """For any design, held as labels. Each group against the rest is a design of two samples."""

    def __init__(self, groups: PooledGroups) -> None:
        pooled, blocks = groups.pooled, groups.blocks or groups.free_blocks()
        self.design, self.cells = GroupShuffling(blocks), RankCells.of(pooled, MOST_CELLS)
        designs = [BlockShuffling(blocks, None, pooled.level_of / 1, g) for g in range(len(groups))]
        self._pooled = self._ranked = [CellShares(own, self.cells.edges) for own in designs]
        cells = self.cells
        if blocks.study.strata and not pooled.discrete:
            cells, cell, _ = stratum_cells(blocks.stratum, pooled.level_of)
            self._ranked = [CellShares(own, cells.edges, cell) for own in designs]
        self.alternatives = Alternatives(cells)
        scores, edges = self.alternatives.scores, self.alternatives.cells.edges
        self._scores = [scores / own.sds(scores, edges)[:, None] for own in self._ranked]
        self.shares = np.bincount(blocks.label) / len(blocks.label)
        self.matched = float(blocks.matched.mean())
        if self.matched:
            # Hodges and Lehmann's aligned ranks: of each value less its subject's mean.
            values = pooled.standardise(pooled.values)
            ranks = midranks(blocks.centred(blocks.means(values)).round(9)) * blocks.matched
            self._aligned = [own.unit_scores(ranks[None, blocks.unit])[0] for own in designs]

    def __call__(self, splits: Splits) -> Iterator[tuple[Floats, Floats, Floats]]:
        assert isinstance(splits, GroupLabels)
        for group, (pooled, ranked) in enumerate(zip(self._pooled, self._ranked, strict=True)):
            own = splits.against_rest(group)
            z = self._scores[group] @ np.subtract(*ranked(own, self.alternatives.cells.edges))
            aligned = self._aligned[group] @ own.units if self.matched else z[0]
            yield np.subtract(*pooled(own, self.cells.edges)), z, aligned


class OverallTest:
    """The verdict's statistic, and the classical ones beside it."""

    def __init__(self, groups: PooledGroups) -> None:
        self._groups = groups
        labelled = groups.blocks or groups.pooled.size <= _MOST_LABELLED
        self._gaps = LabelGaps(groups) if labelled else TableGaps(groups)

    def run(self, n_resamples: int, rng: Seed, workers: int | None) -> Permutations:
        return permute(self, self._gaps.design, n_resamples=n_resamples, rng=rng, workers=workers)

    def __call__(self, splits: Splits) -> dict[str, Floats]:
        source, cells = self._gaps, self._gaps.cells
        alone, squares, classical = [], np.zeros((_SMOOTH_ROWS + 1, len(splits))), np.zeros(1)
        for (gaps, z, aligned), share in zip(source(splits), source.shares, strict=True):
            log_odds = round(float(np.log(share / (1 - share))), 1)
            alone.append(source.alternatives.log_bayes_factor(z, log_odds))
            squares += (1 - share) * np.vstack([aligned, z[:_SMOOTH_ROWS]]) ** 2
            classical = classical + _classical(cells, gaps, share)
        logs = _log_bayes_factors(squares, len(alone) - 1)
        weights = source.alternatives.weights[1:_SMOOTH_ROWS]
        # Where subjects are matched, ranks within them share the weight of a shift.
        shift = WEIGHTS["shift"] * np.array([0.75 * source.matched, 1 - 0.75 * source.matched])
        priors = [shift, WEIGHTS["moments"] * weights / weights.sum()]
        priors.append(np.full(len(alone), WEIGHTS["one_group"] / len(alone)))
        log_bayes = logsumexp(np.vstack([logs, alone]), axis=0, b=np.concatenate(priors)[:, None])
        return {
            "combined": np.logaddexp(0, log_bayes),
            "ad": classical[0],
            "kruskal": classical[1],
            "shift": squares[0],
        }

    def table(self, run: Permutations) -> pd.DataFrame:
        """The tests that suit the design, with the columns that those of two samples have."""

        def row(name: str, statistic: float, label: str, detects: str) -> list[object]:
            p = pvalue(run[name])
            return [statistic, p, label, detects, True, p <= resolution_limit(run[name], run)]

        ad, study, sizes = run["ad"], run.design.study, self._groups.effective_sizes
        rows = {
            "combined": row(
                "combined", run["combined"][0], "Combined", "Any difference; gives the verdict"
            ),
            "ad": row(
                "ad", (ad[0] - ad.mean()) / (ad.std() or 1), "Anderson-Darling", "Shifts and tails"
            ),
        }
        if self._groups.blocks:
            label = "Aligned ranks" if study.matched else "Ranks, under the design"
            rows["shift"] = row("shift", run["shift"][0], label, "Shifts only")
        else:
            anderson, kruskal = self._textbook()
            rows["ad"][0] = standardise_anderson_darling(anderson, *sizes.tolist())
            rows["kruskal"] = row("kruskal", kruskal, "Kruskal-Wallis", "Shifts only")
            if sizes.min() >= _CHI_SQUARED and not self._groups.pooled.is_atom.any():
                rows["kruskal"][1] = float(chdtrc(len(sizes) - 1, kruskal))
                rows["kruskal"][4:] = False, False
        columns = ["statistic", "pvalue", "label", "detects", "shuffled", "at_floor"]
        return pd.DataFrame(rows.values(), pd.Index(list(rows), name="test"), columns)

    def _textbook(self) -> Floats:
        """Both classical statistics on cells so fine that they are the levels, or as good."""
        cells = RankCells.of(self._groups.pooled, _TEXTBOOK_CELLS)
        table: Ints = self._groups.table(cells.edges)
        terms = (
            _classical(
                cells, ((own / n - cells.shares) / (1 - n / cells.size))[:, None], n / cells.size
            )
            for own, n in zip(table, table.sum(axis=1), strict=True)
        )
        return np.asarray(np.sum(list(terms), axis=0)[:, 0])


def _classical(cells: RankCells, gaps: Floats, share: float) -> Floats:
    """One group's terms of the k-sample Anderson-Darling statistic and of Kruskal and Wallis's."""
    scale = (cells.size - 1) * share * (1 - share) ** 2
    middles = gaps.cumsum(axis=0) - gaps / 2
    anderson = cells.size * cells.anderson_weights @ middles**2
    return np.asarray(
        scale * np.array([anderson, (cells.standardised(cells.midranks) @ gaps) ** 2])
    )


def _log_bayes_factors(squares: Floats, freedom: int) -> Floats:
    """From chi-squared statistics, for Gaussian differences between the groups."""
    variance = _SIGNAL / np.sqrt(freedom)
    return np.asarray(squares * variance / (2 + 2 * variance) - freedom / 2 * np.log1p(variance))
