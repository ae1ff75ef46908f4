"""The figures printed in the paper's Tables 1 to 10, with the settings that they describe.

They are from Max Wornowizki and Roland Fried (2014), "Two-sample Homogeneity Tests Based on
Divergence Measures", technical report, SFB 876, TU Dortmund University. The paper's "variance"
is read as an SD, and Table 9's sample size as 300: docs/paper-tables.md says why.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from divcore.studies.distributions import Distribution
from divcore.studies.methods import method_name
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.settings import Setting

REPETITIONS, SHUFFLES = 500, 500
# Table 10: the first and the last of ten columns, in seconds for 1000 shuffles.
RUN_TIMES = {"decomposed": (16.9, 85.6), "numerical": (13.6, 17.2)}

_SCENARIOS = {"skewness": "skewness", "t_degrees_of_freedom": "tails", "rate": "exponential"}


@cache
def printed_errors() -> pd.DataFrame:
    """Tables 1 and 2, a row a cell: table, setting, estimator, printed (the MSE)."""
    cells = [
        (
            row["table"],
            Setting(
                Distribution(),
                Distribution(location=row["mean_y"], scale=row["sd_y"]),
                row["n"],
                row["n"],
                f"mean {row['mean_y']}, SD {row['sd_y']}",
            ),
            method_name(row["divergence"], row["estimator"], row["ratio"]),
            row["mse"],
        )
        for row in _read("mse.csv")
    ]
    return pd.DataFrame(cells, columns=["table", "setting", "estimator", "printed"])


@cache
def printed_rates() -> pd.DataFrame:
    """Tables 3 to 9, a row a cell: table, setting, test, printed (a share), printed_repetitions.

    Examples
    --------
    >>> cell = printed_rates().iloc[0]
    >>> print(cell["setting"].n_x, cell["test"], cell["printed"])
    10 kanamori_kl 0.168
    """
    cells = [
        (
            row["table"],
            _setting(row),
            row["test"],
            round(row["percent_rejected"] / 100, 3),
            REPETITIONS * (3 if row["table"] == 4 else 1),
        )
        for row in _read("rejection_rates.csv")
    ]
    columns = ["table", "setting", "test", "printed", "printed_repetitions"]
    return pd.DataFrame(cells, columns=columns)


def printed_for(cells: pd.DataFrame, settings: Iterable[Setting]) -> pd.DataFrame:
    """Those cells of ``printed_errors`` or ``printed_rates`` that are for one of the settings.

    Each takes that setting's labels. Where several tables print a cell, the first is kept.
    """
    labels = {setting.key: setting.labels() for setting in settings}
    rows = [
        row | labels[row["setting"].key]
        for row in cells.to_dict("records")
        if row["setting"].key in labels
    ]
    found = pd.DataFrame(rows, columns=[*cells.columns, "scenario", "parameter", "n_x", "n_y"])
    return found.drop_duplicates([cells.columns[2], "scenario", "parameter", "n_x"])


def _setting(row: dict[Any, Any]) -> Setting:
    family, alternative, n = row["family"], row["alternative"], row["n"]
    if alternative == "null":
        p = (SCENARIOS.get(family) or SCENARIOS[f"{family}_location"]).p
        return Setting(p, p, n, n, family)
    scenario = SCENARIOS[_SCENARIOS.get(alternative, f"{family}_{alternative}")]
    return scenario.setting(row["parameter"], n)


def _read(name: str) -> list[dict[Any, Any]]:
    path = Path(__file__).with_name(name)
    return pd.read_csv(path, keep_default_na=False, na_values=[""]).to_dict("records")
