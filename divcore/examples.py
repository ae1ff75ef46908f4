"""Pairs of samples to try things on: real ones that come with Plotly, and simulated ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from divcore import io
from divcore.options import check_count, choose, generator
from divcore.samples import MAX_VALUES, as_samples, finite_sample
from divcore.studies.distributions import Distribution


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


_TIPS = "Restaurant bills recorded by one waiter (Bryant and Smith, 1995), from plotly.data."
_GAPMINDER = "One value for each country, from gapminder.org through plotly.data."
EXAMPLES = {
    "bills": Example(
        "Restaurant bills: lunch, dinner",
        *("tips", "total_bill", "Total bill (dollars)", "time", ("Lunch", "Dinner"), _TIPS),
    ),
    "life": Example(
        "Life expectancy: 1977, 2007",
        *("gapminder", "lifeExp", "Life expectancy (years)", "year", ("1977", "2007")),
        f"{_GAPMINDER} The same countries are in both samples, which the tests do not allow for.",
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


@dataclass(frozen=True)
class Preset:
    """A second distribution to set against the standard Gaussian, with n values from each."""

    label: str
    y: Distribution
    n: int
    seed: int
    description: str


# Each seed gives p-values in the middle of those that its scenario gives; a test checks that.
PRESETS = {
    "two_peaks": Preset(
        "Two peaks, same mean and SD",
        *(Distribution("two_peaks", shape=4.0), 100, 0),
        "The divergence test usually sees this; Anderson-Darling and KS usually miss it.",
    ),
    "spread": Preset(
        "A wider spread",
        *(Distribution(scale=1.3), 150, 36),
        "The divergence test sees a change in spread sooner than Anderson-Darling and KS.",
    ),
    "skew": Preset(
        "Skew, same mean and SD",
        *(Distribution("skew_normal", shape=5.0), 200, 54),
        "Only the shape differs, so the t and F tests have nothing to find.",
    ),
    "shift": Preset(
        "A pure shift",
        *(Distribution(location=0.2), 300, 30),
        "Here the divergence test loses: the classical tests see a small shift sooner.",
    ),
    "nothing": Preset(
        "No difference",
        *(Distribution(), 200, 2),
        "One distribution. The estimate is still above 0, by about what chance gives.",
    ),
}


def example(name: str) -> io.Pair:
    """A real pair of samples from ``EXAMPLES``.

    Examples
    --------
    >>> len(example("iris").x)
    50
    """
    from plotly import data

    chosen = choose(EXAMPLES, name, "example")
    table = io.table_from_frame(getattr(data, chosen.dataset)(), chosen.dataset)
    pair = io.from_groups(table, chosen.column, chosen.group, *chosen.groups)
    return replace(pair, variable=chosen.variable)


def simulate(p: Distribution, q: Distribution, n_x: int, n_y: int, seed: int) -> io.Pair:
    """Samples from p and q. Each has its own stream, so changing one leaves the other as it is.

    Examples
    --------
    >>> simulate(Distribution(), Distribution("laplace"), 30, 50, seed=1).y.name
    'Simulated B'
    """
    streams = generator(seed).spawn(2)
    x, y = (
        finite_sample(source.draw(check_count(n, "n", MAX_VALUES, least=2), stream), name)
        for source, n, stream, name in zip(
            (p, q), (n_x, n_y), streams, ("Simulated A", "Simulated B"), strict=True
        )
    )
    return io.Pair(x, y, "Simulated value", ())


def pair_of(
    x: Sequence[float], y: Sequence[float], names: tuple[str, str], variable: str
) -> io.Pair:
    """A pair from values that are already at hand."""
    first, second = (
        finite_sample(np.array(values, dtype=float), name)
        for values, name in zip((x, y), names, strict=True)
    )
    return io.Pair(*as_samples(first, second), variable, ())
