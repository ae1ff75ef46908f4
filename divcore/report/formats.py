"""Tables as CSV that is safe in a spreadsheet, and results as strict JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from divcore.version import __version__

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV without the index. The byte order mark makes Excel read it as UTF-8."""
    safe = table.rename(columns=_as_text)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].map(_as_text).to_numpy())
    return safe.to_csv(index=False).encode("utf-8-sig")


def json_text(content: Mapping[str, Any]) -> str:
    """JSON with divcore's version. Frames become lists of rows; NaN and infinities become null."""
    plain = _plain({**content, "version": __version__})
    return json.dumps(plain, indent=2, allow_nan=False)


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
