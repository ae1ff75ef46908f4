"""How often each test rejects, with Monte Carlo intervals."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.data.study import StudyDesign
from divcore.errors import InputError
from divcore.options import check_between
from divcore.resampling.binomial import wilson
from divcore.results import Result
from divcore.studies.engine import Case, Outcomes, Output, Study
from divcore.studies.levels import Excess, excess_false_alarms
from divcore.studies.measures import DesignIgnored, PValues
from divcore.studies.methods import RECOMMENDED
from divcore.studies.procedures import PROCEDURES, procedures_for
from divcore.studies.settings import Setting
from divcore.studies.uncertainty import level_with_best
from divcore.univariate.hypothesis_tests import TESTS
from divcore.wording import listing, percent

DEFAULT_TESTS = ("combined", RECOMMENDED, "ad", "ks")


@dataclass(frozen=True, eq=False, repr=False)
class Power(Result):
    """Rejection rates at the level ``alpha``. ``outcomes.values`` holds every p-value."""

    outcomes: Outcomes
    alpha: float = 0.05

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.outcomes.notes + self._design_notes()

    def _design_notes(self) -> tuple[str, ...]:
        designs = dict.fromkeys(case.setting.subjects for case in self.outcomes.study.cases)
        return tuple(f"The sizes count {subjects}." for subjects in designs if subjects)

    @cached_property
    def invalid(self) -> dict[str, Excess]:
        """The tests that raise too many false alarms on these data, and so cannot win."""
        return invalid_tests(self.outcomes.study, self.alpha)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each setting and test: ``power`` and its 95% interval, ``low`` to ``high``."""
        table = rejection_rates(self.outcomes, self.alpha)
        return table.assign(keeps_level=~table["test"].isin(self.invalid)) if len(table) else table

    def sentences(self) -> list[str]:
        table, found = self.table, []
        contest = table[~table["null"] & table["keeps_level"]]
        if len(means := _means(contest).sort_values(ascending=False, kind="stable")):
            found += [self._leader(means), f"Mean power: {_listed(means)}."]
        elif not table["null"].all():
            found.append("No test here can be trusted on these data.")
        if len(means := _means(table[table["null"]])):
            found.append(f"False alarms where nothing differs: {_listed(means)}.")
        return found + [f"{excess}, so it is not ranked." for excess in self.invalid.values()]

    @property
    def size_label(self) -> str:
        return self.outcomes.study.cases[0].setting.size_label

    def label(self, test: str) -> str:
        """A test's name for charts and tables, with a warning if it does not keep its level."""
        return _label(test) + (" (too many false alarms)" if test in self.invalid else "")

    def by_test(self, parameter: str | None = None) -> pd.DataFrame:
        """A column for each test, and a row for each value of the parameter or else each size."""
        axis = "parameter" if parameter else "n_x"
        wide = self.table.pivot_table("power", axis, "test", sort=False).map("{:.0%}".format)
        wide = wide.rename(index="{:g}".format, columns=self.label)
        return wide.rename_axis(index=parameter or self.size_label, columns=None).reset_index()

    def _rejections(self) -> pd.DataFrame:
        """1 or 0 for each test, in a row for each pair of samples from unequal distributions."""
        return pd.concat(
            pd.DataFrame(pvalues <= self.alpha, columns=case.measure.names, dtype=float)
            for case, pvalues in self.outcomes
            if case.setting.p != case.setting.q and isinstance(case.measure, PValues)
        )

    def _leader(self, means: "pd.Series[float]") -> str:
        """Names the best test alone only if its lead is beyond the simulation's error."""
        if len(means) == 1:
            share = percent(means.iloc[0])
            return f"{_label(means.index[0])} finds the difference {share} of the time."
        level = [*map(_label, means.index[level_with_best(self._rejections()[means.index])])]
        if len(level) == len(means):
            return "No test is clearly more powerful than another here."
        return f"{listing(level)} {'are' if level[1:] else 'is'} the most powerful here."

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ["scenario", "parameter", "n_x", "n_y", "repetitions"]
        rates = self.table.drop_duplicates([*names, "test"]).set_index([*names, "test"])["power"]
        wide = (100 * rates).round(1).unstack(sort=False).reset_index().rename_axis(columns=None)
        return {
            f"Percent rejected at the {percent(self.alpha)} level": wide.dropna(axis=1, how="all")
        }


def rejection_rates(outcomes: Outcomes, alpha: float) -> pd.DataFrame:
    """For each setting and test, the share of p-values up to alpha, with Wilson's interval."""
    rows = []
    for case, pvalues in outcomes:
        if isinstance(case.measure, PValues):
            power, count = (pvalues <= alpha).mean(axis=0), len(pvalues)
            labels = case.setting.labels() | {"null": case.setting.p == case.setting.q}
            rows += [
                labels | {"test": test, "repetitions": count, "power": p, "low": low, "high": high}
                for test, p, low, high in zip(
                    case.measure.names, power, *wilson(power, count), strict=True
                )
            ]
    return pd.DataFrame(rows)


def invalid_tests(study: Study, alpha: float = 0.05) -> dict[str, Excess]:
    """The study's tests that do not keep their level in all of its settings."""
    cases = [case for case in study.cases if isinstance(case.measure, PValues)]
    tests = dict.fromkeys(name for case in cases for name in case.measure.names)
    return excess_false_alarms((case.setting for case in cases), tests, alpha)


def _means(table: pd.DataFrame) -> "pd.Series[float]":
    return table.groupby("test", sort=False)["power"].mean()


def _label(test: object) -> str:
    return PROCEDURES[str(test)].label


def _listed(means: "pd.Series[float]") -> str:
    return listing([f"{_label(test)} {percent(mean)}" for test, mean in means.items()])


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
    study = Study(tuple(Case(setting, measure, repetitions) for setting in settings), seed)
    for case in study.cases:
        _check_suited(measure.names, case.setting.design)
    return study


def with_design_ignored(study: Study) -> Study:
    """A power study, then its cases again on the same samples, as if those were independent."""
    twins = (replace(c, measure=DesignIgnored(**asdict(c.measure))) for c in study.cases)
    return replace(study, cases=(*study.cases, *twins))


def _check_suited(tests: Iterable[str], design: StudyDesign) -> None:
    suited = procedures_for(design)
    if wrong := [repr(name) for name in tests if name not in suited]:
        others = ", ".join(name for name in suited if name in TESTS)
        raise InputError(
            f"{listing(wrong)} cannot be used on {design.kind} data. Try one of {others}."
        )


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
