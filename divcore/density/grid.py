"""An even grid under the pooled sample, on which kernel sums are products of spectra.

Gaps that no kernel can cross are shortened, which changes no integral and keeps the grid small
under outliers and heavy tails. Neighbouring values merge into cells far narrower than a step,
and a cubic B-spline spreads each cell over four grid points. That adds ``SPLINE_VARIANCE``
wherever the cell lies, so taking it off the kernel's variance undoes the binning.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, sparse

from divcore.arrays import Complexes, Floats, Ints

SPLINE_VARIANCE = 1 / 3
# The narrowest kernel that a grid can carry, in steps.
STEPS_PER_WIDTH = 2
# Not a whole number, so that rounded data never fall exactly on the border of two cells.
_CELLS_PER_STEP = 2 * np.pi
_UNMERGED_LEVELS = 256


@dataclass(frozen=True, eq=False)
class Levels:
    """Distinct standardised values, and the sorted positions that each one fills."""

    values: Floats
    starts: Ints
    stops: Ints

    @cached_property
    def gaps(self) -> Floats:
        """The distance from the level before; infinite for the first."""
        return np.diff(self.values, prepend=-np.inf)

    def length(self, reach: float) -> float:
        """The period of a grid on which no gap is longer than ``reach``."""
        return float(np.minimum(self.gaps, reach).sum())


class Grid:
    """A periodic grid with a given ``step``, on which gaps are shortened to ``reach``."""

    def __init__(self, levels: Levels, step: float, reach: float, dtype: type) -> None:
        self.step, self.reach, self.dtype = step, reach, dtype
        places = np.minimum(levels.gaps, reach)
        np.cumsum(places, out=places)
        places /= step
        self.size = fft.next_fast_len(int(places[-1]) + 1, real=True)

        first = _cell_openers(places, levels)
        self.starts = levels.starts[first]
        self.stops = levels.stops[np.append(first[1:], len(places)) - 1]
        self.totals = self.stops - self.starts
        copies = levels.stops - levels.starts
        self.values = np.add.reduceat(levels.values * copies, first) / self.totals
        self.places = np.add.reduceat(places * copies, first) / self.totals
        self.to_cells = self._spline(self.places)
        self._from_cells = self.to_cells.T
        self.frequencies: Floats = (2 * np.pi * fft.rfftfreq(self.size)).astype(dtype)
        self.total_spectrum = self.spectrum(self.totals[:, None])

    def spectrum(self, counts: Ints) -> Complexes:
        """The Fourier transform of counts over cells: shape (frequencies, splits)."""
        return np.asarray(fft.rfft(self._from_cells @ counts.astype(self.dtype), axis=0))

    def smooth(self, spectrum: Complexes, widths: Floats, *, read_back: bool) -> Floats:
        """Counts per step under Gaussian kernels, one width for each column of the spectrum.

        ``read_back`` allows for a second spline, from ``to_cells`` or ``to_points``.
        """
        variance = (widths / self.step) ** 2 - SPLINE_VARIANCE * (1 + read_back)
        exponent = np.multiply.outer(self.frequencies**2, (-variance / 2).astype(self.dtype))
        # Denormal numbers, which the far tail would bring, are very slow.
        kernel = np.exp(np.maximum(exponent, -40, out=exponent), out=exponent)
        return np.asarray(fft.irfft(spectrum * kernel, self.size, axis=0, overwrite_x=True))

    def to_points(self, points: Floats) -> sparse.csr_array:
        """The matrix that reads the grid at standardised points, as 0 far from all data."""
        cell = np.searchsorted((self.values[1:] + self.values[:-1]) / 2, points)
        offset = points - self.values[cell]
        near = np.abs(offset) <= self.reach / 2
        return self._spline(self.places[cell] + offset * near / self.step, near)

    def _spline(self, places: Floats, scale: np.ndarray | float = 1.0) -> sparse.csr_array:
        left = np.floor(places)
        t = places - left
        u = 1 - t
        taps = np.array([u**3, 4 - 3 * t * t * (1 + u), 4 - 3 * u * u * (1 + t), t**3]) * scale / 6
        columns = (left.astype(np.int32)[:, None] + np.arange(-1, 3, dtype=np.int32)) % self.size
        pointers = np.arange(0, taps.size + 1, 4, dtype=np.int32)
        return sparse.csr_array(
            (taps.T.astype(self.dtype).ravel(), columns.ravel(), pointers),
            shape=(len(places), self.size),
        )


def _cell_openers(places: Floats, levels: Levels) -> Ints:
    """The first level of each cell. No cell spans a point mass."""
    if len(places) <= _UNMERGED_LEVELS:
        return np.arange(len(places))
    cell = (places * _CELLS_PER_STEP).astype(np.int64)
    opens = (cell[1:] != cell[:-1]) | (levels.starts[1:] != levels.stops[:-1])
    return np.flatnonzero(np.concatenate([[True], opens]))
