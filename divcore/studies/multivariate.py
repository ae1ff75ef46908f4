"""Simulated tables whose differences are known."""

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.inference.multivariate.tables import TablePair
from divcore.options import generator

_NAMES = ("Simulated A", "Simulated B")


def wide_tables(seed: int) -> TablePair:
    """40 and 40 rows of 2000 columns. Every 200th from g0100 is higher in B, and g0200 wider.

    Examples
    --------
    >>> wide_tables(0).y.shape
    (40, 2000)
    """
    x, y = generator(seed).normal(size=(2, 40, 2000))
    y[:, 99::200] += 1.4
    y[:, 199] *= 5
    return _pair(x, y, [f"g{number:04}" for number in range(1, 2001)])


def dependent_tables(seed: int, correlation: float = 0.6) -> TablePair:
    """300 and 300 rows of six standard Gaussian columns. In B alone, b and e are correlated."""
    x, y = generator(seed).normal(size=(2, 300, 6))
    y[:, 4] = correlation * y[:, 1] + np.sqrt(1 - correlation**2) * y[:, 4]
    return _pair(x, y, list("abcdef"))


def equal_tables(seed: int) -> TablePair:
    """300 and 300 rows of six columns, all from one distribution."""
    return dependent_tables(seed, 0)


def _pair(x: Floats, y: Floats, columns: list[str]) -> TablePair:
    first, second = (pd.DataFrame(v, pd.RangeIndex(1, len(v) + 1), columns) for v in (x, y))
    return TablePair(first, second, _NAMES)
