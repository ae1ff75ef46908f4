"""Subjects with more values in one sample than in the other must not look like a difference."""

import numpy as np
import pytest

from divcore import compare, compare_groups, compare_multivariate, estimate_divergence
from divcore.data.blocks import Blocks
from divcore.data.roles import with_roles
from divcore.data.thinning import sizes_differ, thinned


def study(seed, *, matched):
    """Skewed values of one distribution: 20 from each subject in x, and 1 from each in y."""
    rng = np.random.default_rng(seed)
    ids = np.arange(60).repeat(20), np.arange(60) if matched else np.arange(60, 75)
    own = rng.normal(0, 0.3, 75)
    return *(np.exp(own[side] + rng.normal(size=len(side))) for side in ids), ids


def of_two(x, y, ids):
    return compare(x, y, subjects=ids, n_resamples=99, rng=1)


def of_groups(x, y, ids):
    groups = np.repeat(["x", "y"], [len(x), len(y)])
    return compare_groups(np.append(x, y), groups, subjects=np.append(*ids), n_resamples=99, rng=1)


def of_tables(x, y, ids):
    tables = (np.column_stack([side, np.sin(50 * side)]) for side in (x, y))
    return compare_multivariate(*tables, subjects=ids, n_resamples=99, rng=1)


@pytest.mark.parametrize("matched", [True, False])
@pytest.mark.parametrize("test", [of_two, of_groups, of_tables])
def test_sizes_that_differ_by_sample_raise_no_false_alarms(test, matched):
    results = [test(*study(seed, matched=matched)) for seed in range(20)]
    assert sum(result.significant for result in results) <= 4  # exceeded 0.3% of the time
    assert any("leave out 1,140 " in note for note in results[0].notes)
    assert results[0].design.subjects == (60 if matched else 75)


def test_descriptions_use_every_value_and_the_order_of_rows_does_not_matter():
    x, y, ids = study(0, matched=False)
    result = of_two(x, y, ids)
    assert result.samples["n"].tolist() == [1200, 15]
    assert result.differences.loc["mean", "difference"] == pytest.approx(x.mean() - y.mean())
    assert of_two(x[::-1], y, (ids[0][::-1], ids[1])).tests.equals(result.tests)
    estimate = estimate_divergence(*with_roles(x, y, subjects=ids), rng=1)
    assert estimate.confidence_interval() == pytest.approx(result.confidence_interval)


def test_a_real_shift_is_still_found():
    x, y, ids = study(0, matched=True)
    assert of_two(4 * x, y, ids).significant


def test_sizes_are_matched_quantile_by_quantile():
    sizes = [20, 30, 40, 50, 60, 70, 2, 2, 3, 3, 4, 25]
    subjects = np.arange(12).repeat(sizes)
    blocks = Blocks.of(subjects // 6, subjects, None)
    assert sizes_differ(blocks)
    kept, _ = thinned(blocks, np.arange(len(subjects)))
    assert np.bincount(subjects[kept]).tolist() == [2, 2, 3, 3, 4, 25] * 2


def test_sizes_that_only_vary_are_left_alone():
    subjects = np.arange(12).repeat([2, 9, 30, 4, 15, 7, 3, 40, 8, 5, 12, 6])
    assert not sizes_differ(Blocks.of(subjects // 6, subjects, None))
