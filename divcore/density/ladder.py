"""Grids for every range of kernel widths, and batches of splits binned on them.

No one grid suits every split: two samples far apart have bandwidths far below those of their
shuffles. The ladder is fixed by the pooled sample alone, and each split takes the rungs that its
own widths call for, so the observed split and the shuffles go through the same function.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Complexes, Floats, Ints
from divcore.density.grid import Grid, Overlay, Stretches
from divcore.density.pooled import Pooled
from divcore.permutation.splits import Splits

# A rung serves the widths from unit * 2 ** low to unit * 2 ** high.
Rung = tuple[float, float]
HOME: Rung = (-2, 1)

_REACH_IN_WIDTHS = 6
_CHUNK_ELEMENTS = 2**19


class Ladder:
    """The grids of one pooled sample, built on demand. Lengths are standardised."""

    def __init__(
        self, pooled: Pooled, *, dtype: type = np.float64, most_points: int = 2**18
    ) -> None:
        self.pooled = pooled
        atoms = np.flatnonzero(pooled.is_atom)
        self.atom_starts, self.atom_stops = pooled.edges[atoms], pooled.edges[atoms + 1]
        sizes = [n for n in (pooled.observed.n_x, pooled.observed.n_y) if n]
        # Sheather and Jones's first pilot width for a typical shuffle.
        self.unit = 1.24 * float(np.prod(sizes, dtype=float) ** (-1 / 7 / len(sizes)))
        self.dtype = dtype
        self._most_points = max(most_points, pooled.size // 8)
        self._lock = threading.RLock()
        self._stretches: dict[float, Stretches] = {}
        self._grids: dict[Rung, Grid] = {}
        self._overlays: dict[tuple[Grid, Grid], Overlay] = {}

    def width(self, octave: float | Floats) -> Floats:
        """The kernel width at some octaves from the unit."""
        return np.asarray(self.unit * 2.0**octave)

    def octave(self, widths: Floats) -> Floats:
        """The inverse of ``width``."""
        return np.asarray(np.log2(widths / self.unit))

    def points(self, rung: Rung) -> float:
        """About how many points the rung's grid would have."""
        stretches, narrowest = self._geometry(rung)
        return stretches.points(narrowest)

    def fits(self, rung: Rung) -> bool:
        """Whether the rung's grid stays within the limit on points."""
        return self.points(rung) <= self._most_points

    def within_limit(self, rung: Rung) -> Rung:
        """The rung, coarsened until its grid fits."""
        low, high = rung
        while not self.fits((low, high)):
            low, high = low + 1, max(high, low + 1.25)
        return low, high

    def grid(self, rung: Rung) -> Grid:
        with self._lock:
            if rung not in self._grids:
                self._grids[rung] = Grid(*self._geometry(rung), self.dtype)
            return self._grids[rung]

    def overlay(self, fine: Grid, coarse: Grid) -> Overlay:
        with self._lock:
            if (fine, coarse) not in self._overlays:
                self._overlays[fine, coarse] = Overlay(fine, coarse)
            return self._overlays[fine, coarse]

    def _geometry(self, rung: Rung) -> tuple[Stretches, float]:
        low, high = rung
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
        smaller = self.grid.spectrum(self.counts[x_is_larger])
        larger = self.grid.total_spectrum - smaller
        return (larger, smaller) if x_is_larger else (smaller, larger)


class Batch:
    """A batch of splits on a ladder. Arrays of shape (2, splits) hold x, then y."""

    def __init__(self, ladder: Ladder, splits: Splits) -> None:
        self.ladder, self.splits = ladder, splits
        in_x = splits.between(ladder.atom_starts, ladder.atom_stops)
        totals = (ladder.atom_stops - ladder.atom_starts)[:, None]
        self.atom_counts = np.stack([in_x, totals - in_x])
        self.sizes = np.array([[splits.n_x], [splits.n_y]])
        self.atom_shares = self.atom_counts / self.sizes[:, :, None]
        self.continuous_sizes = self.sizes - self.atom_counts.sum(axis=1)

    def binned(self, rung: Rung, rows: Ints) -> Iterator[Binned]:
        """At least these rows on a rung's grid, in chunks of bounded memory."""
        if rung == HOME and 2 * len(rows) > len(self.splits):
            yield self._home
            return
        grid = self.ladder.grid(rung)
        # The FFT transforms eight columns at a time.
        length = 8 * max(_CHUNK_ELEMENTS // 8 // max(grid.size, len(grid.totals)), 1)
        for start in range(0, len(rows), length):
            chunk = rows[start : start + length]
            yield Binned(chunk, grid, self.splits[chunk])

    @cached_property
    def _home(self) -> Binned:
        return Binned(np.arange(len(self.splits)), self.ladder.grid(HOME), self.splits)
