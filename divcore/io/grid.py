"""The cells under a header, with the line that each row came from and the lines left out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Ints
from divcore.io import limits
from divcore.io.cells import Row, kind
from divcore.wording import counted, quoted

_MOST_TURNED = 6  # rows with labels; half as many without
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Preview:
    """Some of a file's raw ``cells``, and why rows were ``left_out``, both by line."""

    cells: Mapping[int, list[str]] = field(default_factory=dict)
    header: int | None = None
    left_out: Mapping[int, str] = field(default_factory=dict)
    guessed: bool = False

    @property
    def notes(self) -> list[str]:
        """For each reason, how many lines were left out, and the first of them."""
        firsts = {why: line for line, why in sorted(self.left_out.items(), reverse=True)}
        return [
            f"Skipped {counted(count, 'line')} {why}, from line {firsts[why]:,}: "
            f"{quoted(' '.join(self.cells.get(firsts[why], ['…'])))}."
            for why, count in Counter(self.left_out.values()).items()
        ]


@dataclass(frozen=True)
class Grid:
    """Columns of equal length. Each is ``coded`` text or, in a large file, numbers already."""

    names: list[str]  # empty where the header has none
    columns: list[pa.Array]
    lines: pd.Index
    notes: tuple[str, ...] = ()
    separator: str | None = None  # None for a sheet
    preview: Preview = field(default_factory=Preview)
    turned: bool = False  # the columns were rows, and ``lines`` has one entry for each
    mark: str = "."  # the decimal mark of the columns that are numbers already
    gap: str = ""  # what their missing cells say

    def row(self, index: int) -> list[str]:
        """The first cells of a row."""
        cells = (column[index].as_py() for column in self.columns[:50])
        return [
            self.gap if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
            for cell in cells
        ]


def coded(cells: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    """Text as its distinct trimmed words, so that each is judged once, and a code for each row."""
    if isinstance(cells := cells.dictionary_encode(), pa.ChunkedArray):
        cells = cells.combine_chunks()
    if (trimmed := pc.utf8_trim_whitespace(cells.dictionary)).equals(cells.dictionary):
        return cells
    return trimmed.dictionary_encode().take(cells.indices)


def matches(words: pa.Array, pattern: str) -> Bools:
    """Which of the words contain the regular expression."""
    return np.asarray(pc.match_substring_regex(words, pattern))


def rows_where(column: pa.DictionaryArray, words: Bools | pa.Array) -> Ints:
    """The rows whose word is marked in ``words``."""
    marked = np.asarray(words)
    return np.flatnonzero(marked[column.indices.to_numpy()] if marked.any() else [])


def gather(rows: Iterable[Row], width: int) -> tuple[list[pa.Array], pd.Index]:
    """Turn rows into ``width`` columns, padding the short ones and cutting the long ones."""
    chunks: list[list[pa.Array]] = [[pa.array([], pa.string())] for _ in range(width)]
    lines = [np.empty(0, int)]
    rows = iter(rows)
    while batch := list(islice(rows, min(_BATCH_CELLS // width + 1, 4096))):
        limits.check_shape(sum(map(len, lines)) + len(batch), width)
        lines.append(np.array([line for line, _ in batch]))
        columns = zip_longest([""] * width, *(row for _, row in batch), fillvalue="")
        for chunk, column in zip(chunks, columns, strict=False):
            chunk.append(pa.array(column[1:], pa.string()))
    return [coded(pa.concat_arrays(chunk)) for chunk in chunks], pd.Index(np.concatenate(lines))


def upright(grid: Grid) -> Grid:
    """Turn a few long rows with no header into columns, each named by its label if it has one."""
    count, width = len(grid.lines), len(grid.columns)
    if any(grid.names) or not 0 < count <= _MOST_TURNED or width < max(4, 2 * count):
        return grid
    firsts, *others = zip(*map(grid.row, range(count)), strict=True)
    worded = [all(kind(cell) in ("text", "date") for cell in cells) for cells in (firsts, *others)]
    labelled = worded[0] or (count > 1 and not any(kind(c) in ("number", "empty") for c in firsts))
    if any(worded[1:]) or (len(set(firsts)) < count if labelled else count > _MOST_TURNED // 2):
        return grid
    note = "Read each row as a sample. If the samples are in columns, add a header."
    return turn(replace(grid, notes=(*grid.notes, note)), labelled)


def turn(grid: Grid, labelled: bool) -> Grid:
    """Make a column of each row, named by its first cell if the rows are ``labelled``."""
    count, firsts = len(grid.lines), grid.columns[0].to_pylist()
    cells = pa.concat_arrays([column.cast(pa.string()) for column in grid.columns[labelled:]])
    columns = [coded(cells[i::count]) for i in range(count)]
    names = [label.rstrip(":") if labelled else f"Row {i}" for i, label in enumerate(firsts, 1)]
    return replace(grid, names=names, columns=columns, turned=True)
