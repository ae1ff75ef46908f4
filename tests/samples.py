"""Samples that several test modules use."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from plotly import data

from divcore.data.samples import finite_sample
from divcore.resampling.designs import FreeShuffling
from divcore.resampling.splits import Splits

# Seven simulated pairs, with values computed in R 4.2.
REFERENCE = json.loads((Path(__file__).parent / "reference" / "univariate.json").read_text())
PAPERS_ESTIMATORS = ("numerical", "natural", "decomposed")


def _split(frame, column, group, first, second):
    return tuple(frame.loc[frame[group] == g, column].to_numpy(float) for g in (first, second))


def _real():
    tips, world = data.tips(), data.gapminder()
    changes = data.stocks().drop(columns="date").pct_change().dropna()
    return {
        "tied tips": _split(tips, "tip", "smoker", "No", "Yes"),
        "skewed bills": _split(tips, "total_bill", "time", "Lunch", "Dinner"),
        "very skewed populations": _split(world, "pop", "year", 1952, 2007),
        "very skewed incomes": _split(world, "gdpPercap", "continent", "Asia", "Europe"),
        "rounded sepals": _split(data.iris(), "sepal_length", "species", "setosa", "virginica"),
        "heavy-tailed returns": (changes["NFLX"].to_numpy(), changes["FB"].to_numpy()),
    }


def _hard():
    rng = np.random.default_rng(5)
    sharp = np.concatenate([rng.normal(size=150), rng.normal(1, 0.01, 100)])
    return {
        "cauchy": (rng.standard_cauchy(300), 2 * rng.standard_cauchy(200)),
        "lognormal 2.5": (rng.lognormal(0, 2.5, 300), rng.lognormal(0, 2, 300)),
        "sharp peak": (sharp, rng.normal(size=250)),
        "a hundred times narrower": (rng.normal(size=200), rng.normal(0, 0.01, 30)),
        "20 against 800": (rng.normal(0.5, 1, 20), rng.normal(size=800)),
    }


AWKWARD = _real() | _hard()


def free(n_x, size):
    """Free shuffling of ``size`` values, of which the first ``n_x`` are x."""
    return FreeShuffling(Splits.from_labels(np.arange(size)[None] < n_x))


def with_units(values, units, name="x"):
    return replace(finite_sample(np.asarray(values, dtype=float), name), units=units)
