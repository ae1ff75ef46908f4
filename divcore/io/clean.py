"""The fast path for large files as programs write them: one typed pass by Arrow.

The general reader judges an excerpt. If it has nothing to repair there, Arrow reads the whole
file with the types it found, and any surprise hands the file back to the general reader.
"""

import codecs
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.sources import Content, as_utf8
from divcore.io.table import Table, table_from_grid
from divcore.io.text import arrow_table, read_text

MIN_BYTES = 2**20
_EXCERPT_LINES = 20
_UNTIDY = r'^[\s\p{Z}#]|[\s\p{Z}]$|[\x00-\x1f"\x85]'


def read_clean(data: Content, name: str, decimal: str | None, header: bool | None) -> Table | None:
    """The table that the general reader would give, or None if the file needs that reader."""
    excerpt = _excerpt(data) if len(data) >= MIN_BYTES and decimal != "," else b""
    if not excerpt:
        return None
    try:
        text, _ = as_utf8(excerpt)
        if text != excerpt.removeprefix(codecs.BOM_UTF8):
            return None
        grid = read_text(text, decimal, header, one_sample=False)
        model = table_from_grid(grid, name, decimal)
        # Near a limit, the general reader counts the lines before it spends the memory.
        limits.check_shape(2 * len(grid.lines) * len(data) // len(excerpt), len(grid.columns))
        if model.frame.shape != (len(grid.lines), len(grid.columns)) or model.unread:
            return None
        if not model.frame.count().all():  # blank in the excerpt, a column could be anything
            return None
        numeric = model.frame.columns.isin(model.numeric_columns).tolist()
        types = list(map(_type, grid.columns, numeric))
        whole = arrow_table(data, str(grid.separator), int(grid.lines[0]) - 1, types)
    except (InputError, pa.ArrowInvalid):
        return None
    if not all(map(_is_tidy, whole.columns)):
        return None
    limits.check_shape(*whole.shape)
    frame = whole.rename_columns(list(model.frame.columns)).to_pandas()
    if all(column.null_count for column in whole.columns):
        frame = frame.dropna(how="all")
    lines = frame.index + int(grid.lines[0])
    return replace(model, frame=frame.reset_index(drop=True), lines=lines)


def _excerpt(data: Content) -> bytes:
    """Lines from the start, the middle and the end, where totals stand; none if lines are few."""
    ends = [0]
    for _ in range(2 * _EXCERPT_LINES):
        ends.append(data.find(b"\n", ends[-1]) + 1)
    size = ends[-1] - ends[_EXCERPT_LINES]
    if 0 in ends[1:] or ends[-1] > len(data) / 10:
        return b""
    middle = data[len(data) // 2 : len(data) // 2 + size].partition(b"\n")[2].rpartition(b"\n")[0]
    end = data[-size:].partition(b"\n")[2].rstrip(b"\r\n")
    return data[: ends[-1]] + middle + b"\n" + end


def _type(cells: pa.ChunkedArray, numeric: bool) -> pa.DataType:
    """Where a point could yet be a thousands separator, integers make the first one fail."""
    if not numeric:
        return pa.string()
    pointed = pc.any(pc.match_substring(cells, ".")).as_py()
    return pa.float64() if pointed else pa.int64()


def _is_tidy(column: pa.ChunkedArray) -> bool:
    """Whether a column has nothing to trim, skip or count."""
    if column.type != pa.string():
        # Above the blanks that pad a short column, a written NaN has to count as dropped.
        return not (column.null_count and pc.any(pc.is_nan(column)).as_py())
    # Most labels have only ASCII above “#”, which their bytes show at memory speed.
    buffers = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in column.chunks)
    if all(buffer.min(initial=127) > ord("#") for buffer in buffers):
        return True
    return not pc.any(pc.match_substring_regex(column.unique(), _UNTIDY)).as_py()
