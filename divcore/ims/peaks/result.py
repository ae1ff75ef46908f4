"""The result of ``find_peaks``, and how it reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.ims.peaks.background import background_of
from divcore.ims.peaks.editing import with_peak, without_peak
from divcore.ims.peaks.grid import Grid
from divcore.ims.peaks.shapes import (
    DRIFT,
    HEIGHT,
    IN_DRIFT,
    IN_RETENTION,
    TIME,
    as_mixture,
    surface,
)
from divcore.ims.peaks.starts import on_rip
from divcore.ims.peaks.stored import PARAMETERS, PeakModel, full_model, parameters
from divcore.ims.preprocessing import Signal
from divcore.ims.provenance import provenance
from divcore.results import Result
from divcore.wording import counted, listing, number, percent, span

_SHOWN_ROWS = 10
_NAMED_SPECTRA = 5
# Smoothed signal counts from this many SDs of its noise.
_NOISE_SDS = 3.0
# A close look shows a peak out to this share of its height.
_VIEW_SHARE = 0.003


class PeakBox(NamedTuple):
    """Counts over the background around one peak: the data, all peaks, and that peak alone."""

    number: int
    retention_time: Floats
    drift_time: Floats
    data: Floats
    model: Floats
    own: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Peaks(Result):
    """A measurement's peaks. ``table`` has a row for each, and ``screen`` takes it as a model.

    ``add`` and ``remove`` give a corrected list, in which the other peaks keep their ``numbers``.
    ``disturbed`` has the times of spectra that were left out, and ``unlisted`` counts the bumps
    that were fitted but are no peaks.
    """

    signal: Signal
    grid: Grid
    shapes: Floats
    numbers: tuple[int, ...]
    min_height: float
    drift_cropped: bool = False
    disturbed: tuple[float, ...] = ()
    unlisted: int = 0
    added: tuple[int, ...] = ()
    removed: tuple[int, ...] = ()

    @cached_property
    def fitted(self) -> Floats:
        """The sum of the peaks on the grid."""
        return surface(self.shapes, self.grid.times, self.grid.drifts)

    @cached_property
    def background(self) -> Floats:
        return background_of(self.grid, self.fitted)

    @cached_property
    def residual(self) -> Floats:
        return np.asarray(self.grid.values - self.background - self.fitted)

    @cached_property
    def model(self) -> PeakModel:
        """Peaks and background as a spectrogram of the window, in counts over the baseline."""
        return full_model(self.signal, self.grid, self.shapes, self.background)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Heights are in counts over the background, and widths are at half height.

        ``fit_error`` is the root mean square of the residual in the peak's box, beyond the noise,
        as a share of that of the peak: 0 is a perfect fit.
        """
        shapes, per_ms = self.shapes, self.signal.spectrogram.per_ms
        stored, drift_width = parameters(shapes), as_mixture(shapes[:, IN_DRIFT]).width
        columns = {
            "peak": np.array(self.numbers, dtype=int),
            "retention_time": shapes[:, TIME],
            "inverse_mobility": shapes[:, DRIFT] * per_ms("1/K0"),
            "drift_time": shapes[:, DRIFT],
            "rip_relative": shapes[:, DRIFT] * per_ms("RIP"),
            "height": shapes[:, HEIGHT],
            "volume": stored["volume"],
            "retention_width": as_mixture(shapes[:, IN_RETENTION]).width,
            "inverse_mobility_width": drift_width * per_ms("1/K0"),
            "drift_width": drift_width,
            "fit_error": self._fit_errors(),
            "added": np.isin(self.numbers, self.added),
        }
        return pd.DataFrame(columns | stored | provenance(self.signal))

    @cached_property
    def worst(self) -> pd.DataFrame:
        """The table, with the worst fit first."""
        return self.table.sort_values("fit_error", ascending=False, kind="stable")

    @cached_property
    def _smoothed(self) -> tuple[Floats, Floats, Floats]:
        """The residual, the peaks, and the SD of the noise in both."""
        grid = self.grid
        noise = grid.smoothed_noise(self.background + self.fitted)
        return grid.smooth(self.residual), grid.smooth(self.fitted), noise

    def _fit_errors(self) -> Floats:
        grid, (left, _, noise) = self.grid, self._smoothed
        errors = np.zeros(len(self.shapes))
        for row, shape in enumerate(self.shapes[:, None]):
            box = rows, columns = grid.box(shape)
            own = np.square(surface(shape, grid.times[rows], grid.drifts[columns])).sum()
            errors[row] = max((left[box] ** 2 - noise[box] ** 2).sum(), 0) / max(own, 1e-30)
        return np.sqrt(errors)

    @cached_property
    def unexplained(self) -> float:
        """The residual beyond the noise, as a share of the signal over the background.

        Both are summed without their signs, and off the RIP, where no peak is looked for.
        """
        (left, fitted, noise), off_rip = self._smoothed, ~on_rip(self.grid, self.grid.drifts)
        residual, signal = (
            float(np.maximum(np.abs(part) - _NOISE_SDS * noise, 0)[:, off_rip].sum())
            for part in (left, left + fitted)
        )
        return residual / signal if signal else 0.0

    @property
    def background_share(self) -> float:
        """The share of all the counts over the baseline that the background holds."""
        total = float(self.grid.values.sum())
        return float(np.clip(1 - self.fitted.sum() / total, 0, 1)) if total > 0 else 1.0

    @property
    def reduction(self) -> float:
        """How many of the measurement's counts there are for each number in the peaks' models."""
        return self.signal.spectrogram.intensity.size / max(self.shapes.size, 1)

    def box(self, peak: int) -> PeakBox:
        grid, shape = self.grid, self.shapes[[self._row(peak)]]
        box = rows, columns = grid.box(shape, _VIEW_SHARE)
        axes = grid.times[rows], grid.drifts[columns]
        model = self.fitted[box]
        return PeakBox(peak, *axes, model + self.residual[box], model, surface(shape, *axes))

    def add(self, retention_time: float, inverse_mobility: float) -> "Peaks":
        """The list with a missed peak, fitted near this place together with its neighbours."""
        drift = inverse_mobility / self.signal.spectrogram.per_ms("1/K0")
        shapes = with_peak(self.grid, self.shapes, self.residual, retention_time, drift)
        new = max((0, *self.numbers, *self.removed)) + 1
        return replace(self, shapes=shapes, numbers=(*self.numbers, new), added=(*self.added, new))

    def remove(self, peak: int) -> "Peaks":
        """The list without the peak of this number. Its neighbours are fitted again."""
        shapes = without_peak(self.grid, self.shapes, self._row(peak))
        numbers = tuple(other for other in self.numbers if other != peak)
        return replace(self, shapes=shapes, numbers=numbers, removed=(*self.removed, peak))

    def _row(self, peak: int) -> int:
        if peak not in self.numbers:
            raise InputError(f"There is no peak {peak!r}. Pick one from the column “peak”.")
        return self.numbers.index(peak)

    def describe(self, peak: int) -> str:
        row = self.table.iloc[self._row(peak)]
        return (
            f"Peak {peak}, at {number(row['retention_time'], 3)} s and 1/K0 = "
            f"{row['inverse_mobility']:.3f}, is {number(row['height'])} counts high, with a fit "
            f"error of {row['fit_error']:.0%}."
        )

    def window(self) -> str:
        signal = self.signal
        drift, time = span(*signal.drift_time[[0, -1]]), span(*signal.retention_time[[0, -1]])
        return f"The search covers drift times {drift} ms and retention times {time} s."

    def sentences(self) -> list[str]:
        if not self.numbers:
            return [f"No peak is {self.min_height:g} noise SDs or more above the background."]
        count, stored = len(self.numbers), len(self.numbers) * len(PARAMETERS)
        return [
            f"{counted(count, 'peak')} {'stands' if count == 1 else 'stand'} above the background.",
            f"The model leaves {self.unexplained:.0%} of the signal above it unexplained.",
            f"The list takes {stored:,} numbers, {number(float(f'{self.reduction:.2g}'))} times "
            "fewer than the measurement.",
            "It leaves out the background: the reactant ion peak, its tail and any broad smears, "
            f"with {percent(self.background_share)} of all counts.",
        ]

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        notes = list(self.signal.spectrogram.notes)
        if times := [number(time, 4) for time in self.disturbed]:
            where = f", at {listing(times)} s" if len(times) <= _NAMED_SPECTRA else ""
            notes.append(
                f"Spikes all along the drift axis disturb {len(times):,} of the spectra{where}. "
                "The mean of the two neighbours stands in for each."
            )
        if self.unlisted:
            notes.append(
                f"Not listed: {counted(self.unlisted, 'bump')} with the top at the window's edge "
                "or on the reactant ion peak, or too broad or too narrow for a peak."
            )
        for verb, numbers in (("added", self.added), ("removed", self.removed)):
            if numbers:
                named = listing([str(peak) for peak in numbers])
                notes.append(f"The user {verb} {'peaks' if numbers[1:] else 'peak'} {named}.")
        return tuple(notes)

    def tables(self) -> dict[str, pd.DataFrame]:
        if not self.numbers:
            return {}
        parts = {"Highest peaks": self.table.nlargest(_SHOWN_ROWS, "height")}
        if len(self.numbers) > _SHOWN_ROWS:
            parts["Worst fitted peaks"] = self.worst.head(_SHOWN_ROWS)
        return {title: _readable(rows) for title, rows in parts.items()}


def _readable(rows: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Peak": rows["peak"],
        "At (s)": rows["retention_time"].map("{:.1f}".format),
        "1/K0": rows["inverse_mobility"].map("{:.4f}".format),
        "Height": rows["height"].map(number),
        "Volume": rows["volume"].map(number),
        "Fit error": rows["fit_error"].map("{:.0%}".format),
    }
    return pd.DataFrame(columns)
