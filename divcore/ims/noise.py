"""A measurement's noise, which is correlated along a spectrum and grows with the signal.

Spectra are recorded one after another, so their noise is independent. A spectrum less the mean
of an earlier and a later one is therefore noise alone, wherever the signal changes slowly.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from divcore.arrays import Bools, Floats
from divcore.ims.spectrogram import WIDTH_PER_SD, Spectrogram

_MOST_ROWS = 96
_LEAST_CELLS = 100
# A shorter run changes too fast to tell noise from signal on a peak. Its noise is taken to grow by
# at most this share of the signal, which is about the steepest growth in the real files.
_LEAST_SPECTRA, _MOST_GROWTH = 24, 0.02
# Noise that stays correlated over a peak's width looks smaller along a spectrum than it is: by up
# to 15% in the real files.
_ALONG_MARGIN = 1.3
# The SD of a standard normal that is cut off at 3.
_TRIMMED_SD = 0.9866


@dataclass(frozen=True, eq=False)
class Noise:
    """The noise's SD at some ``levels`` of signal, before and after smoothing along a slice.

    ``kernel`` is the smoother's SD in points, and ``cells`` the size of the measurement.
    """

    levels: Floats
    sd: Floats
    smoothed_sd: Floats
    kernel: float
    cells: int

    def smooth(self, values: Floats) -> Floats:
        """Smoothed along the last axis. Zeros pad the ends, so the noise is no larger there."""
        return _smooth(values, self.kernel)

    def at(self, level: Floats, *, smoothed: bool = False) -> Floats:
        """The SD at any level. Beyond the highest that was measured, it grows in proportion."""
        sd = np.interp(level, self.levels, self.smoothed_sd if smoothed else self.sd)
        if len(self.levels) == 1:
            return np.asarray(sd)
        return np.asarray(sd * np.maximum(level / self.levels[-1], 1))


def measure_noise(spectrogram: Spectrogram, baseline: Floats, floor: float, along: str) -> Noise:
    """The noise that slices ``along`` an axis have. ``floor`` is a rough SD with no signal."""
    width = spectrogram.peak_points
    # Half as wide as a peak: this keeps 89% of a peak's height, and finds narrower ones too.
    kernel = width / WIDTH_PER_SD / 2
    if len(baseline) >= _LEAST_SPECTRA:
        before, spectra, after = _triples(spectrogram, baseline)
        level = _smooth((before + spectra + after) / 3, kernel)
        gaps = [_across(before, spectra, after), _along(spectra, width)]
    else:
        spectra = spectrogram.intensity[:, spectrogram.gate :] - baseline[:, None]
        roughness = np.median(np.abs(_along(spectra, width)), axis=1)
        spectra = spectra[roughness <= np.median(roughness)]
        level, gaps = _smooth(spectra, kernel), [_along(spectra, width)]
    # Data without noise, such as a model, are still rounded.
    least = 1e-6 * float(np.abs(level).max()) or 1.0
    chosen = _by_level(level, max(floor, least))
    levels = np.array([level[cells].mean() for cells in chosen], dtype=float)
    both = gaps, [_smooth(gap, kernel) for gap in gaps]
    spreads = np.array(
        [[min(trimmed_sd(g[cells]) for g in two) for cells in chosen] for two in both]
    )
    if len(baseline) < _LEAST_SPECTRA:
        spreads = np.minimum(spreads, spreads[:, :1] + _MOST_GROWTH * np.maximum(levels, 0))
    sd, smoothed = np.maximum.accumulate(np.maximum(spreads, least), axis=1)
    if along == "retention":
        # Gaussian smoothing with an SD of one point leaves this much of independent noise.
        kernel, smoothed = 1.0, sd / np.sqrt(2 * np.sqrt(np.pi))
    return Noise(levels, sd, smoothed, kernel, spectrogram.intensity.size)


def _by_level(level: Floats, floor: float) -> list[Bools]:
    """The cells at each doubling of the signal, where there are enough of them."""
    bins = np.log2(np.maximum(level / (2 * floor), 1)).astype(int)
    counts = np.bincount(bins.ravel())
    return [bins == b for b in np.flatnonzero(counts >= min(_LEAST_CELLS, counts.max()))]


def trimmed_sd(values: Floats) -> float:
    """The SD of values around zero, without those beyond 3 SDs."""
    sizes = np.abs(values)
    sd = float(np.quantile(sizes[:: max(len(sizes) // 4000, 1)], 0.6827))
    for _ in range(2):
        sd = float(np.sqrt(np.mean(np.square(sizes[sizes <= 3 * sd])))) / _TRIMMED_SD
    return sd


def _smooth(values: Floats, kernel: float) -> Floats:
    return np.asarray(scipy.ndimage.gaussian_filter1d(values, kernel, mode="constant"))


def _triples(spectrogram: Spectrogram, baseline: Floats) -> tuple[Floats, Floats, Floats]:
    """Spectra from the calmer half of the run, each with an earlier and a later one."""
    count = len(baseline)
    # In a long run they are a few apart, in case the instrument smooths from one to the next.
    lag = min(max(count // 100, 1), 4)
    rows = np.unique(np.linspace(lag, count - 1 - lag, 2 * _MOST_ROWS).astype(int))
    rows = rows + np.array([[-lag], [0], [lag]])
    spectra = spectrogram.intensity[rows, spectrogram.gate :] - baseline[rows, None]
    change = np.abs(spectra[2] - spectra[0]).mean(axis=1)
    before, middle, after = spectra[:, change <= np.median(change)].astype(np.float32)
    return before, middle, after


def _across(before: Floats, middle: Floats, after: Floats) -> Floats:
    """Second differences between spectra, less any change of the whole spectrum's scale."""
    gaps, mean = middle - (before + after) / 2, (before + middle + after) / 3
    gaps, mean = (v - v.mean(axis=1, keepdims=True) for v in (gaps, mean))
    gain = (gaps * mean).sum(axis=1) / np.maximum((mean * mean).sum(axis=1), 1e-30)
    return np.asarray((gaps - gain[:, None] * mean) / np.sqrt(1.5))


def _along(spectra: Floats, lag: int) -> Floats:
    """Second differences within spectra. They stand in where the run changes too fast."""
    sides = np.roll(spectra, lag, axis=1) + np.roll(spectra, -lag, axis=1)
    return np.asarray(_ALONG_MARGIN * (spectra - sides / 2) / np.sqrt(1.5))
