"""How often each test rejects, with Monte Carlo intervals."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.options import check_between
from divcore.results import Result, listing, percent
from divcore.studies.engine import Case, Outcomes, Output, Study
from divcore.studies.measures import PValues
from divcore.studies.methods import RECOMMENDED
from divcore.studies.procedures import PROCEDURES
from divcore.studies.settings import Setting

DEFAULT_TESTS = ("combined", RECOMMENDED, "ad", "ks")
Z_95 = float(ndtri(0.975))


def wilson(share: Floats, count: int) -> tuple[Floats, Floats]:
    """Wilson's (1927) 95% interval for a share of ``count`` trials."""
    pull = Z_95**2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Power(Result):
    """Rejection rates at the level ``alpha``. ``outcomes.values`` holds every p-value."""

    outcomes: Outcomes
    alpha: float = 0.05

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", self.outcomes.notes)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each setting and test: ``power`` and its 95% interval, ``low`` to ``high``."""
        rows = []
        for case, pvalues in self.outcomes:
            if isinstance(case.measure, PValues):
                power, count = (pvalues <= self.alpha).mean(axis=0), len(pvalues)
                labels = case.setting.labels() | {"null": case.setting.p == case.setting.q}
                rows += [
                    labels
                    | {"test": test, "repetitions": count, "power": p, "low": low, "high": high}
                    for test, p, low, high in zip(
                        case.measure.names, power, *wilson(power, count), strict=True
                    )
                ]
        return pd.DataFrame(rows)

    def sentences(self) -> list[str]:
        table, found = self.table, []
        for null, opening in (
            (False, "Mean power where the distributions differ"),
            (True, "False alarms where they do not"),
        ):
            means = table[table["null"] == null].groupby("test", sort=False)["power"].mean()
            ranked = means if null else means.sort_values(ascending=False, kind="stable")
            parts = [f"{PROCEDURES[str(t)].label} {percent(p)}" for t, p in ranked.items()]
            if parts:
                found.append(f"{opening}: {listing(parts)}.")
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ["scenario", "parameter", "n_x", "n_y", "repetitions"]
        rates = self.table.drop_duplicates([*names, "test"]).set_index([*names, "test"])["power"]
        wide = (100 * rates).round(1).unstack(sort=False).reset_index().rename_axis(columns=None)
        return {
            f"Percent rejected at the {percent(self.alpha)} level": wide.dropna(axis=1, how="all")
        }


def plan_power(
    settings: Iterable[Setting],
    *,
    tests: Iterable[str] = DEFAULT_TESTS,
    repetitions: int = 500,
    n_resamples: int = 199,
    alpha: float = 0.05,
    seed: int = 0,
) -> Study:
    """The study that ``power_study`` runs, for those who want to stream it."""
    measure = PValues((tests,) if isinstance(tests, str) else tuple(tests), n_resamples)
    if 1 / (n_resamples + 1) > check_between(alpha, "alpha", 0, 1):
        raise InputError(
            f"With {n_resamples:,} shuffles no p-value can reach {alpha:g}. "
            f"Use at least {np.ceil(1 / alpha) - 1:,.0f}."
        )
    return Study(tuple(Case(setting, measure, repetitions) for setting in settings), seed)


def power_study(
    settings: Iterable[Setting],
    *,
    tests: Iterable[str] = DEFAULT_TESTS,
    repetitions: int = 500,
    n_resamples: int = 199,
    alpha: float = 0.05,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    output: Output = None,
) -> Power:
    """Estimate each test's power: the share of simulated pairs of samples with p <= alpha.

    See Wornowizki and Fried (2014), section 3.2. All tests see the same samples and shuffles.

    Parameters
    ----------
    settings
        Pairs of distributions with their sample sizes.
    tests
        Names from ``PROCEDURES``.
    repetitions, n_resamples
        Pairs of samples for each setting, and shuffles for each pair.
    seed
        With the options above, it fixes the result.
    workers, scheduler, output
        As in ``Study.stream``.

    Examples
    --------
    >>> from divcore.studies.distributions import Distribution
    >>> wider = Setting(Distribution(), Distribution(scale=4), 50, 50)
    >>> power_study([wider], tests=["combined"], repetitions=20).table["power"].tolist()
    [1.0]
    """
    study = plan_power(
        settings,
        tests=tests,
        repetitions=repetitions,
        n_resamples=n_resamples,
        alpha=alpha,
        seed=seed,
    )
    return Power(study.run(workers=workers, scheduler=scheduler, output=output), alpha)
