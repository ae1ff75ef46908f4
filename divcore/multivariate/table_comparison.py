"""The result of ``compare_multivariate``, and how it reads."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from divcore.data.columns import date_text
from divcore.data.frames import named
from divcore.multivariate.cross_fit import CrossFit
from divcore.ratios.density_ratio import RatioFit
from divcore.ratios.protocol import TableMethod
from divcore.resampling.verdict import Verdict
from divcore.wording import counted, listing, number, percent, probability, quoted

_LISTED_COLUMNS = 15
_LISTED_PAIRS = 5
_SMALLEST_DIVERGENCE = 0.001


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableComparison(Verdict):
    """Whether two tables differ, by how much, and in which columns and rows.

    Attributes
    ----------
    statistic, null_distribution
        The combined score, roughly a z-score, and its values on the shuffles.
    features
        A row for each column, clearest first. ``effect`` runs from 0 to 1: the largest gap between
        the ECDFs or, for levels, the total variation. ``pvalue_adjusted`` is Westfall and Young's.
        ``typical_x`` and ``typical_y`` are medians, or the shares of the ``level`` named.
    dates
        The columns of dates, whose typical values in ``features`` are seconds since 1970.
    pairs
        The pairs of columns whose dependence differs most, with p-values adjusted among pairs.
        Columns that differ on their own are not listed here.
    parts
        The p-value of each part of the default test, taken alone.
    """

    features: pd.DataFrame
    dates: frozenset[Hashable]
    pairs: pd.DataFrame
    parts: dict[str, float]
    cross_fit: CrossFit
    method: TableMethod

    @property
    def divergence(self) -> float:
        """The relative Pearson divergence: chi-squared from the even mixture, so 0 to 1."""
        return self.cross_fit.divergence

    @property
    def fit(self) -> RatioFit:
        """The density ratio, to call on new rows."""
        return self.cross_fit.fit

    @property
    def rows(self) -> pd.DataFrame:
        """Each row's identity, held-out ratio, and weight towards the other sample."""
        return self.cross_fit.rows

    @property
    def sizes(self) -> tuple[int, int]:
        n_x = int((self.rows["sample"] == "x").sum())
        return n_x, len(self.rows) - n_x

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """Kish's (sum of w)^2 / sum of w^2, for the weights of x and of y."""
        x, y = (self.rows["weight"][self.rows["sample"] == side] for side in "xy")
        return float(x.sum() ** 2 / (x**2).sum()), float(y.sum() ** 2 / (y**2).sum())

    @property
    def differing(self) -> pd.DataFrame:
        """The rows of ``features`` that are significant after adjustment."""
        return self.features[self.features["pvalue_adjusted"] <= self.alpha]

    def sentences(self) -> list[str]:
        return [self.verdict(), *self.which(), self.effect()]

    def effect(self) -> str:
        """The size of the difference."""
        small = self.divergence < _SMALLEST_DIVERGENCE
        size = f"under {_SMALLEST_DIVERGENCE}" if small else number(self.divergence, 2)
        fitted = counted(len(self.cross_fit.columns), "column")
        where = f", in the {fitted} that stood out" if self.cross_fit.narrowed else ""
        return (
            f"The relative Pearson divergence is {size}{where}, "
            "on a scale from 0 (alike) to 1 (no overlap)."
        )

    def which(self) -> list[str]:
        """The columns that differ or, failing that, where else to look."""
        found, total = self.differing, counted(len(self.features), "column")
        columns = f"{len(found):,} of {total} {'differ' if len(found) != 1 else 'differs'}"
        if not self.significant:
            alone = [f"Tested one by one, {columns}: {named(found.index)}."] if len(found) else []
            return [self.caveat(), *alone]
        strong = self.pairs[self.pairs["pvalue_adjusted"] <= self.alpha]
        pairs = listing(
            [f"{quoted(a)} with {quoted(b)}" for a, b in strong.iloc[:3, :2].to_numpy()]
        )
        dependence = [f"The dependence differs for {pairs}."] if pairs else []
        if len(found):
            return [f"{columns}: {named(found.index)}.", *dependence]
        return [
            "No single column differs on its own, so the difference may lie in how columns "
            "depend on each other, or be spread thinly over many.",
            *dependence,
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        count, total = max(_LISTED_COLUMNS, min(len(self.differing), 50)), len(self.features)
        title = "Columns" if total <= count else f"The first {count} of {total:,} columns"
        tables = {title: self.column_table(self.features[:count])}
        if self.shows_pairs:
            tables["Pairs that contribute most"] = self.pair_table()
        return tables | ({"Most unusual rows": self.row_table()} if self.significant else {})

    @property
    def shows_pairs(self) -> bool:
        """Whether the pairs may explain a difference that the columns do not."""
        if self.pairs.empty or not self.significant:
            return False
        return self.differing.empty or bool(self.pairs["pvalue_adjusted"].min() <= self.alpha)

    def column_table(self, features: pd.DataFrame) -> pd.DataFrame:
        """Some rows of ``features``, as text."""
        differs = features["pvalue_adjusted"] <= self.alpha
        table = {
            "Column": features.index.map(str),
            "Effect": features["effect"].map("{:.2f}".format),
            "Adjusted p": [probability(p, self.alpha) for p in features["pvalue_adjusted"]],
            "Differs in": features["differs_in"].where(differs, ""),
        }
        for side, name in zip("xy", self.names, strict=True):
            cells = features[[f"typical_{side}", "level"]].itertuples()
            table[f"Typical of {name}"] = [self._typical(*cell) for cell in cells]
        return pd.DataFrame(table).reset_index(drop=True)

    def pair_table(self) -> pd.DataFrame:
        """The leading pairs, as text."""
        pairs = self.pairs[:_LISTED_PAIRS]
        table = {
            "Pair": [f"{a} with {b}" for a, b in zip(pairs["first"], pairs["second"], strict=True)],
            "Relation": pairs["relation"],
            f"Correlation in {self.names[0]}": pairs["correlation_x"].map("{:z.2f}".format),
            f"Correlation in {self.names[1]}": pairs["correlation_y"].map("{:z.2f}".format),
            "Adjusted p": [probability(p, self.alpha) for p in pairs["pvalue_adjusted"]],
        }
        return pd.DataFrame(table)

    def row_table(self) -> pd.DataFrame:
        """The rows of each sample that are least like the other sample, as text."""
        rows = self.cross_fit.unusual
        table = {
            "Sample": rows["sample"].map(dict(zip("xy", self.names, strict=True))),
            "Row": rows["row"].map(str),
            "Ratio": rows["ratio"].map(lambda ratio: number(ratio, 2)),
            "Furthest from the other sample in": rows["stands_out_in"],
        }
        return pd.DataFrame(table)

    def _typical(self, column: Hashable, value: float, level: str | None) -> str:
        if pd.isna(value):
            return "missing"
        if not pd.isna(level):
            return f"{percent(value)} {level}"
        return date_text(value) if column in self.dates else number(value, 4)
