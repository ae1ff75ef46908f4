"""A plain matrix: drift times in the first row, retention times in the first column."""

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.ims.spectrogram import LEAST_POINTS, Spectrogram
from divcore.io import load_table
from divcore.wording import counted, quoted

_FORMATS = (
    "divcore reads the standard IMS CSV, G.A.S. .mea and .mea.gz, and a matrix with drift times "
    "in its first row and retention times in its first column."
)
# No ion crosses a drift tube this quickly.
_LEAST_DRIFT_MS = 3.0


def read_matrix(data: bytes, name: str) -> Spectrogram:
    try:
        table = load_table(data, name=name, header=True)
    except InputError as error:
        cause = str(error).split(". Save the table")[0].removesuffix(".")
        raise _foreign(name, cause) from None
    frame = _times_first(table.frame, data, name)
    if frame.shape[1] <= LEAST_POINTS:
        raise _foreign(name, f"It is a table of only {counted(frame.shape[1], 'column')}")
    titles = pd.Series(frame.columns[1:])
    drift = pd.to_numeric(titles.str.replace(",", "."), errors="coerce").to_numpy(dtype=float)
    if np.isnan(drift).any():
        title = titles[int(np.isnan(drift).argmax())]
        raise _foreign(name, f"Its first row has {quoted(title)} where a drift time belongs")
    numeric = set(table.numeric_columns)
    if text := [column for column in frame if column in table.frame and column not in numeric]:
        raise _foreign(name, f"Its column {quoted(text[0])} holds no numbers")
    values = frame.to_numpy(dtype=float)
    _check_complete(values, name)
    notes = table.notes
    if drift[-1] < _LEAST_DRIFT_MS:
        small = "The first row is taken as drift times in ms, though its values are small for that."
        notes += (small,)
    intensity = np.ascontiguousarray(values[:, 1:])
    return Spectrogram(intensity, values[:, 0].copy(), drift, name, "plain matrix", notes=notes)


def _times_first(frame: pd.DataFrame, data: bytes, name: str) -> pd.DataFrame:
    """In Parquet, pandas stores its index as the last column or, if it is a range, as a note."""
    if not data.startswith(b"PAR1") or not data.endswith(b"PAR1"):
        return frame
    from pyarrow import BufferReader, parquet

    stored = parquet.read_schema(BufferReader(data)).pandas_metadata or {}
    index = next(iter(stored.get("index_columns", [])), None)
    if isinstance(index, str) and not _is_number(frame.columns[0]):
        return frame.iloc[:, :-1]  # The times have a column of their own, so the index is spare.
    if isinstance(index, str):
        return frame[[frame.columns[-1], *frame.columns[:-1]]]
    if not _is_number(frame.columns[0]):
        return frame
    if index is None or (index["name"], index["start"], index["step"]) == (None, 0, 1):
        raise _foreign(name, "It has no retention times, in its index or in its first column")
    times = pd.Series(range(index["start"], index["stop"], index["step"]), name="retention time")
    return pd.concat([times, frame.reset_index(drop=True)], axis=1)


def _is_number(title: str) -> bool:
    return bool(pd.notna(pd.to_numeric(title, errors="coerce")))


def _foreign(name: str, cause: str) -> InputError:
    return InputError(f"{quoted(name)} is not an IMS measurement. {cause}. {_FORMATS}")


def _check_complete(values: Floats, name: str) -> None:
    rows, columns = np.nonzero(~np.isfinite(values))
    if not len(rows):
        return
    if rows[0] == len(values) - 1 and len(rows) == values.shape[1] - columns[0]:
        raise InputError(f"{quoted(name)} is truncated: its last row stops short. Copy it again.")
    raise InputError(
        f"{quoted(name)} has no number in data row {rows[0] + 1:,}, column {columns[0] + 1:,}. "
        "Fill it in, or remove the row."
    )
