"""The whole comparison of several groups."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from divcore.data.identity import Identity
from divcore.data.roles import OPTIONS, labels_for
from divcore.data.samples import Sample, SampleLike, checked, unchecked
from divcore.data.thinning import thinning_note
from divcore.divergences.functions import Divergence
from divcore.errors import InputError
from divcore.options import Progress, Seed, check_between, seeded
from divcore.parallel.blas import single_threaded_blas
from divcore.resampling.verdict import outcome
from divcore.univariate.groups.description import distributions, summary
from divcore.univariate.groups.group_comparison import GroupComparison
from divcore.univariate.groups.overall import OverallTest
from divcore.univariate.groups.pairwise import PairTests
from divcore.univariate.groups.pooled_groups import PooledGroups, check_groups
from divcore.univariate.statistics import as_method
from divcore.wording import counted, listed, quoted


def compare_groups(
    values: SampleLike,
    groups: ArrayLike,
    *,
    reference: object = None,
    subjects: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    **options: Any,
) -> GroupComparison:
    """Do all the groups come from one distribution, and if not, which differ?

    One permutation test gives the verdict. Each pair then gets the test of ``compare``, adjusted
    so that the chance of any false alarm among the pairs is at most alpha.

    Parameters
    ----------
    values, groups
        The measurements, and each one's group: 2 to 30 groups of at least 2 values.
    reference
        A group to compare the others with, in place of all pairs.
    subjects, strata, counts
        As in ``compare``, but one array each, as long as ``values``.
    divergence, n_resamples, alpha, rng, progress, workers
        As in ``compare``. Pairs get more shuffles where the adjustment needs them.

    Examples
    --------
    >>> values = [*range(20), *range(20), *range(15, 35)]
    >>> result = compare_groups(values, ["a"] * 20 + ["b"] * 20 + ["c"] * 20, rng=1)
    >>> result.pairs["significant"].tolist()
    [False, True, True]
    """
    whole = unchecked(values, "values")
    roles = {
        role: labels_for(cells, len(whole), option)
        for (role, option), cells in zip(OPTIONS.items(), (subjects, strata, counts), strict=True)
        if cells is not None
    }
    identity = Identity(whole.identity.line, {**whole.identity.roles, **roles})
    codes, labels = pd.Series(labels_for(groups, len(whole), "groups")).factorize(sort=True)
    check_groups(len(labels))
    samples = [
        checked(Sample(str(label), whole.values[rows], identity[rows], {}, whole.units))
        for label, rows in ((label, codes == code) for code, label in enumerate(labels))
    ]
    if reference is not None and reference in (known := list(labels)):
        reference = known[known.index(reference)]
    result = compare_many(samples, reference=reference, **options)
    if lost := int(np.count_nonzero(codes < 0)):
        return replace(
            result, notes=(f"Dropped {counted(lost, 'row')} with no group.", *result.notes)
        )
    return result


@single_threaded_blas()
def compare_many(
    samples: Sequence[Sample],
    *,
    reference: object = None,
    divergence: str | Divergence = "hellinger",
    n_resamples: int = 999,
    alpha: float = 0.05,
    rng: Seed = None,
    progress: Progress | None = None,
    workers: int | None = None,
) -> GroupComparison:
    """``compare_groups`` for named samples, which carry their subjects, strata and counts."""
    alpha, method = check_between(alpha, "alpha", 0, 1), as_method(divergence)
    (source, seed), groups = seeded(rng), PooledGroups(samples)
    name = None if reference is None else str(reference)
    if name is not None and name not in groups.names:
        raise InputError(f"There is no group {quoted(name)}. The groups: {listed(groups.names)}.")
    tested = groups.evened()
    overall = OverallTest(tested)
    run = overall.run(n_resamples, source, workers)
    tests = overall.table(run)
    pair_tests = PairTests(
        groups.samples,
        None if name is None else groups.names.index(name),
        method,
        n_resamples=n_resamples,
        alpha=alpha,
        seed=int(source.integers(2**62)) if seed is None else seed,
        workers=workers,
    )
    pairs = pair_tests.table(tests["pvalue"]["combined"], progress)
    read = [note for sample in groups.samples for note in sample.notes]
    if left_out := groups.pooled.size - tested.pooled.size:
        read.append(thinning_note(left_out, "value", "the tests of all groups"))
    axis, density, masses = distributions(groups)
    return GroupComparison(
        **outcome(run["combined"], run, (*read, *groups.ties, *pair_tests.notes(pairs))),
        names=groups.names,
        alpha=alpha,
        seed=seed,
        tests=tests,
        pairs=pairs.drop(columns="smallest_pvalue"),
        reference=name,
        divergence=method.divergence,
        groups=summary(groups),
        axis=axis,
        density=density,
        masses=masses,
        same_mix=groups.same_mix,
    )
