"""The adaptive estimator against closed forms, a slow Laplace fit, and its invariances."""

from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

from divcore import Divergence, compare, divergence_test, estimate_divergence
from divcore.density.pooled import pool
from divcore.ratios.gaussian_process import LogisticProcess, Prior
from divcore.ratios.score_cells import ScoreCells
from divcore.resampling.splits import Splits
from divcore.univariate.statistics import PooledSamples, as_method, ratio_curve
from tests.samples import AWKWARD
from tests.slow import quantiles as q

EVEN = (np.arange(1000) + 0.5) / 1000
SLOW = 300 + 50 * q(400)
# Samples without noise, and their squared Hellinger distance.
KNOWN = {
    "log SD 2, twice": (np.exp(2 * q(1000)), 2 * np.exp(2 * q(1000)), 0.0149),
    "log SD 3, equal": (np.exp(3 * q(1000)), np.exp(3 * q(700)), 0),
    "two scales": (np.r_[1 + q(600) / 10, SLOW], np.r_[2 + q(600) / 10, SLOW + 0.1], 0.6),
    "far apart": (q(1000), q(1000) + 3, 1 - np.exp(-9 / 8)),
    "twice the SD": (q(1000), 2 * q(1000), 1 - np.sqrt(0.8)),
    "2% outliers": (q(1000), np.r_[q(980), 50 + q(20)], 1 - np.sqrt(0.98)),
    "an event in one sample only": (np.zeros(5000), np.r_[np.zeros(4988), np.ones(12)], 0.0012),
    "no overlap": (EVEN[::20], EVEN[::20] + 2, 1),
}


@pytest.mark.parametrize("case", KNOWN)
def test_known_distances(case):
    x, y, truth = KNOWN[case]
    estimate = estimate_divergence(x, y)
    low, high = estimate.confidence_interval()
    assert estimate.value == pytest.approx(truth, rel=0.1, abs=0 if truth else 0.001)
    assert low <= truth <= high
    assert low <= estimate.value <= high


@pytest.mark.parametrize("shift", [0.1, 0.2, 0.3, 0.5])
def test_hard_edges_are_blurred_less_than_by_kernels_and_the_interval_allows_for_it(shift):
    """Two uniform distributions are as far apart as one is shifted."""
    estimate = estimate_divergence(EVEN, EVEN + shift)
    numerical = estimate_divergence(EVEN, EVEN + shift, estimator="numerical")
    assert numerical.value < estimate.value < shift < estimate.confidence_interval()[1]


def test_equal_skewed_samples_are_estimated_near_zero():
    samples = np.random.default_rng(0).lognormal(0, 2, (30, 2, 100))
    assert np.mean([estimate_divergence(*both).value for both in samples]) < 0.01


def test_a_users_f_gets_the_same_fit():
    x, y = q(2000), q(2000) + 1
    triangular = Divergence(lambda r: (r - 1) ** 2 / (r + 1))
    grid = np.linspace(-8, 9, 2000)
    p, other = stats.norm.pdf(grid), stats.norm.pdf(grid, 1)
    truth = np.trapezoid((p - other) ** 2 / (p + other), grid)
    assert estimate_divergence(x, y, divergence=triangular).value == pytest.approx(truth, rel=0.02)


@pytest.mark.parametrize("case", AWKWARD)
def test_units_origin_and_which_sample_is_first_do_not_matter(case):
    x, y = AWKWARD[case]
    plain = estimate_divergence(x, y)
    for other in (estimate_divergence(y, x), estimate_divergence(7e5 * x[::-1] - 3, 7e5 * y - 3)):
        assert other.value == pytest.approx(plain.value, rel=1e-6)
        assert other.confidence_interval() == pytest.approx(plain.confidence_interval(), rel=1e-4)


def test_the_sign_does_not_matter():
    rng = np.random.default_rng(0)
    for digits in (1, 9) * 20:
        x, y = (rng.normal(mean, size=rng.integers(3, 200)).round(digits) for mean in (0, 0.5))
        plain = estimate_divergence(x, y).value
        assert estimate_divergence(-x, -y).value == pytest.approx(plain, rel=1e-6)


