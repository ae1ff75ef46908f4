"""The result of ``compare``, and how it reads."""

import math
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from divcore.data.identity import Identity, identity_table
from divcore.data.units import Units
from divcore.resampling.verdict import Verdict
from divcore.univariate import tables
from divcore.univariate.curves import Curves
from divcore.univariate.differences import LEAST_IN_TAIL
from divcore.univariate.direction import Direction
from divcore.univariate.divergence import DivergenceTest
from divcore.univariate.margin import Outcome
from divcore.wording import against, listing, number

_REGIONS_IN_WORDS = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Verdict):
    """Whether two samples differ, by how much, and where.

    Attributes
    ----------
    tests
        A row for each test, with its statistic and pvalue. "combined" gives the verdict.
    regions
        Intervals from low to high where one sample ("x" or "y" in excess) has more than chance
        allows, with the share of each sample that lies there. Empty unless ``significant``.
    divergence
        The divergence test: its statistic is the effect size.
    differences
        The mean, some quantiles and the probability of superiority: each sample's own (x, y), and
        x less y (difference) from low to high. For superiority, x is P(X > Y) and y is P(X < Y).
    shift
        The same at many quantile levels, with limits that hold for all of them at once.
    margin, beside_margin
        With a margin, whether the samples are "different", "equivalent" or "undecided".
    samples
        Name, size, mean, SD, median and bandwidth, for "x" and "y".
    band
        The density ratio at some of the pooled values, with its null band from low to high.
    design
        How the values were taken to depend on each other.
    effective_sizes
        How many independent values each sample is worth under that design.
    curves
        What the charts need of the samples.
    confidence_interval
        Limits for the true divergence, at the level 1 - ``alpha``.
    statistic, null_distribution
        The combined test's.
    """

    names: tuple[str, str]
    tests: pd.DataFrame
    regions: pd.DataFrame
    differences: pd.DataFrame
    shift: pd.DataFrame
    margin: float | None
    beside_margin: Outcome | None
    divergence: DivergenceTest
    samples: pd.DataFrame
    band: pd.DataFrame
    curves: Curves
    effective_sizes: tuple[float, float]
    identities: tuple[Identity, Identity]
    confidence_interval: tuple[float, float]

    @property
    def rows(self) -> pd.DataFrame:
        """A row for each value that was compared: its sample, its line and, if known, its group."""
        return identity_table(*self.identities)

    @property
    def units(self) -> Units:
        return self.curves.axis.units

    @property
    def equivalent(self) -> bool | None:
        """Whether q10 to q90 are all shown to be within the margin; None without one."""
        return None if self.margin is None else self.beside_margin == "equivalent"

    @property
    def differ(self) -> bool:
        """Whether they differ, and by more than the margin if there is one."""
        return self.significant and self.beside_margin in (None, "different")

    def sentences(self) -> list[str]:
        return [
            self.verdict(),
            *self._within_margin(),
            *self.direction(),
            *self.where(),
            self.effect(),
            self.design.sentence(),
        ]

    def verdict(self) -> str:
        if self.margin is None or not (self.equivalent or self.can_be_significant):
            return super().verdict()
        pair, margin = self._compared, self.units.exact(self.margin)
        if self.differ:
            return f"{pair} differ by more than {margin}."
        if self.equivalent:
            return f"{pair} are equivalent within {margin}, from the 10th to the 90th percentile."
        return f"The data cannot tell whether {pair} differ by more than {margin}."

    def direction(self) -> list[str]:
        """Which sample is higher and by how much, and what else matters most."""
        if not self.significant:
            return [self._direction.observed()]
        said = self._direction.sentences()
        if self.margin and self.differ and (beyond := self._direction.beyond(self.margin)):
            said.append(beyond)
        return said

    def effect(self) -> str:
        """The divergence, beside what chance alone gives."""
        test, (low, high) = self.divergence, self.confidence_interval
        limits = f"{number(low)} " + (f"to {number(high)}" if high < math.inf else "or more")
        return (
            f"The {test.method.divergence.label} is {number(test.statistic)} "
            f"({100 * (1 - self.alpha):g}% interval {limits}), "
            f"where chance alone gives about {number(test.chance, 2)}."
        )

    def where(self) -> list[str]:
        """The largest regions, from left to right, or else what the verdict leaves open."""
        if not self.significant:
            return [] if self.equivalent else [self.caveat()]
        regions, sizes = self.regions, self.samples["n"]
        in_x, in_y = (regions[f"share_{side}"] * sizes[side] for side in "xy")
        # A region that holds nearly everything rests on the few values outside it.
        inside, outside = in_x.where(regions["excess"] == "x", in_y), sizes.sum() - in_x - in_y
        worth = inside.clip(upper=outside) > LEAST_IN_TAIL - 0.5
        if self._direction.mass():  # It has told of the point masses.
            worth &= regions["low"] < regions["high"]
        gaps = (regions["share_x"] - regions["share_y"]).abs()[worth]
        largest = regions.loc[gaps.nlargest(_REGIONS_IN_WORDS).index].sort_index()
        said = [self._excess(str(side), rows) for side, rows in largest.groupby("excess")]
        if len(gaps) > len(largest):
            said.append(f"The table of regions lists {len(regions) - len(largest)} more.")
        return said

    def tables(self) -> dict[str, pd.DataFrame]:
        shown = {
            "Differences": tables.differences(self.differences, self.names, self.units, self.alpha),
            "Tests": tables.tests(self.tests, self.alpha),
            "Samples": tables.samples(self.samples, self.units),
        }
        if not self.regions.empty:
            shown["Regions"] = tables.regions(self.regions, self.names, self.units)
        return shown

    @cached_property
    def _direction(self) -> Direction:
        sizes, masses = self.effective_sizes, self.curves.masses
        told = Direction(self.differences, masses, self.names, sizes, self.units, self.alpha)
        return told.turned()

    def _within_margin(self) -> list[str]:
        """What the test of any difference says, where the margin took its place in the verdict."""
        if self.verdict() == super().verdict():
            return []
        found = "is significant" if self.significant else "is not significant"
        return [
            f"The test for a difference of any size {found} ({self._quoted_pvalue(self.alpha)})."
        ]

    def _excess(self, side: str, rows: pd.DataFrame) -> str:
        other = "y" if side == "x" else "x"
        places = [
            f"{self.units.span(row['low'], row['high'])} "
            f"({against(row[f'share_{side}'], row[f'share_{other}'])})"
            for _, row in rows.iterrows()
        ]
        return f"“{self.samples['name'][side]}” has more of its values {listing(places)}."
