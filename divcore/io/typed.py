"""Files whose columns have their types already: Parquet, SPSS, Stata and SAS."""

import io
import re
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.grid import coded
from divcore.io.header import ROW_NAMES
from divcore.io.sources import Content
from divcore.io.table import Table, table_from_frame
from divcore.wording import listed

# How the files that pyreadstat reads begin.
_SIGNATURES = {
    "sav": rb"\$FL[23]@",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def read_typed(data: Content, name: str, encoding: str | None) -> Table | None:
    """The table in a file of one of these formats, or None for any other."""
    # A truncated Parquet file counts, and text that starts with PAR1 does not.
    if data[:4] == b"PAR1" and (data[4:5] == b"\x15" or data[-4:] == b"PAR1"):
        return _read_parquet(data[:], name)
    form = next((form for form, start in _SIGNATURES.items() if re.match(start, data)), None)
    return _read_statistical(data[:], name, form, encoding) if form else None


def _read_statistical(data: bytes, name: str, form: str, encoding: str | None) -> Table:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{form}")
    try:
        facts = read(io.BytesIO(data), metadataonly=True, encoding=encoding)[1]
        limits.check_shape(facts.number_rows or 0, facts.number_columns)
        frame, facts = read(io.BytesIO(data), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as e:
        raise InputError(f"The SPSS, Stata or SAS file cannot be read: {e}.") from e
    written, ordered = {}, []
    for column, labels in facts.variable_value_labels.items():
        codes = sorted(frame[column].dropna().unique().tolist())
        names: dict[Any, str] = {c: labels.get(c, str(c).removesuffix(".0")) for c in codes}
        text = frame[column].map(names)
        if labels.keys() >= {*codes} and facts.variable_measure.get(column) != "scale":
            in_order = facts.variable_measure.get(column) != "nominal"
            frame[column] = pd.Categorical(text, [*dict.fromkeys(names.values())], in_order)
            ordered += [column] if in_order else []
        else:  # numbers, of which the labels still name groups
            written[column] = coded(pa.array(text.fillna("").astype(str), pa.string()))
    notes = (f"The labels of {listed(ordered, 3)} are in the order of their codes.",)
    return replace(table_from_frame(frame, name), written=written, notes=notes if ordered else ())


def _read_parquet(data: bytes, name: str) -> Table:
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
        frame = pa.table(list(map(_as_float, plain.columns)), names=names)
        frame = frame.to_pandas(date_as_object=False)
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
