"""How far each estimator falls from the true divergence, and how often its interval covers it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.resampling.binomial import wilson
from divcore.results import Result
from divcore.studies.distributions import Distribution, true_divergence
from divcore.studies.engine import Case, Outcomes, Output, Study
from divcore.studies.measures import Estimates, RatioCurves
from divcore.studies.methods import METHODS, RECOMMENDED, estimator_label
from divcore.studies.settings import Setting
from divcore.studies.uncertainty import level_with_best
from divcore.wording import number

_CURVES, _POINTS = 25, 60


def truth(setting: Setting, divergence: str) -> float:
    """The divergence between a setting's two distributions."""
    if not (isinstance(setting.p, Distribution) and isinstance(setting.q, Distribution)):
        raise InputError("An estimator's error needs the truth. Give two Distribution objects.")
    return 0.0 if setting.p == setting.q else true_divergence(setting.p, setting.q, divergence)


@dataclass(frozen=True, eq=False, repr=False)
class Accuracy(Result):
    """Estimation errors. ``outcomes.values`` holds every estimate."""

    outcomes: Outcomes

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        endless = "The true divergence is infinite, so every estimate falls short of it."
        infinite = len(self.table) and np.isinf(self.table["truth"]).any()
        return self.outcomes.notes + ((endless,) if infinite else ())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each setting and estimator.

        ``bias_se`` and ``mse_se`` are Monte Carlo standard errors. A study of intervals adds
        ``coverage`` with its own 95% interval, and the intervals' mean ``width``.
        """
        rows = []
        for case, values in self.outcomes:
            if isinstance(case.measure, Estimates):
                names = case.measure.names
                for name, own in zip(
                    names, values.reshape(len(values), -1, len(names)).T, strict=True
                ):
                    true = truth(case.setting, METHODS[name].divergence.name)
                    labels = {"estimator": name, "repetitions": len(values), "truth": true}
                    row = case.setting.labels() | labels | _errors(own[0], true)
                    rows.append(row | _coverage(*own[1:], true=true) if len(own) > 1 else row)
        return pd.DataFrame(rows)

    def ratio_curves(self) -> dict[str, pd.DataFrame]:
        """By ratio method, a curve in each row, with the points as columns; if measured."""
        return {
            METHODS[name].ratio.name: pd.DataFrame(curves, columns=case.measure.points)
            for case, values in self.outcomes
            if isinstance(case.measure, RatioCurves)
            for name, curves in zip(
                case.measure.names, np.hsplit(values, len(case.measure.names)), strict=True
            )
        }

    def sentences(self) -> list[str]:
        table = self.table
        if table["estimator"].duplicated().any() or table["truth"].nunique() > 1:
            return ["Each estimator's error, by setting."]
        true, label = table["truth"][0], METHODS[table["estimator"][0]].divergence.label
        if np.isinf(true):
            return [f"The true {label} is infinite."]
        best = table.sort_values("mse", kind="stable").iloc[0]
        squares = (pd.DataFrame(self.outcomes.values[0][:, : len(table)]) - true) ** 2
        level = int(level_with_best(-squares).sum()) - 1
        return [
            f"{estimator_label(METHODS[best['estimator']])} comes closest, "
            f"with an RMS error of {number(np.sqrt(best['mse']), 2)}.",
            *[f"This simulation cannot tell it from {level} of the others."] * bool(level),
            f"The true {label} is {number(true)}.",
        ]

    def ranking(self) -> pd.DataFrame:
        """One setting's estimators for people to read, the smallest MSE first."""
        table = self.table.sort_values("mse", kind="stable")
        titles = {"mean": "Mean", "bias": "Bias", "sd": "SD", "mse": "MSE"}
        shown = table[list(titles)].map(number).rename(columns=titles)
        shown.insert(0, "Estimator", [estimator_label(METHODS[n]) for n in table["estimator"]])
        return shown

    def tables(self) -> dict[str, pd.DataFrame]:
        table = self.table.dropna(axis=1, how="all")
        hidden = ["bias_se", "coverage_low", "coverage_high"]
        shown = table.drop(columns=hidden, errors="ignore")
        floats = shown.select_dtypes(float).columns
        return {"Errors": shown.assign(**{name: shown[name].map(number) for name in floats})}


