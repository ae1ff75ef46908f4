"""Any supported file to a spectrogram."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np

from divcore.errors import InputError
from divcore.ims.formats.matrix import read_matrix
from divcore.ims.formats.mea import is_mea, read_mea
from divcore.ims.formats.standard import is_standard, read_standard
from divcore.ims.spectrogram import Spectrogram
from divcore.io.sources import Source, as_utf8, read_content


def read(source: Source, *, name: str | None = None, sign: int | None = None) -> Spectrogram:
    """Read a standard IMS CSV, a G.A.S. .mea file or a plain matrix, gzipped or not.

    Parameters
    ----------
    source
        A path, or the content of a file. The content decides the format.
    name
        Stands in for the file's name.
    sign
        1 if the file stores signal as positive, -1 if as negative. By default it is the side on
        which the median spectrum strays furthest from its own median.

    Examples
    --------
    >>> drift = ",".join(str(ms) for ms in range(5, 25))
    >>> spectrum = ",".join("-90" if ms == 8 else "-1" for ms in range(5, 25))
    >>> measurement = read(f"s,{drift}\\n0.5,{spectrum}\\n1.0,{spectrum}\\n".encode())
    >>> measurement.intensity.shape, float(measurement.intensity.max()), measurement.rip_time
    ((2, 20), 90.0, 8.0)
    """
    if sign not in (None, 1, -1):
        raise InputError(f"sign must be 1 or -1, not {sign!r}.")
    data = read_content(source)[:]
    name = name or ("measurement" if isinstance(source, bytes) else PurePath(source).name)

    if is_mea(data):
        stored = read_mea(data, name)
    elif is_standard(data):
        stored = read_standard(as_utf8(data)[0][:], name)
    else:
        stored = read_matrix(data, name)
    return stored if (sign or _sign(stored)) == 1 else _flipped(stored)


def _sign(stored: Spectrogram) -> int:
    spectrum = stored.median_spectrum[stored.gate :]
    return 1 if spectrum.max() + spectrum.min() >= 2 * np.median(spectrum) else -1


def _flipped(stored: Spectrogram) -> Spectrogram:
    counts = stored.intensity
    # The lowest whole number, where an amplifier saturates, has no opposite in its type.
    lowest = -np.iinfo(counts.dtype.str).max if counts.dtype.kind == "i" else -np.inf
    flipped = np.maximum(counts, lowest)
    return replace(stored, intensity=np.negative(flipped, out=flipped))
