"""Find the peaks of a measurement in both dimensions."""

import numpy as np

from divcore.ims.peaks.grid import make_grid, without_bursts
from divcore.ims.peaks.result import Peaks
from divcore.ims.peaks.search import ROUNDS, is_peak, search
from divcore.ims.peaks.shapes import TIME
from divcore.ims.preprocessing import prepare
from divcore.ims.settings import Range, Settings
from divcore.ims.spectrogram import Spectrogram, check_measurement
from divcore.options import Progress, check_between

MIN_HEIGHT = 4.0


def find_peaks(
    spectrogram: Spectrogram,
    *,
    drift: Range | None = None,
    retention: Range | None = None,
    min_height: float = MIN_HEIGHT,
    progress: Progress | None = None,
) -> Peaks:
    """Model each peak as a volume times two shifted inverse Gaussians (Kopczynski et al., 2012).

    All peaks are fitted together with their background, which holds the reactant ion peak (RIP)
    and its tail. Nothing is random.

    Parameters
    ----------
    drift, retention
        (low, high) in ms and in s. By default, the drift times that hold ions, and the whole run.
    min_height
        The least height of a peak, in SDs of the noise at its place.
    progress
        A function called with (done, total).

    Examples
    --------
    >>> from divcore.ims import simulate
    >>> peaks = find_peaks(simulate(rng=1).spectrogram)
    >>> peaks.table["drift_time"].round(1).tolist()
    [19.1, 24.0, 22.3, 29.4, 20.6, 26.2, 32.0]
    """
    check_measurement(spectrogram)
    min_height = check_between(min_height, "min_height", 0, np.inf)
    signal = prepare(spectrogram, Settings(drift=drift, retention=retention))
    grid, disturbed = without_bursts(make_grid(signal))
    rounds = []
    for shapes in search(grid, min_height):
        rounds.append(shapes)
        if progress:
            progress(len(rounds), ROUNDS)
    listed = is_peak(grid, rounds[-1])
    shapes = rounds[-1][listed]
    numbers = tuple(range(1, len(shapes) + 1))
    in_order = shapes[np.argsort(shapes[:, TIME])]
    times = tuple(grid.times[disturbed].tolist())
    cropped, unlisted = drift is not None, int((~listed).sum())
    return Peaks(signal, grid, in_order, numbers, min_height, cropped, times, unlisted)
