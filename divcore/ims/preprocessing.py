"""From raw counts to the signal that is fitted: window, baseline and RIP compensation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.errors import InputError
from divcore.ims.noise import Noise, measure_noise
from divcore.ims.settings import Range, Settings
from divcore.ims.slices import DIRECTIONS, Direction, Slice
from divcore.ims.spectrogram import LEAST_POINTS, Spectrogram
from divcore.options import choose

_BASELINE_QUANTILE = 0.1
_RIP_QUANTILE = 0.25
_MARGIN_BLOCKS = 2
# A block holds ions if it ever rises by this share of the RIP's height.
_LEAST_RISE = 0.005
_BROAD_IN_RIP_WIDTHS = 3
_BROAD_SHARE_OF_RUN = 0.2
_MEDIAN_GAP_PER_SD = 0.954


@dataclass(frozen=True, eq=False)
class Signal:
    """A window of a measurement, less its baseline. Floats are made only of the part asked for.

    ``baseline`` has a value for every spectrum of the file, and ``rip`` one for every point:
    zeros without RIP compensation. ``rows`` and ``columns`` are the window.
    """

    spectrogram: Spectrogram
    direction: Direction
    rows: slice
    columns: slice
    baseline: Floats
    rip: Floats
    noise: float

    @property
    def along_drift(self) -> bool:
        return self.direction.name == "drift"

    @property
    def retention_time(self) -> Floats:
        return self.spectrogram.retention_time[self.rows]

    @property
    def drift_time(self) -> Floats:
        return self.spectrogram.drift_time[self.columns]

    @property
    def indices(self) -> Ints:
        """The number of each slice in the file, from 0."""
        across = self.rows if self.along_drift else self.columns
        return np.arange(across.start, across.stop)

    @property
    def positions(self) -> Floats:
        """Where each slice of the file lies on the other axis."""
        source = self.spectrogram
        return source.retention_time if self.along_drift else source.drift_time

    @cached_property
    def x(self) -> Floats:
        """The points of a slice. A repeated retention time moves between its neighbours."""
        x = self.drift_time if self.along_drift else self.retention_time
        distinct, first = np.unique(x, return_index=True)
        if len(distinct) == len(x):
            return x
        end = x[-1] + (x[-1] - x[0]) / len(x)
        return np.interp(np.arange(len(x)), np.append(first, len(x)), np.append(distinct, end))

    @property
    def broad_width(self) -> float:
        """The width past which a component is tailing, and not a compound's peak."""
        if not self.along_drift:
            return _BROAD_SHARE_OF_RUN * float(np.ptp(self.spectrogram.retention_time))
        step = float(np.median(np.diff(self.spectrogram.drift_time)))
        return _BROAD_IN_RIP_WIDTHS * self.spectrogram.rip_points * step

    @cached_property
    def growth(self) -> Noise:
        """The noise at each level of signal, from the whole measurement whatever the window."""
        return measure_noise(self.spectrogram, self.baseline, self.noise, self.direction.name)

    def scale(self, unit: str) -> float:
        """What turns the slices' own axis into a unit of drift. Seconds stay as they are."""
        return self.spectrogram.per_ms(unit) if self.along_drift else 1.0

    def values(self, rows: slice, columns: slice) -> Floats:
        """Part of the measurement over its baseline, with negative values kept."""
        counts = self.spectrogram.intensity[rows, columns]
        return np.asarray(counts - self.baseline[rows, None] - self.rip[columns])

    def part(self, index: int) -> tuple[slice, slice]:
        """The rows and columns of one slice."""
        one = slice(index, index + 1)
        return (one, self.columns) if self.along_drift else (self.rows, one)

    def cut(self, index: int) -> Slice:
        rows, columns = self.part(index)
        y = self.values(rows, columns).ravel()
        return Slice(self.x, y, self.noise, self.growth, self.rip[columns])


