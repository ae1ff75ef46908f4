"""Cells of the pooled sample, placed on a scale where all data look alike.

An increasing map changes no density ratio and no divergence, so the cells are placed at their
normal scores, where skew and long tails are gone. Scores would also close the gaps between
clusters, across which a ratio can jump, so those are opened again. Nothing here uses the labels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Bools, Floats, Ints
from divcore.density.pooled import Pooled
from divcore.density.runs import blocks

_MOST_CELLS, _MOST_GAPS, _SHORT_RUN = 200, 8, 8
# How many scores a gap counts for at most, and beside a point mass.
_WIDEST_GAP, _ATOM_GAP = 3.0, 1.0


@dataclass(frozen=True, eq=False)
class ScoreCells:
    """Cell k holds the sorted values from ``edges[k]`` up to ``edges[k + 1]``; ties stay together.

    Each has its median value in ``middles``, and lies at ``scores``, or at ``places`` once the
    gaps are open.
    """

    edges: Ints
    middles: Floats
    scores: Floats
    places: Floats

    @classmethod
    def of(cls, pooled: Pooled) -> "ScoreCells":
        """25 cells for two samples of 50 and 60 for two of 10,000, finest in the tails."""
        size, (gaps, widths) = pooled.size, _gaps(pooled)
        # Grouping's bias falls as the square of a cell's width: a fourth root keeps up with noise.
        count = round(min(max(14 * (size / 2) ** 0.15, 6 * (size / 2) ** 0.25), _MOST_CELLS))
        runs, levels = pooled.runs, len(pooled.levels)
        if levels > count:
            wanted = size * np.sin(np.linspace(0, np.pi / 2, count + 1)) ** 2
            inside = np.minimum(runs.level_at(wanted.astype(int)), levels - 1)
            below, above = runs.start_of(inside), runs.start_of(inside + 1)
            # Of two edges that are equally near both are kept, so that mirrored data are cut alike.
            lean = (2 * wanted - below - above).round(6)
            edges = np.union1d(np.append(above[lean >= 0], below[lean <= 0]), gaps)
        else:
            edges = pooled.edges
        scores = ndtri((edges[:-1] + edges[1:]) / (2 * size))
        opened = np.bincount(edges.searchsorted(gaps), widths, len(edges))[:-1].cumsum()
        low, high = (pooled.runs[(edges[:-1] + edges[1:] - one) // 2] for one in (1, 0))
        return cls(edges, (low + high) / 2, scores, scores + opened)

    @property
    def totals(self) -> Floats:
        return np.diff(self.edges).astype(float)

    @property
    def breaks(self) -> Bools:
        """Which cells follow a gap."""
        return np.diff(self.places - self.scores, prepend=0) > 1e-9


def _gaps(pooled: Pooled) -> tuple[Ints, Floats]:
    """The positions that follow a gap or border on a point mass, and their widths in scores."""
    if pooled.discrete:
        return np.empty(0, dtype=int), np.empty(0)
    positions, widths = _empty_stretches(pooled)
    atoms = np.flatnonzero(pooled.is_atom)
    borders = pooled.runs.start_of(np.union1d(atoms, atoms + 1))
    return np.append(positions, borders), np.append(widths, np.full(len(borders), _ATOM_GAP))


def _empty_stretches(pooled: Pooled) -> tuple[Ints, Floats]:
    """Gaps that are longer than the run of levels on either side of them."""
    levels = pooled.levels
    run = max(_SHORT_RUN, len(levels) // 25)
    if len(levels) < 2 * run:
        run = max(len(levels) // 2, 2)
    suspects = _suspects(levels, min(run, _SHORT_RUN))
    found, excess = _longer_than_runs(levels, suspects, run, 1)
    if run > _SHORT_RUN:
        # A small cluster, such as a few outliers, needs short runs. With exponential spacings,
        # one sample in fifty has a gap of this many times their mean span.
        factor = 2 * ((50 * len(levels)) ** (1 / (2 * _SHORT_RUN - 2)) - 1)
        more, more_excess = _longer_than_runs(levels, suspects, _SHORT_RUN, factor)
        found, first = np.unique(np.append(found, more), return_index=True)
        excess = np.append(excess, more_excess)[first]
    widest = np.argsort(-excess.round(9), kind="stable")[:_MOST_GAPS]
    return pooled.runs.start_of(found[widest]), np.minimum(1.5 * excess[widest], _WIDEST_GAP)


def _suspects(levels: Floats, run: int) -> Ints:
    """The levels after gaps over a third of the span of both runs beside them and the gap itself.

    Every gap that is longer than the mean of two such runs, or of longer ones, is among them.
    """
    found = [np.empty(0, dtype=int)]
    for part in blocks(len(levels) - 2 * run + 1):
        near = levels[part.start : part.stop + 2 * run - 1]
        gaps = np.diff(near[run - 1 : len(near) - run + 1])
        gaps *= 3
        found.append(np.flatnonzero(gaps > near[2 * run - 1 :] - near[: len(gaps)]) + part.start)
    return np.asarray(np.concatenate(found) + run)


def _longer_than_runs(levels: Floats, after: Ints, run: int, factor: float) -> tuple[Ints, Floats]:
    """Of some levels, those after gaps over ``factor`` times the runs beside them; log ratios."""
    after = after[(after >= run) & (after <= len(levels) - run)]
    low, high = levels[after - 1], levels[after]
    beside = ((low - levels[after - run]) + (levels[after + run - 1] - high)) / 2
    # In rounded data the two can be equal, and then rounding errors must not decide.
    found = (high - low) / (factor + 1e-6) > beside
    return after[found], np.log((high - low)[found]) - np.log(beside[found])
