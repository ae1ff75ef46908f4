"""Lesson 4: how often each test finds one kind of difference."""

from dataclasses import dataclass

from divcore.options import choose
from divcore.studies.engine import Study
from divcore.studies.methods import RECOMMENDED
from divcore.studies.power import Power, plan_power
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.settings import Setting
from divcore.studies.uncertainty import level_with_best
from divcore.univariate.hypothesis_tests import TESTS

SIZES = {"Small": 0, "Medium": 1, "Large": 2}
CLASSICAL = ("t", "f", "ks", "ad")
# The fewest shuffles with which a p-value can fall on 1%, 5% and 10% exactly.
SHUFFLES = 99
_EXPERIMENTS = 300


@dataclass(frozen=True)
class Difference:
    """A scenario, its parameter for each of ``SIZES``, and what it changes in plain words."""

    scenario: str
    parameters: tuple[float, float, float]
    description: str

    def setting(self, size: str, n: int) -> Setting:
        return SCENARIOS[self.scenario].setting(self.parameters[choose(SIZES, size, "size")], n)


DIFFERENCES = {
    "Shift": Difference("gaussian_location", (0.2, 0.4, 0.7), "B is A, moved to the right"),
    "Spread": Difference("gaussian_scale", (1.2, 1.4, 1.8), "B is wider, with the same mean"),
    "Skew": Difference("skewness", (3, 8, 30), "B is lopsided, with the same mean and SD"),
    "Tails": Difference(
        "tails", (5, 3, 2.5), "B has a sharper peak and heavier tails, with the same SD"
    ),
    "Two peaks": Difference("two_peaks", (3, 4, 5), "B has two peaks, with the same mean and SD"),
}


def short_label(test: str) -> str:
    """A test's name on the Compare page, where there is only one divergence test."""
    label = TESTS["divergence" if test == RECOMMENDED else test].label
    return f"{label} (variances)" if test == "f" else label


def plan_contest(setting: Setting) -> Study:
    """The divergence test, the classical ones and the combined test, on the same samples."""
    tests = (RECOMMENDED, *CLASSICAL, "combined")
    return plan_power([setting], tests=tests, repetitions=_EXPERIMENTS, n_resamples=SHUFFLES)


class Contest(Power):
    """The outcomes of ``plan_contest``, told as the divergence test against its best rival.

    Examples
    --------
    >>> study = plan_contest(DIFFERENCES["Two peaks"].setting("Large", 50))
    >>> Contest(next(part for part in study.stream() if part.done > 40)).sentences()[0]
    'The divergence test wins here.'
    """

    def sentences(self) -> list[str]:
        found = self._rejections()
        power = found.mean()
        rival = str(power[[test for test in CLASSICAL if test not in self.invalid]].idxmax())
        own_level, rival_level = level_with_best(found[[RECOMMENDED, rival]])
        if own_level and rival_level:
            heading = "The divergence test is neither clearly ahead nor clearly behind here."
        else:
            heading = f"The divergence test {'wins' if own_level else 'loses'} here."
        return [
            heading,
            f"In {len(found):,} experiments it found the difference {power[RECOMMENDED]:.0%} of "
            "the time.",
            f"Its best classical rival, {short_label(rival)}, managed {power[rival]:.0%}, and "
            f"the combined test {power['combined']:.0%}.",
            *(
                f"{short_label(test)} does not count: it raises {excess.rate:.0%} false alarms on "
                "data like B."
                for test, excess in self.invalid.items()
            ),
        ]
