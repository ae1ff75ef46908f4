"""The kernel methods on one column."""

import numpy as np
import pytest

from divcore import DIVERGENCES, RATIOS, compare, divergence_test, estimate_divergence
from divcore.density.pooled import pool
from tests.slow import quantiles as q

pytestmark = pytest.mark.parametrize("ratio", ["ulsif", "rulsif", "lsif", "kliep"])


def run(x, y, ratio, n_resamples=199):
    return divergence_test(x, y, ratio=ratio, n_resamples=n_resamples, rng=0)


def test_equal_distributions_of_unequal_size_give_nearly_zero(ratio):
    for x, y in ((q(50), q(200)), (q(200), q(50))):
        for divergence in DIVERGENCES:
            for estimator in ("natural", "decomposed"):
                options = {"divergence": divergence, "estimator": estimator, "ratio": ratio}
                assert 0 <= estimate_divergence(x, y, rng=0, **options).value < 0.03


@pytest.mark.parametrize("n", [500, 50_000])
def test_hellinger_is_near_its_closed_form(ratio, n):
    found = estimate_divergence(np.exp(q(n) + 1), np.exp(q(n)), ratio=ratio, rng=0).value
    assert found == pytest.approx(1 - np.exp(-1 / 8), rel=0.15)


def test_the_curve_follows_the_true_ratio_and_is_never_negative(ratio):
    model = RATIOS[ratio].prepare(pool(q(2000) + 0.5, q(2000)), np.random.default_rng(0))
    points = np.linspace(-1, 1.5, 6)
    np.testing.assert_allclose(model.at(points), np.exp(0.5 * points - 0.125), rtol=0.15)
    apart = RATIOS[ratio].prepare(pool(q(50), q(50) + 3), np.random.default_rng(0))
    assert apart.at(np.linspace(-1e3, 1e3, 20_001)).min() >= 0


def test_units_and_origin_do_not_matter(ratio):
    plain = run(q(200) + 0.3, q(200), ratio, 49)
    for scale, origin in ((1e-9, 0), (1e9, 0), (1, 1e7)):
        moved = run(scale * (q(200) + 0.3) + origin, scale * q(200) + origin, ratio, 49)
        assert (moved.statistic, moved.pvalue) == (pytest.approx(plain.statistic), plain.pvalue)


def test_hard_samples(ratio):
    assert run([0] * 16 + [1, 2, 3, 5], range(1, 21), ratio).pvalue < 0.01
    assert run([1, 2, 4, 7, 11], [3, 5, 6, 8, 9], ratio, 999).exhaustive
    assert run([3] * 10, [3] * 10, ratio).pvalue == 1
    assert run([3] * 10, [4] * 10, ratio).pvalue == 1 / 200
    assert run([0] * 9 + [1], [0] * 10, ratio).pvalue == 1
    assert run(np.r_[q(200), 1e9], q(200), ratio, 19).statistic < 0.002
    assert run(q(50), q(50) + 50, ratio, 19).statistic > 0.9


def test_five_answers_give_about_the_discrete_divergence(ratio):
    counts = np.array([[100, 100, 100, 100, 100], [30, 120, 200, 120, 30]])
    x, y = (np.repeat([1, 2, 3, 4, 5], row) for row in counts)
    exact = 1 - np.sqrt(counts.prod(axis=0)).sum() / 500
    result = compare(x, y, ratio=ratio, n_resamples=19, rng=0)
    assert result.divergence.statistic == pytest.approx(exact, rel=0.15)


def test_false_alarms_under_ties_and_unequal_sizes(ratio):
    rng = np.random.default_rng(3)
    samples = [(rng.poisson(8, 12), rng.poisson(8, 40)) for _ in range(80)]
    pvalues = [divergence_test(*s, ratio=ratio, n_resamples=4, rng=rng).pvalue for s in samples]
    # Uniform on 0.2, ..., 1: the mean is 0.6, with a standard error of 0.032.
    assert np.mean(pvalues) == pytest.approx(0.6, abs=0.11)
