"""Fits made elsewhere: a table of mixture parameters, or a matrix of model values."""

from collections.abc import Mapping
from os import PathLike
from pathlib import PurePath

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.errors import InputError
from divcore.ims.checking import Model
from divcore.ims.components import BACKGROUND
from divcore.ims.formats.mea import is_mea
from divcore.ims.formats.standard import is_standard
from divcore.ims.mixture import Mixture
from divcore.ims.peaks.result import Peaks
from divcore.ims.peaks.stored import PeakModel, is_peak_list, model_from_list
from divcore.ims.preprocessing import Signal, prepare
from divcore.ims.provenance import as_fitted, column, own_rows, require
from divcore.ims.reading import read
from divcore.ims.settings import Settings
from divcore.ims.slices import Slice
from divcore.ims.spectrogram import LEAST_POINTS, UNITS, Spectrogram
from divcore.io import load_table
from divcore.io.sources import Source, read_content
from divcore.wording import listed, quoted

Fit = pd.DataFrame | Spectrogram | Peaks | np.ndarray

_SYNONYMS = {"volume": "weight", "pi": "weight", "lam": "lambda", "λ": "lambda", "μ": "mu"}
_SYNONYMS |= {"shift": "offset", "o": "offset", "skew": "skewness"}
_FORMS = ("offset", "mu", "lambda"), ("mean", "sd", "skewness")


def read_fit(source: Source, *, name: str | None = None) -> pd.DataFrame | Spectrogram:
    """Read a table of mixture parameters, or a model matrix in any format that ``read`` takes.

    Examples
    --------
    >>> read_fit(b"spectrum;weight;mean;sd;skewness\\n0;1;16,9;0,2;0,3\\n")["mean"].tolist()
    [16.9]
    """
    data = read_content(source)[:]
    name = name or ("fit" if isinstance(source, bytes) else PurePath(source).name)
    if not (is_mea(data) or is_standard(data)):
        frame = load_table(data, name=name, header=True).frame
        if frame.shape[1] <= LEAST_POINTS or "weight" in _tidied(frame):
            return frame
    return read(data, name=name)


def supplied_models(
    fit: Fit | Source, source: Spectrogram, settings: Settings
) -> tuple[Signal, Settings, Mapping[int, Model], tuple[str, ...]]:
    """The signal and settings that a fit calls for, each slice's model by its number, and notes."""
    notes: tuple[str, ...] = ()
    if isinstance(fit, str | bytes | PathLike):
        fit = read_fit(fit)
    if isinstance(fit, Peaks):
        fit = fit.model
    if isinstance(fit, np.ndarray):
        fit = Spectrogram(fit, source.retention_time, source.drift_time, "the model")
    if isinstance(fit, PeakModel):
        settings, notes = as_fitted(pd.DataFrame([fit.provenance]), source, settings)
    elif isinstance(fit, pd.DataFrame):
        fit = own_rows(_tidied(fit), source)
        made, _ = as_fitted(fit, source, Settings())
        settings, notes = as_fitted(fit, source, settings)
        if is_peak_list(fit):
            fit = model_from_list(fit, source, made)
    elif not isinstance(fit, Spectrogram):
        raise InputError(
            f"Pass a file, a table or a matrix as the model, not {type(fit).__name__}."
        )
    signal = prepare(source, settings)
    if isinstance(fit, Spectrogram):
        return signal, settings, _curves(fit, signal, settings.every), notes
    models = _mixtures(fit, signal)
    _check_window(fit, signal)
    return signal, settings, models, notes


def _check_window(table: pd.DataFrame, signal: Signal) -> None:
    """A table of format 1 has no crop, but its backgrounds are as wide as its window was."""
    if "drift_from" in table or not {"format_version", "kind", "width"} <= set(table):
        return
    widths = (column(table, "width") * _scales(table, signal))[table["kind"] == BACKGROUND]
    grid, direction = Slice(signal.x, signal.x), signal.direction
    if len(widths) and widths.max() < grid.length - 2 * grid.widths.max():
        raise InputError(
            f"The table was fitted in a window of {widths.max():.4g} {direction.unit}, but this "
            f"one spans {grid.length:.4g} {direction.unit}, and divcore 0.1.0 did not store where "
            f"it was. Give the {direction.name} crop that the table was made with."
        )


def _curves(fit: Spectrogram, signal: Signal, every: int) -> dict[int, Model]:
    axes = fit.retention_time, fit.drift_time
    values, (across, along) = (fit.intensity, axes)
    if not signal.along_drift:
        values, (along, across) = fit.intensity.T, axes
    indices = _nearest(signal, across)
    if along[0] > signal.x[-1] or along[-1] < signal.x[0]:
        raise _outside(signal)
    rows = {int(index): row for row, index in enumerate(indices)}
    # Only the slices that are screened are made, since a large measurement has many.
    return {
        index: np.interp(signal.x, along, values[rows[index]], left=0, right=0)
        for index in signal.indices[::every].tolist()
        if index in rows
    }


