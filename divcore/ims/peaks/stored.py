"""The peak list as it is stored, and the model of a measurement that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.ims.mixture import Mixture
from divcore.ims.peaks.background import background_of
from divcore.ims.peaks.grid import Grid, make_grid, without_bursts
from divcore.ims.peaks.shapes import (
    HEIGHT,
    IN_DRIFT,
    IN_RETENTION,
    as_mixture,
    from_mixture,
    surface,
)
from divcore.ims.preprocessing import Signal, prepare
from divcore.ims.provenance import column, provenance, require
from divcore.ims.settings import Settings
from divcore.ims.spectrogram import Spectrogram
from divcore.wording import listed

_AXES = {"retention": IN_RETENTION, "drift": IN_DRIFT}
PARAMETERS = [
    "volume",
    *(f"{axis}_{name}" for axis in _AXES for name in ("offset", "mu", "lambda")),
]
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False, repr=False)
class PeakModel(Spectrogram):
    """Peaks and background over the baseline, in the window that ``provenance`` records."""

    provenance: Mapping[str, object] = field(default_factory=dict)


def parameters(shapes: Floats) -> dict[str, Floats]:
    """Each peak's seven numbers: a volume in counts s ms, and two densities, in s and in ms."""
    one, other = (as_mixture(shapes[:, part]) for part in _AXES.values())
    volume = shapes[:, HEIGHT] / (one.height * other.height)
    values = volume, one.offset, one.mu, one.lam, other.offset, other.mu, other.lam
    return dict(zip(PARAMETERS, values, strict=True))


def is_peak_list(table: pd.DataFrame) -> bool:
    return bool(set(PARAMETERS[1:]) & set(table))


def model_from_list(table: pd.DataFrame, source: Spectrogram, settings: Settings) -> PeakModel:
    """The listed peaks, over the background that the measurement has under them."""
    # Tables of fits know a volume as a weight.
    table = table.rename(columns={"weight": "volume"})
    if missing := [name for name in PARAMETERS if name not in table]:
        raise InputError(f"The peak list lacks {listed(missing)}. Export it again.")
    values = {name: column(table, name) for name in PARAMETERS}
    for name, numbers in values.items():
        if name.endswith("offset"):
            require(np.isfinite(numbers), name, "a number")
        else:
            require(numbers > 0, name, "a number above 0")
    volume, *rest = values.values()
    one, other = (Mixture(np.ones(len(volume)), a, b, c) for a, b, c in (rest[:3], rest[3:]))
    heights = volume * one.height * other.height
    shapes = np.column_stack([heights, from_mixture(one), from_mixture(other)])
    signal = prepare(source, settings)
    grid, _ = without_bursts(make_grid(signal))
    background = background_of(grid, surface(shapes, grid.times, grid.drifts))
    return full_model(signal, grid, shapes, background)


def full_model(signal: Signal, grid: Grid, shapes: Floats, background: Floats) -> PeakModel:
    """The model at every point of the window, from the background on the coarser grid."""
    times, drifts, source = signal.retention_time, signal.drift_time, signal.spectrogram
    # By the spectra's numbers, since their times may repeat.
    starts = np.arange(0, len(times), grid.cell[0])
    middles = (starts + np.append(starts[1:], len(times)) - 1) / 2
    rows = scipy.interpolate.make_interp_spline(middles, background, k=1)
    counts = np.empty((len(times), len(drifts)), dtype=np.float32)
    for part in np.split(np.arange(len(times)), range(_ROWS_AT_ONCE, len(times), _ROWS_AT_ONCE)):
        under = scipy.interpolate.make_interp_spline(grid.drifts, rows(part), axis=1)(drifts)
        counts[part] = under + surface(shapes, times[part], drifts)
    scale, record = source.per_ms("1/K0"), provenance(signal)
    return PeakModel(counts, times, drifts, source.name, "peak model", scale, provenance=record)
