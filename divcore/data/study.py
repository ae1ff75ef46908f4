"""The design of a study in a few numbers, and in words."""

from dataclasses import dataclass
from typing import Literal

from divcore.wording import counted

Kind = Literal["independent", "stratified", "paired", "clustered", "mixed"]


@dataclass(frozen=True)
class StudyDesign:
    """Of the ``subjects``, so many are ``matched``: they have values in more than one sample.

    ``replicated`` is whether any subject has several values in one sample. Without subjects or
    ``strata``, their number is 0.
    """

    subjects: int = 0
    matched: int = 0
    replicated: bool = False
    strata: int = 0
    samples: int = 2

    @property
    def kind(self) -> Kind:
        if not self.subjects:
            return "stratified" if self.strata else "independent"
        if not self.matched:
            return "clustered"
        return "paired" if self.matched == self.subjects else "mixed"

    def brief(self) -> str:
        """A few words to stand beside a p-value, such as “10 pairs”. Empty if independent."""
        words = []
        if self.subjects:
            pairs = self.kind == "paired" and self.samples == 2
            words.append(counted(self.subjects, "pair" if pairs else "subject"))
        if self.strata:
            words.append(f"within {self.strata:,} strata")
        return " ".join(words)

    def sentence(self) -> str:
        """How the values were taken to depend on each other."""
        subjects = counted(self.subjects, "subject")
        several = "both samples" if self.samples == 2 else "several groups"
        one = "one sample" if self.samples == 2 else "one group"
        said = {
            "independent": "The values were treated as independent.",
            "stratified": "The values were treated as independent within their strata.",
            "paired": f"The values are matched by subject: {subjects}, each in {several}.",
            "clustered": f"The values are clustered in {subjects}, each in {one}.",
            "mixed": (
                f"The values come from {subjects}: {self.matched:,} in {several} and "
                f"{self.subjects - self.matched:,} in {one} only."
            ),
        }[self.kind]
        if self.replicated:
            said += " A subject counts once, however many values it has."
        if self.strata:
            said += f" All results are adjusted for {self.strata:,} strata."
        return said

    def sized(self, name: str, count: int, noun: str = "value") -> str:
        """A sample and its size, which is called n only if it counts the replicates."""
        return f"“{name}” ({counted(count, noun) if self.subjects else f'n = {count:,}'})"

    def shuffled(self) -> str:
        """What a permutation moves, for a methods section."""
        within = " within each stratum" if self.strata else ""
        return {
            "independent": "the labels",
            "stratified": f"the labels{within}",
            "paired": "the labels within each subject",
            "clustered": f"whole subjects{within}",
            "mixed": f"the labels within each matched subject, and of other subjects whole{within}",
        }[self.kind]


INDEPENDENT = StudyDesign()
