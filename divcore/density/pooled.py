"""The pooled sample, sorted, with everything about it that does not depend on the labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.data.samples import Sample
from divcore.density.merging import merge, merge_counted
from divcore.density.runs import Runs, blocks
from divcore.resampling.counted import LEAST_COUNTED
from divcore.resampling.splits import Splits

NORMAL_IQR = 1.349
_MOST_CATEGORIES = 12
# Each point mass gets cells of its own, and the cost of a fit grows as the cube of their number.
# The least share matters only from 9 million values up, where 3 sqrt(size) falls below it.
_MOST_ATOMS, _LEAST_ATOM_SHARE = 100, 1e-3


@dataclass(frozen=True, eq=False)
class Pooled:
    """Two ``samples`` as one, with their values sorted into ``runs``.

    The distinct values are its ``levels``; level k fills the sorted positions from ``edges[k]``
    up to ``edges[k + 1]``. Levels marked ``is_atom`` are point masses, which no density can
    describe. The others make up the ``continuous`` part, which has a robust ``centre`` and
    ``scale`` and, if it is rounded, a ``resolution``. With counts, ``samples`` holds each row once.
    """

    samples: tuple[Floats, Floats]
    runs: Runs
    observed: Splits
    is_atom: Bools
    continuous: Runs
    centre: float
    scale: float
    resolution: float

    @property
    def size(self) -> int:
        return len(self.runs)

    @property
    def sizes(self) -> tuple[int, int]:
        return int(self.observed.n_x[0]), int(self.observed.n_y[0])

    @property
    def levels(self) -> Floats:
        return self.runs.levels

    @property
    def edges(self) -> Ints:
        return self.runs.edges

    @cached_property
    def values(self) -> Floats:
        """Every value, sorted. Only ``runs`` can hold as many as counts can stand for."""
        return np.asarray(self.runs)

    @cached_property
    def in_x(self) -> Ints:
        """How many of each level's values are in x."""
        if self.runs.counts is None:
            return np.asarray(self.observed.labels[0].view(np.int8))
        return np.diff(self.observed.below(self.edges)[:, 0]).astype(np.int64)

    @cached_property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        """The least and the greatest value of x, and of y."""
        return tuple((float(part.min()), float(part.max())) for part in self.samples)

    @cached_property
    def sides(self) -> tuple[Runs, Runs]:
        """Each sample by itself, sorted."""
        if (totals := self.runs.counts) is None:
            in_x = self.observed.labels[0]
            return Runs(_chosen(self.levels, in_x)), Runs(_chosen(self.levels, ~in_x))
        x, y = (Runs(self.levels, own).where(own > 0) for own in (self.in_x, totals - self.in_x))
        return x, y

    @property
    def observations(self) -> tuple[Floats | Runs, Floats | Runs]:
        """Each sample in any order: as given, unless it has counts or is large.

        The moments of the ``sides`` are found once, however many statistics use them.
        """
        as_given = sum(map(len, self.samples)) == self.size < LEAST_COUNTED
        return self.samples if as_given else self.sides

    @cached_property
    def order(self) -> Ints:
        """Where each sorted value stood in x followed by y, which leads back to its row.

        It is found on demand, because sorting values is several times quicker than ordering them.
        With counts, it has an entry for each row and not for each value.
        """
        return np.argsort(np.concatenate(self.samples), kind="stable")

    @cached_property
    def level_of(self) -> Ints:
        """The level of each sorted value."""
        return np.repeat(np.arange(len(self.levels)), np.diff(self.edges))

    @property
    def discrete(self) -> bool:
        """Whether every level is a point mass."""
        return bool(self.is_atom.all())

    def standardise(self, values: Floats) -> Floats:
        """Values in units of ``scale`` from ``centre``, kept small enough to square."""
        with np.errstate(over="ignore"):
            return np.clip((values - self.centre) / self.scale, -1e140, 1e140)

    def level_at(self, positions: Ints) -> Ints:
        """The level that each sorted position belongs to."""
        return self.runs.level_at(positions)

    def cut(self, most: int) -> Ints:
        """Edges of about ``most`` cells, finest in the tails, or of the levels if fewer."""
        if len(self.levels) <= most:
            return self.edges
        shares = np.sin(np.linspace(0, np.pi / 2, most)) ** 2
        positions = (shares * (self.size - 1)).astype(int)
        levels, atoms = self.level_at(positions), np.flatnonzero(self.is_atom)
        # A level with many ties gets a cell to itself. In a large sample every cell costs a
        # random draw, and there the level must be as large as a cell.
        few = np.gradient(positions) if self.size >= LEAST_COUNTED else 1
        crowded = levels[self.runs.repeats[levels] > few]
        cuts = np.concatenate([levels, crowded + 1, atoms, atoms + 1, [len(self.levels)]])
        return np.asarray(self.runs.start_of(np.unique(cuts)))


