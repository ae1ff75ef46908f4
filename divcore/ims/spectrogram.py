"""A measurement: one spectrum for each retention time."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.options import choose
from divcore.results import Result
from divcore.wording import number

Counts = NDArray[np.integer[Any] | np.floating[Any]]

# The axis title for each unit of drift.
UNITS = {"1/K0": "1/K0 (Vs/cm²)", "ms": "Drift time (ms)", "RIP": "Drift time relative to the RIP"}
# The reduced mobility K0 of the reactant ions in cm²/Vs, as the instruments' software takes it.
_POSITIVE_MOBILITY, _NEGATIVE_MOBILITY = 2.06, 2.22
LEAST_POINTS = 16
# A Gaussian's full width at half its height.
WIDTH_PER_SD = 2.3548
_TYPICAL_SPECTRA = 512
# The gate's switching rings into the start of a spectrum, long before any ion can arrive.
_GATE_MS, _GATE_SHARE = 2.0, 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Spectrogram(Result):
    """An ion mobility measurement.

    Attributes
    ----------
    intensity
        Spectra by points, with the signal positive. Whole counts stay in their narrow type.
    retention_time, drift_time
        The axes, in seconds and in milliseconds.
    mobility_per_ms
        1/K0 for each millisecond of drift, if the file gives it.
    instrument
        Header fields known to describe only the instrument. Exports show these.
    header
        The whole header. It can name an operator or a patient, so exports leave it out.

    Examples
    --------
    >>> drift = np.linspace(5, 15, 101)
    >>> Spectrogram(np.exp(-((drift - 8) ** 2))[None], np.zeros(1), drift).rip_time
    8.0
    """

    intensity: Counts
    retention_time: Floats
    drift_time: Floats
    name: str = "measurement"
    kind: str = "array"
    mobility_per_ms: float | None = None
    instrument: Mapping[str, str] = field(default_factory=dict)
    header: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for field_name in ("intensity", "retention_time", "drift_time"):
            object.__setattr__(self, field_name, self._numbers(field_name))
        shape = len(self.retention_time), len(self.drift_time)
        if self.intensity.shape != shape:
            raise InputError(
                f"“{self.name}” has intensities of shape {self.intensity.shape}, but "
                f"{shape[0]:,} retention times and {shape[1]:,} drift times. A spectrum is a row."
            )
        if shape[0] < 1 or shape[1] < LEAST_POINTS:
            raise InputError(
                f"“{self.name}” has {shape[0]:,} spectra of {shape[1]:,} points. "
                f"It needs at least one spectrum of {LEAST_POINTS} points."
            )
        if self.intensity.dtype.kind == "f" and not np.isfinite(self.intensity).all():
            raise InputError(f"“{self.name}” has missing or infinite intensities. Fill them in.")
        if not (np.diff(self.drift_time) > 0).all() or not 0 < self.drift_time[-1] < np.inf:
            raise InputError(f"The drift times of “{self.name}” must rise, and end above zero.")
        if not np.isfinite(self.retention_time).all() or (np.diff(self.retention_time) < 0).any():
            raise InputError(f"The retention times of “{self.name}” must be numbers that rise.")

    def _numbers(self, field_name: str) -> Counts:
        """A field as an array, from a list or a DataFrame too. Whole counts keep their type."""
        given, is_axis = getattr(self, field_name), field_name != "intensity"
        try:
            values = np.asarray(given)
            values = values.astype(float) if is_axis or values.dtype.kind not in "iuf" else values
        except (TypeError, ValueError):
            raise InputError(f"{field_name} of “{self.name}” must hold only numbers.") from None
        return values.ravel() if is_axis else values

    @property
    def gate(self) -> int:
        """The first point after the gate artefact."""
        end = min(_GATE_MS, _GATE_SHARE * self.drift_time[-1])
        return int(min(np.searchsorted(self.drift_time, end), len(self.drift_time) - LEAST_POINTS))

    @property
    def typical_rows(self) -> slice:
        """Enough evenly spaced spectra to stand for all of them."""
        return slice(None, None, max(len(self.intensity) // _TYPICAL_SPECTRA, 1))

    @cached_property
    def median_spectrum(self) -> Floats:
        return np.asarray(np.median(self.intensity[self.typical_rows], axis=0), dtype=float)

    @property
    def rip_index(self) -> int:
        """The point of the reactant ion peak (RIP): the top of the median spectrum."""
        # The other axes are scaled by its drift time, so that must be above zero.
        first = max(self.gate, int(np.searchsorted(self.drift_time, 0, "right")))
        return first + int(self.median_spectrum[first:].argmax())

    @property
    def rip_time(self) -> float:
        return float(self.drift_time[self.rip_index])

    @cached_property
    def rip_points(self) -> int:
        """The RIP's full width at half its height, in points."""
        return _width(self.median_spectrum[self.gate :], self.rip_index - self.gate)

    @cached_property
    def has_rip(self) -> bool:
        """Whether the median spectrum has a top that stands clear of a single spectrum's noise."""
        spectrum = self.median_spectrum[self.gate :]
        gaps = self.intensity[self.typical_rows, self.gate :: 8] - spectrum[::8]
        return bool(spectrum.max() - np.median(spectrum) > 8 * np.median(np.abs(gaps)))

    @cached_property
    def peak_points(self) -> int:
        """The usual width of a peak in points: the RIP's or, without one, the highest peak's."""
        if self.has_rip:
            return self.rip_points
        counts = self.intensity[:, self.gate :]
        spectrum = counts[counts.max(axis=1).argmax()].astype(float)
        return _width(spectrum, int(spectrum.argmax()))

    @cached_property
    def fingerprint(self) -> str:
        """Tells this measurement's counts from another's, whatever the file's name or format."""
        sample = self.intensity[self.typical_rows, ::8].astype("<f4") + 0  # -0.0 becomes 0.0
        return f"ims-{zlib.crc32(sample.tobytes()):08x}"

    @property
    def negative(self) -> bool:
        """Whether the instrument measured negative ions."""
        return self.instrument.get("Polarity", "").lower().startswith("neg")

    def per_ms(self, unit: str) -> float:
        """What turns milliseconds of drift into a unit from ``UNITS``.

        A file with no 1/K0 axis gets the one that puts the RIP at the reactant ions' mobility.
        """
        mobility = _NEGATIVE_MOBILITY if self.negative else _POSITIVE_MOBILITY
        relative = 1 / self.rip_time
        scales = {"1/K0": self.mobility_per_ms or relative / mobility, "ms": 1.0, "RIP": relative}
        return choose(scales, unit, "unit")

    @property
    def inverse_mobility(self) -> Floats:
        """The drift axis as 1/K0, in Vs/cm²."""
        return self.drift_time * self.per_ms("1/K0")

    def sentences(self) -> list[str]:
        spectra, points = self.intensity.shape
        first, last = (number(time, 4) for time in self.retention_time[[0, -1]])
        held = f"{spectra:,} spectra of {points:,} points, from {first} to {last} s"
        if spectra == 1:
            held = f"one spectrum of {points:,} points, at {first} s"
        return [
            f"“{self.name}” ({self.kind}) has {held}.",
            f"The reactant ion peak (RIP) is at {number(self.rip_time, 4)} ms.",
        ]


def check_measurement(given: object) -> None:
    if not isinstance(given, Spectrogram):
        raise InputError(f"Pass the result of ims.read, not a {type(given).__name__}.")


def _width(spectrum: Floats, top: int) -> int:
    """The full width at half height of the peak at a point, in points."""
    half = (spectrum[top] + np.quantile(spectrum, 0.1)) / 2
    under = np.flatnonzero(np.concatenate([[True], spectrum <= half, [True]])) - 1
    after = np.searchsorted(under, top)
    return int(max(under[after], top + 1) - under[after - 1] - 1)
