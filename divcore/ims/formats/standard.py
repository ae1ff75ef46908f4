"""The standard IMS CSV of Vautz et al. (2008), as VOCan and LAV write it.

After the header come a line of retention times and a line of spectrum numbers. Each later line
is one drift point, so a spectrum is a column. The header's counts are often wrong.
"""

import re
from collections.abc import Iterator

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.ims.spectrogram import Counts, Spectrogram
from divcore.io import limits
from divcore.io.instruments import IMS_CSV
from divcore.wording import quoted

Line = tuple[int, str]

_RETENTION_LINE = re.compile(r"\W*?([,;\t|])\s*tR\s*\1", re.IGNORECASE)
_HEADER_BYTES = 2**22
# By the start of the key, without its spaces and signs, which the two dialects place differently.
_INSTRUMENT = {
    "version": "Software",
    "polarity": "Polarity",
    "gridopeningtime": "Gate opening (µs)",
    "driftgas": "Drift gas",
    "preseparationtype": "Column",
}


def is_standard(data: bytes) -> bool:
    # UTF-16 pads letters with NUL.
    return bool(IMS_CSV.search(data[:_HEADER_BYTES].replace(b"\0", b"")))


def read_standard(text: bytes, name: str) -> Spectrogram:
    lines = list(enumerate(text.replace(b'"', b"").decode().splitlines(), 1))
    found = next(((n, m[1]) for n, line in lines if (m := _RETENTION_LINE.match(line))), None)
    if found is None:
        raise InputError(
            f"{quoted(name)} has an IMS header, but no line of retention times (“\\, tR, …”). "
            "It is probably truncated: copy it again."
        )
    start, separator = found
    header = _header(lines[: start - 1], separator)
    first, *body = _data_lines(lines[start - 1 :], separator)
    body = [line for line in body if not line[1].upper().startswith("1/K0")]
    width = first[1].count(",") + 1
    if len(body) < 2 or width < 3:
        raise InputError(f"{quoted(name)} is truncated: it ends before its spectra. Copy it again.")
    retention = _numbers([first], name, width, skip=2)[0]
    limits.check_shape(len(body), len(retention))
    table = _numbers(body, name, width)
    mobility, drift = table[:, 0], table[:, 1]
    facts = {re.sub(r"[\W_]|us$", "", key.lower()): value for key, value in header.items()}
    return Spectrogram(
        _narrowed(table[:, 2:].T),
        retention,
        _unrounded(drift),
        name,
        "standard IMS CSV",
        float(np.ptp(mobility) / np.ptp(drift)) if np.ptp(drift) else None,
        {label: facts[key] for key, label in _INSTRUMENT.items() if facts.get(key)},
        header,
        _shortfall(facts, len(retention), len(drift)),
    )


def _header(lines: list[Line], separator: str) -> dict[str, str]:
    fields = (line.rstrip(separator + " ").split(separator, 2) for _, line in lines)
    return {cells[1].strip(): cells[2].strip() for cells in fields if len(cells) == 3}


def _data_lines(lines: list[Line], separator: str) -> list[Line]:
    """Without comments and padding, and with commas however a spreadsheet has saved them."""
    if separator != ",":
        lines = [(n, line.replace(",", ".").replace(separator, ",")) for n, line in lines]
    trimmed = ((n, line.rstrip(", \t").lstrip()) for n, line in lines)
    return [(n, line) for n, line in trimmed if line and not line.startswith("#")]


def _numbers(lines: list[Line], name: str, width: int, skip: int = 0) -> Floats:
    for number, line in lines:
        if (cells := line.count(",") + 1) != width:
            cut = cells < width and number == lines[-1][0]
            raise InputError(
                f"{quoted(name)} is {'truncated' if cut else 'damaged'}: line {number:,} has "
                f"{cells:,} values, where the retention times call for {width:,}. Copy it again."
            )
    try:
        return _parse(lines, skip, width)
    except ValueError:
        number, cell = next(_unreadable(lines, skip))
        raise InputError(
            f"Line {number:,} of {quoted(name)} has {quoted(cell)} where a number belongs. "
            "Correct it, or export the measurement again."
        ) from None


def _parse(lines: list[Line], skip: int, width: int) -> Floats:
    texts = (line for _, line in lines)
    return np.loadtxt(texts, delimiter=",", comments=None, usecols=range(skip, width), ndmin=2)


def _unreadable(lines: list[Line], skip: int) -> Iterator[tuple[int, str]]:
    number = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII).fullmatch
    for at, line in lines:
        yield from ((at, cell.strip()) for cell in line.split(",")[skip:] if not number(cell))


def _narrowed(values: Floats) -> Counts:
    """Whole counts in 16 bits, where they fit."""
    if values.min() > -(2**15) and values.max() < 2**15:
        counts = values.astype(np.int16, order="C")
        if np.array_equal(counts, values):
            return counts
    return np.ascontiguousarray(values)


def _unrounded(axis: Floats) -> Floats:
    """The even grid that was rounded for the file, unless the axis is truly uneven."""
    even = np.linspace(axis[0], axis[-1], len(axis))
    return even if np.abs(axis - even).max() < 0.3 * (even[1] - even[0]) else axis.copy()


def _shortfall(facts: dict[str, str], spectra: int, points: int) -> tuple[str, ...]:
    """A file cut at the end of a line keeps all its spectra, but loses points."""
    said = {re.sub("^(number|no)of", "", key): value for key, value in facts.items()}
    announced = said.get("datapointsperspectra", "")
    if said.get("spectra") != str(spectra) or not announced.isdecimal():
        return ()
    if int(announced) <= points + 1:
        return ()
    return (
        f"The header announces {int(announced):,} points a spectrum, and the file has "
        f"{points:,}. Unless it was cropped on purpose, it is truncated.",
    )
