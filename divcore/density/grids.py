"""Grids for every range of kernel widths, and batches of splits binned on them.

No one grid suits every split: two samples far apart have bandwidths far below those of their
shuffles. The grid levels are fixed by the pooled sample alone, and each split takes those that its
own widths call for, so the observed split and the shuffles go through the same function.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Bools, Complexes, Floats, Ints
from divcore.density.grid import Grid, Overlay, Stretches
from divcore.density.pooled import Pooled
from divcore.resampling.splits import Splits

# A level serves the widths from unit * 2 ** low to unit * 2 ** high.
GridLevel = tuple[float, float]
BASE: GridLevel = (-2, 1)

_REACH_IN_WIDTHS = 6
_CHUNK_ELEMENTS = 2**19
# Two kernels this many octaves apart get a grid each, unless one small grid holds both.
_APART, _SMALL_GRID = 3, 2048


class Grids:
    """The grids of one pooled sample, built on demand. Lengths are standardised.

    ``rough`` grids merge the values into fewer cells.
    """

    def __init__(
        self,
        pooled: Pooled,
        *,
        dtype: type = np.float64,
        most_points: int = 2**18,
        rough: bool = False,
    ) -> None:
        self.pooled = pooled
        atoms = np.flatnonzero(pooled.is_atom)
        self.atom_starts, self.atom_stops = map(pooled.runs.start_of, (atoms, atoms + 1))
        sizes = [n for n in pooled.sizes if n]
        # Sheather and Jones's first pilot width for a typical shuffle.
        self.unit = 1.24 * float(np.prod(sizes, dtype=float) ** (-1 / 7 / len(sizes)))
        self.dtype, self.rough = dtype, rough
        self._most_points = max(most_points, len(pooled.levels) // 8)
        self._lock = threading.RLock()
        self._stretches: dict[float, Stretches] = {}
        self._grids: dict[GridLevel, Grid] = {}
        self._overlays: dict[tuple[Grid, Grid], Overlay] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A lock cannot be pickled, and the grids can be built again."""
        build = partial(Grids, dtype=self.dtype, most_points=self._most_points, rough=self.rough)
        return build, (self.pooled,)

    def width(self, octave: float | Floats) -> Floats:
        """The kernel width at some octaves from the unit."""
        return np.asarray(self.unit * 2.0**octave)

    def octave(self, widths: Floats) -> Floats:
        """The inverse of ``width``."""
        return np.asarray(np.log2(widths / self.unit))

    def points(self, level: GridLevel) -> float:
        """About how many points the level's grid would have."""
        stretches, narrowest = self._geometry(level)
        return stretches.points(narrowest)

    def fits(self, level: GridLevel) -> bool:
        """Whether the level's grid stays within the limit on points."""
        return self.points(level) <= self._most_points

    def within_limit(self, level: GridLevel) -> GridLevel:
        """The level, coarsened until its grid fits."""
        low, high = level
        while not self.fits((low, high)):
            low, high = low + 1, max(high, low + 2)
        return low, high

    def levels_for(self, x: float, y: float) -> tuple[GridLevel, GridLevel]:
        """The levels for kernels within one octave above ``x`` and ``y``."""
        low, high = min(x, y), max(x, y)
        # Beside a wide kernel, the narrow one's square root counts, and that reaches further.
        narrow, wide = self.within_limit((low, low + 2)), self.within_limit((high, high + 1))
        if wide[0] - narrow[0] < _APART or self.points((low, high + 1)) <= _SMALL_GRID:
            shared = self.within_limit((low, high + 1))
            return shared, shared
        return (narrow, wide) if x < y else (wide, narrow)

    def grid(self, level: GridLevel) -> Grid:
        with self._lock:
            if level not in self._grids:
                self._grids[level] = Grid(*self._geometry(level), self.dtype, rough=self.rough)
            return self._grids[level]

    def overlay(self, fine: Grid, coarse: Grid) -> Overlay:
        with self._lock:
            if (fine, coarse) not in self._overlays:
                self._overlays[fine, coarse] = Overlay(fine, coarse)
            return self._overlays[fine, coarse]

    def _geometry(self, level: GridLevel) -> tuple[Stretches, float]:
        low, high = level
        with self._lock:
            if high not in self._stretches:
                reach = self.unit * 2.0**high * _REACH_IN_WIDTHS
                self._stretches[high] = Stretches(self.pooled, reach)
        return self._stretches[high], float(self.width(low))


