"""Counts give the result of the repeated values, and large samples keep their p-values."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from divcore import (
    RATIOS,
    InputError,
    compare,
    divergence_test,
    estimate_divergence,
    kanamori_test,
    sheather_jones,
)
from divcore.data.censoring import just_beyond
from divcore.data.roles import with_roles
from divcore.resampling import counted

GRID = np.linspace(-5, 5, 401)
METHODS = [("kde", "adaptive"), ("kde", "numerical"), ("kde", "natural")]
METHODS += [(ratio, "decomposed") for ratio in RATIOS]
TABLES = ("tests", "differences", "shift", "samples", "band", "regions")


def gaussian_counts(total, rng, mean=0.0, grid=GRID):
    shares = stats.norm.pdf(grid, mean)
    return rng.multinomial(total, shares / shares.sum())


def assert_same(result, expected):
    assert str(result) == str(expected)
    np.testing.assert_allclose(result.null_distribution, expected.null_distribution, rtol=1e-9)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(result, name), getattr(expected, name))
    for name in ("density", "masses", "ecdf"):
        pd.testing.assert_frame_equal(getattr(result.curves, name), getattr(expected.curves, name))


def both_ways(x, y, counts, **options):
    options = {"rng": 1, "n_resamples": 99, "workers": 1, **options}
    repeated = (values.repeat(times) for values, times in zip((x, y), counts, strict=True))
    return compare(x, y, counts=counts, **options), compare(*repeated, **options)


@pytest.mark.parametrize(("ratio", "estimator"), METHODS)
@pytest.mark.parametrize("total", [300, 400_000])
def test_every_method_gives_the_result_of_the_repeated_values(ratio, estimator, total):
    rng = np.random.default_rng(total)
    counts = gaussian_counts(total, rng), gaussian_counts(total // 2, rng, 3 / np.sqrt(total))
    assert_same(*both_ways(GRID, GRID, counts, ratio=ratio, estimator=estimator))


LIMITED = pd.Series([just_beyond(2.0, -1), 1.5, *range(2, 30)])
LIMITED.attrs["below"] = [2.0]
AWKWARD = {
    "ratings": (np.arange(1, 6), np.arange(1, 6), ([9, 0, 30, 8, 2], [4, 11, 20, 9, 12])),
    "enumerated": (np.array([1, 2]), np.array([2, 3]), ([2, 1], [1, 3])),
    "one row": (np.array([4]), np.array([4, 5]), ([30], [20, 10])),
    "rows that repeat": (np.array([2, 1, 2]), np.array([3, 1, 1]), ([5, 6, 7], [8, 9, 1])),
    "missing": (np.array([1, np.nan, 2, np.inf]), np.array([1, 3]), ([9, 40, 9, 0], [8, 9])),
    "skewed": (np.exp(2 * GRID), np.exp(2 * GRID), ([3] * 401, [1, 2] * 200 + [0])),
    "zeros": (np.arange(50), np.arange(50), ([900] + [2] * 49, [500] + [3] * 49)),
    "float error": (np.arange(30) * 0.1, np.arange(30) / 10, ([7] * 30, [5, 9] * 15)),
    "limit": (LIMITED, LIMITED, ([20] + [3] * 29, [5] * 30)),
    "dates": (*[pd.Series(pd.date_range("2020", periods=3))] * 2, ([9, 5, 1], [2, 5, 9])),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_counts_give_the_result_of_the_repeated_values(case):
    assert_same(*both_ways(*AWKWARD[case], divergence="kl"))


def test_the_other_functions_follow_the_counts():
    rng = np.random.default_rng(0)
    counts = gaussian_counts(500, rng), gaussian_counts(400, rng, 0.2)
    tallied, repeated = with_roles(GRID, GRID, counts=counts), [GRID.repeat(c) for c in counts]
    for function in (
        lambda x, y: divergence_test(x, y, rng=1).pvalue,
        lambda x, y: estimate_divergence(x, y).confidence_interval(),
        lambda x, y: kanamori_test(x, y).statistic,
        lambda x, _: sheather_jones(x),
    ):
        assert function(*tallied) == pytest.approx(function(*repeated))


def test_a_count_of_pairs_stands_for_so_many_pairs():
    before, after, counts = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), [20, 12, 3, 15]
    result, expected = both_ways(before, after, (counts, counts), paired=True)
    assert result.design.matched == 50
    assert_same(result, expected)
    with pytest.raises(InputError, match="number of pairs"):
        compare(before, after, paired=True, counts=(counts, counts[::-1]))


def test_counts_within_strata_are_repeated():
    values, site = np.array([0, 1, 0, 1]), np.array(["a", "a", "b", "b"])
    counts = [30, 10, 5, 9], [6, 3, 20, 30]
    result = compare(values, values, counts=counts, strata=(site, site), rng=1)
    strata = tuple(site.repeat(c) for c in counts)
    assert_same(result, compare(*(values.repeat(c) for c in counts), strata=strata, rng=1))
    with pytest.raises(InputError, match="each value is repeated"):
        compare(values, values, counts=([10**8] * 4, counts[1]), strata=(site, site))


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([3, -1], "one is “-1”"),
        ([0.25, 0.75], "one is “0.25”"),
        ([3, np.inf], "one is “inf”"),
        ([3, "many"], "one is “many”"),
        ([3, None], "have 1 missing"),
        (pd.array([3, None], "Int64"), "have 1 missing"),
        (np.ma.array([3, 4], mask=[0, 1]), "have 1 missing"),
        ([True, True], "bool values"),
        ([0, 0], "no count above 0"),
        ([0, 1], "only one value"),
        ([3], "one entry for each"),
        ([10**9 - 7, 1], "total 1,000,000,001"),
        ([2**63 - 1, 2**63 - 1], "the limit"),
        ([1e308, 1e308], "the limit"),
    ],
)
def test_wrong_counts_are_refused(counts, message):
    with pytest.raises(InputError, match=message):
        compare([1, 2], [1, 2], counts=(counts, [3, 4]))


@pytest.mark.parametrize(("ratio", "estimator"), METHODS)
def test_a_billion_give_the_true_divergence_in_little_memory(ratio, estimator):
    rng, shift = np.random.default_rng(0), 0.2
    counts = gaussian_counts(6 * 10**8, rng, shift), gaussian_counts(4 * 10**8, rng)
    tracemalloc.start()
    result = compare(
        GRID, GRID, counts=counts, ratio=ratio, estimator=estimator, n_resamples=19, rng=1
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    assert result.pvalue == result.divergence.pvalue == 0.05
    # The kernel methods' penalties and cells do not shrink with the size, so their bias stays.
    bias = 0.005 if ratio in ("kde", "moment", "moment_linear") else 0.05
    assert result.divergence.statistic == pytest.approx(1 - np.exp(-(shift**2) / 8), rel=bias)
    assert result.differences["difference"]["mean"] == pytest.approx(shift, abs=3e-4)
    assert result.samples["n"].tolist() == [6 * 10**8, 4 * 10**8]
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_two_shares_of_a_billion_get_the_p_value_of_the_chi_squared_test():
    table = np.array([[3 * 10**8 + 20_000, 2 * 10**8 - 20_000], [3 * 10**8, 2 * 10**8]])
    expected = stats.chi2_contingency(table).pvalue
    result = compare([0, 1], [0, 1], counts=tuple(table), n_resamples=9999, rng=1)
    np.testing.assert_allclose(result.tests["pvalue"].drop("f"), expected, atol=0.016)


@pytest.mark.parametrize("estimator", ["adaptive", "numerical"])
def test_the_size_of_the_test_among_a_billion(estimator):
    rng, grid, pvalues = np.random.default_rng(3), np.linspace(-3, 3, 25), []
    for _ in range(150):
        counts = [gaussian_counts(total, rng, grid=grid) for total in (10**9 - 10**6, 10**6)]
        samples = with_roles(grid, grid, counts=counts)
        test = divergence_test(*samples, estimator=estimator, n_resamples=9, rng=rng)
        pvalues.append(round(10 * test.pvalue))
    assert stats.chisquare(np.bincount(pvalues, minlength=11)[1:]).pvalue > 1e-3


@pytest.mark.parametrize("estimator", ["adaptive", "numerical"])
def test_counted_shuffles_give_the_null_distributions_of_the_bits(estimator, monkeypatch):
    # Small and skewed, so that the shuffles differ in their quartiles and in their grids.
    x, y = np.split(np.random.default_rng(0).lognormal(size=80), [15])
    bits = compare(x, y, estimator=estimator, n_resamples=2999, rng=1)
    monkeypatch.setattr(counted, "LEAST_COUNTED", 0)
    monkeypatch.setattr(counted, "_VALUES_PER_DRAW", 0)
    drawn = compare(x, y, estimator=estimator, n_resamples=2999, rng=1)
    for one, other in ((bits, drawn), (bits.divergence, drawn.divergence)):
        assert one.statistic == pytest.approx(other.statistic)
        assert not np.allclose(one.null_distribution, other.null_distribution)
        assert stats.ks_2samp(one.null_distribution, other.null_distribution).pvalue > 1e-3


@pytest.mark.parametrize("estimator", ["adaptive", "numerical"])
def test_large_samples_depend_on_the_seed_and_not_on_the_workers(estimator):
    x, y = np.random.default_rng(0).normal(size=(2, 400_000))
    options = {"estimator": estimator, "n_resamples": 599, "rng": 1}
    one, three = (compare(x, y, workers=workers, **options) for workers in (1, 3))
    assert_same(one, three)
    alone = divergence_test(x, y, **options)
    np.testing.assert_array_equal(alone.null_distribution, one.divergence.null_distribution)
    assert one.tests["statistic"]["ks"] == pytest.approx(stats.ks_2samp(x, y).statistic)
    assert one.tests["statistic"]["wilcoxon"] == stats.mannwhitneyu(x, y).statistic
    assert one.tests["pvalue"]["t"] == pytest.approx(stats.ttest_ind(x, y, equal_var=False).pvalue)
