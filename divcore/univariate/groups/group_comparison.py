"""The result of ``compare_groups``, and how it reads."""

from dataclasses import dataclass

import pandas as pd

from divcore.data.units import Units
from divcore.divergences.functions import Divergence
from divcore.resampling.verdict import Verdict
from divcore.univariate import tables
from divcore.univariate.axis import Axis
from divcore.wording import capitalised, counted, listing, number, percent, probability

_PAIRS_IN_WORDS = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupComparison(Verdict):
    """Whether any of several groups differ, and which.

    Attributes
    ----------
    tests
        A row for each test of all the groups. "combined" gives the verdict.
    pairs
        A row for each pair of groups x and y: its own pvalue, pvalue_adjusted for all the pairs,
        whether that is significant, the divergence, and x's mean less y's (difference).
    reference
        The group that the others were compared with, if not all pairs were.
    groups
        Each group's name, n, mean, SD and median.
    density, masses
        Each group's density along the ``axis``, and its shares at point masses. Both have the
        column value, and a column for each group by its position in ``names``.
    same_mix
        Whether nearly all subjects and strata are in every group. If not, ``groups`` and the
        densities also reflect which of them each group has, while the tests and ``pairs`` do not.
    """

    tests: pd.DataFrame
    pairs: pd.DataFrame
    reference: str | None
    divergence: Divergence
    groups: pd.DataFrame
    axis: Axis
    density: pd.DataFrame
    masses: pd.DataFrame
    same_mix: bool = True

    @property
    def units(self) -> Units:
        return self.axis.units

    @property
    def differ(self) -> bool:
        return self.significant

    def sentences(self) -> list[str]:
        found = self._pairs() if self.significant else [self.caveat()]
        return [self.verdict(), *found, *self._range(), self.design.sentence()]

    def tables(self) -> dict[str, pd.DataFrame]:
        pairs = self.pairs.dropna(subset="pvalue")
        columns = {
            "Group": pairs["x"],
            "Against": pairs["y"],
            "Difference in means": pairs["difference"].map(self.units.amount, na_action="ignore"),
            capitalised(self.divergence.label): pairs["divergence"].map(number),
            "Adjusted p-value": [probability(p, self.alpha) for p in pairs["pvalue_adjusted"]],
            "Significant": pairs["significant"].map({True: "yes", False: "no"}),
        }
        return {
            "Pairs": pd.DataFrame(columns).dropna(axis=1, how="all"),
            "Groups": tables.samples(self.groups, self.units),
            "Tests": tables.tests(self.tests, self.alpha),
        }

    @property
    def _compared(self) -> str:
        return f"the {len(self.names)} groups"

    def _pairs(self) -> list[str]:
        """How many pairs differ, and the clearest of them."""
        found, tested = self.pairs[self.pairs["significant"]], int(self.pairs["pvalue"].count())
        among = counted(tested, "pair")
        if self.reference is not None:
            among = f"{counted(tested, 'comparison')} with “{self.reference}”"
        if found.empty:
            return [f"None of the {among} is significant by itself, after adjustment."]
        largest = found.nlargest(_PAIRS_IN_WORDS, "divergence")
        named = listing([f"“{x}” against “{y}”" for x, y in largest[["x", "y"]].to_numpy()])
        verb = "is" if len(found) == 1 else "are"
        opening = f"After adjustment, {len(found)} of the {among} {verb} significant"
        if len(found) == len(largest):
            return [f"{opening}: {named}."]
        return [f"{opening}. The largest differences are {named}."]

    def _range(self) -> list[str]:
        """The lowest and the highest group, by their medians unless ties hide the difference."""
        if not self.same_mix:
            return [
                "Some subjects or strata are not in every group, so the groups' own means, medians "
                "and densities are not comparable. Go by the pairs, which compare like with like."
            ]
        if self.units.kind == "ordinal" and len(self.units.levels) == len(self.masses) == 2:
            return self._range_of_shares()
        measure = "mean" if len(self.masses) and self.units.have_means else "median"
        centres = self.groups[measure].to_numpy()
        if not (spread := centres.max() - centres.min()) > 0:
            return []
        low, high = (
            f"{self.units.text(centres[group], spread)} in “{self.names[group]}”"
            for group in (centres.argmin(), centres.argmax())
        )
        return [f"The {measure}s range from {low} to {high}."]

    def _range_of_shares(self) -> list[str]:
        """Two categories have no mean, and their medians say little."""
        value, *shares = self.masses.iloc[-1]
        ends = sorted(zip(shares, self.names, strict=True))
        if ends[0][0] == ends[-1][0]:
            return []
        low, high = (f"{percent(share)} in “{name}”" for share, name in (ends[0], ends[-1]))
        return [f"The share of “{self.units.text(value)}” ranges from {low} to {high}."]
