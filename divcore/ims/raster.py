"""The data, the fits or their difference over a whole measurement, thinned for a heat map."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.ims.checking import model_curve
from divcore.ims.peaks.result import Peaks
from divcore.ims.result import Screening
from divcore.ims.slices import group_means
from divcore.options import choose

LAYERS = {"Data": "Signal", "Model": "The fits", "Residual": "Data minus model"}
_MOST_CELLS = 300, 400


@dataclass(frozen=True, eq=False)
class Raster:
    """A layer thinned for the browser: counts by retention time (s) and drift time (ms)."""

    layer: str
    about: str
    counts: Floats
    retention_time: Floats
    drift_time: Floats


def raster(result: Screening, layer: str = "Data") -> Raster:
    """One of ``LAYERS``. Each cell keeps the value furthest from zero, so no peak is lost."""
    choose(LAYERS, layer, "layer")
    signal = result.signal
    checks = result.checks if layer != "Data" and result.checks else None
    indices = signal.indices if checks is None else np.array([c.index for c in checks])

    def values(row: int) -> Floats:
        data = signal.cut(int(indices[row]))
        if layer == "Data":
            return data.y
        if checks is None or (model := checks[row].model) is None:
            return np.zeros(len(data.x))
        curve = model_curve(data, model)
        return curve if layer == "Model" else data.y - curve

    most = _MOST_CELLS if signal.along_drift else _MOST_CELLS[::-1]
    groups, starts = _starts(len(indices), most[0]), _starts(len(signal.x), most[1])
    rows = []
    for group in np.split(np.arange(len(indices)), groups[1:]):
        rows.append(_extremes(np.array([values(row) for row in group]), starts))
    across, along = group_means(signal.positions[indices], groups), group_means(signal.x, starts)
    if signal.along_drift:
        return Raster(layer, LAYERS[layer], np.array(rows), across, along)
    return Raster(layer, LAYERS[layer], np.array(rows).T, along, across)


def peak_raster(peaks: Peaks, layer: str = "Data", *, background: bool = False) -> Raster:
    """One of ``LAYERS`` for the model of peaks, with or without its background."""
    about = choose(LAYERS, layer, "layer")
    counts = peaks.residual
    if layer != "Residual":
        counts = peaks.fitted + counts if layer == "Data" else peaks.fitted
        counts = counts + peaks.background if background else counts
        about += " with the background" if background else " over the background"
    return thinned(layer, about, counts, peaks.grid.times, peaks.grid.drifts)


def thinned(
    layer: str,
    about: str,
    counts: Floats,
    times: Floats,
    drifts: Floats,
    most: tuple[int, int] = _MOST_CELLS,
) -> Raster:
    """Any map, in no more than so many rows and columns."""
    groups, starts = _starts(len(times), most[0]), _starts(len(drifts), most[1])
    rows = np.array([_extremes(block, starts) for block in np.split(counts, groups[1:])])
    return Raster(layer, about, rows, group_means(times, groups), group_means(drifts, starts))


def _extremes(block: Floats, starts: Ints) -> Floats:
    """The value furthest from zero in each run of a block's columns."""
    high = np.maximum.reduceat(block.max(axis=0), starts)
    low = np.minimum.reduceat(block.min(axis=0), starts)
    return np.where(-low > high, low, high)


def _starts(count: int, most: int) -> Ints:
    return np.arange(0, count, -(-count // most))
