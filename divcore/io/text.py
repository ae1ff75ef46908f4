"""Delimited text, or the rows of a sheet, to a grid of cells."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, islice, product, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.cells import Row, is_comment, is_number
from divcore.io.grid import Grid, Preview, coded, gather, turn
from divcore.io.header import HEAD_ROWS, Header, find_header
from divcore.io.lists import is_list, list_rows, named_rows
from divcore.io.non_data import CHOSEN
from divcore.io.options import NONE, Options
from divcore.io.separators import find_separator, join_words, split_lines
from divcore.io.sources import Content
from divcore.wording import counted, quoted

LARGE_BYTES = 2**20


def read_text(data: Content, options: Options) -> Grid:
    """Split UTF-8 text into cells."""
    data = data if data.find(b"\n") >= 0 else data[:].replace(b"\r", b"\n")
    data, start = _up_to(data, options.last_row), first_lines(data, options)
    if not (options.header or options.header_row or options.separator):
        preview = Preview({i: [line[:200].strip()] for i, line in enumerate(start, 1)})
        if is_list(start[:50], options.one_sample):
            columns, lines = gather(list_rows(data[:].decode(), options.decimal), 1)
            note = f"Read the text as one list of {counted(len(lines), 'value')}."
            return Grid([""], columns, lines, (note,), NONE, preview)
        if len(start) < 10 and (named := named_rows(start, options.decimal)):
            named = [row for row in named if row[0] not in options.skip_rows]
            width = max([1, *(len(row) for _, row in named)])
            return turn(Grid([""] * width, *gather(named, width), (), NONE, preview), True)
    return _read_delimited(data, start, options)


def first_lines(data: Content, options: Options) -> list[str]:
    """The lines to guess from: from the header row on, and fewer if they are very long."""
    lines = islice(_lines(data), (options.header_row or 1) - 1, options.last_row)
    start = list(islice(lines, 10)) or [""]
    return start + list(islice(lines, min(HEAD_ROWS - 10, 10**6 // (len(start[-1]) + 1))))


def read_rows(rows: list[Row], options: Options) -> Grid:
    """The grid for a sheet's rows."""
    width = len(rows[0][1]) if rows else 1
    head = list(islice(_within(rows, options.header_row, options.last_row), HEAD_ROWS))
    found, preview = _place(head, rows[:HEAD_ROWS], options, None)
    body = _within(rows, found.start, found.end or options.last_row)
    return Grid(found.names or [""] * width, *gather(body, width), (), None, preview)


def _read_delimited(data: Content, start: list[str], options: Options) -> Grid:
    separator = options.delimiter or find_separator(start, options.decimal)
    limits.check_shape(0, max(line.count(separator) for line in start) if separator != " " else 0)
    top = list(
        islice(split_lines(_lines(data), separator, []), (options.header_row or 0) + len(start))
    )
    head = list(_within(top, options.header_row, None))
    if joined := separator == " " and _has_spaced_labels([row for _, row in head]):
        head = [(line, join_words(row)) for line, row in head]
    found, preview = _place(head, top[:HEAD_ROWS], options, separator)
    data = _up_to(data, found.end)
    body = [row for _, row in _within(head, found.start, found.end) if not is_comment(row)]
    width, notes = len(found.names) or max([1, *map(len, body)]), []
    # A cell takes two bytes, so a shorter file is near no limit and is checked once it is parsed.
    if len(data) > 2 * min(limits.MAX_ROWS, limits.MAX_CELLS // width):
        limits.check_shape(_count_lines(data) - found.start + 1, width)
    if separator == NONE and not found.names and any("," in row[0] for row in body if row):
        notes.append("Read each line as one number. If there are two columns, add a header.")
    grid = Grid(found.names or [""] * width, [], pd.Index([]), tuple(notes), separator, preview)
    if body and not joined and (fast := _split_fast(data, grid, found.start, body, options)):
        return fast
    rows = _within(split_lines(_lines(data), separator, notes), found.start, None)
    rows = ((line, join_words(row)) for line, row in rows) if joined else rows
    columns, lines = gather(_checked(rows, grid, data, options), width)
    return replace(grid, columns=columns, lines=lines, notes=tuple(notes[:3]))


def _place(
    head: list[Row], top: list[Row], options: Options, separator: str | None
) -> tuple[Header, Preview]:
    """Find the table in ``head``, past the rows that the user left out and up to those kept."""
    limits.check_shape(0, max((len(row) for _, row in head), default=0))
    skipped = set(options.skip_rows)
    found = find_header([row for row in head if row[0] not in skipped], options, separator)
    cells, left_out = {line: row[:50] for line, row in (*top, *head)}, {}
    for line in (i for i, row in cells.items() if i != found.line and "".join(row).strip()):
        if line < found.start:
            above = line < (found.line or found.start)
            why = "above the table" if above else "of units or further headings"
            left_out[line] = CHOSEN if line in skipped else why
        elif line > (found.end or line):
            left_out[line] = "below the table"
    kept = [line for line in options.keep_rows if line > (found.line or 0)]
    start, end = min([found.start, *kept]), found.end and max([found.end, *kept])
    return replace(found, start=start, end=end), Preview(cells, found.line, left_out)


def _within(rows: Iterable[Row], first: int | None, last: int | None) -> Iterator[Row]:
    rows = dropwhile(lambda row: row[0] < (first or 0), rows)
    return takewhile(lambda row: row[0] <= last, rows) if last else rows


def _lines(data: Content) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(data)), encoding="utf-8")


