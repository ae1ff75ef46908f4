"""The window of a measurement, averaged into cells that are still small beside a peak."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy

from divcore.arrays import Floats, Ints
from divcore.errors import InputError
from divcore.ims.noise import Noise
from divcore.ims.peaks.shapes import IN_DRIFT, IN_RETENTION, profiles
from divcore.ims.preprocessing import Signal
from divcore.ims.slices import group_means
from divcore.ims.spectrogram import WIDTH_PER_SD

# Averaging over a sixth of a peak's width makes it under 1% wider.
_CELLS_IN_A_WIDTH = 6
_MOST_ROWS = 2500
LEAST_SPECTRA = 8
# A peak's box holds the cells where both its profiles are over this share of their tops.
_BOX_SHARE = 0.05
# A spectrum is disturbed if this share of it, in this many places, towers over those on both sides.
_DISTURBED_SHARE, _DISTURBED_PLACES = 0.05, 5


@dataclass(frozen=True, eq=False)
class Grid:
    """Counts over the baseline, by retention time (s) and drift time (ms).

    ``highest`` is the largest count in each cell, and ``cell`` the number of counts in it.
    ``gain`` is the RIP's height in each row as a share of its usual one, ``rip`` its drift time if
    there is one, and ``width`` the usual full width of a peak at half its height, in ms.
    """

    times: Floats
    drifts: Floats
    values: Floats
    highest: Floats
    cell: tuple[int, int]
    gain: Floats
    rip: float | None
    width: float
    noise: Noise

    @property
    def sd(self) -> float:
        """The SD of a usual peak in drift."""
        return self.width / WIDTH_PER_SD

    @property
    def steps(self) -> tuple[float, float]:
        rows, columns = self.values.shape
        return float(np.ptp(self.times)) / (rows - 1), float(np.ptp(self.drifts)) / (columns - 1)

    def nearest(self, times: Floats, drifts: Floats) -> tuple[Ints, Ints]:
        """The row and column of each place."""
        row, column = (
            np.searchsorted((axis[1:] + axis[:-1]) / 2, places)
            for axis, places in ((self.times, times), (self.drifts, drifts))
        )
        return row, column

    def cell_noise(self, level: Floats) -> Floats:
        """The SD that independent cells would need, to disturb a peak as much as the noise does."""
        points = 2 * np.sqrt(np.pi) * self.noise.kernel
        return np.asarray(
            self.noise.at(level, smoothed=True) * np.sqrt(points / np.prod(self.cell))
        )

    def smooth(self, values: Floats, mode: Literal["constant", "nearest"] = "constant") -> Floats:
        """A map smoothed over part of a peak."""
        return np.asarray(scipy.ndimage.gaussian_filter(values, self._smoother, mode=mode))

    def smoothed_noise(self, level: Floats) -> Floats:
        """The SD of the noise that ``smooth`` leaves."""
        return np.asarray(self.cell_noise(level) / np.sqrt(4 * np.pi * np.prod(self._smoother)))

    @property
    def _smoother(self) -> tuple[float, float]:
        return 1.0, 0.5 * self.sd / self.steps[1]

    def box(self, peaks: Floats, share: float = _BOX_SHARE) -> tuple[slice, slice]:
        """The rows and columns that some peaks cover together."""
        curves = (
            profiles(self.times, peaks[:, IN_RETENTION]),
            profiles(self.drifts, peaks[:, IN_DRIFT]),
        )
        rows, columns = (np.flatnonzero(c.max(axis=0) >= share * c.max()) for c in curves)
        return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def without_bursts(grid: Grid) -> tuple[Grid, Ints]:
    """The grid with each row that interference hit replaced by its neighbours' mean; those rows."""
    padded = np.pad(grid.values, ((1, 1), (0, 0)), mode="reflect")
    sides = np.maximum(np.maximum(padded[:-2], padded[2:]), 0)
    towers = grid.values - sides > np.maximum(8 * grid.noise.at(sides), sides)
    places = (towers[:, 1:] & ~towers[:, :-1]).sum(axis=1)
    rows = np.flatnonzero((towers.mean(axis=1) > _DISTURBED_SHARE) & (places >= _DISTURBED_PLACES))
    values, gain = grid.values.copy(), np.pad(grid.gain, 1, mode="reflect")
    values[rows] = (padded[rows] + padded[rows + 2]) / 2
    gain[rows + 1] = (gain[rows] + gain[rows + 2]) / 2
    return replace(grid, values=values, gain=gain[1:-1]), rows


def make_grid(signal: Signal) -> Grid:
    source, spectra = signal.spectrogram, len(np.unique(signal.retention_time))
    if spectra < LEAST_SPECTRA:
        raise InputError(
            f"Peaks in two dimensions need at least {LEAST_SPECTRA} spectra, and there are only "
            f"{spectra}. Widen the retention range, or fit single spectra."
        )
    counts, baseline = source.intensity[signal.rows, signal.columns], signal.baseline[signal.rows]
    narrowest = min(source.peak_points // _CELLS_IN_A_WIDTH, counts.shape[1] // 16)
    cell = -(-len(counts) // _MOST_ROWS), max(narrowest, 1)
    rows, columns = (np.arange(0, n, size) for n, size in zip(counts.shape, cell, strict=True))
    # A row at a time, since floats of a whole large file would take a gigabyte.
    values, highest = np.empty((2, len(rows), len(columns)))
    for row, start in enumerate(rows):
        part = counts[start : start + cell[0]] - baseline[start : start + cell[0], None]
        values[row] = group_means(part.mean(axis=0), columns)
        highest[row] = np.maximum.reduceat(part.max(axis=0), columns)
    times, drifts = (
        group_means(signal.retention_time, rows),
        group_means(signal.drift_time, columns),
    )
    width = source.peak_points * float(np.median(np.diff(source.drift_time)))
    rip = source.rip_time if source.has_rip else None
    gain = group_means(_gain(signal), rows)
    return Grid(times, drifts, values, highest, cell, gain, rip, width, signal.growth)


def _gain(signal: Signal) -> Floats:
    """From the whole measurement, since the window may leave the RIP out."""
    source = signal.spectrogram
    if not source.has_rip:
        return np.ones(len(signal.retention_time))
    reach = source.rip_points // 4
    top = slice(max(source.rip_index - reach, 0), source.rip_index + reach + 1)
    heights = signal.values(slice(None), top).mean(axis=1)
    return np.asarray(heights[signal.rows] / max(np.quantile(heights, 0.75), signal.noise, 1e-30))
