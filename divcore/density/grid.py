"""An even grid under the pooled sample, on which kernel sums are products of spectra.

Gaps that no kernel can cross are shortened, which changes no integral and keeps the grid small
under outliers and heavy tails. Neighbouring values merge into cells far narrower than a step,
and a cubic B-spline spreads each cell over four grid points. That adds ``SPLINE_VARIANCE``
wherever the cell lies, so taking it off the kernel's variance undoes the binning.
"""

from functools import cached_property

import numpy as np
from scipy import fft, sparse

from divcore.arrays import Complexes, Floats, Ints
from divcore.density.pooled import Pooled

SPLINE_VARIANCE = 1 / 3
# Steps in the narrowest kernel, and cells in a step. The second is no whole number, so that
# rounded data never fall on the border of two cells.
_STEPS_PER_WIDTH, _CELLS_PER_STEP = 2, 2 * np.pi
# For the shuffles of large samples, where each cell costs a random draw.
_ROUGH_CELLS_PER_STEP = np.pi / 2
_UNMERGED_VALUES = 256
# Densities further apart in height than this could overflow single precision.
_MOST_ZOOM = 1e9


class Stretches:
    """The continuous values, cut wherever a gap is longer than ``reach``. Lengths are standardised.

    Laid end to end, each after a gap of ``reach``, they make one period of a grid.
    """

    def __init__(self, pooled: Pooled, reach: float) -> None:
        self.pooled, self.reach = pooled, reach
        values = pooled.continuous
        self.firsts = np.append(0, values.after_gaps(reach * pooled.scale))
        self.origins = values[self.firsts]
        self.lengths = (
            values[np.append(self.firsts[1:], len(values)) - 1] - self.origins
        ) / pooled.scale
        ends = np.cumsum(self.lengths + reach)
        self.offsets, self.period = ends - self.lengths, float(ends[-1])

    def points(self, narrowest: float) -> float:
        """About how many points a grid needs for kernels from this width up."""
        return _STEPS_PER_WIDTH * self.period / narrowest

    def place(self, values: Floats) -> Floats:
        """How far along the period some values lie, given in the user's units."""
        stretch = self.origins.searchsorted(values, side="right") - 1
        along = (values - self.origins[stretch]) / self.pooled.scale
        return np.asarray(self.offsets[stretch] + along)

    def cells(self, width: float) -> Ints:
        """Edges that cut the continuous values into cells no wider than ``width``."""
        pooled, values = self.pooled, self.pooled.continuous
        if len(values) <= _UNMERGED_VALUES:
            cuts = values.edges
        else:
            counts = (self.lengths / width).astype(int) + 1
            index = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
            cuts = values.searchsorted(
                np.repeat(self.origins, counts) + index * width * pooled.scale
            )
        atoms = values.searchsorted(pooled.levels[pooled.is_atom])
        edges = np.sort(np.concatenate([[0, len(values)], cuts, atoms]), kind="stable")
        return edges[np.diff(edges, prepend=-1) > 0]


class Grid:
    """A periodic grid for kernels from the ``narrowest`` width up, and the cells of values on it.

    Cell k holds the ``totals[k]`` pooled values from position ``starts[k]``. Their mean is
    ``means[k]``, or ``values[k]`` once standardised, and lies ``places[k]`` steps along the grid.
    """

    def __init__(self, stretches: Stretches, narrowest: float, dtype: type, *, rough: bool) -> None:
        pooled = stretches.pooled
        self.stretches, self.narrowest, self.dtype = stretches, narrowest, dtype
        self.step = step = narrowest / _STEPS_PER_WIDTH
        self.size = fft.next_fast_len(int(stretches.period / step) + 1, real=True)

        edges = stretches.cells(step / (_ROUGH_CELLS_PER_STEP if rough else _CELLS_PER_STEP))
        firsts, self.totals = edges[:-1], np.diff(edges)
        lowest = pooled.continuous[firsts]
        self.starts = pooled.runs.searchsorted(lowest) if pooled.is_atom.any() else firsts
        self.stops = self.starts + self.totals
        self.means = pooled.continuous.means(edges)
        self.values = pooled.standardise(self.means)
        self.places = stretches.place(self.means) / step

        self.to_cells = self.spline(self.places)
        self._from_cells = self.to_cells.T
        self.frequencies: Floats = (2 * np.pi * fft.rfftfreq(self.size)).astype(dtype)
        self.total_spectrum = self.spectrum(self.totals[:, None])

    def spectrum(self, counts: Ints) -> Complexes:
        """The Fourier transform of counts over cells: shape (frequencies, splits)."""
        return np.asarray(fft.rfft(self._from_cells @ counts.astype(self.dtype), axis=0))

    def smooth(
        self, spectrum: Complexes, widths: Floats, mass: Floats, *, read_back: bool
    ) -> Floats:
        """Counts per step, times ``mass``, under a Gaussian kernel for each column of the spectrum.

        ``read_back`` allows for a second spline, which reads the grid between its points.
        """
        variance = (widths / self.step) ** 2 - SPLINE_VARIANCE * (1 + read_back)
        exponent = np.dot(self.frequencies[:, None] ** 2, (-variance[None] / 2).astype(self.dtype))
        # Denormal numbers, which the far tail would bring, are very slow.
        kernel = np.exp(exponent.clip(-40, 0, out=exponent), out=exponent)
        kernel *= mass.astype(self.dtype)
        return np.asarray(fft.irfft(spectrum * kernel, self.size, axis=0, overwrite_x=True))

    def to_points(self, points: Floats) -> sparse.csr_array:
        """The matrix that reads the grid at standardised points, as 0 far from all data."""
        cell = np.searchsorted((self.values[1:] + self.values[:-1]) / 2, points)
        offset = points - self.values[cell]
        near = np.abs(offset) <= self.stretches.reach / 2
        return self.spline(self.places[cell] + offset * near / self.step, near)

    def spline(self, places: Floats, scale: np.ndarray | float = 1.0) -> sparse.csr_array:
        """The matrix that reads the grid at places, in steps, and multiplies by ``scale``."""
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


class Overlay:
    """Reads a coarse grid at the points and the cells of one that is ``zoom`` times finer.

    ``uncovered`` is the share of each coarse step that lies in the fine grid's shortened gaps.
    """

    def __init__(self, fine: Grid, coarse: Grid) -> None:
        self._fine, self._coarse = fine, coarse
        self.zoom = min(coarse.step / fine.step, _MOST_ZOOM)
        short = fine.stretches
        half = short.reach / 2
        # Each point belongs to the nearest stretch, and the first few wrap round to the last.
        along = (np.arange(fine.size) * fine.step - half) % (fine.size * fine.step) + half
        stretch = np.maximum(short.offsets.searchsorted(along + half, side="right") - 1, 0)
        along -= short.offsets[stretch]
        near = along <= short.lengths[stretch] + half
        places = coarse.stretches.place(short.origins)[stretch] + along
        self.to_points = coarse.spline(places / coarse.step, near)
        left = 1 - self.to_points.sum(axis=0) / self.zoom
        left[left < 0.01] = 0
        # The spline has blurred the shares, and a second difference undoes that.
        blur = np.roll(left, 1) - 2 * left + np.roll(left, -1)
        self.uncovered: Floats = left - blur * (SPLINE_VARIANCE / 2)

    @cached_property
    def to_cells(self) -> sparse.csr_array:
        coarse = self._coarse
        return coarse.spline(coarse.stretches.place(self._fine.means) / coarse.step)
