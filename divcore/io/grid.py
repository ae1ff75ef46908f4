"""The cells under a header, still as text, and the removal of rows that are not data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Ints
from divcore.io import limits
from divcore.io.cells import kind
from divcore.io.footer import FOOTER_ROWS, find_footer
from divcore.io.wording import counted, quoted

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
    """Remove blank rows, comments, repeats of the header, and totals or notes at the foot."""
    skipped = np.zeros(len(grid.lines), bool)
    skipped[_rows_equal(grid, [""] * len(grid.names))] = True
    notes = list(grid.notes)
    finders: dict[str, Callable[[], Ints]] = {
        "comment": lambda: _comments(grid),
        "repeated header": lambda: _repeats(grid),
        "footer": lambda: _footer(grid, np.flatnonzero(~skipped)),
    }
    for what, find in finders.items():
        found = find()
        if len(found):
            text = quoted(" ".join(grid.rows(found[:1])[0]))
            notes.append(
                f"Skipped {counted(len(found), what + ' line')}, "
                f"from line {grid.lines[found[0]]:,}: {text}."
            )
            skipped[found] = True
    grid = replace(grid, notes=tuple(notes))
    if skipped.any():
        kept = pa.array(~skipped)
        columns = [column.filter(kept) for column in grid.columns]
        grid = replace(grid, columns=columns, lines=grid.lines[~skipped])
    return _without_margins(grid)


def _without_margins(grid: Grid) -> Grid:
    """Trailing separators and margins leave columns with neither name nor content."""
    used = [
        j
        for j, column in enumerate(grid.columns)
        if grid.names[j] or pc.max(pc.binary_length(pc.utf8_trim_whitespace(column))).as_py()
    ]
    return replace(
        grid, names=[grid.names[j] for j in used], columns=[grid.columns[j] for j in used]
    )


def _rows_equal(grid: Grid, cells: list[str]) -> Ints:
    """The rows that hold exactly these cells, narrowed down column by column."""
    found = np.arange(len(grid.lines))
    for column, cell in zip(grid.columns, cells, strict=True):
        if not len(found):
            break
        candidates = column if len(found) == len(column) else column.take(found)
        found = found[pc.equal(pc.utf8_trim_whitespace(candidates), cell).to_numpy()]
    return found


def _comments(grid: Grid) -> Ints:
    first = grid.columns[0]
    marked = pc.or_(pc.starts_with(first, "# "), pc.is_in(first, pa.array(["#", "```"])))
    return np.flatnonzero(marked.to_numpy())


def _repeats(grid: Grid) -> Ints:
    return _rows_equal(grid, grid.names) if any(grid.names) else np.empty(0, int)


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
    cells = pa.chunked_array([chunk for c in grid.columns[labelled:] for chunk in c.chunks])
    columns = [cells.take(np.arange(i, len(cells), count)) for i in range(count)]
    names = [label.rstrip(":") if labelled else f"Row {i}" for i, label in enumerate(firsts, 1)]
    note = "Read each row as a sample. If the samples are in columns, add a header."
    return replace(grid, names=names, columns=columns, notes=(*grid.notes, note), turned=True)
