"""The pooled sample, sorted, with everything about it that does not depend on the labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.resampling.splits import Splits

NORMAL_IQR = 1.349
_MOST_CATEGORIES = 12


@dataclass(frozen=True, eq=False)
class Pooled:
    """Two ``samples`` as one, with their ``values`` sorted.

    The distinct values are its ``levels``; level k fills the sorted positions from ``edges[k]``
    up to ``edges[k + 1]``. Levels marked ``is_atom`` are point masses, which no density can
    describe. The others make up the ``continuous`` part, which has a robust ``centre`` and
    ``scale`` and, if it is rounded, a ``resolution``.
    """

    samples: tuple[Floats, Floats]
    values: Floats
    observed: Splits
    levels: Floats
    edges: Ints
    is_atom: Bools
    continuous: Floats
    centre: float
    scale: float
    resolution: float

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.samples[0]), len(self.samples[1])

    @cached_property
    def order(self) -> Ints:
        """Where each sorted value stood in x followed by y, which leads back to its row.

        It is found on demand, because sorting values is several times quicker than ordering them.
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

    @cached_property
    def gaps(self) -> Floats:
        """The distances between neighbours in the continuous part."""
        return np.diff(self.continuous)

    def standardise(self, values: Floats) -> Floats:
        """Values in units of ``scale`` from ``centre``, kept small enough to square."""
        with np.errstate(over="ignore"):
            return np.clip((values - self.centre) / self.scale, -1e140, 1e140)

    def level_at(self, positions: Ints) -> Ints:
        """The level that each sorted position belongs to."""
        return np.searchsorted(self.edges, positions, side="right") - 1

    def cut(self, most: int) -> Ints:
        """Edges of about ``most`` cells, finest in the tails, or of the levels if fewer."""
        if len(self.levels) <= most:
            return self.edges
        shares = np.sin(np.linspace(0, np.pi / 2, most)) ** 2
        levels = self.level_at((shares * (self.size - 1)).astype(int))
        levels = np.append(levels, np.flatnonzero(self.is_atom))
        # A level with many ties gets a cell to itself.
        crowded = self.edges[levels + 1] - self.edges[levels] > 1
        cuts = np.concatenate([levels, levels[crowded] + 1, [len(self.levels)]])
        return np.take(self.edges, np.unique(cuts))


def pool(x: Floats, y: Floats, *, find_atoms: bool = True) -> Pooled:
    """Merge two samples. The result does not depend on the order within either."""
    runs = np.concatenate([x, y])
    runs[: len(x)].sort()
    runs[len(x) :].sort()
    order = np.argsort(runs, kind="stable")
    values = runs.take(order)
    differs = values[1:] != values[:-1]
    if differs.all():
        edges, levels, counts = np.arange(len(values) + 1), values, np.broadcast_to(1, len(values))
    else:
        edges = np.flatnonzero(np.concatenate([[True], differs, [True]]))
        levels, counts = values[edges[:-1]], np.diff(edges)
    is_atom = _atoms(counts, len(values)) if find_atoms else np.zeros(len(levels), dtype=bool)
    # Discrete data have no continuous part, and take their centre and scale from all values.
    mixed = is_atom.any() and not is_atom.all()
    rest = values[~np.repeat(is_atom, counts)] if mixed else values
    return Pooled(
        samples=(x, y),
        values=values,
        observed=Splits.from_labels((order < len(x))[None]),
        levels=levels,
        edges=edges,
        is_atom=is_atom,
        continuous=rest[:0] if is_atom.all() else rest,
        centre=float(rest[len(rest) // 2]),
        scale=_scale(rest) if len(levels) > 1 else 1.0,
        resolution=_resolution(levels[~is_atom])
        if 0 < 2 * np.count_nonzero(~is_atom) <= len(rest)
        else 0.0,
    )


def _atoms(counts: Ints, size: int) -> Bools:
    """Point masses: every level of categorical data, or else levels that tower over the rest.

    From about 3 sqrt(size) copies of one value, the Sheather-Jones bandwidth collapses onto it.
    """
    if len(counts) <= max(2, min(_MOST_CATEGORIES, size // 3)):
        return np.ones(len(counts), dtype=bool)
    is_atom: Bools = counts >= 3 * np.sqrt(size)
    if is_atom.any():
        padded = np.pad(counts, 1)
        is_atom &= counts >= 4 * np.maximum(padded[:-2], padded[2:])
    return is_atom if np.count_nonzero(~is_atom) > 1 else np.ones_like(is_atom)


def _scale(ordered: Floats) -> float:
    """The smaller of the SD and the IQR's estimate of it, leaving out an IQR of 0."""
    ranks = np.array([0.25, 0.75]) * (len(ordered) - 1)
    below = ranks.astype(int)
    low, high = ordered[below] + (ranks - below) * (ordered[below + 1] - ordered[below])
    # With quartiles apart, the scale only sets the unit of the grids: a thinned sample will do.
    kept = ordered[:: len(ordered) // 20_000 + 1] if high > low else ordered
    span = kept[-1] - kept[0]
    sd = float(span * ((kept - low) / span).std(ddof=1))
    return min(sd, float(high - low) / NORMAL_IQR) if high > low else sd


def _resolution(levels: Floats) -> float:
    """The rounding step of tied data: the lowest decile of the gaps between levels."""
    return float(np.quantile(np.diff(levels), 0.1, method="lower"))
