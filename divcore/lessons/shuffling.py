"""Lesson 3: a permutation test that can be stopped after any shuffle and looked at."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.options import generator
from divcore.resampling.runner import Permutations
from divcore.resampling.splits import Splits
from divcore.results import Result
from divcore.studies.distributions import Distribution
from divcore.studies.settings import Setting
from divcore.univariate.divergence import DivergenceTest
from divcore.univariate.statistics import PooledSamples, as_method
from divcore.wording import counted, number, probability

MOST_SHUFFLES = 5000
# Few enough values to see each as a dot.
TRUTHS = {
    name: Setting(Distribution(), b, 30, 30)
    for name, b in (
        ("None", Distribution()),
        ("Shift", Distribution(location=0.8)),
        ("Spread", Distribution(scale=1.8)),
    )
}
# Its p-value for "Spread" lies in the middle of those that other seeds give; a test checks that.
TYPICAL_SEED = 10
METHOD = as_method("hellinger", "numerical")
_ALPHA = 0.05
# With fewer shuffles than this, one more that reaches the line could overturn the verdict.
_ENOUGH = 100


@dataclass(frozen=True, eq=False, repr=False)
class Shuffling(Result):
    """Every split with its divergence, the observed one first. The first ``count`` shuffles show.

    All are made at once, so a larger count keeps the earlier shuffles and adds to them.
    """

    samples: PooledSamples
    splits: Splits
    values: Floats
    count: int = 0
    notes: tuple[str, ...] = ()

    @property
    def test(self) -> DivergenceTest:
        """The test on the shuffles so far."""
        so_far = {"divergence": self.values[: self.count + 1]}
        run = Permutations(so_far, self.samples.design, exhaustive=False)
        return DivergenceTest.of(self.samples, METHOD, run)

    def in_a(self, row: int) -> Bools:
        """Which of the pooled values a split calls A. Row 0 is the observed split."""
        return np.asarray(self.splits[row : row + 1].labels[0])

    def densities(self, row: int, points: Floats) -> Floats:
        """The KDEs of a split's two groups: shape (2, points)."""
        return self.samples.kde().kde.fit(self.splits[row : row + 1]).density(points)[:, :, 0]

    def sentences(self) -> list[str]:
        test, count = self.test, self.count
        observed = number(test.statistic)
        if not count:
            return [
                f"The observed divergence is {observed}. Could chance alone give that?",
                "If A and B come from one distribution, the labels mean nothing, and dealing the "
                "values out afresh should give about as much. Press Shuffle 1.",
            ]
        shuffles = counted(count, "shuffle")
        return [
            f"{test.reached:,} of {shuffles} reached the observed divergence of {observed}.",
            f"The latest gave {number(self.values[count])}.",
            f"Counting the observed split as one more, p = {test.reached + 1:,}/{count + 1:,} = "
            f"{probability(test.pvalue)}.",
            self._verdict(test.pvalue),
        ]

    def _verdict(self, pvalue: float) -> str:
        if self.count < _ENOUGH:
            return f"Keep shuffling: so far p cannot go below 1/{self.count + 1}."
        if pvalue <= _ALPHA:
            return "Chance alone seldom does this, which is evidence that A and B differ."
        return "Chance alone could well do this. That does not show that A and B are the same."


def shuffling(setting: Setting, seed: int) -> Shuffling:
    """Two samples from the setting, and ``MOST_SHUFFLES`` shuffles of them.

    Examples
    --------
    >>> from dataclasses import replace
    >>> far_apart = shuffling(Setting(Distribution(), Distribution(location=5), 30, 30), seed=0)
    >>> replace(far_apart, count=9).test.pvalue
    0.1
    """
    rng = generator(seed)
    samples = PooledSamples(*setting.draw(rng), rng)
    labels = {"labels": lambda ranks: ranks.splits.labels}
    run = samples.permute({"divergence": METHOD}, labels, n_resamples=MOST_SHUFFLES)
    return Shuffling(samples, Splits.from_labels(run["labels"] > 0), run["divergence"])
