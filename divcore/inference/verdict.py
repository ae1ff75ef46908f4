"""What every whole comparison says of its permutation test."""

from abc import abstractmethod

from divcore.results import Result
from divcore.wording import probability

NOT_RULED_OUT = "A difference too small for these samples to show is not ruled out."


class Verdict(Result):
    """A test of two samples at the level ``alpha``. ``seed`` repeats it, unless that is None."""

    names: tuple[str, str]
    alpha: float
    seed: int | None

    @property
    @abstractmethod
    def pvalue(self) -> float: ...

    @property
    @abstractmethod
    def n_resamples(self) -> int:
        """The splits other than the observed one."""

    @property
    def significant(self) -> bool:
        return self.pvalue <= self.alpha

    def verdict(self) -> str:
        """The answer, with its p-value."""
        pair = "“{}” and “{}”".format(*self.names)
        limit = ", the resolution limit" if self.pvalue <= 1 / (1 + self.n_resamples) else ""
        evidence = f"p = {probability(self.pvalue, self.alpha)}{limit}"
        if self.significant:
            return f"{pair} differ ({evidence})."
        return f"No significant difference was found between {pair} ({evidence})."

    def design(self, *, exhaustive: bool) -> str:
        """The level and the shuffles, for a methods section."""
        seed = "" if self.seed is None else f" (seed {self.seed})"
        shuffles = (
            f"all {self.n_resamples + 1:,} splits of the data"
            if exhaustive
            else f"{self.n_resamples:,} random permutations of the labels{seed}"
        )
        return f"at the {self.alpha:g} level by one permutation test on {shuffles}"
