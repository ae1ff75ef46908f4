"""Pairs of tables: real ones, and simulated ones whose differences are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.examples.real import EXAMPLES
from divcore.examples.simulated import NAMES
from divcore.options import generator
from divcore.table_pairs import TablePair, split_rows


@dataclass(frozen=True)
class TableExample:
    """``make`` takes a seed if the example is ``simulated``."""

    label: str
    make: Callable[..., TablePair]
    about: str
    simulated: bool = False


def restaurant_tables() -> TablePair:
    """Lunches and dinners, without the day, which all but gives the meal away."""
    return _real("bills", "day")


def iris_tables() -> TablePair:
    """Two species of iris that overlap."""
    return _real("iris", "species_id")


def _real(name: str, without: str) -> TablePair:
    example = EXAMPLES[name]
    return split_rows(example.table(), example.group, *example.groups, without=[without])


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
    return TablePair(first, second, NAMES)


TABLE_EXAMPLES = {
    "iris": TableExample("Irises: two species", iris_tables, EXAMPLES["iris"].credit),
    "bills": TableExample("Restaurant: lunch, dinner", restaurant_tables, EXAMPLES["bills"].credit),
    "wide": TableExample(
        "Simulated: 2000 columns",
        wide_tables,
        "Simulated. In B, ten columns (g0100, g0300, … g1900) are higher and g0200 is wider.",
        simulated=True,
    ),
    "dependence": TableExample(
        "Simulated: a hidden dependence",
        dependent_tables,
        "Simulated. Every column has the same distribution in both; in B, b and e are correlated.",
        simulated=True,
    ),
    "nothing": TableExample(
        "Simulated: no difference",
        equal_tables,
        "Simulated from one distribution. By default, about one seed in twenty is a false alarm.",
        simulated=True,
    ),
}
