"""The result of ``compare_multivariate``, and how it reads."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from divcore.data.tables import named
from divcore.multivariate.cross_fit import CrossFit
from divcore.multivariate.margin import DependenceEffect
from divcore.multivariate.structure import Structure
from divcore.multivariate.table_text import pair_rows, typical_cells, unshared_sentence
from divcore.multivariate.weights import effective_size
from divcore.ratios.density_ratio import RatioFit
from divcore.ratios.protocol import TableMethod
from divcore.resampling.verdict import Verdict
from divcore.wording import counted, listing, number, probability, quoted

_LISTED_COLUMNS = 15
_LISTED_PAIRS = 5
_LISTED_LEVELS = 3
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
        the ECDFs or, for levels, the total variation. It is at least ``effect_low``, with
        confidence for all columns together. ``pvalue_adjusted`` is Westfall and Young's.
        ``typical_x`` and ``typical_y`` are medians, or the shares of the ``level`` named.
    levels
        Each sample's share of every level of the categorical columns.
    dates
        The columns of dates, whose typical values in ``features`` are seconds since 1970.
    pairs
        The pairs of columns whose dependence differs most, with p-values adjusted among pairs.
        Columns that differ on their own are not listed here.
    structure, aside, rest_pvalue
        Columns that a table lacks or leaves empty, and periods that differ. Those of them that
        were set aside count in ``pvalue``, but not in ``rest_pvalue``, the ratio or the weights.
    margin, dependence
        The largest effect that does not matter and, if there is one, the effect in the dependence.
    parts
        The p-value of each part of the default test, taken alone.
    ids, left_out
        The columns that name the ``rows``, and the constant and ID columns that were not compared.
    files
        The names of the files, if the tables were read from any.
    """

    names: tuple[str, str]
    features: pd.DataFrame
    levels: pd.DataFrame
    dates: frozenset[Hashable]
    pairs: pd.DataFrame
    structure: Structure
    aside: list[Hashable]
    rest_pvalue: float
    margin: float | None
    dependence: DependenceEffect | None
    parts: dict[str, float]
    bundled: bool
    cross_fit: CrossFit
    method: TableMethod
    ids: pd.DataFrame
    left_out: list[Hashable]
    files: tuple[str, ...] = ()

    @property
    def differ(self) -> bool:
        """Whether the set of columns changed, or the tables differ by more than any margin."""
        if self.margin is None:
            return self.structure.columns_changed or self.significant
        return self.structure.columns_changed or len(self.differing) > 0 or self._dependence_counts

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
    def balance(self) -> pd.DataFrame:
        """Standardised differences, x - y, ``before`` and ``after`` y is weighted towards x."""
        return self.cross_fit.balance

    @property
    def sizes(self) -> tuple[int, int]:
        n_x = int((self.rows["sample"] == "x").sum())
        return n_x, len(self.rows) - n_x

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """Kish's (sum of w)^2 / sum of w^2, for the weights of x and of y."""
        x, y = (self.rows["weight"][self.rows["sample"] == side].to_numpy() for side in "xy")
        return effective_size(x), effective_size(y)

    @property
    def differing(self) -> pd.DataFrame:
        """The rows of ``features`` that are significant after adjustment, and beyond any margin."""
        found = self.features[self.features["pvalue_adjusted"] <= self.alpha]
        return found if self.margin is None else found[found["effect_low"] > self.margin]

    @property
    def unshared_levels(self) -> pd.DataFrame:
        """The rows of ``levels`` that one sample has and the other lacks: new ones, or gone."""
        return self.levels[(self.levels[["share_x", "share_y"]] == 0).any(axis=1)]

    def sentences(self) -> list[str]:
        found = [*self._verdicts(), *self.which(), *self._new_levels()]
        return [*found, self.effect(), self.about_design()]

    def about_design(self) -> str:
        """How the rows were taken to depend on each other."""
        return self.design.sentence().replace("values", "rows")

    def verdict(self) -> str:
        return self._verdicts()[0]

    def effect(self) -> str:
        """The size of the difference."""
        small = self.divergence < _SMALLEST_DIVERGENCE
        size = f"under {_SMALLEST_DIVERGENCE}" if small else number(self.divergence, 2)
        fitted = counted(len(self.cross_fit.columns), "column")
        where = f", in the {fitted} that stood out" if self.cross_fit.narrowed else ""
        where = where or (f", without {named(self.aside)}" if self.aside else "")
        return (
            f"The relative Pearson divergence is {size}{where}, on a scale from 0 (alike) to 1 "
            f"(no overlap), where chance alone can give {number(self.cross_fit.chance, 2)}."
        )

    def which(self) -> list[str]:
        """The columns that differ or, failing that, where else to look."""
        found = self.differing.drop(self.aside, errors="ignore")
        total = counted(len(self.features) - len(self.aside), "column")
        total = total.replace(" ", " other ") if self.aside else total
        if self.margin is not None:
            return self._beyond_margin(self.margin, found, total)
        columns = f"{len(found):,} of {total} {'differ' if len(found) != 1 else 'differs'}"
        if self.rest_pvalue > self.alpha:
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
        if self.rest_pvalue <= self.alpha:
            tables["Most unusual rows"] = self.row_table()
        return tables

    @property
    def shows_pairs(self) -> bool:
        """Whether the pairs may explain a difference that the columns do not."""
        if self.pairs.empty or self.rest_pvalue > self.alpha:
            return False
        alone = self.features["pvalue_adjusted"].drop(self.aside).min() <= self.alpha
        return not alone or bool(self.pairs["pvalue_adjusted"].min() <= self.alpha)

    def column_table(self, features: pd.DataFrame) -> pd.DataFrame:
        """Some rows of ``features``, as text."""
        differs = features["pvalue_adjusted"] <= self.alpha
        least = {} if self.margin is None else {"At least": features["effect_low"]}
        table = {
            "Column": features.index.map(str),
            "Effect": features["effect"].map("{:.2f}".format),
            **{title: low.map("{:.3f}".format) for title, low in least.items()},
            "Adjusted p": [probability(p, self.alpha) for p in features["pvalue_adjusted"]],
            "Differs in": features["differs_in"].where(differs, ""),
        }
        cells = typical_cells(features, self.dates, self.alpha)
        for side, name in enumerate(self.names):
            table[f"Typical of {name}"] = [both[side] for both in cells]
        return pd.DataFrame(table).reset_index(drop=True)

    def pair_table(self) -> pd.DataFrame:
        """The leading pairs, as text."""
        return pair_rows(self.pairs[:_LISTED_PAIRS], self.names, self.alpha)

    @property
    def place(self) -> str:
        """The column of ``rows`` by which people find a row: its line in a file, or its index."""
        return "line" if self.files else "row"

    def row_table(self) -> pd.DataFrame:
        """The rows of each sample that are least like the other sample, as text."""
        rows = self.cross_fit.unusual
        table = {
            "Sample": rows["sample"].map(dict(zip("xy", self.names, strict=True))),
            self.place.capitalize(): rows[self.place].map(str),
            "Ratio": rows["ratio"].map(lambda ratio: number(ratio, 2)),
            "Furthest from the other sample in": rows["stands_out_in"],
        }
        return pd.DataFrame(table)

    @property
    def _dependence_counts(self) -> bool:
        return bool(self.dependence and self.margin and self.dependence.low > self.margin)

    def _verdicts(self) -> list[str]:
        """What differs by construction comes first, and then the answer for the rest."""
        pair, findings = "“{}” and “{}”".format(*self.names), self.structure.findings(self.names)
        if not findings:
            return [super().verdict() if self.margin is None else self._verdict_on(pair, pair)]
        first = [f"{pair} {findings[0]}.", *(f"They also {more}." for more in findings[1:])]
        scope = "In the columns that both have" if any(self.structure.only) else "Overall"
        scope = "Apart from that" if self.aside else scope
        rest = self._verdict_on("they", "them")
        return [*first, f"{scope}, {rest[0].lower()}{rest[1:]}"]

    def _verdict_on(self, they: str, them: str) -> str:
        if self.margin is not None:
            if len(self.differing.drop(self.aside, errors="ignore")) or self._dependence_counts:
                return f"{they} differ by more than the margin of {self.margin:g}."
            return f"No difference between {them} is shown to exceed the margin of {self.margin:g}."
        if self.rest_pvalue <= self.alpha:
            return f"{they} differ ({self._rest_pvalue()})."
        return f"No significant difference was found between {them} ({self._rest_pvalue()})."

    def _rest_pvalue(self) -> str:
        if self.rest_pvalue == self.pvalue:
            return self._quoted_pvalue(self.alpha)
        return f"p = {probability(self.rest_pvalue, self.alpha)}"

    def _beyond_margin(self, margin: float, found: pd.DataFrame, total: str) -> list[str]:
        said = []
        if len(found):
            verb = "is" if len(found) == 1 else "are"
            said.append(f"{len(found):,} of {total} {verb} beyond it: {named(found.index)}.")
        if self.dependence and self._dependence_counts:
            pair = self.dependence.pair
            among = " with ".join(map(quoted, pair)) if pair else "the columns together"
            effect = f"with an effect of {self.dependence.effect:.2f}"
            said.append(f"The dependence is beyond it for {among}, {effect}.")
        large = self.features[self.features["effect"] > margin]
        if len(doubtful := large.drop([*found.index, *self.aside], errors="ignore")):
            said.append(f"The data cannot tell for {named(doubtful.index)}: it takes more rows.")
        return [*said, f"The test of any difference, however small, gives {self._rest_pvalue()}."]

    def _new_levels(self) -> list[str]:
        """For the columns that differ, and for others whose levels are few enough to be seen."""
        unshared = self.unshared_levels
        if unshared.empty:
            return []
        counts, own = Counter(self.levels["column"]), set(unshared["column"])
        differs = self.features["pvalue_adjusted"] <= self.alpha
        columns = [
            column
            for column, significant in differs.items()
            if column in own and (significant or 10 * counts[column] <= min(self.sizes))
        ]
        said = [
            unshared_sentence(column, unshared[unshared["column"] == column], self.names)
            for column in columns[:_LISTED_LEVELS]
        ]
        more = columns[_LISTED_LEVELS:]
        return [*said, f"Levels are new or gone in {named(more)} too."] if more else said
