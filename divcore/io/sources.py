"""From a path or an upload to bytes, and from bytes to UTF-8."""

import gzip
import io
import mmap
import re
import zlib
from os import PathLike
from pathlib import Path

import numpy as np

from divcore.errors import InputError
from divcore.io import limits
from divcore.wording import quoted

Source = str | PathLike[str] | bytes
Content = bytes | mmap.mmap

# With any other code page among them, Western tables are taken for it; see docs/files.md.
_DETECTED = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(rb'\s*(<[!?a-z][^>]*>\s*<|\[?\s*\{\s*"|\{\\rtf|%PDF)', re.IGNORECASE)
_SAVE_AS = "Save the table as CSV, xlsx or Parquet."


def read_content(source: Source) -> Content:
    """The content of a file, unpacked if it is gzipped."""
    data = source if isinstance(source, bytes) else _read_path(source)
    limits.check_bytes(len(data))
    if not len(data := _gunzip(data[:]) if data[:2] == b"\x1f\x8b" else data):
        raise InputError("The file is empty.")
    return data


def as_utf8(data: Content, encoding: str | None = None) -> tuple[Content, tuple[str, ...]]:
    """The text in UTF-8 with no byte-order mark, which is what Arrow parses, and notes."""
    found, padding = "utf_8", 0.0
    if encoding or np.frombuffer(data, np.int8).min() <= 0 or data[-1:] == b"\x1a":
        text, found = _decoded(data[:], encoding)
        # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
        padding = text[:4096].count("\0") / len(text[:4096] or " ")
        data = text.removeprefix("\ufeff").replace("\0", "").removesuffix("\x1a").encode()
    controls = max(len(_CONTROL.findall(part)) for part in (data[:4096], data[-4096:]))
    if controls > 2 + len(data[:4096]) / 200 or padding > 0.3:
        raise InputError(f"The file is binary, and not a table that divcore reads. {_SAVE_AS}")
    if _MARKUP.match(data[:4096]):
        raise InputError(f"The file is a document (such as HTML, JSON or PDF). {_SAVE_AS}")
    note = f"Read the text as Western European ({found}). If names look garbled, set the encoding."
    return data, () if encoding or "utf" in found else (note,)


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return data.decode(encoding), encoding
        except (LookupError, UnicodeError):
            raise InputError(
                f"The file is binary, or {quoted(encoding)} is not its encoding."
            ) from None
    # A table has too few words for statistics on prose, which garble even valid UTF-8. With one
    # character to judge, the first of the encodings that fits the whole file wins.
    best = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=_DETECTED,
        preemptive_behaviour=False,
    )[0]
    return str(best), best.encoding


def _read_path(source: str | PathLike[str]) -> Content:
    if not isinstance(source, str | PathLike):
        raise InputError(f"Pass a path or the bytes of a file, not a {type(source).__name__}.")
    try:
        with Path(source).expanduser().open("rb") as file:
            if Path(file.name).stat().st_size > 2**20:  # a copy would take half as long as parsing
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return file.read(limits.MAX_FILE_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot open {quoted(source)}: {cause}.") from None


def _gunzip(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            # Measure first and keep nothing: the size that gzip records wraps at 4 GB.
            limits.check_bytes(file.seek(limits.MAX_UNPACKED_BYTES + 1), unpacked=True)
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is truncated or damaged. Copy or pack it again.") from None
