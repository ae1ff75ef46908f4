"""Lesson 6: the same test on pairs or clusters, with their design followed and ignored."""

from dataclasses import dataclass, replace

import numpy as np

from divcore.arrays import Floats
from divcore.lessons.contest import SHUFFLES
from divcore.results import Result
from divcore.studies.distributions import Distribution
from divcore.studies.engine import Outcomes, Study
from divcore.studies.power import plan_power, with_design_ignored
from divcore.studies.settings import Setting
from divcore.studies.subjects import Subjects
from divcore.studies.uncertainty import Z_95

CORRELATIONS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9)
ALPHA = 0.05
_EXPERIMENTS = 200


@dataclass(frozen=True)
class Example:
    """Subjects as the lesson opens, their ``number`` in each sample, and the real shift in SDs."""

    subjects: Subjects
    number: int
    shift: float

    def setting(self, correlation: float, number: int) -> Setting:
        subjects, moved = replace(self.subjects, correlation=correlation), self.shift
        return Setting(
            Distribution(), Distribution(location=moved), number, number, subjects=subjects
        )


EXAMPLES = {
    "Pairs": Example(Subjects(0.8), 20, 0.5),
    "Clusters": Example(Subjects(0.3, cluster_size=20), 8, 0.8),
}


def plan_designs(setting: Setting, experiments: int = _EXPERIMENTS) -> Study:
    """The combined test where nothing differs and in the setting, by its design and without."""
    settings = replace(setting, q=setting.p), setting
    return with_design_ignored(
        plan_power(settings, tests="combined", repetitions=experiments, n_resamples=SHUFFLES)
    )


@dataclass(frozen=True, eq=False, repr=False)
class Designs(Result):
    """The outcomes of ``plan_designs``, once each of its four cases has begun.

    Examples
    --------
    >>> study = plan_designs(EXAMPLES["Clusters"].setting(0.7, 8), experiments=20)
    >>> Designs(study.run(workers=1)).sentences()[0].startswith("Ignoring the clusters takes false")
    True
    """

    outcomes: Outcomes
    notes: tuple[str, ...] = ()

    @property
    def setting(self) -> Setting:
        """The one with the real shift."""
        return self.outcomes.study.cases[1].setting

    @property
    def experiments(self) -> int:
        return min(map(len, self.outcomes.values))

    @property
    def rejections(self) -> Floats:
        """1 or 0 by design (followed, ignored), truth (no difference, shift) and experiment."""
        pvalues = np.array([values[: self.experiments, 0] for values in self.outcomes.values])
        return (pvalues <= ALPHA).reshape(2, 2, -1).astype(float)

    def sentences(self) -> list[str]:
        assert self.setting.subjects
        (alarms, power), (blind_alarms, blind_power) = self.rejections.mean(axis=2)
        what = "pairs" if self.setting.subjects.paired else "clusters"
        followed, ignored = self.rejections
        if _clearly_more(ignored[0], followed[0]):
            return [
                f"Ignoring the {what} takes false alarms from {alarms:.0%} to {blind_alarms:.0%}.",
                "The test then mistakes chance differences between subjects for a difference "
                "between A and B, so what it finds cannot be trusted.",
                f"Shuffling by subject, it finds the real shift {power:.0%} of the time.",
            ]
        if _clearly_more(followed[1], ignored[1]):
            return [
                f"Ignoring the {what} cuts the power from {power:.0%} to {blind_power:.0%}.",
                "The shift is then lost among the differences between subjects, which cancel when "
                "each subject is compared with itself.",
            ]
        return [
            f"Ignoring the {what} does no clear harm here.",
            f"In {self.experiments:,} experiments, the test found the shift {power:.0%} of the "
            f"time with the {what} and {blind_power:.0%} without. Try a higher correlation.",
        ]


def _clearly_more(first: Floats, second: Floats) -> bool:
    """McNemar's test, on rejections in the same experiments."""
    gaps = first - second
    return bool(gaps.sum() > Z_95 * np.sqrt(np.abs(gaps).sum()))
