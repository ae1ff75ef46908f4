"""Which character separates the cells of a text file, judged by its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from divcore.errors import InputError
from divcore.io.cells import is_comment, is_number, kind
from divcore.io.numbers import ambiguous

# NUL has been removed from the text, so as a separator it leaves each line whole.
NONE = "\0"
_END = "\ud800"  # no decoded text holds half a surrogate pair
_JUDGED_CELLS = 30


class _Fit(NamedTuple):
    """How well one separator explains the lines."""

    records: int  # rows that hold a number
    under_header: bool
    share: float  # of their cells, those that are numbers


def split_lines(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row of cells, with the number of the line that it starts on."""
    lines = (line.replace('"', "") if line.startswith("# ") else line for line in lines)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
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


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that turns most lines into numbers, ``NONE`` for a single column."""
    if declared := re.fullmatch(r'"?sep=([^\w"\n])"?\W*', lines[0]):
        return declared[1]
    lines = [line[:5000] for line in lines]
    fits = {mark: _fit(lines, mark, decimal) for mark in ("\t", ";", "|", ",", " ", NONE)}
    most = max(fit.records for fit in fits.values())
    fits = {mark: fit for mark, fit in fits.items() if fit.records > most / 2}
    # These never stand inside a number, and seldom in a label.
    for mark in "\t;|":
        if mark in fits:
            return mark
    if NONE in fits and "," in fits and fits[NONE].records >= fits[","].records:
        # Every line is one number, or two whole ones: 5,25. Only a header can tell.
        if decimal == "," or fits[NONE].under_header >= fits[","].under_header:
            del fits[","]
        elif decimal is None:
            _check_header_comma(lines)
    return max(fits, key=lambda mark: fits[mark][1:], default=",")


def _fit(lines: list[str], separator: str, decimal: str | None) -> _Fit:
    marks = decimal if decimal and separator == NONE else ".,"
    widths: list[int] = []
    shares, header = 0.0, 0
    for line in lines:
        # Line by line, so that a stray quote spoils no more than its own.
        cells = next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True))
        row = [cell.strip() for cell in cells[:_JUDGED_CELLS]]
        if separator == " " and row and "\t" in line:
            row = cells = line.split()
        if is_comment(row) or not any(row):
            continue
        numbers = sum(is_number(cell, marks) for cell in row)
        # In “a, 1” the comma separates, and the space or tab only pads.
        if numbers and not (separator in " \t" and row[0].endswith((",", ";"))):
            widths.append(len(cells))
            shares += numbers / sum(map(bool, row))
        elif len(widths) <= len(lines) / 10 and kind(row[0]) != "missing":
            header = header if widths and header else len(cells)
    split = [width for width in widths if width > 1 or separator == NONE]
    if not split or (separator == " " and len(split) < len(widths) / 2 and header != split[0]):
        return _Fit(0, False, 0)
    width = Counter(split).most_common(1)[0][0]
    return _Fit(len(widths), header == width, shares / len(widths))


def _check_header_comma(lines: list[str]) -> None:
    """“Weight, kg” over 5,25 may name one column or two."""
    above = ""
    for number, line in enumerate(lines, 1):
        if "," in line and is_number(line.strip()):
            if ", " in above and '"' not in above:
                raise ambiguous(number, line, "one decimal number or two whole ones")
            return
        above = line.strip() or above
