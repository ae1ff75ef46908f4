"""Pairs of tables to try the Multivariate page on."""

from collections.abc import Callable
from dataclasses import dataclass

from divcore import io
from divcore.examples import EXAMPLES
from divcore.inference.multivariate.tables import TablePair, split_rows
from divcore.studies.multivariate import dependent_tables, equal_tables, wide_tables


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
    from plotly import data

    example = EXAMPLES[name]
    table = io.table_from_frame(getattr(data, example.dataset)(), example.dataset)
    return split_rows(table, example.group, *example.groups, without=[without])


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
