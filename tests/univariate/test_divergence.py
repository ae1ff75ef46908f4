import pickle
from itertools import combinations

import numpy as np
import pytest

from divcore import (
    DIVERGENCES,
    ESTIMATORS,
    Divergence,
    InputError,
    divergence_test,
    estimate_divergence,
)
from divcore.studies.distributions import Distribution, true_divergence
from divcore.univariate.statistics import PooledSamples
from tests import slow
from tests.samples import AWKWARD, PAPERS_ESTIMATORS, REFERENCE

X, Y = (np.array(REFERENCE["scale_300"][side]) for side in "xy")


@pytest.mark.parametrize("estimator", PAPERS_ESTIMATORS)
@pytest.mark.parametrize("case", REFERENCE)
def test_hellinger_matches_r(case, estimator):
    known = REFERENCE[case]
    value = estimate_divergence(known["x"], known["y"], estimator=estimator).value
    assert value == pytest.approx(known[f"hellinger_kde_{estimator}"], rel=0.01)


@pytest.mark.parametrize("case", AWKWARD)
def test_hellinger_matches_direct_sums(case):
    x, y = AWKWARD[case]
    widths = slow.sheather_jones(x), slow.sheather_jones(y)
    for estimator in PAPERS_ESTIMATORS:
        expected = slow.divergence(x, y, slow.hellinger_f, estimator, widths)
        value = estimate_divergence(x, y, estimator=estimator).value
        assert value == pytest.approx(expected, rel=0.02)


def test_the_bandwidth_factor_scales_both_bandwidths():
    widths = 2 * slow.sheather_jones(X), 2 * slow.sheather_jones(Y)
    expected = slow.divergence(X, Y, slow.hellinger_f, widths=widths)
    value = estimate_divergence(X, Y, estimator="numerical", bandwidth_factor=2).value
    assert value == pytest.approx(expected, rel=0.01)


def test_the_reports_spline_step_agrees_with_the_plain_sum():
    smoothed = estimate_divergence(X, Y, smooth=True).value
    assert smoothed == pytest.approx(
        estimate_divergence(X, Y, estimator="numerical").value, rel=1e-4
    )


@pytest.mark.parametrize("estimator", ["adaptive", "numerical"])
@pytest.mark.parametrize("name", DIVERGENCES)
def test_large_samples_give_the_true_divergence(name, estimator):
    truth = true_divergence(Distribution(), Distribution(location=0.6), name)
    x, y = slow.quantiles(150_000), slow.quantiles(100_000) + 0.6
    value = estimate_divergence(x, y, divergence=name, estimator=estimator).value
    assert value == pytest.approx(truth, rel=0.03)


@pytest.mark.parametrize("estimator", ["adaptive", "numerical"])
def test_a_point_mass_and_a_density_add_up(estimator):
    bulk = slow.quantiles(4000)
    x, y = np.r_[np.zeros(4000), bulk + 1], np.r_[np.zeros(1000), bulk]
    expected = 1 - np.sqrt(0.5 * 0.2) - np.sqrt(0.5 * 0.8) * np.exp(-1 / 8)
    assert estimate_divergence(x, y, estimator=estimator).value == pytest.approx(expected, rel=0.03)


def test_an_exhaustive_null_is_the_estimate_on_every_split():
    pooled = np.array([0.3, 1.1, 2.6, 4.0, 4.4, 7.5, 9.9, 11.2])
    result = divergence_test(pooled[:4], pooled[4:], estimator="numerical")
    expected = [
        slow.divergence(pooled[list(rows)], np.delete(pooled, rows), slow.hellinger_f)
        for rows in combinations(range(8), 4)
    ]
    found = np.sort(np.r_[result.statistic, result.null_distribution])
    np.testing.assert_allclose(found, np.sort(expected), rtol=0.02)
    assert result.pvalue == np.mean(np.array(expected) >= expected[0] - 1e-9)


def test_the_statistic_is_the_estimate_and_the_result_ignores_order_and_workers():
    first = divergence_test(X[:80], Y[:60], rng=1, workers=1)
    second = divergence_test(X[:80][::-1], np.sort(Y[:60]), rng=1, workers=2)
    assert first.statistic == estimate_divergence(X[:80], Y[:60]).value
    assert (first.null_distribution == second.null_distribution).all()
    assert first.pvalue == (1 + (first.null_distribution >= first.statistic).sum()) / 1000