def test_a_short_run_beyond_the_other_sample_is_not_smoothed_away():
    """P has a fifth of its mass where Q has none."""
    even = (np.arange(60) + 0.5) / 60
    found = estimate_divergence(1.25 * even, even).value
    assert found == pytest.approx(1 - np.sqrt(0.8), rel=0.3)


@pytest.mark.parametrize(
    ("x", "y", "divergence", "truth"),
    [
        (np.repeat(np.arange(0, 100, 2), 40), np.repeat(np.arange(100), 20), "hellinger", 0.293),
        (0.5 + q(20) / 1000, q(50_000), "kl_asymmetric", np.log(1000) - 0.375),
    ],
    ids=["even numbers only", "a narrow spike"],
)
def test_detail_within_the_cells_lifts_the_upper_limit(x, y, divergence, truth):
    estimate = estimate_divergence(x, y, divergence=divergence)
    low, high = estimate.confidence_interval()
    assert low < truth < high
    assert "finer detail" in estimate.notes[-1]


def test_equal_samples_are_not_said_to_differ_in_detail():
    rng = np.random.default_rng(0)
    for digits, n_x in [(1, 1000), (2, 20), (9, 3000)] * 10:
        x, y = (rng.normal(size=n).round(digits) for n in (n_x, 3000))
        assert estimate_divergence(x, y).confidence_interval()[1] < 0.5


@pytest.mark.parametrize("divergence", ["kl", "kl_asymmetric", "pearson"])
def test_separated_samples_have_a_lower_limit_above_zero(divergence):
    for x, y in ((q(500), q(500) + 30), (q(5) + 30, q(50_000))):
        assert estimate_divergence(x, y, divergence=divergence).confidence_interval()[0] > 1


def test_every_split_of_a_small_tied_sample_has_its_observed_value():
    values = np.array([0, 0, 0, 1, 2, 2, 5, 9, 30, 31.0])
    labels = np.array([np.isin(range(10), chosen) for chosen in combinations(range(10), 3)])
    model = PooledSamples(values[:3], values[3:], 0).model(as_method())
    together = model.estimates(Splits.from_labels(labels), [as_method()])[0]
    alone = [estimate_divergence(values[x], values[~x]).value for x in labels]
    np.testing.assert_allclose(together, alone, rtol=1e-9, atol=1e-15)


def test_a_split_has_the_value_that_it_would_have_if_observed():
    """From no difference to a plain one, so through the first step and the converged fit."""
    values, rng = np.sort(np.exp(q(150))), np.random.default_rng(0)
    keys = np.linspace(0, 2, 30)[:, None] * q(150) + rng.normal(size=(30, 150))
    splits = Splits.from_labels(keys > rng.uniform(-0.5, 0.5, (30, 1)))
    model = PooledSamples(values[:40], values[40:], 0).model(as_method())
    alone = [estimate_divergence(values[x], values[~x]).value for x in splits.labels]
    np.testing.assert_allclose(model.estimates(splits, [as_method()])[0], alone, rtol=1e-8)
    assert min(alone) < 0.01 < 0.3 < max(alone)


def test_the_test_keeps_its_level_and_finds_a_narrow_peak():
    rng = np.random.default_rng(0)

    def rejected(y):
        return divergence_test(rng.normal(size=150), y, n_resamples=39, rng=rng).pvalue <= 0.05

    assert np.mean([rejected(rng.normal(size=40)) for _ in range(200)]) < 0.09
    peaked = (np.r_[rng.normal(size=200), rng.normal(0.5, 0.05, 100)] for _ in range(20))
    assert np.mean([rejected(y) for y in peaked]) > 0.7


