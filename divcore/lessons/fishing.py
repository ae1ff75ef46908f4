"""Lesson 5: p-values when nothing differs, from one test and from the best-looking of several."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.lessons.contest import SHUFFLES
from divcore.results import Result
from divcore.studies.distributions import Distribution
from divcore.studies.engine import Outcomes, Study
from divcore.studies.methods import RECOMMENDED
from divcore.studies.power import plan_power
from divcore.studies.settings import Setting
from divcore.wording import percent

# In the order in which they are tried. The samples are Gaussian, so each alone is valid.
TRIED = (RECOMMENDED, "t", "f", "wilcoxon", "ks", "ad")
_NOTHING_DIFFERS = Setting(Distribution(), Distribution(), 50, 50)


def plan_fishing(experiments: int = 1000) -> Study:
    """Every test in ``TRIED``, then the combined one, on samples from one distribution."""
    tests = (*TRIED, "combined")
    return plan_power(
        [_NOTHING_DIFFERS], tests=tests, repetitions=experiments, n_resamples=SHUFFLES
    )


@dataclass(frozen=True, eq=False, repr=False)
class Fishing(Result):
    """The outcomes of ``plan_fishing`` for someone who tries the first ``tried`` tests.

    Examples
    --------
    >>> result = Fishing(plan_fishing(20).run(), tried=3)
    >>> bool((result.smallest <= result.planned).all())
    True
    """

    outcomes: Outcomes
    tried: int
    alpha: float = 0.05
    notes: tuple[str, ...] = ()

    @property
    def planned(self) -> Floats:
        """Each experiment's p-value from the first test."""
        return self.outcomes.values[0][:, 0]

    @property
    def smallest(self) -> Floats:
        """Each experiment's smallest p-value among the tests tried."""
        return np.asarray(self.outcomes.values[0][:, : self.tried].min(axis=1))

    def false_alarms(self, pvalues: Floats) -> float:
        """The share of p-values that reach the threshold."""
        return float(np.mean(pvalues <= self.alpha))

    def sentences(self) -> list[str]:
        planned, smallest, combined = (
            percent(self.false_alarms(pvalues))
            for pvalues in (self.planned, self.smallest, self.outcomes.values[0][:, -1])
        )
        setup = (
            f"Nothing differs in these {self.outcomes.done:,} experiments, so a fair test gives "
            f"p ≤ {self.alpha:g} in about {percent(self.alpha)} of them."
        )
        if self.tried == 1:
            return [f"One test, chosen beforehand, raises {planned} false alarms.", setup]
        return [
            f"Picking the best of {self.tried} tests takes false alarms from {planned} to "
            f"{smallest}.",
            setup,
            "The Compare page's combined test also looks several ways, but it does so on every "
            f"shuffle too, and gives {combined}.",
        ]
