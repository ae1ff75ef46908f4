"""Several groups: against SciPy, under the null, and with some groups that differ."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from divcore import InputError, compare, compare_groups
from divcore.resampling.pvalues import holm
from divcore.univariate.groups.pairwise import _most_true
from tests.univariate.test_designs import DATA, public


def stacked(*groups):
    return np.concatenate(groups), np.repeat(
        list("abcdefghijkl"[: len(groups)]), [len(g) for g in groups]
    )


def normal(sizes, means=0.0, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(mean, 1, n) for n, mean in np.broadcast(sizes, means)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("scale", "digits"), [(1, 9), (1, 1), (60, 9), (60, 1)])
def test_the_classical_statistics_are_scipys(scale, digits):
    groups = [g.round(digits) for g in normal(scale * np.array([12, 20, 15, 30]), [0, 0, 0.1, 0])]
    tests, kruskal = compare_groups(*stacked(*groups), rng=0).tests, stats.kruskal(*groups)
    assert tests.loc["kruskal", ["statistic", "pvalue"]].tolist() == pytest.approx(list(kruskal))
    anderson = stats.anderson_ksamp(groups)
    assert tests["statistic"]["ad"] == pytest.approx(anderson.statistic)
    assert np.clip(tests["pvalue"]["ad"], 0.001, 0.25) == pytest.approx(anderson.pvalue, abs=0.04)


def test_small_groups_are_enumerated():
    groups = [1.0, 4, 2], [5.0, 4], [9.0, 3, 8]
    result = compare_groups(*stacked(*groups))
    exact = stats.permutation_test(
        groups, lambda *g, axis: stats.kruskal(*g, axis=axis).statistic, alternative="greater"
    )
    assert (result.exhaustive, result.n_resamples) == (True, 559)
    assert result.tests["pvalue"]["kruskal"] == pytest.approx(exact.pvalue)
    assert "3 pairs could not be significant" in " ".join(result.notes)


@pytest.mark.parametrize("sizes", [[30, 30, 30, 30], [25, 30, 35, 40]])
def test_a_pair_has_the_result_of_its_own_comparison(sizes):
    groups = normal(sizes, [0, 0.2, 0.5, 1.5])
    for row in compare_groups(*stacked(*groups), rng=4).pairs.itertuples():
        alone = compare(*(groups["abcd".index(name)] for name in (row.x, row.y)), rng=4)
        assert (row.pvalue, row.divergence) == (alone.pvalue, alone.divergence.statistic)
        assert row.difference == alone.differences["difference"]["mean"]


def test_the_adjustment_is_shaffers():
    """Her table of the numbers of true hypotheses, for four and five groups."""
    assert _most_true(4, all_pairs=True).tolist() == [3, 3, 3, 3, 2, 1]
    assert _most_true(5, all_pairs=True).tolist() == [6, 6, 6, 6, 6, 4, 4, 3, 2, 1]
    assert _most_true(4, all_pairs=False).tolist() == [2, 2, 1]
    adjusted = holm(np.array([0.04, 0.01, 0.011, 0.5]), np.array([4, 3, 2, 1]))
    assert adjusted.tolist() == pytest.approx([0.08, 0.04, 0.04, 0.5])


def test_the_family_wise_error_holds_while_one_group_is_far_off():
    """Unadjusted, the six true pairs would raise an alarm in over half of the studies."""
    alarms = 0
    for seed in range(60):
        groups = normal(10, [0, 0, 0, 0, 9], seed)
        pairs = compare_groups(*stacked(*groups), alpha=0.2, n_resamples=99, rng=seed).pairs
        assert pairs["significant"][pairs["y"] == "e"].all()
        alarms += pairs["significant"][pairs["y"] != "e"].any()
    assert alarms <= stats.binom.ppf(0.99, 60, 0.2)


def test_many_pairs_get_the_shuffles_that_their_adjustment_needs():
    result = compare_groups(*stacked(*normal(20, [0] * 11 + [4])), rng=0)
    assert result.pairs["significant"].tolist() == (result.pairs["y"] == "l").tolist()
    assert result.pairs["pvalue"].min() < 0.05 / 55


def test_no_pair_is_significant_unless_the_verdict_is():
    result = compare_groups(*stacked(*normal(20, [0] * 3)), rng=0)
    assert result.pairs["pvalue"].min() < result.pvalue == result.pairs["pvalue_adjusted"].min()
    assert "not ruled out" in repr(result)


def test_a_reference_is_compared_with_each_other_group():
    values, groups = np.concatenate(normal(30, [0, 0, 2])), np.repeat([0, 10, 20], 30)
    result = compare_groups(values, groups, reference=10.0, rng=0)
    assert result.pairs[["x", "y", "significant"]].to_numpy().tolist() == [
        ["0", "10", False],
        ["20", "10", True],
    ]
    assert "1 of the 2 comparisons with “10” is significant" in repr(
        pickle.loads(pickle.dumps(result))
    )


def test_a_change_of_spread_is_found_where_kruskal_wallis_is_blind():
    a, b, c = (stats.norm.ppf((np.arange(50) + at) / 50) for at in (0.3, 0.5, 0.7))
    tests = compare_groups(*stacked(a, b, 2 * c), rng=0).tests["pvalue"]
    assert tests["combined"] <= 0.01 < 0.5 < tests["kruskal"]


def test_matched_groups_show_a_shift_that_subjects_would_hide():
    group, subject = np.divmod(np.arange(36), 12)
    values = 10 * subject + np.random.default_rng(0).normal(group == 2, 0.3)
    assert compare_groups(values, group, rng=0).pvalue > 0.9
    result = compare_groups(values, group, subjects=subject, rng=0)
    assert result.pairs["significant"].tolist() == [False, True, True]
    assert list(result.tests.index) == ["combined", "ad", "shift"]


def test_clusters_and_strata_raise_no_false_alarm():
    rng, subject = np.random.default_rng(0), np.arange(600) // 50
    values, group = (
        rng.normal(np.tile([0, 1, 2, 3], 3)[subject] + 0.2 * (subject // 4), 0.1),
        subject // 4,
    )
    assert compare_groups(values, group, rng=0).significant
    assert compare_groups(values, group, subjects=subject, rng=0).pvalue > 0.3
    stratum = np.arange(600) % 200 < 50 * (1 + group)
    values = rng.normal(5 * stratum)
    assert compare_groups(values, group, rng=0).significant
    result = compare_groups(values, group, strata=stratum, rng=0)
    assert not result.significant
    assert np.ptp(result.groups["mean"]) < 0.3


def test_groups_that_share_no_stratum_are_not_compared():
    values, groups = stacked(*normal(20, [0, 0, 0, 0]))
    result = compare_groups(values, groups, strata=groups < "c", rng=0)
    assert result.pairs["pvalue"].isna().tolist() == [False, True, True, True, True, False]
    assert "to compare “a” with “c”, " in repr(result)


def test_counts_are_the_repeated_values_and_may_total_millions():
    values, groups = np.tile(np.arange(5), 3), np.repeat(list("abc"), 5)
    counts = np.array([5, 9, 20, 9, 0, 6, 8, 18, 9, 4, 1, 4, 12, 15, 9])
    counted = compare_groups(values, groups, counts=counts, rng=0)
    assert repr(counted) == repr(
        compare_groups(values.repeat(counts), groups.repeat(counts), rng=0)
    )
    huge = compare_groups(values, groups, counts=counts * 10**6, rng=0)
    assert huge.pairs["significant"].all()
    np.testing.assert_allclose(huge.masses[0], counts[:5] / 43, atol=1e-12)


def test_the_description_is_each_groups_own():
    groups = normal([300, 400, 500], [0, 1, 3])
    result = compare_groups(*stacked(*groups), n_resamples=9)
    expected = [[len(g), g.mean(), g.std(ddof=1), np.median(g)] for g in groups]
    np.testing.assert_allclose(result.groups[["n", "mean", "sd", "median"]], expected)
    for g, mean in enumerate([0, 1, 3]):
        truth = stats.norm.pdf(result.density["value"], mean)
        np.testing.assert_allclose(result.density[g], truth, atol=0.07)


def test_results_ignore_row_order_units_and_workers():
    values, groups = stacked(*normal([20, 25, 30], [0, 0.2, 0.6]))
    rows = np.random.default_rng(0).permutation(75)
    first = compare_groups(values, groups, rng=1, workers=1)
    second = compare_groups(5 * values[rows] - 2, groups[rows], rng=1, workers=2)
    assert first.tests["pvalue"].tolist() == pytest.approx(second.tests["pvalue"].tolist())
    assert first.pairs["pvalue_adjusted"].equals(second.pairs["pvalue_adjusted"])


def test_missing_values_and_groups_are_counted():
    result = compare_groups([1, 2, np.nan, 3, 4, 5, 6, 7], [*"aaabb", None, "c", "c"])
    assert result.notes[:2] == (
        "Dropped 1 row with no group.",
        "Dropped 1 value from “a”: 1 missing.",
    )


def test_equal_constants_do_not_differ():
    assert compare_groups(np.ones(30), np.arange(30) % 3).pvalue == 1


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (["a"] * 62, {}, "have 1 group"),
        (np.arange(62) // 2, {}, "have 31 groups"),
        (["a", "b"], {}, "one entry for each of the 62 values"),
        (["a"] + ["b"] * 61, {}, "“a” has only one value"),
        (np.arange(62) % 3, {"reference": "d"}, "no group “d”"),
    ],
)
def test_bad_input_is_refused(groups, options, message):
    with pytest.raises(InputError, match=message):
        compare_groups(np.arange(62), groups, **options)


@public
def test_the_feeds():
    chicks = pd.read_csv(DATA / "chickwts.csv")
    result = compare_groups(chicks["weight"], chicks["feed"], rng=0)
    assert result.tests["pvalue"]["kruskal"] == pytest.approx(5.113e-7, rel=1e-3)
    assert result.pairs["significant"].sum() >= 6


def test_groups_in_different_strata_are_not_ranked_by_their_medians():
    site = np.repeat([0, 1], 60)
    values = np.random.default_rng(0).normal(10 * site)
    apart = compare_groups(values, np.repeat(list("abbc"), 30), strata=site, rng=1)
    assert "not comparable" in str(apart)
    assert "range from" not in str(apart)
    assert "range from" in str(compare_groups(values, list("abc") * 40, strata=site, rng=1))


def test_two_categories_are_told_as_shares():
    cured = np.arange(60) % 20 < np.repeat([1, 2, 8], 20)
    values = pd.Series(pd.Categorical.from_codes(cured.astype(int), ["no", "yes"], ordered=True))
    result = compare_groups(values, np.repeat(list("abc"), 20), rng=1)
    assert "The share of “yes” ranges from 5% in “a” to 40% in “c”." in result.sentences()
