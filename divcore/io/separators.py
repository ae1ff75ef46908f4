"""Which character separates the cells of a text file, judged by its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from divcore.errors import InputError
from divcore.io.cells import Row, is_comment, is_number, kind
from divcore.io.numbers import ambiguous
from divcore.io.options import NONE

_END = "\ud800"  # no decoded text holds half a surrogate pair
_JUDGED_CELLS = 30
_WORD_COMMA = re.compile(r'^[^"]*[^\W\d],[-"\d]')
_PAIR = re.compile(r"(?:^| )([-+]?\d+,\d+)\s*$")


class _Fit(NamedTuple):
    """How well one separator explains the lines."""

    records: int  # rows that hold a number
    under_header: bool
    score: float  # the share of cells that are numbers, summed over those rows
    even: bool  # all have the same number of cells


def split_lines(lines: Iterable[str], separator: str, notes: list[str]) -> Iterator[Row]:
    """Each row of cells, with the number of the line that it starts on."""
    lines = (_unpadded(line, separator) for line in _without_strays(lines, separator, notes))
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            if reader.line_num > line:
                notes.append(f"A quoted cell runs from line {line:,} to line {reader.line_num:,}.")
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line:,} has a cell of over {csv.field_size_limit():,} characters. "
            "Look for a quotation mark that is never closed."
        ) from None
    raise InputError(
        f"Line {line:,} opens a quotation mark that is never closed. "
        "The file may be truncated; if not, remove the mark."
    )


def _without_strays(lines: Iterable[str], separator: str, notes: list[str]) -> Iterator[str]:
    """A quotation mark opens no cell if its line and the next are whole rows without it."""
    inside, width = False, 0
    for number, (line, following) in enumerate(pairwise(chain(lines, [""])), 1):
        if '"' in line and line.count('"') % 2:
            bare = [
                text.replace('"', "").strip("\n").split(separator) for text in (line, following)
            ]
            whole = len(bare[0]) == len(bare[1]) == width and any(map(is_number, bare[1]))
            opens = not inside and _split_line(line, separator)[-1].endswith("\n")
            inside = opens and not (whole or line.startswith("# "))
            if opens and not inside:
                notes.append(f"Ignored a stray quotation mark on line {number:,}.")
                line = line.replace('"', "")
        elif not inside:
            width = line.count(separator) + 1
        yield line


def join_words(row: list[str]) -> list[str]:
    """In a row of data aligned with spaces, a run of words as one label: North Bay."""
    runs = groupby(row, lambda cell: kind(cell) == "text")
    joined = [cell for words, run in runs for cell in ([" ".join(run)] if words else run)]
    return joined if any(map(is_number, row)) else row


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that turns most lines into numbers, ``NONE`` for a single column."""
    if declared := re.fullmatch(r'"?sep=([\t ,;:|^~])"?\W*', lines[0]):
        return declared[1]
    lines = [line[:5000] for line in lines[:20] + lines[20:][-30:]]
    if len(lines) > 2 and ", " in lines[0] and not lines[1].strip():
        # The comma in a sentence above columns of spaces is no sign of a header.
        lines[0] = "" if 1 < len(lines[2].split()) < len(lines[0].split()) else lines[0]
    present = {*"".join(lines), NONE, " "}
    fits = {mark: _fit(lines, mark, decimal) for mark in f"\t;|, {NONE}" if mark in present}
    most = max(fit.records for fit in fits.values())
    fits = {mark: fit for mark, fit in fits.items() if fit.records > most / 2}
    spaces = fits.get(" ")
    if "\t" in fits and not fits["\t"].even and spaces and spaces.even and spaces.under_header:
        return " "  # tabs that only line the columns up
    # These never stand inside a number, and seldom in a label.
    if certain := [mark for mark in "\t;|" if mark in fits]:
        return certain[0]
    if "," in fits and _comma_is_decimal(lines, fits, decimal):
        del fits[","]
    elif "," in fits and fits[","].under_header:  # labels often hold spaces, and seldom commas
        return ","
    return max(fits, key=lambda mark: (fits[mark].under_header, fits[mark].score), default=",")


def _fit(lines: list[str], separator: str, decimal: str | None) -> _Fit:
    marks = decimal if decimal and separator == NONE else ".,"
    widths: list[int] = []
    shares, header = 0.0, 0
    for line in lines:
        cells = _split_line(line, separator)
        row = [cell.strip() for cell in cells[:_JUDGED_CELLS]]
        # A column may be called “#”.
        if not any(row) or (is_comment(row) and (row[0] != "#" or separator == " ")):
            continue
        numbers = sum(_is_value(cell, marks) for cell in row)
        # In “a, 1” and “10 mg,4” it is the comma that separates, not the white space.
        padded = separator in " \t" and row[0].endswith((",", ";"))
        if numbers and not (padded or (separator == " " and _WORD_COMMA.search(line))):
            widths.append(len(cells))
            shares += numbers / sum(map(bool, row))
        elif not (widths and header) and "text" in map(kind, row):
            # A header with commas in it is no name for a single column.
            header = len(_split_line(line, ",") if separator == NONE else cells)
    split = [width for width in widths if width > 1 or separator == NONE]
    if not split or (separator == " " and len(split) < len(widths) / 2 and header != split[0]):
        return _Fit(0, False, 0, False)
    width = Counter(split).most_common(1)[0][0]
    return _Fit(len(widths), header == width, shares, len(set(widths)) == 1)


def _is_value(cell: str, marks: str) -> bool:
    return is_number(cell, marks) or (not is_number(cell) and kind(cell) in ("number", "date"))


def _split_line(line: str, separator: str) -> list[str]:
    """One line on its own, so that a stray quote spoils no other."""
    return next(
        csv.reader([_unpadded(line, separator)], delimiter=separator, skipinitialspace=True)
    )


def _unpadded(line: str, separator: str) -> str:
    return line.replace("\t", " ").strip() if separator == " " else line


def _comma_is_decimal(lines: list[str], fits: dict[str, _Fit], decimal: str | None) -> bool:
    """Whether 5,25 is one number rather than two cells, where either reading fits every line."""
    commas = fits[","]
    found = [(i, match[1]) for i, line in enumerate(lines) if (match := _PAIR.search(line))]
    if NONE in fits and fits[NONE].records >= commas.records:
        if not commas.under_header:
            return not any(is_number(line.strip()) and line.strip()[-1] == "," for line in lines)
        # “Weight, kg” may name one column or two.
        above = [line for line in lines[: found[0][0]] if line.strip()] if found else []
        in_doubt = bool(above) and ", " in above[-1] and '"' not in above[-1]
    else:
        in_doubt = bool(found) and not commas.under_header and fits.get(" ") == commas  # day 4,5
    if in_doubt and decimal is None:
        raise ambiguous(found[0][0] + 1, found[0][1], "one number or two")
    return in_doubt and decimal == ","
