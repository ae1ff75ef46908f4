"""From a path or an upload to bytes, and from bytes to UTF-8."""

import codecs
import gzip
import io
import mmap
import re
import zlib
from os import PathLike
from pathlib import Path

from divcore.errors import InputError
from divcore.io import limits
from divcore.wording import quoted

Source = str | PathLike[str] | bytes
Content = bytes | mmap.mmap

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(rb'\s*(<[!?a-z][^>]*>\s*<|\[?\s*\{\s*"|\{\\rtf|%PDF)', re.IGNORECASE)
_WESTERN = "Read the text as Western European. If names look garbled, save the file as CSV UTF-8."
_SAVE_AS = "Save the table as CSV, xlsx or Parquet."


def read_content(source: Source) -> Content:
    """The content of a file, unpacked if it is gzipped."""
    data = source if isinstance(source, bytes) else _read_path(source)
    limits.check_bytes(len(data))
    if data[:2] == b"\x1f\x8b":
        data = _gunzip(data[:])
    if not len(data):
        raise InputError("The file is empty.")
    return data


def as_utf8(data: bytes) -> tuple[bytes, tuple[str, ...]]:
    """The text in UTF-8 with no byte-order mark, which is what Arrow parses, and notes."""
    from charset_normalizer import from_bytes

    # A table has too few words for statistics on prose, which garble even valid UTF-8. With one
    # character to judge, the first of the encodings that fits the whole file wins.
    best = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if best and best.encoding not in ("ascii", "utf_8"):
        data = str(best).encode()
    start = data[:4096]
    if not best or len(_CONTROL.findall(start)) > 2 + len(start) / 20:
        raise InputError(f"The file is binary, or text in an unusual encoding. {_SAVE_AS}")
    if _MARKUP.match(start.removeprefix(codecs.BOM_UTF8)):
        raise InputError(f"The file is a document (such as HTML, JSON or PDF). {_SAVE_AS}")
    # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
    text = data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").removesuffix(b"\x1a")
    return text, () if best.encoding.startswith(("ascii", "utf")) else (_WESTERN,)


def _read_path(source: str | PathLike[str]) -> Content:
    if not isinstance(source, str | PathLike):
        raise InputError(f"Pass a path or the bytes of a file, not a {type(source).__name__}.")
    try:
        path = Path(source).expanduser()
        limits.check_bytes(size := path.stat().st_size)
        with path.open("rb") as file:
            if size > 2**20:  # copying a large file would cost a third of the time to parse it
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            # A pipe has no size to check beforehand.
            return file.read(limits.MAX_FILE_BYTES + 1)
    except InputError:
        raise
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
