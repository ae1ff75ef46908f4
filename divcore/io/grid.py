"""The cells under a header, still as text, and the removal of rows that are not data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Ints
from divcore.io import limits
from divcore.io.cells import kind
from divcore.io.footer import FOOTER_ROWS, find_footer
from divcore.wording import counted, quoted

Row = tuple[int, list[str]]  # the number of a line, and its cells

_MOST_TURNED = 6  # rows with labels; half as many without
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Grid:
    """Columns of equal length, and the line of the file that each row came from."""

    names: list[str]  # empty where the header has none
    columns: list[pa.ChunkedArray]
    lines: Ints
    notes: tuple[str, ...] = ()
    separator: str | None = None  # None for a sheet
    turned: bool = False  # the columns were rows, and ``lines`` has one entry for each

    def rows(self, indices: Ints) -> list[list[str]]:
        """The trimmed first cells of a few rows."""
        picked = [[column[i].as_py().strip() for i in indices] for column in self.columns[:30]]
        return [list(row) for row in zip(*picked, strict=True)]


def gather(rows: Iterable[Row], width: int) -> tuple[list[pa.ChunkedArray], Ints]:
    """Turn rows into ``width`` columns, padding the short ones and cutting the long ones."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines = [np.empty(0, int)]
    rows = iter(rows)
    while batch := list(islice(rows, min(_BATCH_CELLS // width + 1, 4096))):
        limits.check_shape(sum(map(len, lines)) + len(batch), width)
        lines.append(np.array([line for line, _ in batch]))
        columns = zip_longest([""] * width, *(row for _, row in batch), fillvalue="")
        for chunk, column in zip(chunks, columns, strict=False):
            chunk.append(pa.array(column[1:], pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.concatenate(lines)


def keep_data(grid: Grid) -> Grid:
    """Remove blank rows and margins, comments, repeats of the header, and a labelled footer."""
    kept = np.ones(len(grid.lines), bool)
    kept[_rows_equal(grid, [""] * len(grid.names))] = False
    notes = list(grid.notes)

    def skip(rows: Ints, what: str) -> None:
        if len(rows):
            kept[rows] = False
            line, text = grid.lines[rows[0]], quoted(" ".join(grid.rows(rows[:1])[0]))
            notes.append(f"Skipped {counted(len(rows), what)}, from line {line:,}: {text}.")

    first = grid.columns[0]
    comments = pc.or_(pc.starts_with(first, "# "), pc.is_in(first, pa.array(["#", "```"])))
    skip(np.flatnonzero(comments.to_numpy()), "comment line")
    if any(grid.names):
        skip(_rows_equal(grid, grid.names), "repeated header line")
    skip(_footer(grid, np.flatnonzero(kept)), "footer line")
    columns = grid.columns if kept.all() else [c.filter(pa.array(kept)) for c in grid.columns]
    used = [j for j, column in enumerate(columns) if grid.names[j] or _has_content(column)]
    names, columns = [grid.names[j] for j in used], [columns[j] for j in used]
    return replace(grid, names=names, columns=columns, lines=grid.lines[kept], notes=tuple(notes))


def _has_content(column: pa.ChunkedArray) -> bool:
    return bool(pc.max(pc.binary_length(pc.utf8_trim_whitespace(column))).as_py())


def _rows_equal(grid: Grid, cells: list[str]) -> Ints:
    """The rows that hold exactly these cells, narrowed down column by column."""
    found = np.arange(len(grid.lines))
    for column, cell in zip(grid.columns, cells, strict=True):
        if not len(found):
            break
        candidates = column if len(found) == len(column) else column.take(found)
        found = found[pc.equal(pc.utf8_trim_whitespace(candidates), cell).to_numpy()]
    return found


def _footer(grid: Grid, kept: Ints) -> Ints:
    last = kept[1:][-FOOTER_ROWS:]
    above = grid.rows(kept[: len(kept) - len(last)][-FOOTER_ROWS:])

    def is_unique(place: int, label: str) -> bool:
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(grid.columns[place]))
        return bool(pc.sum(pc.equal(cells, pc.utf8_lower(label))).as_py() <= 1)

    return last[find_footer(above, grid.rows(last), is_unique)]


def upright(grid: Grid) -> Grid:
    """Turn a few long rows with no header into columns, each named by its label if it has one."""
    count, width = len(grid.lines), len(grid.columns)
    if any(grid.names) or not 0 < count <= _MOST_TURNED or width < max(4, 2 * count):
        return grid
    firsts, *others = zip(*grid.rows(np.arange(count)), strict=True)
    worded = [all(kind(cell) == "text" for cell in cells) for cells in (firsts, *others)]
    labelled = worded[0] or (count > 1 and not any(kind(c) in ("number", "empty") for c in firsts))
    if any(worded[1:]) or (len(set(firsts)) < count if labelled else count > _MOST_TURNED // 2):
        return grid
    note = "Read each row as a sample. If the samples are in columns, add a header."
    return turn(replace(grid, notes=(*grid.notes, note)), labelled)


def turn(grid: Grid, labelled: bool) -> Grid:
    """Make a column of each row, named by its first cell if the rows are ``labelled``."""
    count, firsts = len(grid.lines), map(str.strip, grid.columns[0].to_pylist())
    cells = pa.chunked_array([chunk for c in grid.columns[labelled:] for chunk in c.chunks])
    columns = [cells.take(np.arange(i, len(cells), count)) for i in range(count)]
    names = [label.rstrip(":") if labelled else f"Row {i}" for i, label in enumerate(firsts, 1)]
    return replace(grid, names=names, columns=columns, turned=True)
