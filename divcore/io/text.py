"""Delimited text to a grid of cells."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from divcore.arrays import Ints
from divcore.errors import InputError
from divcore.io import limits
from divcore.io.cells import is_comment, is_number
from divcore.io.grid import Grid, Row, gather, turn
from divcore.io.header import HEAD_ROWS, find_header
from divcore.io.lists import is_list, list_rows, named_rows
from divcore.io.separators import NONE, find_separator, split_lines
from divcore.io.sources import Content
from divcore.wording import counted, quoted

_HEAD_CHARACTERS = 1_000_000


def read_text(data: bytes, decimal: str | None, header: bool | None, one_sample: bool) -> Grid:
    """Split UTF-8 text into cells."""
    start = _lines(data).readlines(_HEAD_CHARACTERS)[:HEAD_ROWS] or [""]
    if len(start) < 10:  # very long lines
        start = list(islice(_lines(data), 10)) or [""]
    if not header and is_list(start, one_sample):
        columns, lines = gather(list_rows(data.decode(), decimal), 1)
        note = f"Read the text as one list of {counted(len(lines), 'value')}."
        return Grid([""], columns, lines, (note,), NONE)
    if not header and len(start) < 10 and (named := named_rows(start, decimal)):
        width = max(len(row) for _, row in named)
        return turn(Grid([""] * width, *gather(named, width), (), NONE), labelled=True)
    return _read_delimited(data, start, decimal, header)


def _read_delimited(
    data: bytes, start: list[str], decimal: str | None, header: bool | None
) -> Grid:
    separator = find_separator(start, decimal)
    limits.check_shape(0, max(line.count(separator) for line in start) if separator != " " else 0)
    head = list(islice(split_lines(_lines(data), separator), len(start)))
    found = find_header(head, header, separator)
    body = [row for _, row in head[found.start :] if not is_comment(row)]
    width = len(found.names) or max([1, *map(len, body)])
    if len(data) > min(limits.MAX_ROWS, limits.MAX_CELLS // width):
        limits.check_shape(_count_lines(data) - found.start, width)
    names, notes = found.names or [""] * width, list(found.notes)
    if separator == NONE and not found.names and any("," in row[0] for row in body if row):
        notes.append("Read each line as one number. If there are two columns, add a header.")
    if body and (columns := _split_fast(data, separator, head[found.start][0] - 1, width)):
        lines: Ints = np.arange(len(columns[0])) + head[found.start][0]
    else:
        rows: Iterator[Row] = islice(split_lines(_lines(data), separator), found.start, None)
        if separator == " ":
            rows = _aligned(rows, data, width)
        columns, lines = gather(_checked(rows, width, separator, notes), width)
    return Grid(names, columns, lines, tuple(notes), separator)


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")


def _count_lines(data: bytes) -> int:
    end = b"\n" if b"\n" in data else b"\r"
    return data.count(end) + (not data.endswith(end))


def arrow_table(data: Content, separator: str, skip: int, types: list[pa.DataType]) -> pa.Table:
    """Parse from line ``skip`` on, one row a line. Raises ``ArrowInvalid`` for any misfit."""
    from pyarrow import csv

    names = [str(j) for j in range(len(types))]
    return csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)),
        csv.ReadOptions(column_names=names, skip_rows=skip, block_size=2**20 + len(names) * 2**12),
        csv.ParseOptions(delimiter=separator.replace(NONE, "\x1f"), ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _split_fast(data: bytes, separator: str, skip: int, width: int) -> list[pa.ChunkedArray]:
    """Arrow's columns if each line is one full row, as programs write them; else none."""
    quotes = data.count(b'"') if b'"' in data else 0
    # Arrow takes a quote after padding for text, and each of several spaces for a cell.
    if quotes % 2 or (quotes and separator != " " and f'{separator} "'.encode() in data):
        return []
    if separator == " " and (b"\t" in data or b"  " in data):
        return []
    try:
        table = arrow_table(data, separator, skip, [pa.string()] * width)
    except pa.ArrowInvalid:
        return []
    if quotes and len(table) != _count_lines(data) - skip:
        return []
    return [column.fill_null("") if column.null_count else column for column in table.columns]


def _checked(rows: Iterator[Row], width: int, separator: str, notes: list[str]) -> Iterator[Row]:
    """Refuse rows whose cells would land in the wrong column, and note any that span lines."""
    expected = None
    for line, row in rows:
        if len(row) > width and any(map(str.strip, row[width:])) and not is_comment(row):
            if any(is_number(cell.strip()) for cell in row):
                raise InputError(
                    f"Line {line:,} has {len(row):,} cells, but the table has "
                    f"{counted(width, 'column')}: {quoted(separator.join(row))}. Put quotation "
                    "marks around any cell that contains the separator, or add the column's name."
                )
            row = [separator.join(row)]  # a remark
        if expected and line > expected:
            notes.append(f"A quoted cell runs from line {expected - 1:,} to line {line - 1:,}.")
            expected = 0
        elif expected != 0:
            expected = line + 1
        yield line, row


def _aligned(rows: Iterator[Row], data: bytes, width: int) -> Iterator[Row]:
    """Spaces cannot show an empty cell, except at the end of a row."""
    texts = enumerate(_lines(data), 1)
    for line, row in rows:
        if 0 < len(row) < width and any(map(is_number, row)) and not is_comment(row):
            text = next(text for number, text in texts if number == line)
            if re.search(r"^\s|\s\s", text.rstrip()):
                raise InputError(
                    f"Line {line:,} has {counted(len(row), 'cell')} for {width:,} columns, and "
                    "spaces do not show which is empty. Write NA there, or save the table as CSV."
                )
        yield line, row