def _errors(estimates: Floats, true: float) -> dict[str, float]:
    def spread(values: Floats) -> float:
        return (
            float(values.std(ddof=1)) if len(values) > 1 and np.isfinite(values).all() else np.nan
        )

    squares, root = (estimates - true) ** 2, np.sqrt(len(estimates))
    return {
        "mean": float(estimates.mean()),
        "sd": spread(estimates),
        "bias": float(estimates.mean() - true),
        "bias_se": spread(estimates) / root,
        "mse": float(squares.mean()),
        "mse_se": spread(squares) / root,
    }


def _coverage(lows: Floats, highs: Floats, *, true: float) -> dict[str, float]:
    # An output file holds null for an interval with no upper limit.
    highs = np.where(np.isnan(highs), np.inf, highs)
    covered = ((lows <= true) & (true <= highs)).mean()
    low, high = wilson(covered, len(lows))
    return {
        "coverage": float(covered),
        "coverage_low": float(low),
        "coverage_high": float(high),
        "width": float((highs - lows).mean()),
    }


def plan_accuracy(
    settings: Iterable[Setting],
    *,
    estimators: Iterable[str] = (RECOMMENDED,),
    repetitions: int = 500,
    confidence: float | None = None,
    seed: int = 0,
) -> Study:
    """The study that ``accuracy_study`` runs, for those who want to stream it."""
    names = (estimators,) if isinstance(estimators, str) else tuple(estimators)
    measure = Estimates(names, confidence)
    return Study(tuple(Case(setting, measure, repetitions) for setting in settings), seed)


def with_ratio_curves(study: Study) -> Study:
    """A study of one setting, plus each ratio method's curve on its first pairs of samples."""
    (case,) = study.cases
    pooled = np.concatenate(
        replace(case.setting, n_x=5000, n_y=5000).draw(np.random.default_rng(0))
    )
    points = np.unique(np.quantile(pooled, np.linspace(0.01, 0.99, _POINTS), method="nearest"))
    if len(points) == _POINTS and (points != points.round()).any():
        # Quantiles alone leave the tails coarse.
        points = np.union1d(points[::2], np.linspace(points[0], points[-1], _POINTS))
    one_of_each = {METHODS[name].ratio.name: name for name in case.measure.names}
    curves = RatioCurves(tuple(one_of_each.values()), tuple(points.tolist()))
    return replace(study, cases=(case, Case(case.setting, curves, min(case.repetitions, _CURVES))))


def accuracy_study(
    settings: Iterable[Setting],
    *,
    estimators: Iterable[str] = (RECOMMENDED,),
    repetitions: int = 500,
    confidence: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    output: Output = None,
) -> Accuracy:
    """Estimate each estimator's bias and MSE, the mean of (estimate - truth)^2.

    See Wornowizki and Fried (2014), section 2.3. All estimators see the same samples.

    Parameters
    ----------
    estimators
        Names from ``METHODS``, such as "numerical_kl" or "decomposed_hellinger_ulsif".
    confidence
        If given, also count how often the interval at this level covers the truth.
    settings, repetitions, seed, workers, scheduler, output
        As in ``power_study``.

    Examples
    --------
    >>> wider = Setting(Distribution(), Distribution(scale=2), 300, 300)
    >>> errors = accuracy_study([wider], repetitions=20).table
    >>> print(errors["truth"][0].round(3), errors["mse"][0] < 0.001)
    0.106 True
    """
    study = plan_accuracy(
        settings, estimators=estimators, repetitions=repetitions, confidence=confidence, seed=seed
    )
    return Accuracy(study.run(workers=workers, scheduler=scheduler, output=output))
