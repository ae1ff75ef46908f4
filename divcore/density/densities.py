"""Both samples' kernel density estimates for some splits, on one grid or on a grid each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Bools, Floats
from divcore.density.grid import Grid, Overlay
from divcore.density.grids import Binned, GridLevel, Grids

Item = TypeVar("Item")

# How many times narrower and taller than the other a kernel may be, for the floors in the tails.
_MOST_UNLIKE = 4


@dataclass(frozen=True, eq=False)
class Density:
    """The KDE of x (``side`` 0) or y: probability per ``zoom`` steps, a column a split."""

    binned: Binned
    side: int
    widths: Floats
    zoom: float = 1.0

    @property
    def grid(self) -> Grid:
        return self.binned.grid

    @property
    def coarsened(self) -> Bools:
        """Where the limit on grid points, and not the data, set the bandwidth."""
        return self.widths <= self.grid.narrowest

    def on_grid(self) -> Floats:
        return self._smooth(read_back=False)

    @cached_property
    def readable(self) -> Floats:
        """The values that the grid's spline matrices turn into the density."""
        return self._smooth(read_back=True)

    def at(self, points: Floats) -> Floats:
        """The density per standardised unit, at standardised points."""
        values: Floats = np.maximum(self.grid.to_points(points) @ self.readable, 0)
        return values / (self.zoom * self.grid.step)

    @property
    def single_peak(self) -> Floats:
        """The height that one observation gives the density."""
        heights = self._mass * self.grid.step / (np.sqrt(2 * np.pi) * self.widths)
        return np.asarray(heights, dtype=self.grid.dtype)

    @property
    def _mass(self) -> Floats:
        splits = self.binned.splits
        return self.zoom / (splits.n_y if self.side else splits.n_x)

    def _smooth(self, *, read_back: bool) -> Floats:
        spectrum = self.binned.spectra[self.side]
        return self.grid.smooth(spectrum, self.widths, self._mass, read_back=read_back)


@dataclass(frozen=True, eq=False)
class Densities:
    """The KDEs of x and y, which share one grid: that of ``fine``."""

    pair: tuple[Density, Density]
    fine: Binned

    @property
    def single_peaks(self) -> Floats:
        """The height that one observation gives each density, as the floors in the tails use it.

        A kernel far narrower than the other sample's would never expect a value, and so would
        miss that its sample has none there. Such a kernel counts as wider.
        """
        x, y = self.pair
        peaks = np.array([x.single_peak, y.single_peak])
        narrowness = np.array([y.widths / x.widths, x.widths / y.widths], dtype=peaks.dtype)
        excess = np.minimum(narrowness, peaks / peaks[::-1]) / _MOST_UNLIKE
        return np.asarray(peaks / np.maximum(excess, 1))

    def at_cells(self) -> list[Floats]:
        """Both densities at the cells of values."""
        return [self.fine.grid.to_cells @ density.readable for density in self.pair]

    def quadrature(self) -> Iterator[tuple[list[Floats], Floats]]:
        """Both densities at some points, and weights that make a sum over those an integral."""
        grid = self.fine.grid
        yield [density.on_grid() for density in self.pair], np.ones(grid.size, dtype=grid.dtype)


@dataclass(frozen=True, eq=False)
class UnlikeDensities(Densities):
    """A narrow KDE on the ``fine`` grid, and a wide one on a coarse grid that is read on it."""

    overlay: Overlay

    def at_cells(self) -> list[Floats]:
        narrow, wide = self._in_order(*self.pair)
        values = self.fine.grid.to_cells @ narrow.readable
        # Rounding error in so tall a density, or its leak across a gap, could outweigh the other.
        values *= values > 5e-7 * values.max(axis=0)
        return self._in_order(values, self.overlay.to_cells @ wide.readable)

    def quadrature(self) -> Iterator[tuple[list[Floats], Floats]]:
        narrow, wide = self._in_order(*self.pair)
        weights: Floats = np.full(narrow.grid.size, 1 / narrow.zoom, dtype=narrow.grid.dtype)
        yield self._in_order(narrow.on_grid(), self.overlay.to_points @ wide.readable), weights
        # The fine grid reaches as far as the narrow kernels do. Beyond it, that density is 0.
        rest = wide.on_grid()
        yield self._in_order(np.zeros_like(rest), rest), self.overlay.uncovered

    def _in_order(self, first: Item, second: Item) -> list[Item]:
        """Turn x's and y's into the narrow and the wide one's, or back."""
        return [first, second] if self.pair[0].binned is self.fine else [second, first]


def densities_on(
    grids: Grids, fine: Binned, levels: tuple[GridLevel, GridLevel], widths: Floats
) -> Densities:
    """The KDEs of splits that are binned on the finer of x's and y's levels."""
    x, y = (
        np.maximum(own, grids.width(level[0])) for own, level in zip(widths, levels, strict=True)
    )
    if levels[0] == levels[1]:
        return Densities((Density(fine, 0, x), Density(fine, 1, y)), fine)
    coarse = Binned(fine.rows, grids.grid(max(levels)), fine.splits)
    overlay = grids.overlay(fine.grid, coarse.grid)
    if levels[0] < levels[1]:
        pair = Density(fine, 0, x, overlay.zoom), Density(coarse, 1, y)
    else:
        pair = Density(coarse, 0, x), Density(fine, 1, y, overlay.zoom)
    return UnlikeDensities(pair, fine, overlay)
