"""Where to start peaks: at the maxima that the eye would see, and at shoulders of known peaks."""

import numpy as np
import scipy

from divcore.arrays import Bools, Floats
from divcore.ims.peaks.fitting import USUAL_SKEWNESS, bounds
from divcore.ims.peaks.grid import Grid
from divcore.ims.peaks.shapes import HEIGHT, IN_DRIFT, IN_RETENTION, profiles
from divcore.ims.spectrogram import WIDTH_PER_SD

# A start may be this much lower than a peak must be: smoothing and the background lower it.
_START_SHARE = 0.5
# A bump's least height in SDs of the smoothed noise, and the least dip between two maxima, in
# those SDs and as a share of the lower one.
_LEAST_BUMP, _LEAST_DIP, _DIP_SHARE = 4.5, 3.5, 0.1
# A fitted peak takes up most of a hidden neighbour, and may leave only this share of itself.
_SHOULDER_SHARE = 0.02
# Nearer to the RIP than this many widths, a peak cannot be told from a change of the RIP.
_RIP_WIDTHS = 0.75


def maxima(grid: Grid, level: Floats, model: Floats, min_height: float) -> Floats:
    """A start at each prominent maximum over the background that the model lacks, highest first."""
    seen, known = grid.smooth(grid.values - level), grid.smooth(model)
    noise, left = grid.smoothed_noise(level + model), seen - known
    least = np.maximum(_START_SHARE * min_height * grid.noise.at(level), _LEAST_BUMP * noise)
    dips = np.maximum(_LEAST_DIP * noise, _DIP_SHARE * seen)
    starts = [
        start_at(grid, left, row, column)
        for row, column in _tops(grid, seen, left > np.maximum(least, known))
        if _is_prominent(grid, seen, row, column, dips[row, column])
    ]
    return np.reshape(starts, (-1, 7))


def shoulders(grid: Grid, level: Floats, model: Floats, peaks: Floats) -> dict[int, Floats]:
    """For each peak that has any, a start at the highest bump that it leaves over."""
    left = grid.smooth(grid.values - level - model)
    least = np.maximum(_LEAST_BUMP * grid.smoothed_noise(level + model), _SHOULDER_SHARE * model)
    starts: dict[int, Floats] = {}
    in_time = profiles(grid.times, peaks[:, IN_RETENTION])
    in_drift = profiles(grid.drifts, peaks[:, IN_DRIFT])
    for row, column in _tops(grid, left, left > least):
        shares = in_time[:, row] * in_drift[:, column]
        owner = int((shares * peaks[:, HEIGHT]).argmax())
        if shares[owner] > 1e-3 and owner not in starts:
            starts[owner] = start_at(grid, left, row, column)
    return starts


def on_rip(grid: Grid, drifts: Floats) -> Bools:
    if grid.rip is None:
        return np.zeros(len(drifts), dtype=bool)
    return np.asarray(np.abs(drifts - grid.rip) < _RIP_WIDTHS * grid.width)


def start_at(grid: Grid, bumps: Floats, row: int, column: int) -> Floats:
    """A peak as high and as wide as the bump at a cell."""
    widths = np.array([_width(bumps[:, column], row), _width(bumps[row], column)])
    sds = widths * grid.steps / WIDTH_PER_SD
    in_retention = grid.times[row], np.log(sds[0]), USUAL_SKEWNESS[0]
    in_drift = grid.drifts[column], np.log(min(sds[1], 1.5 * grid.sd)), USUAL_SKEWNESS[1]
    return np.asarray(np.clip([bumps[row, column], *in_retention, *in_drift], *bounds(grid)))


def _width(curve: Floats, top: int) -> float:
    """The width in cells at half height. A neighbour may lengthen one side, so that is capped."""
    low = curve <= curve[top] / 2
    short, long = sorted(int(np.append(side, True).argmax()) for side in (low[top::-1], low[top:]))
    return max(short + min(long, 2 * short) - 1, 1)


def _tops(grid: Grid, values: Floats, allowed: Bools) -> list[tuple[int, int]]:
    """The allowed cells that are higher than all around them, the highest first."""
    tops = (
        allowed & (values == scipy.ndimage.maximum_filter(values, 3)) & ~on_rip(grid, grid.drifts)
    )
    return [(row, column) for row, column in np.argwhere(tops)[np.argsort(-values[tops])].tolist()]


def _is_prominent(grid: Grid, values: Floats, row: int, column: int, dip: float) -> bool:
    """Whether every path to higher ground, within a few widths in drift, first falls by ``dip``."""
    reach = int(3 * grid.width / grid.steps[1])
    first = max(column - reach, 0)
    near, top = values[:, first : column + reach + 1], values[row, column]
    regions, _ = scipy.ndimage.label(near > top - dip)
    return bool(near[regions == regions[row, column - first]].max() <= top)
