"""The paper's simulation study, run again and set beside its printed tables."""

import statistics
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from divcore.results import Result
from divcore.studies import printed
from divcore.studies.accuracy import Accuracy
from divcore.studies.engine import Case, Outcomes, Study
from divcore.studies.measures import Estimates, PValues
from divcore.studies.power import rejection_rates
from divcore.studies.settings import Setting
from divcore.univariate.divergence import divergence_test
from divcore.wording import number, percent

TABLES = tuple(range(1, 11))
_ALPHA, _STANDARD_ERRORS = 0.05, 3
_SYMBOLS = {"matched": "", "bettered": " +", "missed": " !"}
_TITLES = {
    1: "MSE of the symmetric KL divergence, n = 300",
    2: "MSE of the squared Hellinger distance, n = 300, times 10,000",
    3: "Kanamori's test under the null, percent rejected",
    4: "the null at n = 300, percent rejected",
    5: "location and scale at n = 50, percent rejected",
    6: "location and scale at n = 300, percent rejected",
    7: "skewness at n = 300, percent rejected",
    8: "heavy tails at n = 300, percent rejected",
    9: "exponential rates at n = 300, percent rejected",
}


def plan_paper(
    tables: Collection[int] = TABLES, repetitions: int = printed.REPETITIONS, seed: int = 0
) -> Study:
    """The simulations behind these tables, and each test's size in each of their families."""
    errors, rates = printed.printed_errors(), printed.printed_rates()
    cases = [
        Case(cells["setting"].iloc[0], Estimates(tuple(cells["estimator"])), repetitions)
        for _, cells in _by_setting(errors[errors["table"].isin(tables)])
    ]
    rates = rates[rates["table"].isin(tables)]
    nulls = rates.assign(setting=rates["setting"].map(_null))
    for _, cells in _by_setting(pd.concat([rates, nulls])):
        measure = PValues(tuple(cells["test"].unique()), printed.SHUFFLES)
        times = int(cells["printed_repetitions"].max()) // printed.REPETITIONS
        cases.append(Case(cells["setting"].iloc[0], measure, times * repetitions))
    return Study(tuple(cases), seed)