@dataclass(frozen=True, eq=False)
class Binned:
    """Some splits of a batch on one grid. Pairs hold x, then y."""

    rows: Ints
    grid: Grid
    splits: Splits

    @cached_property
    def counts(self) -> tuple[Ints, Ints]:
        """Each sample's count in each cell: shape (cells, splits)."""
        in_x = self.splits.between(self.grid.starts, self.grid.stops)
        return in_x, self.grid.totals.astype(np.int32)[:, None] - in_x

    @cached_property
    def power(self) -> Floats:
        """The squared moduli of the spectra: shape (2, frequencies, splits)."""
        power: Floats = np.empty((2, *self.spectra[0].shape), dtype=self.grid.dtype)
        for side, spectrum in zip(power, self.spectra, strict=True):
            np.square(spectrum.real, out=side)
            side += np.square(spectrum.imag)
        return power

    @cached_property
    def spectra(self) -> tuple[Complexes, Complexes]:
        """Each sample's Fourier transform: shape (frequencies, splits)."""
        # Subtracting the larger sample from the total would leave mostly rounding error.
        x_is_larger = self.splits.n_x > self.splits.n_y
        smaller = self.grid.spectrum(_swapped(x_is_larger, *self.counts)[0])
        return _swapped(x_is_larger, smaller, self.grid.total_spectrum - smaller)


def _swapped(where: Bools, first: Any, second: Any) -> tuple[Any, Any]:
    """Two arrays with some columns exchanged. Nothing is copied if that is all of them or none."""
    if where.all() or not where.any():
        return (second, first) if where[0] else (first, second)
    return np.where(where, second, first), np.where(where, first, second)


class Batch:
    """A batch of splits on a pooled sample's grids. Arrays of shape (2, splits) hold x, then y."""

    def __init__(self, grids: Grids, splits: Splits) -> None:
        self.grids, self.splits = grids, splits
        in_x = splits.between(grids.atom_starts, grids.atom_stops)
        totals = (grids.atom_stops - grids.atom_starts)[:, None]
        self.atom_counts = np.stack([in_x, totals - in_x])
        self.sizes = np.array([splits.n_x, splits.n_y])
        self.atom_shares = self.atom_counts / self.sizes[:, None]
        self.continuous_sizes = self.sizes - self.atom_counts.sum(axis=1)

    def count_base_cells(self) -> None:
        """Count now on the grid that most splits need.

        Counted shuffles are drawn most quickly while all of them are asked the same.
        """
        if len(self.splits) > 1 and self.grids.fits(BASE):
            _ = self._base.counts

    def binned(self, level: GridLevel, rows: Ints) -> Iterator[Binned]:
        """At least these rows on a level's grid, in chunks of bounded memory."""
        if level == BASE and 2 * len(rows) > len(self.splits):
            yield self._base
            return
        grid = self.grids.grid(level)
        # The FFT transforms eight columns at a time.
        length = 8 * max(_CHUNK_ELEMENTS // 8 // max(grid.size, len(grid.totals)), 1)
        for start in range(0, len(rows), length):
            chunk = rows[start : start + length]
            yield Binned(chunk, grid, self.splits[chunk])

    @cached_property
    def _base(self) -> Binned:
        return Binned(np.arange(len(self.splits)), self.grids.grid(BASE), self.splits)
