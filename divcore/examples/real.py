"""Real pairs of samples, from the tables that come with Plotly."""

from dataclasses import dataclass, replace

from divcore import io
from divcore.data.samples import Pair
from divcore.layouts.tables import with_design
from divcore.options import choose


@dataclass(frozen=True)
class Example:
    """Two groups of a column in one of ``plotly.data``'s tables."""

    label: str
    dataset: str
    column: str
    variable: str
    group: str
    groups: tuple[str, str]
    credit: str
    subject: str | None = None

    def table(self) -> io.Table:
        from plotly import data

        return io.table_from_frame(getattr(data, self.dataset)(), self.dataset)


_TIPS = "Restaurant bills recorded by one waiter (Bryant and Smith, 1995), from plotly.data."
_GAPMINDER = "One value for each country, from gapminder.org through plotly.data."
EXAMPLES = {
    "bills": Example(
        "Restaurant bills: lunch, dinner",
        *("tips", "total_bill", "Total bill (dollars)", "time", ("Lunch", "Dinner"), _TIPS),
    ),
    "life": Example(
        "Pairs: life expectancy, 1977, 2007",
        *("gapminder", "lifeExp", "Life expectancy (years)", "year", ("1977", "2007")),
        f"{_GAPMINDER} The same countries are in both samples.",
        subject="country",
    ),
    "iris": Example(
        "Iris sepals: two species",
        *("iris", "sepal_width", "Sepal width (cm)", "species", ("versicolor", "virginica")),
        "Anderson's irises (Fisher, 1936), from plotly.data.",
    ),
    "parties": Example(
        "Party sizes: Thursday, Sunday",
        *("tips", "size", "People at the table", "day", ("Thur", "Sun"), _TIPS),
    ),
}


def example(name: str) -> Pair:
    """A real pair of samples from ``EXAMPLES``.

    Examples
    --------
    >>> len(example("iris").x)
    50
    """
    chosen = choose(EXAMPLES, name, "example")
    table = with_design(chosen.table(), subject=chosen.subject)
    pair = io.from_groups(table, chosen.column, chosen.group, *chosen.groups)
    return replace(pair, variable=chosen.variable)
