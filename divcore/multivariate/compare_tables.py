"""The whole comparison of two tables, from one set of shuffles."""

import numpy as np

from divcore.data.frames import Records, TableLike
from divcore.data.rows import pool_rows
from divcore.data.samples import told_apart
from divcore.errors import InputError
from divcore.multivariate.cross_fit import cross_fit
from divcore.multivariate.features import feature_table
from divcore.multivariate.joint_test import JointTest
from divcore.multivariate.table_comparison import TableComparison
from divcore.options import Progress, Seed, check_between, check_count, choose, seeded
from divcore.parallel.blas import single_threaded_blas
from divcore.ratios.registry import TABLE_METHODS
from divcore.resampling.pvalues import pvalue
from divcore.resampling.runner import MAX_RESAMPLES
from divcore.resampling.verdict import outcome


@single_threaded_blas()
def compare_multivariate(
    x: TableLike | Records,
    y: TableLike | Records,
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

    A permutation test on Pearson divergences from a fitted density ratio, as in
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
    test = JointTest(method, rows, own)
    run = test.permute(n_resamples, rng=source, progress=progress, workers=workers)
    score, parts = test.score(run)
    features = feature_table(rows, test.columns, run["columns"])
    differing = features.index[features["pvalue_adjusted"] <= alpha]
    pairs = test.dependence.table(run["pairs"], rows.among(differing))
    del test  # Its features are most of the memory.
    strong = pairs[pairs["pvalue_adjusted"] <= alpha]
    chosen = rows.among([*differing, *strong["first"], *strong["second"]])
    fitted = cross_fit(method, rows, chosen, own)
    return TableComparison(
        **outcome(score, run, fitted.fit.notes),
        features=features,
        dates=rows.dates,
        pairs=pairs,
        parts={name: pvalue(values) for name, values in parts.items()},
        cross_fit=fitted,
        method=method,
        names=names,
        alpha=alpha,
        seed=seed,
    )