def run_times() -> pd.DataFrame:
    """Table 10: seconds for a Hellinger test with 1000 shuffles on one thread, by sample size."""
    rng = np.random.default_rng(0)

    def once(n: int, estimator: str) -> float:
        x, y = rng.normal(size=(2, n))
        start = time.perf_counter()
        divergence_test(x, y, estimator=estimator, n_resamples=1000, rng=rng, workers=1)
        return time.perf_counter() - start

    return pd.DataFrame(
        {"n": n} | {e: statistics.median(once(n, e) for _ in range(5)) for e in printed.RUN_TIMES}
        for n in (50, *range(100, 1001, 100))
    )


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Result):
    """Our figures beside the printed ones of the ``chosen`` tables.

    A cell is "matched" within 3 standard errors of the difference. Beyond that it is "bettered"
    by a smaller MSE or, if the test holds its size, by more power; and otherwise "missed".
    """

    outcomes: Outcomes | None
    chosen: Collection[int] = TABLES
    seconds: pd.DataFrame | None = None

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        key = (
            "A cell shows ours, then the printed value in brackets. Those more than 3 standard "
            "errors apart are marked + if ours is better and ! if not."
        )
        return (key, *(self.outcomes.notes if self.outcomes else ()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each cell: ours, printed, their distance ``z`` and the ``verdict``."""
        columns = ["table", "scenario", "parameter", "n_x", "method", "repetitions"]
        columns += ["ours", "printed", "z", "verdict"]
        parts = []
        if self.outcomes and set(self.chosen) & {1, 2}:
            parts.append(_errors(self.outcomes))
        if self.outcomes and set(self.chosen) - {1, 2, 10}:
            parts.append(_rates(self.outcomes))
        cells = pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)
        return cells[cells["table"].isin(self.chosen)].reset_index(drop=True)

    def sentences(self) -> list[str]:
        table, found = self.table, []
        for name, cells in (
            ("rejection rates", table[table["table"] > 2]),
            ("mean squared errors", table[table["table"] <= 2]),
        ):
            if len(cells):
                matched, bettered, missed = ((cells["verdict"] == v).sum() for v in _SYMBOLS)
                found.append(
                    f"Of {len(cells)} printed {name}, {percent(1 - missed / len(cells))} are "
                    f"matched ({matched}) or bettered ({bettered}); missed: {missed}."
                )
        for method, cells in table[table["table"] <= 2].groupby("method"):
            if str(method).startswith("numerical"):
                mean = np.exp(np.log(cells["ours"] / cells["printed"]).mean())
                found.append(f"{method}: our MSE over theirs is {number(mean)} (geometric mean).")
        if self.seconds is not None:
            spans = (f"{e} {a:g} to {b:g} s" for e, (a, b) in printed.RUN_TIMES.items())
            found.append(f"The printed run times grow with n: {', '.join(spans)}.")
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        shown = {
            f"Table {table}: {_TITLES[table]}": _side_by_side(
                self.table[self.table["table"] == table]
            )
            for table in self.table["table"].unique()
        }
        if self.seconds is not None:
            shown["Table 10: seconds for 1000 shuffles, on one thread"] = self.seconds.round(4)
        return shown


def _null(setting: Setting) -> Setting:
    return replace(setting, q=setting.p)


def _keys(settings: Iterable[Setting]) -> list[str]:
    return [setting.key for setting in settings]


def _by_setting(cells: pd.DataFrame) -> list[tuple[object, pd.DataFrame]]:
    return list(cells.groupby(np.array(_keys(cells["setting"])), sort=False))


def _ours(outcomes: Outcomes, table: pd.DataFrame, kind: type) -> pd.DataFrame:
    """A summary's rows, indexed by their setting's key and their method."""
    measured = ((case.setting.key, case.measure) for case, _ in outcomes)
    index = [(key, name) for key, m in measured if isinstance(m, kind) for name in m.names]
    return table.set_axis(pd.MultiIndex.from_tuples(index))


def _beside(cells: pd.DataFrame, ours: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """The printed cells that were run, with their settings' labels and some of our columns."""
    index = pd.MultiIndex.from_arrays([_keys(cells["setting"]), cells["method"]])
    found = ours.reindex(index)[["repetitions", *columns]].rename(columns=columns)
    labels = pd.DataFrame([setting.labels() for setting in cells["setting"]])
    joined = pd.concat([cells, labels, found.reset_index(drop=True)], axis=1)
    return joined.dropna(subset="ours").astype({"repetitions": int})


def _judged(cells: pd.DataFrame, error: Any, better: Any) -> pd.DataFrame:
    z = ((cells["ours"] - cells["printed"]) / error).fillna(0)
    verdict = np.select([z.abs() <= _STANDARD_ERRORS, better], ["matched", "bettered"], "missed")
    return cells.assign(z=z, verdict=verdict)


def _errors(outcomes: Outcomes) -> pd.DataFrame:
    ours = _ours(outcomes, Accuracy(outcomes).table, Estimates)
    cells = printed.printed_errors().rename(columns={"estimator": "method"})
    cells = _beside(cells, ours, {"mse": "ours", "mse_se": "se"})
    # The paper gives no standard errors, so its squared errors are taken to vary as ours do.
    theirs = cells["printed"] * np.sqrt(cells["repetitions"] / printed.REPETITIONS)
    error = cells["se"] * np.hypot(1, theirs / cells["ours"])
    return _judged(cells, error, cells["ours"] < cells["printed"])


def _rates(outcomes: Outcomes) -> pd.DataFrame:
    ours = _ours(outcomes, rejection_rates(outcomes, _ALPHA), PValues)
    every = printed.printed_rates().rename(columns={"test": "method"})
    cells = _beside(every, ours, {"power": "ours", "null": "null"})
    sizes = _beside(every.assign(setting=every["setting"].map(_null)), ours, {"low": "ours"})
    holds_size = sizes["ours"].reindex(cells.index) <= _ALPHA
    n, m = cells["repetitions"], cells["printed_repetitions"]
    pooled = (n * cells["ours"] + m * cells["printed"]) / (n + m)
    error = np.sqrt(pooled * (1 - pooled) * (1 / n + 1 / m))
    nearer = (cells["ours"] - _ALPHA).abs() < (cells["printed"] - _ALPHA).abs()
    better = nearer.where(cells["null"].astype(bool), cells["ours"] > cells["printed"])
    return _judged(cells, error, better & holds_size)


def _side_by_side(cells: pd.DataFrame) -> pd.DataFrame:
    table = cells["table"].iloc[0]
    scale, style = {1: (1, ".3g"), 2: (1e4, ".3g")}.get(table, (100, ".1f"))
    text = [
        f"{scale * ours:{style}} ({scale * theirs:g}){_SYMBOLS[verdict]}"
        for ours, theirs, verdict in cells[["ours", "printed", "verdict"]].to_numpy()
    ]
    detail = cells["n_x" if table == 3 else "parameter"].map("{:g}".format).replace("nan", "")
    setting = (cells["scenario"] + (", n = " if table == 3 else " ") + detail).str.strip()
    long = cells.assign(setting=setting, text=text).set_index(["setting", "method"])["text"]
    wide = long.unstack().reindex(index=setting.unique(), columns=cells["method"].unique())
    return wide.fillna("").reset_index().rename_axis(columns=None)
