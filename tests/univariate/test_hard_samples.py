"""Samples that break other tools, each with its right result."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from divcore import DIVERGENCES, RATIOS, compare, divergence_test, estimate_divergence
from divcore.univariate.statistics import ratio_curve
from tests.slow import quantiles as q

ONE_TO_20 = np.arange(1.0, 21)


def noted(result, words):
    return any(words in note for note in result.notes)


def test_no_sheather_jones_solution():
    result = compare([0] * 16 + [1, 2, 3, 5], ONE_TO_20, estimator="numerical", rng=0)
    assert result.pvalue < 0.01
    assert result.divergence.pvalue < 0.01
    assert noted(result, "fallback bandwidth")
    assert result.regions.iloc[0][["low", "excess"]].tolist() == [0, "x"]


def test_tiny_samples_are_enumerated():
    result = compare([1, 2, 4, 7, 11], [3, 5, 6, 8, 9])
    assert len(result.divergence.null_distribution) == 251
    assert noted(result, "small sample")


@pytest.mark.parametrize(("c", "d"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1e-140, 0), (1e140, 0)])
def test_units_and_origin_do_not_matter(c, d):
    plain = compare(q(200) + 0.3, q(200), rng=0)
    moved = compare(c * (q(200) + 0.3) + d, c * q(200) + d, rng=0)
    assert moved.divergence.statistic == pytest.approx(plain.divergence.statistic, rel=1e-5)
    np.testing.assert_allclose(moved.tests["pvalue"], plain.tests["pvalue"], rtol=1e-4)


@pytest.mark.parametrize("name", DIVERGENCES)
def test_one_outlier_changes_little(name):
    plain = compare(q(200) + 0.3, q(200), divergence=name, rng=0)
    result = compare(np.r_[q(200) + 0.3, 1e9], q(200), divergence=name, rng=0)
    assert result.divergence.statistic == pytest.approx(plain.divergence.statistic, abs=0.006)
    assert result.pvalue == pytest.approx(plain.pvalue, abs=0.02)
    assert result.curves.window[1] < 10
    assert result.curves.outside == 1


def test_constants():
    assert compare([3] * 10, [3] * 10).pvalue == 1
    assert compare([3] * 10, [4] * 10, rng=0).pvalue == 0.001
    assert compare([0] * 9 + [1], [0] * 10).pvalue == 1
    assert divergence_test([0] * 9 + [1], [0] * 10).pvalue == 1


def test_anderson_darling_is_not_capped():
    far = compare(ONE_TO_20, ONE_TO_20 + 100, n_resamples=9999, rng=0)
    assert far.tests["pvalue"]["ad"] == 1e-4
    assert "resolution limit" in far.verdict()
    assert compare(ONE_TO_20, ONE_TO_20 + 0.1, rng=0).tests["pvalue"]["ad"] > 0.95


def test_samples_that_do_not_overlap():
    assert estimate_divergence(q(50), q(50) + 50).value == pytest.approx(1, abs=1e-3)
    for estimator in RATIOS["kde"].estimators:
        result = compare(q(50), q(50) + 50, divergence="kl", estimator=estimator, rng=0)
        assert 5 < result.divergence.statistic < np.inf
        assert noted(result, "do not overlap")
        assert result.confidence_interval[1] == np.inf


@pytest.mark.parametrize("ratio", RATIOS)
def test_one_distribution_at_two_sizes(ratio):
    for x, y in ((q(50), q(200)), (q(200), q(50))):
        assert ratio_curve(x, y, np.linspace(-9, 9, 50), ratio=ratio, rng=0).min() >= 0
        for name in DIVERGENCES:
            value = estimate_divergence(x, y, divergence=name, ratio=ratio, rng=0).value
            assert 0 <= value < 0.05


def test_values_that_are_not_finite_are_counted():
    result = compare([1, 2, np.nan, 4, np.inf, 6, 7], range(2, 9))
    assert result.samples["n"].tolist() == [5, 7]
    assert result.notes[0] == "Dropped 2 values from “x”: 1 missing, 1 infinite."


values = st.lists(
    st.floats(-1e12, 1e12) | st.integers(0, 3) | st.sampled_from([0.1 + 0.2, 0.3, 1e-300]),
    min_size=2,
    max_size=40,
)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(values, values, st.sampled_from(["hellinger", "kl", "pearson"]))
def test_any_two_samples_give_a_sane_result(x, y, name):
    result = compare(x, y, divergence=name, n_resamples=19, rng=0)
    low, high = result.confidence_interval
    assert 0.05 <= result.pvalue <= 1
    assert 0 <= result.divergence.statistic <= DIVERGENCES[name].maximum + 1e-3
    assert np.isfinite(result.divergence.null_distribution).all()
    assert 0 <= low <= result.divergence.statistic <= high
    assert "nan" not in " ".join(result.sentences())


def test_a_small_constant_sample_is_not_smoothed_into_the_other():
    result = compare([3] * 20, 3 + q(50), rng=0)
    assert result.divergence.statistic > 0.8
    assert result.divergence.pvalue < 0.01


@pytest.mark.parametrize(
    ("x", "y", "name", "bounded"),
    [
        (np.repeat([1, 2, 3], 30), np.repeat([1, 3], 50), "kl", False),
        (np.r_[q(50), q(50) + 10, q(50) + 20], np.r_[q(50), q(50) + 20], "kl", False),
        (np.linspace(0, 2, 200), np.linspace(0, 1, 200), "pearson", False),
        (np.linspace(0, 1, 200), np.linspace(0, 2, 200), "pearson", True),
        (q(200) + 0.5, q(100), "kl", True),
    ],
)
def test_a_gap_removes_the_upper_limit_only_where_f_is_unbounded(x, y, name, bounded):
    result = compare(x, y, divergence=name, n_resamples=99, rng=0)
    assert np.isfinite(result.confidence_interval[1]) == bounded
    assert noted(result, "lower bound") != bounded


@pytest.mark.parametrize("ratio", RATIOS)
def test_a_poor_estimator_stays_in_range_and_stretches_the_interval(ratio):
    x, y = 0.01 * q(50), q(50)
    result = compare(x, y, ratio=ratio, estimator="natural", n_resamples=99, rng=0)
    assert result.divergence.statistic <= 1
    held = *compare(x, y, n_resamples=99, rng=0).confidence_interval, result.divergence.statistic
    assert result.confidence_interval == (min(held), max(held))


def test_precise_measurements_keep_their_digits_and_skew_is_noted():
    shown = compare(20 + q(50) / 1000, 20.002 + q(50) / 1000, rng=0).tables()["Samples"]
    assert shown["Mean"].tolist() == ["20", "20.002"]
    skewed = np.exp(2 * q(50)), np.exp(2 * q(60))
    assert noted(compare(*skewed, estimator="numerical"), "strongly skewed")
    assert not noted(compare(*skewed), "skewed")
