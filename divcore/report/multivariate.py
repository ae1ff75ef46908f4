"""The exports of a comparison of two tables."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from divcore.multivariate.table_comparison import TableComparison
from divcore.report.export import Charts, Report, Tables
from divcore.report.snippet import Call, printing_script
from divcore.table_pairs import TablePair
from divcore.version import __version__
from divcore.wording import counted, listing, quoted

# The JSON names so many of the levels that are new or gone in each column.
_MOST_LEVELS = 100
# A standardised difference above this is commonly taken as imbalance.
_BALANCED = 0.1


class TableReport(Report[TableComparison]):
    """With the table of all columns, and each row's importance weight."""

    references = (
        "Sugiyama, M., Suzuki, T., Itoh, Y., Kanamori, T. and Kimura, M. (2011). Least-squares "
        "two-sample test. Neural Networks, 24, 735-751.",
        "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.",
        "Hainmueller, J. (2012). Entropy balancing for causal effects. Political Analysis, 20, "
        "25-46.",
    )

    def title(self) -> str:
        return "{} against {}".format(*self.result.names)

    def settings(self) -> dict[str, Any]:
        result = self.result
        return {
            **({"data": listing(list(result.files))} if result.files else {}),
            "design": result.design.kind,
            "margin": result.margin,
            "ratio": result.method.name,
            "n_resamples": result.n_resamples,
            "alpha": result.alpha,
            "seed": result.seed,
        }

    def charts(self) -> Charts:
        from divcore.figures.multivariate import table_charts

        return table_charts(self.result).values()

    def tables(self) -> Tables:
        columns = "Columns", self.result.features.reset_index
        return {
            "columns": columns,
            "weights": ("Importance weights", self._weights),
            "balance": ("Balance", self.result.balance.reset_index),
        }

    def record(self) -> dict[str, Any]:
        result = self.result
        return {
            "n_x": result.sizes[0],
            "n_y": result.sizes[1],
            "names": result.names,
            "pvalue": result.pvalue,
            "significant": result.significant,
            "differ": result.differ,
            "differing": result.differing.index.tolist(),
            "structure": asdict(result.structure),
            "rest_pvalue": result.rest_pvalue,
            "dependence": result.dependence and asdict(result.dependence),
            "design": {"kind": result.design.kind, **asdict(result.design)},
            "statistic": result.statistic,
            "divergence": result.divergence,
            "divergence_by_chance": result.cross_fit.chance,
            "summary": " ".join(result.sentences()),
            "parts": result.parts,
            "features": result.features.reset_index(),
            "pairs": result.pairs,
            "unshared_levels": result.unshared_levels.groupby("column").head(_MOST_LEVELS),
            "balance": result.balance.reset_index(),
            "effective_sizes": result.effective_sizes,
            "notes": result.notes,
            "settings": self.settings(),
        }

    def methods(self) -> str:
        result = self.result
        (first, second), (n_x, n_y) = result.names, result.sizes
        divergence = "Kullback-Leibler" if result.method.name == "kliep" else "Pearson"
        statistic = (
            "relative Pearson divergences at several kernel widths with rank statistics for "
            "single columns and for pairs"
            if result.parts
            else f"{divergence} divergences in both directions "
            f"(density ratio: {result.method.label})"
        )
        files = f" from {listing(list(map(quoted, result.files)))}" if result.files else ""
        bundles = " The rows were permuted in random bundles of one size." if result.bundled else ""
        margin = (
            f" A difference counted only if a simultaneous {100 - 100 * result.alpha:g}% lower "
            f"confidence bound on its effect was above {result.margin:g}."
            if result.margin
            else ""
        )
        return (
            f"We compared {result.design.sized(first, n_x, 'row')} and "
            f"{result.design.sized(second, n_y, 'row')}{files} on "
            f"{counted(len(result.features), 'column')} with divcore {__version__}. "
            f"{result.about_design()} Equality of the joint distributions was tested "
            f"{result.procedure()}, after "
            f"Sugiyama et al. (2011).{bundles} Its statistic combines {statistic}. Columns were "
            "tested for location, spread and shape, or for their levels, with the step-down "
            f"adjustment of Westfall and Young (1993).{margin} Ratios at the rows are "
            "cross-fitted, and weights are those ratios calibrated to the means, after "
            f"Hainmueller (2012). {self.about_weights()}"
        )

    def about_weights(self) -> str:
        """What the weights do, and what they cost."""
        (first, second), (n_x, n_y) = self.result.names, self.result.sizes
        left_x, left_y = self.result.effective_sizes
        before, after = self.result.balance.abs().max().fillna(0)
        warning = " The weights do not balance the samples." if after > _BALANCED else ""
        return (
            f"Weighted to resemble “{first}”, the {n_y:,} rows of “{second}” have an effective "
            f"sample size of {left_y:,.0f}, and the largest standardised difference goes from "
            f"{before:.2f} to {after:.2f}.{warning} The other way round, {n_x:,} rows count as "
            f"{left_x:,.0f}."
        )

    def _weights(self) -> pd.DataFrame:
        """With each row's line and IDs, since empty lines and left-out rows leave gaps."""
        result = self.result
        rows = result.rows[["sample", "row", "ratio", "weight", "line"]]
        rows = rows.assign(sample=rows["sample"].cat.rename_categories(list(result.names)))
        taken = {name: f"{name} (from the data)" for name in rows.columns}
        return pd.concat([rows, result.ids.rename(columns=taken)], axis=1)


def script(pair: Call[TablePair], options: Mapping[str, Any]) -> str:
    """Python that loads two tables, and prints their comparison."""
    return printing_script("pair", pair, "pair.compare", [], options)