def _mixtures(table: pd.DataFrame, signal: Signal) -> dict[int, Model]:
    kinds = table.get("kind", pd.Series("", table.index)).astype(str).str.strip().str.lower()
    flat: Bools = (kinds == BACKGROUND).to_numpy()
    scale, grid = _scales(table, signal), Slice(signal.x, signal.x)
    every = _components(table, signal, flat, scale)
    if not ((every.offset < grid.x[-1]) & (every.mode + 3 * every.sd > grid.x[0])).any():
        raise _outside(signal)
    widths = column(table, "width") * scale if "width" in table else np.zeros(len(table))
    floors = flat * every.weight / np.where(widths > 0, widths, grid.length)
    indices = _indices(table, signal)
    order = np.argsort(indices, kind="stable")
    return {
        int(indices[rows[0]]): every.some(rows[~flat[rows]], float(floors[rows].sum()))
        for rows in np.split(order, np.flatnonzero(np.diff(indices[order])) + 1)
    }


def _components(table: pd.DataFrame, signal: Signal, flat: Bools, scale: Floats) -> Mixture:
    """All the table's rows as one mixture. Of a ``flat`` row, only the weight counts."""
    direction = signal.direction
    form = next((form for form in _FORMS if set(form) <= set(table)), None)
    if not form or "weight" not in table or not {direction.key, direction.position} & set(table):
        raise InputError(
            f"A table of fits needs the columns {direction.key} (or {direction.position}) and "
            "weight, with offset, mu and lambda, or with mean, sd and skewness. "
            f"This one has {listed(list(map(str, table)), 8)}."
        )
    weight = column(table, "weight")
    place, size, shape = (np.where(flat, np.nan, column(table, name)) for name in form)
    require(weight >= 0, "weight", "a number from 0 up")
    require(flat | np.isfinite(place), form[0], "a number")
    for name, values in zip(form[1:], (size, shape), strict=True):
        require(flat | (values > 0), name, "a number above 0")
    if form == _FORMS[0]:
        return Mixture(weight, place * scale, size * scale, shape * scale)
    return Mixture.from_moments(weight, place * scale, size * scale, shape)


def _tidied(table: pd.DataFrame) -> pd.DataFrame:
    names = ["_".join(str(name).lower().replace("µ", "μ").split()) for name in table.columns]
    table = table.set_axis([_SYNONYMS.get(name, name) for name in names], axis=1)
    table = table.loc[:, ~table.columns.duplicated()]
    return table if "weight" in table else table.rename(columns={"share": "weight"})


def _scales(table: pd.DataFrame, signal: Signal) -> Floats:
    """What turns each row's lengths into the slices' unit."""
    if "unit" not in table:
        return np.ones(len(table))
    known = {unit: 1 / signal.spectrogram.per_ms(unit) for unit in UNITS}
    known = known if signal.along_drift else {"s": 1.0, "min": 60.0}
    folded = {unit.lower(): scale for unit, scale in known.items()}
    scales = table["unit"].astype(str).str.strip().str.lower().map(folded).to_numpy(dtype=float)
    require(np.isfinite(scales), "unit", f"one of {listed(list(known))}")
    return scales


def _indices(table: pd.DataFrame, signal: Signal) -> Ints:
    """Times come before numbers, which other programs may count from 1."""
    direction, count = signal.direction, len(signal.positions)
    numbers = column(table, direction.key) if direction.key in table else None
    if direction.position in table:
        times = column(table, direction.position)
        require(np.isfinite(times), direction.position, "a number")
        nearest = _nearest(signal, times)
        # Only the numbers can tell two slices of one time apart.
        if numbers is None or not np.isin(numbers, np.arange(count)).all():
            return nearest
        same = signal.positions[numbers.astype(int)] == signal.positions[nearest]
        return np.where(same, numbers.astype(int), nearest)
    assert numbers is not None
    require(np.isin(numbers, np.arange(count)), direction.key, f"from 0 to {count - 1:,}")
    return numbers.astype(int)


def _nearest(signal: Signal, times: Floats) -> Ints:
    """The slice at each time, which may have been rounded."""
    axis, direction = signal.positions, signal.direction
    if np.array_equal(axis, times):
        return np.arange(len(axis))
    nearest = np.searchsorted((axis[1:] + axis[:-1]) / 2, times)
    far = np.abs(axis[nearest] - times) > max(np.diff(axis).max(initial=0) / 2, 1e-3)
    if far.any():
        raise InputError(
            f"The fit has a {direction.noun} at {times[far][0]:g} {direction.position_unit}, but "
            f"{quoted(signal.spectrogram.name)} runs from {axis[0]:g} to {axis[-1]:g}. "
            "Check that they belong together."
        )
    return nearest


def _outside(signal: Signal) -> InputError:
    return InputError(
        f"The whole fit lies outside the window, from {signal.x[0]:.4g} to {signal.x[-1]:.4g} "
        f"{signal.direction.unit}. If a table is in another unit, such as 1/K0, say so in a "
        "column called unit."
    )
