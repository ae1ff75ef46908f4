"""A comparison's tables as text, in the user's units."""

from functools import partial

import numpy as np
import pandas as pd

from divcore.data.units import Units
from divcore.univariate.differences import QUANTILES
from divcore.wording import number, percent, probability

_TITLES = {"mean": "Mean", "median": "Median", "superiority": "Higher of a random two"}
_TITLES |= {n: f"Percentile {100 * level:g}" for n, level in QUANTILES.items() if n != "median"}


def differences(
    table: pd.DataFrame, names: tuple[str, str], units: Units, alpha: float
) -> pd.DataFrame:
    """Without the rows that the data do not have, such as a mean of categories."""
    rows = []
    for measure, (x, y, difference, low, high) in zip(table.index, table.to_numpy(), strict=True):
        if measure == "superiority":
            points = [f"{100 * share:z.1f}" for share in (difference, low, high)]
            cells = [percent(x), percent(y), f"{points[0]} points", " to ".join(points[1:])]
        elif np.isnan(low):
            continue
        else:
            spread = np.fmin(abs(difference) or np.nan, high - low)
            own = [_known(value, spread, units) for value in (x, y)]
            gap, *limits = units.amounts(difference, low, high)
            cells = [*own, "unknown" if np.isnan(difference) else gap, _interval(low, high, limits)]
        rows.append([_TITLES[measure], *cells])
    # Columns are found by position, since a sample may be called anything.
    titles = ["", *names, "Difference", f"{100 * (1 - alpha):g}% interval"]
    return pd.DataFrame(rows, columns=titles)


def tests(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """The tests that these data allow, and where each p-value comes from."""
    table = table.dropna(subset="pvalue")
    sources = [table["at_floor"], table["shuffled"]]
    columns = {
        "Test": table["label"],
        "Statistic": table["statistic"].map(number),
        "p-value": [probability(p, alpha) for p in table["pvalue"]],
        "From": np.select(sources, ["shuffles, at limit", "shuffles"], "formula"),
        "Detects": table["detects"],
    }
    return pd.DataFrame(columns)


def samples(table: pd.DataFrame, units: Units) -> pd.DataFrame:
    columns = {"Sample": list(table["name"]), "Values": [f"{n:,}" for n in table["n"]]}
    spreads = table["sd"].fillna(0)
    for title in ("Mean", "SD", "Median", "Bandwidth"):
        if title.lower() not in table or (column := table[title.lower()]).isna().all():
            continue
        if title in ("Mean", "Median"):
            columns[title] = list(map(partial(_known, units=units), column, spreads / 3))
        else:
            columns[title] = [units.amount(value) for value in column]
    return pd.DataFrame(columns)


def regions(table: pd.DataFrame, names: tuple[str, str], units: Units) -> pd.DataFrame:
    columns = {
        "Where": list(map(units.span, table["low"], table["high"])),
        "More in": table["excess"].map(dict(zip("xy", names, strict=True))),
        f"Share of {names[0]}": table["share_x"].map(percent),
        f"Share of {names[1]}": table["share_y"].map(percent),
    }
    return pd.DataFrame(columns)


def _known(value: float, spread: float, units: Units) -> str:
    return "beyond the limit" if np.isnan(value) else units.text(value, spread)


def _interval(low: float, high: float, texts: list[str]) -> str:
    if np.isinf(low):
        return "unknown" if np.isinf(high) else f"{texts[1]} or less"
    if np.isinf(high):
        return f"{texts[0]} or more"
    return f"{texts[0]} (ties)" if texts[0] == texts[1] else " to ".join(texts)
