"""The whole comparison of two tables, from one set of shuffles."""

import numpy as np

from divcore.errors import InputError
from divcore.inference.multivariate.comparison import TableComparison
from divcore.inference.multivariate.features import feature_table
from divcore.inference.multivariate.picture import picture
from divcore.inference.multivariate.statistic import TableStatistic
from divcore.inference.notes import split_notes
from divcore.options import Seed, check_between, check_count, choose, seeded
from divcore.permutation.blas import single_threaded_blas
from divcore.permutation.engine import MAX_RESAMPLES, Progress
from divcore.permutation.pvalues import pvalue
from divcore.ratios.catalogue import TABLE_METHODS
from divcore.samples import told_apart
from divcore.tables.frames import TableLike
from divcore.tables.rows import pool_rows


@single_threaded_blas()
def compare_multivariate(
    x: TableLike,
    y: TableLike,
    *,
    ratio: str = "multiscale",
    n_resamples: int = 999,
    alpha: float = 0.05,
    rng: Seed = None,
    names: tuple[str, str] = ("x", "y"),
    progress: Progress | None = None,
    workers: int | None = None,
) -> TableComparison:
    """Do the rows of x and y come from one distribution, and if not, which columns differ?

    A permutation test on the Pearson divergence, the integral of q (p / q - 1)^2 / 2, as in
    Sugiyama et al. (2011), Least-squares two-sample test, Neural Networks 24. Several kernel
    widths are combined, and the combination is judged against the shuffles. The same shuffles
    give each column an adjusted p-value (Westfall and Young, 1993).

    Parameters
    ----------
    x, y
        Frames, or arrays with a row for each observation. Columns are matched by name, and may
        be categorical or have missing values. Constant and ID columns are left out, with a note.
    ratio
        A name from ``TABLE_METHODS``. The default also looks at single columns and pairs.
    alpha
        The false alarm rate, for the verdict and for the columns taken together.
    names
        What to call the samples.
    n_resamples, rng, progress, workers
        As in ``divergence_test``.

    Examples
    --------
    >>> rng = np.random.default_rng(1)
    >>> x, y = rng.normal(size=(2, 100, 30))
    >>> y[:, 7] *= 3
    >>> result = compare_multivariate(x, y, rng=1)
    >>> result.pvalue, result.differing["differs_in"].to_dict()
    (0.001, {7: 'spread'})
    """
    alpha = check_between(alpha, "alpha", 0, 1)
    method = choose(TABLE_METHODS, ratio, "ratio")
    n_resamples = check_count(n_resamples, "n_resamples", MAX_RESAMPLES)
    source, seed = seeded(rng)
    # Its own stream, so that what a method draws does not move the shuffles.
    own = np.random.default_rng(source.integers(2**63))
    if isinstance(names, str) or len(names) != 2:
        raise InputError(f"names must be two names, one for each sample, not {names!r}.")
    names = told_apart(*names)
    rows = pool_rows(x, y, names)
    statistic = TableStatistic(method, rows, own)
    run = statistic.run(n_resamples, source, progress, workers)
    features = feature_table(rows, statistic.columns, run.columns)
    differing = features.index[features["pvalue_adjusted"] <= alpha]
    pairs = statistic.pairs.table(run.pairs, rows.among(differing))
    del statistic  # Its features are most of the memory.
    strong = pairs[pairs["pvalue_adjusted"] <= alpha]
    drawn = picture(
        method, rows, rows.among([*differing, *strong["first"], *strong["second"]]), own
    )
    splits = split_notes(len(run.score), exhaustive=run.exhaustive, alpha=alpha)
    return TableComparison(
        statistic=float(run.score[0]),
        null_distribution=run.score[1:],
        exhaustive=run.exhaustive,
        features=features,
        dates=rows.dates,
        pairs=pairs,
        parts={name: pvalue(values) for name, values in run.parts.items()},
        picture=drawn,
        method=method,
        names=names,
        alpha=alpha,
        seed=seed,
        notes=(*drawn.fit.notes, *splits),
    )
