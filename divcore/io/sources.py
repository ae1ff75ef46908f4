"""From a path or an upload to bytes, and from bytes to UTF-8."""

import codecs
import gzip
import io
import re
import zlib
from os import PathLike
from pathlib import Path

import numpy as np

from divcore.errors import InputError
from divcore.io import limits
from divcore.wording import quoted

Source = str | PathLike[str] | bytes

ENCODINGS = ["utf-8", "utf-16", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254"]
ENCODINGS += ["cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]
# What tells encodings apart: a byte-order mark, UTF-8, or a word with three letters beyond ASCII.
_TELLING = re.compile(
    rb"\A\0*[\xfe\xff]{2}[\0-\xff]*|(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2})[@-\xff]*"
    rb"|(?:[@-z]{0,9}[\x80-\xaa\xac-\xba\xbc-\xff]){3}[@-\xff]*"
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(rb'\s*(<[!?a-z][^>]*>\s*<|\[?\s*\{\s*"|\{\\rtf|%PDF)', re.IGNORECASE)
_SAVE_AS = "Save the table as CSV, xlsx or Parquet."


def read_content(source: Source) -> bytes:
    """The content of a file, unpacked if it is gzipped."""
    data = source if isinstance(source, bytes) else _read_path(source)
    limits.check_bytes(len(data))
    if not (data := _gunzip(data) if data.startswith(b"\x1f\x8b") else data):
        raise InputError("The file is empty.")
    return data


def as_utf8(data: bytes, encoding: str | None = None) -> tuple[bytes, tuple[str, ...]]:
    """The text in UTF-8 with no byte-order mark, which is what Arrow parses, and notes."""
    found = encoding or ("ascii" if data.isascii() else _detect(data))
    try:
        errors = "strict" if encoding or found.startswith("utf") else "replace"
        text = data if found == "ascii" and not encoding else data.decode(found, errors).encode()
    except LookupError:
        raise InputError(f"There is no encoding {quoted(found)}. Try utf-8 or cp1252.") from None
    except UnicodeError:
        cause = f"The file is binary, or text in another encoding than {found}."
        raise InputError(f"{cause} {_SAVE_AS} Or set its encoding.") from None
    text = text.removeprefix(codecs.BOM_UTF8)
    controls = max(len(_CONTROL.findall(part)) for part in (text[:4096], text[-4096:]))
    if controls > 2 + min(len(text), 4096) / 200 or text[:4096].count(0) > 2 + len(text[:4096]) / 3:
        raise InputError(f"The file is binary, and not a table that divcore reads. {_SAVE_AS}")
    if _MARKUP.match(text[:4096]):
        raise InputError(f"The file is a document (such as HTML, JSON or PDF). {_SAVE_AS}")
    note = f"Read the text as {found}. If names look garbled, set the encoding."
    # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
    text = text.replace(b"\0", b"").removesuffix(b"\x1a")
    return text, () if encoding or found.startswith(("ascii", "utf")) else (note,)


def _detect(data: bytes) -> str:
    import chardet

    # Digits and lone accents mislead chardet, so it gets only the telling words.
    start = max(0, int((np.frombuffer(data, np.int8) < 0).argmax()) - 9)
    words = dict.fromkeys(_TELLING.findall(data, start, start + 2**16))
    found = chardet.detect(b" ".join(words), include_encodings=["utf-8-sig", *ENCODINGS], compat_names=False)
    return found["encoding"] if words and found["encoding"] else "cp1252"


def _read_path(source: str | PathLike[str]) -> bytes:
    if not isinstance(source, str | PathLike):
        raise InputError(f"Pass a path or the bytes of a file, not a {type(source).__name__}.")
    try:
        with Path(source).expanduser().open("rb") as file:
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
