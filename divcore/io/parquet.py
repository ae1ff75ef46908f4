"""A Parquet file to a table."""

from dataclasses import replace

import pyarrow as pa

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.header import ROW_NAMES
from divcore.io.sources import Content
from divcore.io.table import Table, table_from_frame
from divcore.wording import listed


def is_parquet(data: Content) -> bool:
    """Whether a file is Parquet, even a truncated one, and not text that starts with PAR1."""
    return data[:4] == b"PAR1" and (data[4:5] == b"\x15" or data[-4:] == b"PAR1")


def read_parquet(data: bytes, name: str) -> Table:
    """Read the columns that hold one number or label a row."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        facts = file.metadata
        limits.check_shape(facts.num_rows, facts.num_columns)
        size = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
        limits.check_bytes(size, unpacked=True)
        whole = file.read()
        whole.validate(full=True)
        skipped = [f.name for f in whole.schema if f.type.num_fields or "binary" in str(f.type)]
        plain = whole.drop_columns(skipped)
        names = [title.replace("__index_level_0__", ROW_NAMES) for title in plain.column_names]
        frame = pa.table(list(map(_as_float, plain.columns)), names=names).to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError("The Parquet file is truncated or damaged. Write it again.") from error
    notes = (f"Skipped {listed(skipped, 3)}, with lists or bytes in each cell.",) if skipped else ()
    return replace(table_from_frame(frame, name), notes=notes)


def _as_float(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A decimal goes through text, which is sure to round correctly."""
    return (
        column.cast(pa.string()).cast(pa.float64()) if pa.types.is_decimal(column.type) else column
    )
