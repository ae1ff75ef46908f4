"""The whole comparison of two tables, from one set of shuffles."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from divcore.arrays import Bools
from divcore.data.levels import COMMON_LEVELS
from divcore.data.roles import ArrayPair
from divcore.data.rows import pool_rows
from divcore.data.samples import told_apart
from divcore.data.tables import Records, TableLike, named
from divcore.data.thinning import sizes_differ, thinned, thinning_note
from divcore.errors import InputError
from divcore.multivariate.cross_fit import cross_fit
from divcore.multivariate.features import feature_table
from divcore.multivariate.joint_test import JointTest
from divcore.multivariate.level_shares import level_shares, level_table
from divcore.multivariate.margin import joint_effect, pair_effect
from divcore.multivariate.row_design import RowDesign, kept_rows, with_design
from divcore.multivariate.structure import Structure
from divcore.multivariate.table_comparison import TableComparison
from divcore.options import Progress, Seed, check_between, check_count, choose, seeded
from divcore.parallel.blas import single_threaded_blas
from divcore.ratios.protocol import TableMethod
from divcore.ratios.registry import TABLE_METHODS
from divcore.resampling.pvalues import pvalue
from divcore.resampling.runner import MAX_RESAMPLES, Permutations
from divcore.resampling.verdict import outcome


@single_threaded_blas()
def compare_multivariate(
    x: TableLike | Records,
    y: TableLike | Records,
    *,
    paired: bool = False,
    subjects: ArrayPair | None = None,
    strata: ArrayPair | None = None,
    margin: float | None = None,
    keep: Collection[Hashable] = (),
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
        Frames of pandas, polars or Arrow, or arrays with a row for each observation. Columns are
        matched by name, and may be categorical or have missing values.
    paired, subjects, strata
        The design, as in ``compare``: pairs by position, or a label for each row of x and of y.
    margin
        The largest effect that does not matter, between 0 and 1. A column, or the dependence,
        then counts only if it is beyond that with confidence.
    keep
        Columns to compare though they are constant or look like IDs. Others of those kinds are
        left out, with a note.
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
    margin = None if margin is None else check_between(margin, "margin", 0, 1)
    method = choose(TABLE_METHODS, ratio, "ratio")
    n_resamples = check_count(n_resamples, "n_resamples", MAX_RESAMPLES)
    source, seed = seeded(rng)
    # Its own stream, so that what a method draws does not move the shuffles.
    own = np.random.default_rng(source.integers(2**63))
    if isinstance(names, str) or len(names) != 2:
        raise InputError(f"names must be two names, one for each sample, not {names!r}.")
    names = told_apart(*names)
    design, structure = _pooled(x, y, names, keep, paired=paired, subjects=subjects, strata=strata)
    test = JointTest(method, design, own)
    run = test.permute(n_resamples, rng=source, progress=progress, workers=workers)
    score, rest, parts = test.score(run)
    findings = _findings(method, design, test, run, alpha, margin)
    notes = (*findings["cross_fit"].fit.notes, *_notes(method, design, structure))
    tested = outcome(score, run, notes)
    # Bundles of rows are units to the shuffles, but no part of the study.
    tested["design"] = design.study
    return TableComparison(
        **tested,
        **findings,
        rest_pvalue=pvalue(rest),
        structure=structure,
        parts={name: pvalue(values) for name, values in parts.items()},
        bundled=test.differences.bundled,
        margin=margin,
        method=method,
        names=names,
        alpha=alpha,
        seed=seed,
    )


def _pooled(
    x: TableLike | Records,
    y: TableLike | Records,
    names: tuple[str, str],
    keep: Collection[Hashable],
    **options: Any,
) -> tuple[RowDesign, Structure]:
    (first, second), blocks, notes = with_design(x, y, names, **options)
    rows = pool_rows(first, second, names, keep)
    if blocks and sizes_differ(blocks):
        kept, blocks = thinned(blocks, rows.content[np.argsort(rows.row_places)])
        notes.append(thinning_note(int((~kept).sum()), "row", "all results, the weights too,"))
        first, second = kept_rows([first, second], kept)
        rows = pool_rows(first, second, names, keep)
    structure = Structure.of(rows)
    aside = rows.among(structure.tested)
    aside = aside if (rows.joint & ~aside).any() else rows.aside
    return RowDesign(replace(rows, aside=aside, notes=(*notes, *rows.notes)), blocks), structure


def _findings(
    method: TableMethod,
    design: RowDesign,
    test: JointTest,
    run: Permutations,
    alpha: float,
    margin: float | None,
) -> dict[str, Any]:
    """The result's fields on columns, pairs and rows."""
    rows, levels = design.rows, level_shares(design)
    features = feature_table(design, test.columns.observed(), run["columns"], levels, alpha)
    differing = rows.among(features.index[features["pvalue_adjusted"] <= alpha])
    pairs = test.dependence.table(run["pairs"], differing, rows.shares)
    fitted = cross_fit(method, design, test.points, _standing_out(design, test, run))
    aside, dependence = [rows.columns[index] for index in np.flatnonzero(rows.aside)], None
    if margin is not None:
        each = alpha / (len(features) + 1) / 2
        apart = float(features["effect"].drop(aside).sum())
        found = [
            pair_effect(design, test.dependence.variables, each),
            joint_effect(design, fitted.rows["ratio"].to_numpy()[rows.row_places], apart, each),
        ]
        dependence = max(found, key=lambda one: (one.low > margin, bool(one.pair), one.effect))
    return {
        "features": features,
        "levels": level_table(design, levels),
        "pairs": pairs,
        "dependence": dependence,
        "cross_fit": fitted,
        "ids": rows.ids,
        "dates": rows.dates,
        "aside": aside,
        "left_out": rows.left_out,
    }


def _standing_out(design: RowDesign, test: JointTest, run: Permutations) -> Bools:
    """The columns whose scores, or whose pairs' scores, are past Bonferroni's 5% limit.

    The adjusted p-values would do too, but then the weights would change with the seed.
    """
    columns, pairs = run["columns"][0] - 1, run["pairs"][0] - 1
    chosen = columns > -ndtri(0.025 / (2 * len(columns)))
    owners = test.dependence.owners
    strong = (pairs > -ndtri(0.025 / (2 * len(pairs) + 1))) & ~chosen[owners].any(axis=0)
    chosen[owners[:, strong]] = True
    return np.asarray(chosen & ~design.rows.aside)


def _notes(method: TableMethod, design: RowDesign, structure: Structure) -> Iterator[str]:
    rows = design.rows
    if rows.subjects and not design.study.subjects:
        yield (
            f"Values of {named(rows.subjects)} recur, as those of a subject's ID do. If rows that "
            "share one belong together, name it as the subject: otherwise the p-values can mislead."
        )
    if rows.aside.any():
        yield (
            f"The divergence and the weights leave out {named(structure.tested)}. To have the "
            "verdict and a check do so too, leave that out of the comparison."
        )
    many = [name for name, levels in rows.levels.items() if len(levels) > COMMON_LEVELS]
    if many and not method.screens:
        yield (
            f"{method.label} takes the levels of {named(many)} past the {COMMON_LEVELS} commonest "
            "as one. The table of columns uses them all, and so does the multiscale method."
        )
