"""A study's output file, from which it can resume: JSON Lines, only ever appended to.

The first line names the format and describes the study. Each later one holds a block of
repetitions: ``{"case": 0, "first": 5, "values": [[...], ...]}``, with null for an undefined value.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.version import __version__

FORMAT, FORMAT_VERSION = "divcore-study", 1
# Raise this with any change to what a repetition gives. A file that names none has the first.
REVISION = 2
# Tests whose p-values have stayed the same since an earlier revision, so that a file with only
# these can resume. Take a test out when it changes.
_UNCHANGED_SINCE = dict.fromkeys(
    ("ad", "ks", "wilcoxon", "za", "location_scale", "shape", "t", "f", "exponential"), 1
)
_LONGEST_HEADER = 2**24
_FIX = "Choose another output file, or delete this one to start again."


class Journal:
    """The file of one study, whose cases' arrays will have these ``shapes``.

    Once it is read, ``outdated`` says why no repetition may be added to it, if that is so.
    """

    def __init__(
        self, path: Path, study: Mapping[str, object], shapes: Sequence[tuple[int, int]]
    ) -> None:
        self._path, self._shapes, self.outdated = path, shapes, ""
        self._header = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "divcore": __version__,
            "revision": REVISION,
            "study": json.loads(json.dumps(study, default=int)),
        }

    def resume(self) -> tuple[Floats, ...]:
        """Each case's repetitions so far. The file is touched only if more are to be added."""
        rows: list[list[Floats]] = [[] for _ in self._shapes]
        try:
            length, ending = self._read(rows) if self._path.exists() else (0, b"")
            wanted = sum(count for count, _ in self._shapes)
            if sum(map(len, rows)) < wanted and not self.outdated:
                with self._path.open("ab") as file:
                    file.truncate(length)
                    file.write(ending if length else _line(self._header))
        except OSError as error:
            raise self._unwritable(error) from None
        if self.outdated and not any(rows):
            raise InputError(self.outdated)
        widths = (width for _, width in self._shapes)
        return tuple(np.reshape(r, (-1, width)) for r, width in zip(rows, widths, strict=True))

    def append(self, case: int, first: int, rows: Floats) -> None:
        """Record the repetitions of a case from number ``first`` on."""
        values = np.where(np.isfinite(rows), rows.astype(object), np.array(None)).tolist()
        try:
            with self._path.open("ab") as file:
                file.write(_line({"case": case, "first": first, "values": values}))
        except OSError as error:
            raise self._unwritable(error) from None

    def _read(self, rows: list[list[Floats]]) -> tuple[int, bytes]:
        """Fill ``rows``. Gives the length without a torn last line, and a line end if one lacks."""
        with self._path.open("rb") as file:
            if last := file.readline(_LONGEST_HEADER):
                self._check_header(last)
            for number, last in enumerate(file, 2):
                if not self._read_block(last, number, rows):
                    return file.tell() - len(last), b""
            return file.tell(), b"" if last.endswith(b"\n") else b"\n"

    def _check_header(self, line: bytes) -> None:
        header, name = _parse(line), f"“{self._path.name}”"
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise InputError(f"{name} is not a study's output file. Choose another name.")
        if header.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{name} is in the format of a newer divcore. Upgrade to read it.")
        if header.get("study") != self._header["study"]:
            raise InputError(f"{name} holds a study with other options. {_FIX}")
        if header.get("revision", 1) not in _compatible_revisions(header["study"]):
            self.outdated = (
                f"{name} is from divcore {header.get('divcore')}, whose methods differ from this "
                "version's, so it is left as it is. To run the study with today's methods, "
                "choose another output file."
            )

    def _read_block(self, line: bytes, number: int, rows: list[list[Floats]]) -> bool:
        """Add a line's repetitions to ``rows``; False if an interruption tore the line."""
        block = _parse(line)
        if block is None and not line.endswith(b"\n"):
            return False
        if not line.strip():
            return True
        try:
            case, first = range(len(rows)).index(block["case"]), block["first"]
            values = np.array(block["values"], dtype=float)
            most, width = self._shapes[case]
            sound = values.shape[1:] == (width,) and 0 <= first <= len(rows[case])
            if sound and first + len(values) <= most:
                # Two runs on one file write the same repetitions, so an overlap does no harm.
                rows[case][first : first + len(values)] = list(values)
                return True
        except (KeyError, TypeError, ValueError, OverflowError):
            pass
        raise InputError(f"Line {number:,} of “{self._path.name}” is damaged. {_FIX}")

    def _unwritable(self, error: OSError) -> InputError:
        reason = error.strerror or error
        return InputError(f"Cannot write “{self._path}”: {reason}. Choose another output file.")


def stored_names(path: Path) -> list[str]:
    """The tests or estimators of the study in a file; none if it holds no study."""
    try:
        with path.open("rb") as file:
            return list(_parse(file.readline(_LONGEST_HEADER))["study"]["cases"][0]["names"])
    except (OSError, LookupError, TypeError):
        return []


def _compatible_revisions(study: Mapping[str, Any]) -> range:
    """The revisions that give what this one gives, for everything that a study measures."""
    names = (name for case in study["cases"] for name in case["names"])
    return range(max(_UNCHANGED_SINCE.get(name, REVISION) for name in names), REVISION + 1)


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _line(record: object) -> bytes:
    return json.dumps(record, allow_nan=False, separators=(",", ":")).encode() + b"\n"
