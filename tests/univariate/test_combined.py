"""The combined test: each part earns its weight, and the whole is right on awkward samples."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtri

from benchmarks.power_tuning import GAUSSIAN, Contaminated
from divcore import compare
from divcore.report.combined import COMBINED_REFERENCES
from divcore.report.compare import ComparisonReport
from divcore.resampling.designs import FreeShuffling
from divcore.studies.distributions import Distribution
from divcore.studies.measures import PValues
from divcore.studies.settings import Setting
from divcore.univariate.combined import Alternatives, combined
from divcore.univariate.combined_parts import PARTS
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples

SETTINGS = {
    "shift": Setting(GAUSSIAN, Distribution(location=0.4), 100, 100),
    "spread": Setting(GAUSSIAN, Distribution(scale=1.35), 100, 100),
    "shift_and_spread": Setting(GAUSSIAN, Distribution("gaussian", 0.35, 1.28), 100, 100),
    "skewness": Setting(GAUSSIAN, Distribution("skew_normal", shape=2.2), 600, 600),
    "heavy_tails": Setting(GAUSSIAN, Distribution("t", shape=6), 800, 800),
    "two_peaks": Setting(GAUSSIAN, Distribution("two_peaks", shape=3.5), 120, 120),
    "peaks": Setting(GAUSSIAN, Distribution("side_peak", shape=0.15), 300, 300),
    "tails": Setting(GAUSSIAN, Contaminated(0.006, 8, 1), 2000, 2000),
    "ties": Setting(GAUSSIAN, Contaminated(0.02, 0.5, 0), 1000, 1000),
}


def quantiles(n):
    return ndtri((np.arange(n) + 0.5) / n)


def pvalue(x, y, seed=0):
    return PValues(("combined",), 999)(np.asarray(x, float), np.asarray(y, float), seed)[0]


def statistic(x, y):
    samples = PooledSamples(x, y, 0)
    return combined(Ranks(samples.cells, samples.pooled.observed))[0]


def mean_log_pvalue(setting, first=0):
    seeds = range(first, first + 60)
    return np.mean([np.log(pvalue(*setting.draw(np.random.default_rng(s)), s)) for s in seeds])


@pytest.mark.parametrize("part", SETTINGS)
def test_pvalues_are_larger_without_a_part(part, monkeypatch):
    whole = mean_log_pvalue(SETTINGS[part])
    monkeypatch.setitem(PARTS, part, replace(PARTS[part], weight=0))
    assert mean_log_pvalue(SETTINGS[part]) > whole + 0.05


def test_every_part_has_a_setting_and_the_weights_are_percentages():
    assert list(PARTS) == list(SETTINGS)
    assert sum(part.weight for part in PARTS.values()) == 100


def test_z_scores_have_mean_0_and_variance_1_over_all_splits_of_tied_data():
    samples = PooledSamples([0, 0, 0, 1, 5], [0, 0, 0, 1, 1, 2, 3, 3, 4], 0)
    alternatives = Alternatives(samples.cells)
    scores = alternatives.scores[alternatives.scores.any(axis=1)]
    z = Ranks(alternatives.cells, samples.design.enumerate()).z_scores(scores)
    np.testing.assert_allclose(z.mean(axis=1), 0, atol=1e-9)
    np.testing.assert_allclose(z.var(axis=1), 1)


def test_a_large_samples_shift_has_the_gaussian_bayes_factor(monkeypatch):
    for name in list(PARTS)[1:]:
        monkeypatch.delitem(PARTS, name)
    # For 0/1 data, every score's z is that of Pearson's chi-squared test.
    x, y = np.repeat([0, 1], [4900, 5100]), np.repeat([0, 1], [5100, 4900])
    z = 0.02 / np.sqrt(0.25 * 2 / 10_000)
    effect = PARTS["shift"].effect
    expected = np.cosh(effect * z) * np.exp(-(effect**2) / 2)
    assert np.expm1(statistic(x, y)) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("n_x", [50, 1000])
def test_the_bayes_factor_has_a_mean_near_1_over_shuffles(n_x, monkeypatch):
    # Small effects keep the mean from resting on rare shuffles.
    for name, part in PARTS.items():
        monkeypatch.setitem(PARTS, name, replace(part, effect=1.5))
    samples = PooledSamples(quantiles(n_x), quantiles(1001), 0)
    splits = FreeShuffling(samples.pooled.observed).draw(20_000, np.random.default_rng(0))
    assert np.expm1(combined(Ranks(samples.cells, splits))).mean() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("n_x", "n_y"), [*itertools.product((2, 3, 4), (2, 3, 5, 8)), (2, 40)])
def test_no_split_is_more_extreme_than_complete_separation(n_x, n_y):
    result = compare(np.arange(n_x), n_x + np.arange(n_y))
    assert result.exhaustive
    # The only tie is the split with x on the other side.
    assert result.reached == 1


@pytest.mark.parametrize(("n_x", "n_y"), [(2, 3000), (5, 100_000), (20, 2000), (100, 100)])
def test_a_stray_value_never_outdoes_complete_separation_in_large_samples(n_x, n_y):
    x, y = np.arange(-n_x, 0), np.arange(n_y)
    strays = np.geomspace(0.5, n_y, 12)
    assert max(statistic(np.r_[x[1:], stray], y) for stray in strays) <= statistic(x, y)


def test_huge_differences_stay_finite_and_ordered():
    x = quantiles(200_000)
    with np.errstate(over="raise", invalid="raise"):
        values = [statistic(x, x + shift) for shift in (0.1, 1, 100)]
    assert 10 < values[0] < values[1] < values[2] < np.inf


@pytest.mark.parametrize(
    ("n_x", "n_y", "extreme"),
    [(10_000, 10_000, 16), (100_000, 100_000, 18), (200, 20_000, 4), (10, 50_000, 3)],
)
def test_a_few_extreme_values_are_found(n_x, n_y, extreme):
    x = np.r_[quantiles(n_x - extreme), 10 + np.arange(extreme)]
    assert pvalue(x, quantiles(n_y)) <= 0.01


def test_a_slower_slowest_percent_is_found():
    x = np.exp(quantiles(5000))
    assert pvalue(x, np.r_[x[:-50], 2 * x[-50:]]) == 0.001


def test_on_0_1_data_the_order_of_splits_is_that_of_fishers_test():
    from scipy.stats import fisher_exact

    x, y = [1, 1, 1, 1, 1, 0], [1, 0, 0, 0, 0, 0]
    assert compare(x, y).pvalue == pytest.approx(fisher_exact([[5, 1], [1, 5]]).pvalue)


@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("sizes", [(3, 40), (60, 60), (2500, 300)])
def test_only_the_ranks_count_and_x_and_y_are_alike(sizes, decimals):
    rng = np.random.default_rng(0)
    x, y = (rng.normal(size=n).round(decimals) for n in sizes)
    assert statistic(np.exp(x), np.exp(y)) == statistic(x, y)
    assert statistic(y, x) == pytest.approx(statistic(x, y), rel=1e-9)


@pytest.mark.parametrize(
    "options", [{"divergence": "kl"}, {"estimator": "numerical"}, {"bandwidth_factor": 3}]
)
def test_the_verdict_does_not_depend_on_the_estimate(options):
    x, y = SETTINGS["shift"].draw(np.random.default_rng(0))
    plain, other = compare(x, y, rng=0), compare(x, y, rng=0, **options)
    np.testing.assert_allclose(other.null_distribution, plain.null_distribution)
    assert other.pvalue == plain.pvalue


def test_the_table_marks_pvalues_from_shuffles_and_at_their_floor():
    def marked(x, y, column):
        return compare(x, y, rng=0).tests.query(column).index.tolist()

    x, always = quantiles(50), ["combined", "divergence", "ad", "ks"]
    assert marked(x, x + 3, "shuffled") == marked(x, x + 3, "at_floor") == always
    assert marked(x, x + 0.1, "at_floor") == []
    assert marked(x[:10], x + 0.1, "shuffled") == [*always, "wilcoxon"]
    assert {"combined", "wilcoxon"} <= set(marked([1, 2, 3, 4], [5, 6, 7, 8], "at_floor"))


def test_the_methods_give_every_weight_and_cite_every_reference():
    report = ComparisonReport(compare(quantiles(20), quantiles(30), rng=0))
    methods = report.methods()
    assert methods.count("(weight ") == len(PARTS)
    assert f"a shift (weight {PARTS['shift'].weight}%" in methods
    for reference in COMBINED_REFERENCES:
        author, year = reference.split(",")[0], reference.split("(")[1][:4]
        assert f"{author}, {year}" in methods
        assert reference in report.references