@pytest.mark.parametrize(("slope", "tolerance"), [(0.1, 0.02), (1.5, 0.002)])
def test_one_prior_gives_the_mode_that_an_optimiser_finds(slope, tolerance):
    """The faint slope is left to the first step, and the steep one is iterated."""
    places, totals = np.linspace(-2, 2, 9), np.full(9, 60.0)
    in_x = (totals * expit(slope * places - 0.5)).round()
    covariance = np.exp(-np.abs(places[:, None] - places))
    process = LogisticProcess(totals, np.zeros(9, dtype=bool), [Prior(covariance, 1, 1, 1)])
    precision = np.linalg.inv(covariance * 9 / (in_x.sum() * (1 - in_x.sum() / totals.sum())))

    def loss(both):
        odds = both[0] + both[1:]
        return totals @ np.logaddexp(0, odds) - in_x @ odds + both[1:] @ precision @ both[1:] / 2

    mode, found = optimize.minimize(loss, np.zeros(10)).x[1:], process.log_ratios(in_x[:, None])
    np.testing.assert_allclose(
        found[:, 0] - found.mean(), mode - mode.mean(), atol=tolerance * np.ptp(mode)
    )


def test_the_curve_follows_a_narrow_peak_and_is_flatter_than_kernels_if_nothing_differs():
    points = np.array([-1.5, 0, 1])
    x = np.r_[q(1600), 1 + q(400) / 5]
    truth = 0.8 + 0.2 * stats.norm.pdf(points, 1, 0.2) / stats.norm.pdf(points)
    np.testing.assert_allclose(ratio_curve(x, q(2000), points), truth, rtol=0.15)
    equal = np.random.default_rng(0).normal(size=(20, 2, 1000))
    adaptive, kernels = (
        np.mean([np.log(ratio_curve(*both, points, estimator=name)) ** 2 for both in equal])
        for name in ("adaptive", "numerical")
    )
    assert adaptive < kernels / 2


def test_the_curve_is_true_across_many_orders_of_magnitude():
    logs = np.array([-5, 0, 3, 7.0])
    found = ratio_curve(np.exp(4 * q(60) + 4), np.exp(4 * q(60)), np.exp(logs))
    np.testing.assert_allclose(np.log(found), (logs - 2) / 4, atol=0.3)


def test_denormal_numbers_have_a_curve():
    x, y = np.r_[1e-310 * EVEN, 1 + EVEN[::2]], np.r_[1e-310 * EVEN[::2], 1 + EVEN]
    np.testing.assert_allclose(ratio_curve(x, y, np.array([5e-311, 1.5])), [2, 0.5], rtol=0.1)


def test_a_point_mass_does_not_bend_the_curve_beside_it():
    x, y = np.r_[np.zeros(3000), 1 + EVEN], np.r_[np.zeros(1000), np.tile(1 + EVEN, 3)]
    at_zero, beside, first = ratio_curve(x, y, np.array([0, 0.1, 1]))
    assert at_zero == pytest.approx(3, rel=0.02)
    assert beside == pytest.approx(first, rel=1e-12)
    assert first < 0.5


def test_cells_keep_ties_together_and_open_only_real_gaps():
    tied = pool(q(500).round(1), q(300).round(1))
    assert np.isin(ScoreCells.of(tied).edges, tied.edges).all()
    assert not ScoreCells.of(pool(np.exp(3 * q(500)), np.exp(3 * q(301)))).breaks.any()
    cells = ScoreCells.of(pool(q(333), q(200) + 20))
    assert cells.edges[:-1][cells.breaks].tolist() == [333]


def test_notes_say_when_an_interval_was_stretched_or_a_factor_ignored():
    x, y = np.random.default_rng(0).lognormal(0, 3, (2, 300))
    result = compare(x, y, estimator="numerical", n_resamples=19, rng=0)
    assert result.confidence_interval == (0, result.divergence.statistic)
    assert "hold both" in result.notes[-1]
    assert not compare(x, y, n_resamples=19, rng=0).notes
    assert "ignores the bandwidth" in estimate_divergence(x, y, bandwidth_factor=2).notes[0]