def prepare(spectrogram: Spectrogram, settings: Settings) -> Signal:
    """Choose the window, and estimate the baseline and the noise."""
    direction = choose(DIRECTIONS, settings.along, "direction")
    points = len(spectrogram.drift_time)
    size = max(min(spectrogram.rip_points, (points - spectrogram.gate) // LEAST_POINTS), 1)
    blocks, noise = _block_means(spectrogram, size), _noise(spectrogram, size)
    block_noise = noise / np.sqrt(size)
    active = _active_blocks(spectrogram, blocks, block_noise)
    # Some amplifiers undershoot after the RIP, so the floor can be lower within the window.
    baseline = np.minimum(_floor(blocks, block_noise), _floor(blocks[:, active], block_noise))

    stop = points if active.stop == blocks.shape[1] else spectrogram.gate + active.stop * size
    columns = slice(spectrogram.gate + active.start * size, stop)
    if settings.drift is not None:
        columns = _within(spectrogram.drift_time, settings.drift, "drift", "ms")
    rows = slice(0, len(baseline))
    if settings.retention is not None:
        rows = _within(spectrogram.retention_time, settings.retention, "retention", "s")
    rip = np.zeros(points)
    if settings.compensate_rip:
        typical = spectrogram.typical_rows
        over = spectrogram.intensity[typical] - baseline[typical, None]
        rip = np.quantile(over, _RIP_QUANTILE, axis=0)
    signal = Signal(spectrogram, direction, rows, columns, baseline, rip, noise)
    distinct = len(np.unique(signal.drift_time if signal.along_drift else signal.retention_time))
    if distinct < LEAST_POINTS:
        raise InputError(
            f"A {direction.noun} needs at least {LEAST_POINTS} points to be fitted, and the "
            f"{direction.name} range has {distinct}. Widen it."
        )
    return signal


def _within(axis: Floats, limits: Range, option: str, unit: str) -> slice:
    low, high = limits
    inside = np.flatnonzero((axis >= low) & (axis <= high))
    if not len(inside):
        raise InputError(
            f"Nothing lies in the {option} range from {low:g} to {high:g} {unit}. "
            f"The measurement runs from {axis[0]:g} to {axis[-1]:g} {unit}."
        )
    return slice(int(inside[0]), int(inside[-1]) + 1)


def _block_means(spectrogram: Spectrogram, size: int) -> Floats:
    """Every spectrum after the gate, averaged over blocks of ``size`` points."""
    counts = spectrogram.intensity[:, spectrogram.gate :]
    whole = counts[:, : counts.shape[1] // size * size]
    return np.asarray(whole.reshape(len(counts), -1, size).mean(axis=2, dtype=float))


def _floor(blocks: Floats, noise: float) -> Floats:
    """Each spectrum's quiet level: the mean of its lowest blocks and of those within noise."""
    low = np.quantile(blocks, _BASELINE_QUANTILE, axis=1, keepdims=True)
    return np.asarray(np.maximum(blocks, low - noise).mean(axis=1, where=blocks <= low + 3 * noise))


def _noise(spectrogram: Spectrogram, size: int) -> float:
    """The SD of the noise, from the gaps between neighbours along whichever axis is calmer."""
    middle = len(spectrogram.intensity) // 2
    rows = np.unique(np.linspace(0, 2 * middle - 1, 32).astype(int).clip(0))
    counts = spectrogram.intensity[:, spectrogram.gate :]
    # Instruments smooth along the drift axis, so next-door points would understate the noise.
    spectra, lag = counts[rows].astype(float), max(size // 2, 1)
    gaps = [spectra[:, lag:] - spectra[:, :-lag]]
    if middle:
        gaps.append(spectra - counts[np.abs(rows - 1)])
    return min(float(np.median(np.abs(gap))) for gap in gaps) / _MEDIAN_GAP_PER_SD


def _active_blocks(spectrogram: Spectrogram, blocks: Floats, noise: float) -> slice:
    """From the first to the last block that ever rises over the quiet level at its own end."""
    count = blocks.shape[1]
    end = max(count // 10, 1)
    height = float(np.ptp(spectrogram.median_spectrum[spectrogram.gate :]))
    least = max(_LEAST_RISE * height, 7 * noise)
    first, last = (
        np.flatnonzero(_rise(blocks - np.median(quiet, axis=1, keepdims=True)) > least)
        for quiet in (blocks[:, :end], blocks[:, -end:])
    )
    if not len(first) or not len(last) or first[0] > last[-1]:
        return slice(0, count)
    missing = LEAST_POINTS * count / (len(spectrogram.drift_time) - spectrogram.gate)
    margin = max(_MARGIN_BLOCKS, int(np.ceil(missing)))
    return slice(max(int(first[0]) - margin, 0), min(int(last[-1]) + 1 + margin, count))


def _rise(blocks: Floats) -> Floats:
    """Each block's height over the run. One spectrum alone, often a glitch, counts for less."""
    lasting = np.minimum(blocks[1:], blocks[:-1]).max(axis=0, initial=0)
    return np.asarray(np.maximum(lasting, blocks.max(axis=0) / 4))
