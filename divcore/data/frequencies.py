"""Counts: how many times each value of a sample stands."""

from typing import Any

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.errors import InputError

# Of both samples together. NumPy's hypergeometric draws take no more.
MAX_TOTAL = 1_000_000_000


def as_counts(data: Any, values: Floats, name: str) -> Ints:
    """Check the counts of some values: whole numbers from 0 up.

    A row with neither a value nor a count, as below the end of a column, is one missing value.
    """
    column = pd.Series(data)
    if column.dtype.kind in "bcMm":
        raise InputError(f"The counts of “{name}” are {column.dtype} values. Pass whole numbers.")
    absent = column.isna().to_numpy()
    if missing := int((absent & ~np.isnan(values)).sum()):
        raise InputError(
            f"The counts of “{name}” have {missing:,} missing. Give 0 for a value that never "
            "occurred, or leave out its row."
        )
    counts = pd.to_numeric(column.astype(object) if column.dtype.kind == "O" else column, "coerce")
    numbers = np.where(absent, 1, counts.to_numpy(float, na_value=np.nan))
    wrong = ~np.isfinite(numbers) | (numbers < 0) | (numbers != np.floor(numbers))
    if wrong.any():
        raise InputError(
            f"The counts of “{name}” must be whole numbers from 0 up, and one is "
            f"“{str(column.iloc[wrong.argmax()])[:30]}”. Shares and weights cannot stand in for "
            "counts, because the p-value depends on how many observations there are."
        )
    with np.errstate(over="ignore"):
        check_total(float(numbers.sum()), f"The counts of “{name}”")
    return np.asarray(numbers, dtype=np.int64)


def check_total(total: float, subject: str) -> None:
    """Refuse counts that add up to more than the limit."""
    if total > MAX_TOTAL:
        raise InputError(
            f"{subject} total {total:,.15g}, and the limit for both samples together is "
            f"{MAX_TOTAL:,}. Count a random subset of the rows."
        )
