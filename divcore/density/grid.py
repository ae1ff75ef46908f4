"""An even grid under the pooled sample, on which kernel sums are products of spectra.

Gaps that no kernel can cross are shortened, which changes no integral and keeps the grid small
under outliers and heavy tails. Neighbouring values merge into cells far narrower than a step,
and a cubic B-spline spreads each cell over four grid points. That adds ``SPLINE_VARIANCE``
wherever the cell lies, so taking it off the kernel's variance undoes the binning.
"""

import numpy as np
from scipy import fft, sparse

from divcore.arrays import Complexes, Floats, Ints
from divcore.density.pooled import Pooled

SPLINE_VARIANCE = 1 / 3
# The narrowest kernel that a grid can carry, in steps.
STEPS_PER_WIDTH = 2
# Not a whole number, so that rounded data never fall exactly on the border of two cells.
_CELLS_PER_STEP = 2 * np.pi
_UNMERGED_VALUES = 256


class Stretches:
    """The continuous values, cut wherever a gap is longer than ``reach``. Lengths are standardised.

    Laid end to end, each after a gap of ``reach``, they make one period of a grid.
    """

    def __init__(self, pooled: Pooled, reach: float) -> None:
        self.pooled, self.reach = pooled, reach
        values = pooled.continuous
        self.firsts = np.append(0, np.flatnonzero(pooled.gaps > reach * pooled.scale) + 1)
        self.origins = values[self.firsts]
        self.lengths = (
            values[np.append(self.firsts[1:], len(values)) - 1] - self.origins
        ) / pooled.scale
        ends = np.cumsum(self.lengths + reach)
        self.offsets, self.period = ends - self.lengths, float(ends[-1])

    def cells(self, width: float) -> Ints:
        """Edges that cut the continuous values into cells no wider than ``width``."""
        pooled, values = self.pooled, self.pooled.continuous
        if len(values) <= _UNMERGED_VALUES:
            cuts = np.flatnonzero(pooled.gaps) + 1
        else:
            counts = (self.lengths / width).astype(int) + 1
            index = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
            cuts = values.searchsorted(
                np.repeat(self.origins, counts) + index * width * pooled.scale
            )
        atoms = values.searchsorted(pooled.levels[pooled.is_atom])
        return np.unique(np.concatenate([[0, len(values)], cuts, atoms]))


class Grid:
    """A periodic grid with a given ``step``, and the cells of values on it.

    Cell k holds the ``totals[k]`` pooled values from position ``starts[k]``. Their mean is
    ``values[k]``, standardised, which lies ``places[k]`` steps along the grid.
    """

    def __init__(self, stretches: Stretches, step: float, dtype: type) -> None:
        pooled = stretches.pooled
        self.step, self.reach, self.dtype = step, stretches.reach, dtype
        self.size = fft.next_fast_len(int(stretches.period / step) + 1, real=True)

        edges = stretches.cells(step / _CELLS_PER_STEP)
        firsts, self.totals = edges[:-1], np.diff(edges)
        lowest, highest = pooled.continuous[firsts], pooled.continuous[edges[1:] - 1]
        self.starts = pooled.values.searchsorted(lowest)
        self.stops = self.starts + self.totals
        means = np.clip(np.add.reduceat(pooled.continuous, firsts) / self.totals, lowest, highest)
        self.values = pooled.standardise(means)
        stretch = stretches.firsts.searchsorted(firsts, side="right") - 1
        along = (means - stretches.origins[stretch]) / pooled.scale
        self.places = (stretches.offsets[stretch] + along) / step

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
