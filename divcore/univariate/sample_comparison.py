"""The result of ``compare``, and how it reads."""

import math
from dataclasses import dataclass

import pandas as pd

from divcore.data.identity import Identity, identity_table
from divcore.resampling.verdict import Verdict
from divcore.univariate.curves import Curves
from divcore.univariate.divergence import DivergenceTest
from divcore.wording import digits_for, listing, number, percent, probability, span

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
    samples
        Name, size, mean, SD, median and bandwidth, for "x" and "y".
    band
        The density ratio at some of the pooled values, with its null band from low to high.
    curves
        What the charts need of the samples.
    confidence_interval
        Limits for the true divergence, at the level 1 - ``alpha``.
    statistic, null_distribution
        The combined test's.
    """

    tests: pd.DataFrame
    regions: pd.DataFrame
    divergence: DivergenceTest
    samples: pd.DataFrame
    band: pd.DataFrame
    curves: Curves
    identities: tuple[Identity, Identity]
    confidence_interval: tuple[float, float]

    @property
    def rows(self) -> pd.DataFrame:
        """A row for each value that was compared: its sample, its line and, if known, its group."""
        return identity_table(*self.identities)

    def sentences(self) -> list[str]:
        return [self.verdict(), self.effect(), *self.where()]

    def effect(self) -> str:
        """The effect size, beside what chance alone gives."""
        test, (low, high) = self.divergence, self.confidence_interval
        limits = f"{number(low, 2)} " + (f"to {number(high, 2)}" if high < math.inf else "or more")
        return (
            f"The {test.method.divergence.label} is {number(test.statistic)} "
            f"({100 * (1 - self.alpha):g}% interval {limits}), "
            f"where chance alone gives about {number(test.chance, 2)}."
        )

    def where(self) -> list[str]:
        """The largest regions, from left to right, or why there are none."""
        if not self.significant:
            return [self.caveat()]
        if self.regions.empty:
            return ["No single interval stands out on its own."]
        gaps = (self.regions["share_x"] - self.regions["share_y"]).abs()
        largest = self.regions.loc[gaps.nlargest(_REGIONS_IN_WORDS).index].sort_index()
        more = len(self.regions) - len(largest)
        said = [self._excess(str(side), rows) for side, rows in largest.groupby("excess")]
        return said + [f"The table of regions lists {more} more."] * (more > 0)

    def tables(self) -> dict[str, pd.DataFrame]:
        tests = {
            "Test": self.tests["label"],
            "Statistic": self.tests["statistic"].map(number),
            "p-value": [probability(p, self.alpha) for p in self.tests["pvalue"]],
            "Detects": self.tests["detects"],
        }
        samples: dict[str, object] = {
            "Sample": self.samples["name"],
            "Values": self.samples["n"].map("{:,}".format),
        }
        spread = self.samples["sd"].min() or self.samples["sd"].max()
        for title in ("Mean", "SD", "Median", "Bandwidth"):
            if (column := self.samples[title.lower()]).notna().all():
                samples[title] = [number(value, digits_for(value, spread, 3)) for value in column]
        tables = {"Tests": pd.DataFrame(tests), "Samples": pd.DataFrame(samples)}
        return tables if self.regions.empty else tables | {"Regions": self._region_table()}

    def _excess(self, side: str, rows: pd.DataFrame) -> str:
        other = "y" if side == "x" else "x"
        places = [
            f"{span(row['low'], row['high'])} ({percent(row[f'share_{side}'])} "
            f"against {percent(row[f'share_{other}'])})"
            for _, row in rows.iterrows()
        ]
        return f"“{self.samples['name'][side]}” has more of its values {listing(places)}."

    def _region_table(self) -> pd.DataFrame:
        regions, (name_x, name_y) = self.regions, self.names
        columns = {
            "Where": list(map(span, regions["low"], regions["high"])),
            "More in": regions["excess"].map(self.samples["name"]),
            f"Share of {name_x}": regions["share_x"].map(percent),
            f"Share of {name_y}": regions["share_y"].map(percent),
        }
        return pd.DataFrame(columns)
