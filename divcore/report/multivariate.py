"""A comparison of two tables as a methods paragraph, a report, JSON and weights."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from divcore.inference.multivariate.comparison import TableComparison
from divcore.version import __version__
from divcore.wording import counted

if TYPE_CHECKING:
    import plotly.graph_objects as go

REFERENCES = (
    "Sugiyama, M., Suzuki, T., Itoh, Y., Kanamori, T. and Kimura, M. (2011). Least-squares "
    "two-sample test. Neural Networks, 24, 735-751.",
    "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.",
)


def settings(result: TableComparison) -> dict[str, Any]:
    """The options of ``compare_multivariate`` that give this result."""
    return {
        "ratio": result.method.name,
        "n_resamples": result.n_resamples,
        "alpha": result.alpha,
        "seed": result.seed,
    }


def record(result: TableComparison) -> dict[str, Any]:
    """Everything that a program may want of the result, but for the rows."""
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
        "settings": settings(result),
    }


def weights(result: TableComparison) -> pd.DataFrame:
    """Each row's sample, number, ratio and importance weight."""
    rows = result.rows[["sample", "row", "ratio", "weight"]]
    return rows.assign(sample=rows["sample"].cat.rename_categories(list(result.names)))


def about_weights(result: TableComparison) -> str:
    """What the weights do, and what they cost."""
    (first, second), (n_x, n_y), (left_x, left_y) = (
        result.names,
        result.sizes,
        result.effective_sizes,
    )
    return (
        f"Weighted to resemble “{first}”, the {n_y:,} rows of “{second}” have an effective sample "
        f"size of {left_y:,.0f}. The other way round, {n_x:,} rows count as {left_x:,.0f}."
    )


def methods(result: TableComparison) -> str:
    """A paragraph for a paper's methods section."""
    (first, second), (n_x, n_y) = result.names, result.sizes
    divergence = "Kullback-Leibler" if result.method.name == "kliep" else "Pearson"
    statistic = (
        "relative Pearson divergences at several kernel widths with rank statistics for single "
        "columns and for pairs"
        if result.parts
        else f"{divergence} divergences in both directions (density ratio: {result.method.label})"
    )
    return (
        f"We compared “{first}” (n = {n_x:,}) and “{second}” (n = {n_y:,}) on "
        f"{counted(len(result.features), 'column')} with divcore {__version__}. Equality of the "
        f"joint distributions was tested {result.design(exhaustive=result.exhaustive)}, after "
        f"Sugiyama et al. (2011). Its statistic combines {statistic}. Columns were tested for "
        "location, spread and shape, or for their levels, with the step-down adjustment of "
        f"Westfall and Young (1993). Ratios at the rows are cross-fitted. {about_weights(result)}"
    )


def html(result: TableComparison, charts: "Iterable[go.Figure] | None" = None) -> str:
    """One self-contained HTML report, with the standard charts unless others are given."""
    # Plotly and Jinja load only for a report, so that the command line starts quickly.
    from divcore.figures.multivariate import table_charts
    from divcore.report.html import html_report

    return html_report(
        "{} against {}".format(*result.names),
        result,
        charts or table_charts(result).values(),
        methods=methods(result),
        references=REFERENCES,
        settings=settings(result),
    )
