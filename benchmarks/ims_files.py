"""A measurement written in each IMS format, for the benchmarks and the tests."""

from collections.abc import Iterable

import numpy as np

from divcore.ims import Spectrogram

OPERATOR, PATIENT = "OPERATOR-7", "PATIENT-42"


def standard_csv(measurement: Spectrogram, dialect: str = "vocan") -> bytes:
    """With the signal negative and one point too many announced, as the instruments write it."""
    spectra, points = measurement.intensity.shape
    vocan = dialect == "vocan"
    header = {
        "data_type" if vocan else "data type": "IMS raw data",
        "sample_id" if vocan else "sample ID": PATIENT,
        "operator": OPERATOR,
        "polarity": "positive",
        "grid_opening_time" if vocan else "grid opening time / us": 300,
        "number_of_data_points_per_spectra" if vocan else "no. of data points per spectra": points
        + 1,
        "number_of_spectra" if vocan else "no. of spectra": spectra,
    }
    comma, padding = (", ", "") if vocan else (",", "," * (spectra - 1))
    lines = [f"#,{key},{value}{padding}" for key, value in header.items()] + ["#"]
    lines.append(_joined(comma, ["\\   " if vocan else "\\", "tR", *measurement.retention_time]))
    lines.append(_joined(comma, ["1/K0", "tDcorr.\\SNr", *range(spectra)]))
    axes = zip(measurement.inverse_mobility, measurement.drift_time, strict=True)
    for (mobility, drift), counts in zip(axes, (-measurement.intensity.T).tolist(), strict=True):
        lines.append(_joined(comma, [f"{mobility:.5f}", f"{drift:.3f}", *counts]))
    return "\n".join([*lines, ""]).encode()


def mea(measurement: Spectrogram) -> bytes:
    """Both axes must be even and start at zero."""
    spectra, points = measurement.intensity.shape
    header = {
        "Chunk averages": 4,
        "Chunk sample count": points,
        "Chunk sample rate": f"{1 / measurement.drift_time[1]} [kHz]",
        "Chunk trigger duration": "100 [µs]",
        "Chunk trigger repetition": f"{200 * measurement.retention_time[1]} [ms]",
        "Chunks count": spectra,
        "Class": '"program/pos"',
        "Sample": f'"{PATIENT}"',
    }
    text = "".join(f"{key:<32}= {value}\n" for key, value in header.items())
    return text.encode("cp1252") + b"\0" + np.asarray(measurement.intensity, "<i2").tobytes()


def matrix_csv(measurement: Spectrogram) -> bytes:
    rows = zip(measurement.retention_time, measurement.intensity.tolist(), strict=True)
    lines = [_joined(",", ["", *measurement.drift_time.round(4)])]
    return "\n".join(lines + [_joined(",", [time, *row]) for time, row in rows] + [""]).encode()


def _joined(separator: str, cells: Iterable[object]) -> str:
    return separator.join(map(str, cells))