def _up_to(data: Content, line: int | None) -> Content:
    return "".join(islice(_lines(data), line)).encode() if line else data


def _count_lines(data: Content) -> int:
    parts = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(part == 10)) for part in parts) + (data[-1:] != b"\n")


def _has_spaced_labels(rows: list[list[str]]) -> bool:
    """Whether the rows fit a header only once runs of words are joined."""
    records = [row for row in rows if any(map(is_number, row))][-50:]
    headers = {len(row) for row in rows if not any(map(is_number, row))}
    widths, raw = {len(join_words(row)) for row in records}, {*map(len, records)}
    return len(widths) == 1 and widths <= headers and len(raw) > 1


def _split_fast(
    data: Content, grid: Grid, start: int, body: list[list[str]], options: Options
) -> Grid | None:
    """Arrow's reading, if each line is one full row, as programs write them."""
    from pyarrow import csv

    separator, names = str(grid.separator), [str(j) for j in range(len(grid.names))]
    quotes = data.find(b'"') >= 0
    # Arrow takes a quote after padding for text, and each of several spaces for a cell.
    hazards = ["\t", "  "] if separator == " " else [f'{separator} "'] if quotes else []
    if (
        any(data.find(hazard.encode()) >= 0 for hazard in hazards)
        or data[-999:].rstrip().split(b"\n")[-1].count(b'"') % 2
    ):
        return None
    mark = options.decimal or ("," if any("," in "".join(row) for row in body[:20]) else ".")
    text = dict.fromkeys(names, pa.string())
    attempts = [(text, "")]
    if len(data) >= LARGE_BYTES and "na" not in options.sides:
        found = (_type(cells, mark) for cells in zip(*filter(None, body[-100:]), strict=False))
        gaps = sorted(["", "NA"], key=lambda gap: not any(gap in row for row in body))
        attempts[:0] = product([text | dict(zip(names, found, strict=False))], gaps)
    block = 2**20 + len(names) * 2**12
    reading = csv.ReadOptions(skip_rows=start - 1, column_names=names, block_size=block)
    parsing = csv.ParseOptions(delimiter=separator.replace(NONE, "\x1f"), ignore_empty_lines=False)
    for types, gap in attempts:
        with suppress(pa.ArrowInvalid):
            typing = csv.ConvertOptions(
                check_utf8=False, column_types=types, null_values=[gap], decimal_point=mark
            )
            table = csv.read_csv(pa.py_buffer(data), reading, parsing, typing)
            if quotes and len(table) != _count_lines(data) - start + 1:
                return None
            limits.check_shape(*table.shape)
            columns = [c if pa.types.is_primitive(c.type) else coded(c) for c in table.columns]
            lines = pd.RangeIndex(start, start + len(table))
            return replace(grid, columns=columns, lines=lines, mark=mark, gap=gap)
    return None


def _type(cells: tuple[str, ...], mark: str) -> pa.DataType:
    """Arrow converts a column itself if it starts with varied numbers that leave no doubt."""
    words = {*cells} - {"", "NA"}
    if 2 * len(words) <= max(len(cells), 20):
        return pa.dictionary(pa.int32(), pa.string())
    if all(re.fullmatch(r"-?[1-9]\d{0,14}|0", word) for word in words):
        return pa.int64()
    plain = all(re.fullmatch(rf"-?\d+([{mark}]\d+)?([eE][-+]?\d+)?", word) for word in words)
    clear = any(mark in w and not re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", w) for w in words)
    return pa.float64() if plain and clear else pa.string()


def _checked(rows: Iterator[Row], grid: Grid, data: Content, options: Options) -> Iterator[Row]:
    """Refuse rows whose cells would land in the wrong column."""
    width, separator, texts = len(grid.names), str(grid.separator), enumerate(_lines(data), 1)
    for line, row in rows:
        long = len(row) > width and any(map(str.strip, row[width:]))
        if long or (separator == " " and 0 < len(row) < width):
            text = next(text for number, text in texts if number == line).rstrip()
            excused = line in options.skip_rows or text.startswith("# ") or is_comment(row)
            # Spaces cannot show an empty cell, except at the end of a row.
            if (
                not excused
                and any(is_number(c.strip()) for c in row)
                and (long or re.search(r"^\s|\s\s", text))
            ):
                fix = "Quote cells that hold the separator" if long else "Write NA in empty cells"
                raise InputError(
                    f"Line {line:,} has {counted(len(row), 'cell')}, but the table has "
                    f"{counted(width, 'column')}: {quoted(text)}. {fix}, or set the separator, "
                    "the header row, the last row or the rows to skip."
                )
            row = [text] if long else row  # a remark
        yield line, row
