"""Speed of the kernel methods with 999 shuffles: python -m benchmarks.multivariate."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.browser import ROOT
from benchmarks.multivariate_rivals import kernel_pvalues
from benchmarks.timing import duration, peak_megabytes, print_table, seconds
from divcore import compare_multivariate, density_ratio, io
from divcore.data.tables import TableLike
from divcore.examples.tables import wide_tables
from divcore.table_pairs import split_rows

COLON = ROOT.parent / "shared" / "data" / "colon.csv"
Tables = tuple[TableLike, TableLike]


def shifted(rows: int, columns: int) -> Tables:
    """Gaussian samples that differ in their first column."""
    x, y = np.random.default_rng(0).normal(size=(2, rows, columns))
    x[:, 0] += 0.5
    return x, y


def many_columns() -> Iterator[list[str]]:
    """Whole comparisons, with the table of columns and the fitted ratio."""
    wide = split_rows(io.load_table(COLON)) if COLON.exists() else wide_tables(0)
    name = "colon, 62 x 2000" if COLON.exists() else "simulated, 80 x 2000"
    tables: dict[str, Tables] = {name: (wide.x, wide.y), "1000 x 5 each": shifted(1000, 5)}
    for title, (x, y) in tables.items():
        for ratio in ("multiscale", "spectral", "ulsif"):
            yield [
                title,
                ratio,
                duration(seconds(partial(compare_multivariate, x, y, ratio=ratio, rng=0))),
            ]
        arrays = np.asarray(x, float), np.asarray(y, float)
        rivals = partial(kernel_pvalues, *arrays, 999, np.random.default_rng(0))
        yield [title, "MMDAgg, MMD max and energy, no columns", duration(seconds(rivals))]
    fit = partial(density_ratio, *shifted(1000, 5), ratio="lhss", rng=0)
    yield ["1000 x 5 each", "one tuned LHSS fit", duration(seconds(fit))]


def large() -> Iterator[list[str]]:
    """The default test, with the most memory that it holds at once."""
    for rows in (10_000, 100_000):
        x, y = shifted(rows, 20)
        work = partial(compare_multivariate, x, y, rng=0)
        time, peak = seconds(work, budget=0.1), peak_megabytes(work)
        yield [f"{rows:,} x 20 each", duration(time), f"{peak:,.0f} MB"]


def many_levels() -> Iterator[list[str]]:
    """One column of 10,000 levels, against 20 columns of numbers."""
    for rows in (10_000, 100_000):
        codes = np.random.default_rng(0).integers(10_000, size=(2, rows)).astype(str)
        x, y = (pd.DataFrame({"city": np.char.add("c", own)}) for own in codes)
        both: tuple[Tables, Tables] = (x, y), shifted(rows, 20)
        times = (seconds(partial(compare_multivariate, *pair, rng=0), budget=2) for pair in both)
        yield [f"{rows:,} each", *map(duration, times)]


if __name__ == "__main__":
    print_table(["Data", "Method", "Time"], many_columns())
    print_table(["Default test", "Time", "Peak memory"], large())
    print_table(["Rows", "10,000 levels", "20 numeric columns"], many_levels())