def pool(
    x: Floats, y: Floats, *, counts: tuple[Ints, Ints] | None = None, find_atoms: bool = True
) -> Pooled:
    """Merge two samples. The result does not depend on the order within either.

    With ``counts``, each value stands so many times, and at least once.
    """
    values, observed = merge(x, y) if counts is None else merge_counted(x, y, counts)
    is_atom = _atoms(values) if find_atoms else np.zeros(len(values.levels), dtype=bool)
    continuous = values.where(~is_atom) if is_atom.any() else values
    # Discrete data have no continuous part, and take their centre and scale from all values.
    rest = continuous if len(continuous) else values
    rounded = 0 < 2 * len(continuous.levels) <= len(continuous)
    return Pooled(
        samples=(x, y),
        runs=values,
        observed=observed,
        is_atom=is_atom,
        continuous=continuous,
        centre=float(rest[len(rest) // 2]),
        scale=_scale(rest) if len(values.levels) > 1 else 1.0,
        resolution=_resolution(continuous.levels) if rounded else 0.0,
    )


def pool_samples(x: Sample, y: Sample) -> Pooled:
    """Merge two checked samples, with their counts if they have any."""
    counted = x.counts is not None or y.counts is not None
    return pool(x.values, y.values, counts=(x.repeats, y.repeats) if counted else None)


def _chosen(values: Floats, kept: Bools) -> Floats:
    """``values[kept]``, which is several times slower."""
    chosen, done = np.empty(np.count_nonzero(kept)), 0
    for part in blocks(len(values)):
        index = kept[part].nonzero()[0]
        values[part].take(index, out=chosen[done : done + len(index)], mode="clip")
        done += len(index)
    return chosen


def _atoms(values: Runs) -> Bools:
    """Point masses: every level of categorical data, or else levels that tower over the rest.

    From about 3 sqrt(size) copies of one value, the Sheather-Jones bandwidth collapses onto it.
    """
    counts, levels, size = values.counts, len(values.levels), len(values)
    if levels <= max(2, min(_MOST_CATEGORIES, size // 3)):
        return np.ones(levels, dtype=bool)
    if counts is None:
        return np.zeros(levels, dtype=bool)
    is_atom: Bools = counts >= max(3 * np.sqrt(size), _LEAST_ATOM_SHARE * size)
    if is_atom.any():
        padded = np.pad(counts, 1)
        is_atom &= counts >= 4 * np.maximum(padded[:-2], padded[2:])
    if np.count_nonzero(is_atom) > _MOST_ATOMS:
        is_atom &= counts > np.sort(counts[is_atom])[-1 - _MOST_ATOMS]
    return is_atom if np.count_nonzero(~is_atom) > 1 else np.ones_like(is_atom)


def _scale(ordered: Runs) -> float:
    """The smaller of the SD and the IQR's estimate of it, leaving out an IQR of 0."""
    ranks = np.array([0.25, 0.75]) * (len(ordered) - 1)
    below = ranks.astype(int)
    low, high = ordered[below] + (ranks - below) * (ordered[below + 1] - ordered[below])
    if high <= low:
        return ordered.sd
    # With quartiles apart, the scale only sets the unit of the grids: a thinned sample will do.
    kept = ordered[:: len(ordered) // 20_000 + 1]
    span = kept[-1] - kept[0]
    return min(float(span * ((kept - low) / span).std(ddof=1)), float(high - low) / NORMAL_IQR)


def _resolution(levels: Floats) -> float:
    """The rounding step of tied data: the lowest decile of the gaps between levels."""
    return float(np.quantile(np.diff(levels), 0.1, method="lower"))
