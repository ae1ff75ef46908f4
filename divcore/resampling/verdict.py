"""What the result of every permutation test holds, and how it words its answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.data.study import INDEPENDENT, StudyDesign
from divcore.resampling.pvalues import as_extreme
from divcore.resampling.runner import Permutations
from divcore.results import Result
from divcore.wording import capitalised, probability


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PermutationTest(Result):
    """A statistic, and its values on the other splits: on all of them, if ``exhaustive``.

    With these sizes and shuffles, no data could give less than ``smallest_pvalue``.
    """

    statistic: float
    null_distribution: Floats
    exhaustive: bool
    smallest_pvalue: float
    notes: tuple[str, ...]
    design: StudyDesign = INDEPENDENT

    @property
    def n_resamples(self) -> int:
        return len(self.null_distribution)

    @property
    def reached(self) -> int:
        """How many shuffles gave at least the observed statistic."""
        return int(as_extreme(self.null_distribution, self.statistic).sum())

    @property
    def pvalue(self) -> float:
        return (1 + self.reached) / (1 + self.n_resamples)

    @property
    def chance(self) -> float:
        """The mean over the shuffles: what chance alone gives."""
        return float(self.null_distribution.mean())

    def _quoted_pvalue(self, alpha: float = 0.05) -> str:
        limit = ", the resolution limit" if self.pvalue <= self.smallest_pvalue else ""
        quoted = f"p = {probability(self.pvalue, alpha)}{limit}"
        return "; ".join(filter(None, [quoted, self.design.brief()]))


def resolution_limit(values: Floats, run: Permutations) -> float:
    """The smallest p-value that a statistic could have on the splits of a run."""
    # A statistic that tells x from y has no tie with its mirror, and can go lower.
    attained = float(np.mean(as_extreme(values, values.max())))
    return min(run.design.smallest_pvalue(len(values) - 1), attained)


def outcome(values: Floats, run: Permutations, notes: tuple[str, ...]) -> dict[str, Any]:
    """The fields of a ``PermutationTest``, for a statistic on the splits of a run."""
    if run.exhaustive:
        notes += (f"There are only {len(values):,} ways to split the data, and all were used.",)
    return {
        "statistic": float(values[0]),
        "null_distribution": values[1:],
        "exhaustive": run.exhaustive,
        "smallest_pvalue": resolution_limit(values, run),
        "notes": tuple(dict.fromkeys(notes)),
        "design": run.design.study,
    }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Verdict(PermutationTest):
    """A test of some samples at the level ``alpha``. ``seed`` repeats it, unless that is None."""

    names: tuple[str, ...]
    alpha: float
    seed: int | None

    @property
    def significant(self) -> bool:
        return self.pvalue <= self.alpha

    @property
    def can_be_significant(self) -> bool:
        return self.smallest_pvalue <= self.alpha

    def verdict(self) -> str:
        """The answer, with its p-value."""
        pair, pvalue = self._compared, self._quoted_pvalue(self.alpha)
        if self.significant:
            return f"{capitalised(pair)} differ ({pvalue})."
        if not self.can_be_significant:
            return (
                f"With so few {self._lacking}, no difference between {pair} could be significant, "
                f"however large ({pvalue})."
            )
        return f"No significant difference was found between {pair} ({pvalue})."

    def caveat(self) -> str:
        """What a verdict that is not significant leaves open."""
        if self.can_be_significant:
            return "A difference too small for these samples to show is not ruled out."
        least = probability(self.smallest_pvalue, self.alpha)
        return f"The p-value cannot go below {least}. It takes more {self._lacking} to find out."

    def procedure(self) -> str:
        """The level and the shuffles, for a methods section."""
        seed = "" if self.seed is None else f" (seed {self.seed})"
        shuffles = (
            f"all {self.n_resamples + 1:,} permutations of {self.design.shuffled()}"
            if self.exhaustive
            else f"{self.n_resamples:,} random permutations of {self.design.shuffled()}{seed}"
        )
        return f"at the {self.alpha:g} level by one permutation test on {shuffles}"

    @property
    def _compared(self) -> str:
        return "“{}” and “{}”".format(*self.names)

    @property
    def _lacking(self) -> str:
        if not self.exhaustive:
            return "shuffles"
        return "subjects" if self.design.subjects else "observations"
