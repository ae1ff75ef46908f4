"""The .mea format of G.A.S.: a text header, a NUL, then 16-bit spectra one after another."""

import re
from collections.abc import Mapping

import numpy as np

from divcore.errors import InputError
from divcore.ims.spectrogram import Spectrogram
from divcore.wording import listed, quoted

_HEADER_BYTES = 2**20
_INSTRUMENT = {
    "Machine type": "Instrument",
    "Firmware version": "Firmware",
    "Drift Gas": "Drift gas",
    "GC Column": "Column",
    "Chunk trigger duration": "Gate opening",
    "Chunk averages": "Averages",
}
# What turns each unit into kHz or ms. A value with no unit is in those.
_KILOHERTZ = {"": 1.0, "Hz": 1e-3, "kHz": 1.0, "MHz": 1e3}
_MILLISECONDS = {"": 1.0, "s": 1e3, "ms": 1.0, "µs": 1e-3, "us": 1e-3}


def is_mea(data: bytes) -> bool:
    return bool(re.search(rb"(?m)^(Chunks? [a-z ]+|ADIO [a-z ]+)=", data[:_HEADER_BYTES]))


def read_mea(data: bytes, name: str) -> Spectrogram:
    end = data.find(b"\0", 0, _HEADER_BYTES)
    if end < 0:
        raise InputError(f"{quoted(name)} is truncated: it ends within its header. Copy it again.")
    pairs = (line.partition("=") for line in data[:end].decode("cp1252", "replace").splitlines())
    header = {key.strip(): value.strip().strip('"') for key, equals, value in pairs if equals}
    spectra, points = (
        int(_number(header, key, name, least=1)) for key in ("Chunks count", "Chunk sample count")
    )
    expected, found = 2 * spectra * points, len(data) - end - 1
    if found != expected:
        cause = "is truncated" if found < expected else "is damaged"
        raise InputError(
            f"{quoted(name)} {cause}: its header announces {spectra:,} spectra of {points:,} "
            f"points ({expected:,} bytes), and {found:,} bytes follow. Copy it again."
        )
    counts = np.frombuffer(data, "<i2", offset=end + 1).reshape(spectra, points)
    # One more sweep passes than is averaged, as the vendor's own export shows.
    sweeps = _number(header, "Chunk averages", name, least=0) + 1
    seconds = sweeps * _quantity(header, "Chunk trigger repetition", name, _MILLISECONDS) / 1000
    instrument = {label: header[key] for key, label in _INSTRUMENT.items() if header.get(key)}
    words = re.split(r"\W+", header.get("Class", "").lower())
    instrument["Polarity"] = "negative" if {"neg", "negative"} & set(words) else "positive"
    return Spectrogram(
        np.require(counts, requirements="A"),
        np.arange(spectra) * seconds,
        np.arange(points) / _quantity(header, "Chunk sample rate", name, _KILOHERTZ),
        name,
        "G.A.S. .mea",
        instrument=instrument,
        header=header,
    )


def _quantity(header: Mapping[str, str], key: str, name: str, units: Mapping[str, float]) -> float:
    """A field such as “150 [kHz]”, in the unit that ``units`` converts to."""
    value = _number(header, key, name)
    unit = re.sub(r"^[\d.]+", "", header[key]).strip("[] \t")
    scales = {known.lower(): scale for known, scale in units.items()}
    if unit.lower() not in scales:
        raise InputError(
            f"The header of {quoted(name)} gives “{key}” in {quoted(unit)}, but it must be in "
            f"one of {listed([known for known in units if known])}. Export the measurement again."
        )
    return value * scales[unit.lower()]


def _number(header: Mapping[str, str], key: str, name: str, least: float = 1e-9) -> float:
    match = re.match(r"\d{1,12}(\.\d*)?(?!\S)", header.get(key, "").replace("[", " ["))
    if not match or float(match[0]) < least:
        found = f"gives {quoted(header[key])} for" if key in header else "lacks"
        raise InputError(
            f"The header of {quoted(name)} {found} “{key}”, so its spectra cannot be placed. "
            "Export the measurement again."
        )
    return float(match[0])
