"""Whatever a user calls a table, as a pandas frame; and two of them matched by name."""

import sys
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from divcore.data.identity import Identity
from divcore.errors import InputError
from divcore.wording import counted, listed, quoted

# Frames of polars and Arrow convert to arrays, and so are array-like too.
TableLike = ArrayLike | pd.Series | pd.DataFrame

MAX_CELLS = 20_000_000
MAX_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Records:
    """A sample of rows with their identity, as ``Sample`` is one of values.

    ``ids`` are further columns that name the rows. They are passed on, and never compared.
    """

    frame: pd.DataFrame
    identity: Identity | None = None
    ids: pd.DataFrame | None = None


def as_pandas(data: Any) -> Any:
    """A frame or series of polars, Arrow or the like in pandas, and anything else as it is."""
    if isinstance(data, np.ndarray | pd.DataFrame | pd.Series | list | tuple | dict):
        return data
    import narwhals

    table = pa.table(data) if isinstance(data, pa.RecordBatch) else data
    found = narwhals.from_native(table, pass_through=True, allow_series=True)
    if isinstance(found, narwhals.LazyFrame):
        found = found.collect()
    return found.to_pandas() if isinstance(found, narwhals.DataFrame | narwhals.Series) else data


def as_frame(data: TableLike, name: str) -> pd.DataFrame:
    """A row for each observation. A flat list is one column."""
    table = _dense(as_pandas(data))
    if isinstance(table, np.ma.MaskedArray):
        table = np.ma.filled(table.astype(float), np.nan)
    if isinstance(table, list | tuple) and len({np.size(row) for row in table[:1000]}) > 1:
        raise InputError(f"{quoted(name)} has rows of unequal length. Mark gaps with NaN.")
    try:
        # The copy joins the columns into a few blocks, which makes a wide table ten times quicker.
        frame = pd.DataFrame(table).copy().infer_objects()
    except (TypeError, ValueError):
        raise InputError(f"{quoted(name)} is not a table. Pass rows by columns.") from None
    if frame.columns.has_duplicates:
        twice = named(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"{quoted(name)} has more than one column called {twice}. Rename them.")
    frame.attrs = getattr(table, "attrs", {})
    return frame


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that would not fit in memory."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"There are {rows:,} rows by {columns:,} columns, and the limits are "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Use a random subset of the rows."
        )


def named(columns: Iterable[Hashable]) -> str:
    """The first few names, for a sentence."""
    return listed([str(column) for column in columns], 5)


def is_unnamed(frame: pd.DataFrame) -> bool:
    """Whether the columns are 0, 1, 2 and so on. A selection such as 2, 1, 0 is a range too."""
    columns = frame.columns
    return isinstance(columns, pd.RangeIndex) and columns.equals(pd.RangeIndex(len(columns)))


def matched(
    x: pd.DataFrame, y: pd.DataFrame, names: tuple[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame, tuple[list[Hashable], list[Hashable]]]:
    """Both tables with the columns that they share, and the columns that each has alone."""
    for frame, name in zip((x, y), names, strict=True):
        if frame.empty:
            raise InputError(f"{quoted(name)} is empty. It needs at least 2 rows.")
    if is_unnamed(x) or is_unnamed(y) or x.shape[1] == y.shape[1] == 1:
        if x.shape[1] != y.shape[1]:
            raise InputError(
                f"{quoted(names[0])} has {counted(x.shape[1], 'column')} and {quoted(names[1])} "
                f"has {y.shape[1]:,}. Give both the same columns, or name the columns."
            )
        if set(x.columns) != set(y.columns):
            titles = y.columns if is_unnamed(x) else x.columns
            x, y = x.set_axis(titles, axis=1), y.set_axis(titles, axis=1)
    if x.columns.equals(y.columns):
        return x, y, ([], [])
    shared = x.columns[x.columns.isin(y.columns)]
    only_x: list[Hashable] = list(x.columns[~x.columns.isin(shared)])
    only_y: list[Hashable] = list(y.columns[~y.columns.isin(shared)])
    if shared.empty:
        which = "; ".join(who_has((only_x, only_y), names))
        raise InputError(f"The tables share no column: {which}. Give them the same names.")
    return x[shared], y[shared], (only_x, only_y)


def who_has(only: Iterable[list[Hashable]], names: tuple[str, str]) -> list[str]:
    """A clause for each table that has columns of its own."""
    pairs = zip(names, only, strict=True)
    return [f"only {quoted(name)} has {named(own)}" for name, own in pairs if own]


def _dense(data: Any) -> Any:
    # Whoever has a sparse matrix has loaded this module, and nobody else should wait for it.
    sparse = sys.modules.get("scipy.sparse")
    if sparse is None or not sparse.issparse(data):
        return data
    check_size(data.shape[0], int(np.prod(data.shape[1:])))
    return data.toarray()
