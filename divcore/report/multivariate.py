"""The exports of a comparison of two tables."""

from typing import Any

import pandas as pd

from divcore.multivariate.table_comparison import TableComparison
from divcore.report.export import Charts, Report, Tables
from divcore.version import __version__
from divcore.wording import counted


class TableReport(Report[TableComparison]):
    """With the table of all columns, and each row's importance weight."""

    references = (
        "Sugiyama, M., Suzuki, T., Itoh, Y., Kanamori, T. and Kimura, M. (2011). Least-squares "
        "two-sample test. Neural Networks, 24, 735-751.",
        "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.",
    )

    def title(self) -> str:
        return "{} against {}".format(*self.result.names)

    def settings(self) -> dict[str, Any]:
        result = self.result
        return {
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
        return {"columns": columns, "weights": ("Importance weights", self._weights)}

    def record(self) -> dict[str, Any]:
        result = self.result
        return {
            "n_x": result.sizes[0],
            "n_y": result.sizes[1],
            "names": result.names,
            "pvalue": result.pvalue,
            "significant": result.significant,
            "statistic": result.statistic,
            "divergence": result.divergence,
            "summary": " ".join(result.sentences()),
            "parts": result.parts,
            "features": result.features.reset_index(),
            "pairs": result.pairs,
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
        return (
            f"We compared “{first}” (n = {n_x:,}) and “{second}” (n = {n_y:,}) on "
            f"{counted(len(result.features), 'column')} with divcore {__version__}. Equality of "
            f"the joint distributions was tested {result.procedure()}, after "
            f"Sugiyama et al. (2011). Its statistic combines {statistic}. Columns were tested for "
            "location, spread and shape, or for their levels, with the step-down adjustment of "
            f"Westfall and Young (1993). Ratios at the rows are cross-fitted. "
            f"{self.about_weights()}"
        )

    def about_weights(self) -> str:
        """What the weights do, and what they cost."""
        (first, second), (n_x, n_y) = self.result.names, self.result.sizes
        left_x, left_y = self.result.effective_sizes
        return (
            f"Weighted to resemble “{first}”, the {n_y:,} rows of “{second}” have an effective "
            f"sample size of {left_y:,.0f}. The other way round, {n_x:,} rows count as "
            f"{left_x:,.0f}."
        )

    def _weights(self) -> pd.DataFrame:
        rows = self.result.rows[["sample", "row", "ratio", "weight"]]
        return rows.assign(sample=rows["sample"].cat.rename_categories(list(self.result.names)))