@pytest.mark.parametrize(
    ("p", "q"),
    [
        (Distribution(), Distribution()),
        (Distribution(), Distribution(location=1)),
        (Distribution("exponential"), Distribution("exponential", scale=2)),
        (Distribution("exponential"), Distribution("exponential", 0.2)),
        (Distribution("lognormal", shape=2), Distribution("lognormal", 0, 2, 2)),
    ],
)
def test_the_interval_covers_the_truth_and_is_not_vacuous(p, q):
    rng, truth = np.random.default_rng(0), true_divergence(p, q, "hellinger")
    limits = np.array(
        [
            estimate_divergence(p.draw(100, rng), q.draw(100, rng), rng=rng).confidence_interval()
            for _ in range(40)
        ]
    )
    assert ((limits[:, 0] <= truth) & (truth <= limits[:, 1])).mean() >= 0.9
    assert np.ptp(limits, axis=1).mean() < 0.2


def test_an_estimate_can_be_pickled_and_gives_one_interval():
    estimate = estimate_divergence(X, Y, divergence="kl")
    assert (
        pickle.loads(pickle.dumps(estimate)).confidence_interval() == estimate.confidence_interval()
    )
    assert 0 < estimate.chance < estimate.value


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"divergence": "euclid"}, "Choose from: hellinger"),
        ({"estimator": "best"}, "Unknown estimator"),
        ({"ratio": "moment", "estimator": "numerical"}, "only their ratio"),
        ({"ratio": "moment", "estimator": "adaptive"}, "only their ratio"),
        ({"estimator": "adaptive", "smooth": True}, "numerical estimator"),
        ({"estimator": "natural", "smooth": True}, "numerical estimator"),
        ({"bandwidth_factor": 0}, "bandwidth_factor"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_options_are_explained(options, cause):
    with pytest.raises(InputError, match=cause):
        divergence_test(X, Y, **options)


@pytest.mark.parametrize("name", ["hellinger", "kl"])
def test_single_precision_keeps_the_pvalue_of_double_precision(name, monkeypatch):
    x, y = np.random.default_rng(0).standard_cauchy((2, 5000))
    fast = divergence_test(x, y, divergence=name, estimator="numerical", n_resamples=199, rng=0)
    monkeypatch.setattr("divcore.density.kde._single_precision_suffices", lambda _: False)
    precise = divergence_test(x, y, divergence=name, estimator="numerical", n_resamples=199, rng=0)
    assert fast.pvalue == precise.pvalue
    np.testing.assert_allclose(fast.null_distribution, precise.null_distribution, rtol=1e-3)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(("power", "shift"), [(6, 0), (5, 2)])
def test_a_users_f_does_not_overflow_in_single_precision(power, shift, estimator):
    """The second form of the same f has no large intermediate."""
    x, y = np.random.default_rng(1).standard_t(2, (2, 200))
    plain = Divergence(lambda r: np.abs(r - 1) ** power / (r + 1) ** (power - 1))
    safe = Divergence(lambda r: np.abs((r - 1) / (r + 1)) ** power * (r + 1))
    first, second = (
        divergence_test(x, y + shift, divergence=f, estimator=estimator, n_resamples=199, rng=0)
        for f in (plain, safe)
    )
    np.testing.assert_allclose(first.null_distribution, second.null_distribution, rtol=1e-9)
    assert (first.pvalue <= 0.05) == bool(shift)


@pytest.mark.parametrize("function", [estimate_divergence, divergence_test])
def test_an_f_that_overflows_in_double_precision_is_an_error(function):
    f = Divergence(lambda r: (r - 1) ** 100)
    with pytest.raises(InputError, match="f is not finite at the ratio"):
        function(np.arange(2000.0), np.arange(2000.0) + 9000, divergence=f, ratio="moment")


def test_an_estimate_shuffles_once_and_only_for_its_chance(monkeypatch):
    runs, permute = [], PooledSamples.permute
    monkeypatch.setattr(
        PooledSamples, "permute", lambda *a, **k: runs.append(None) or permute(*a, **k)
    )
    estimate = estimate_divergence(np.arange(30.0), np.arange(30.0) + 5, rng=0)
    assert not runs
    assert estimate.chance == estimate.chance > 0
    assert estimate.confidence_interval(0.8)[1] < estimate.confidence_interval(0.99)[1]
    assert len(runs) == 1
