import numpy as np
import pytest

from divcore import DIVERGENCES, divergence_test, estimate_divergence
from divcore.density.densities import UnlikeDensities
from divcore.density.kde import Kde
from divcore.density.pooled import pool
from divcore.divergences.estimators import ESTIMATORS, Estimand
from divcore.ratios.kde import KdeModel
from tests import slow
from tests.samples import AWKWARD, free

_RNG = np.random.default_rng(3)
UNLIKE = {
    "few against a long tail": (_RNG.lognormal(0, 2, 20), _RNG.lognormal(0, 2, 2000)),
    "a thousand times narrower": (_RNG.normal(size=200), _RNG.normal(0.3, 1e-3, 50)),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_densities_match_direct_sums(case):
    pooled = pool(*AWKWARD[case])
    fit = Kde(pooled).fit(pooled.observed)
    points = np.r_[pooled.values, np.linspace(*pooled.values[[0, -1]], 200)]
    densities, widths = fit.density(points)[:, :, 0], fit.widths[:, 0] * pooled.scale
    for sample, density, width in zip(AWKWARD[case], densities, widths, strict=True):
        expected = slow.kde(sample, width, points)
        np.testing.assert_allclose(density, expected, atol=0.01 * expected.max())


def test_an_outlier_does_not_grow_the_grid():
    bulk = slow.quantiles(200)
    plain, far = (Kde(pool(x, bulk + 0.1)).row_elements for x in (bulk, np.r_[bulk, -1e18]))
    assert far < 2 * plain


def test_rounded_data_are_not_estimated_as_spikes():
    rng = np.random.default_rng(0)
    x, y = rng.normal(0, 3, 50_000).round(), rng.normal(1.5, 3, 20_000).round()
    result = estimate_divergence(x, y, estimator="numerical")
    assert result.value == pytest.approx(1 - np.exp(-(0.5**2) / 8), rel=0.1)
    assert any("rounding" in note for note in result.notes)


@pytest.mark.parametrize("estimator", ["numerical", "natural", "decomposed"])
@pytest.mark.parametrize("case", UNLIKE)
@pytest.mark.parametrize("order", [1, -1])
def test_unlike_bandwidths_match_direct_sums(case, estimator, order):
    x, y = UNLIKE[case][::order]
    pooled = pool(x, y)
    fit = Kde(pooled, precise=True).fit(pooled.observed)
    assert isinstance(next(fit.densities()), UnlikeDensities) == ("narrower" in case)
    widths = tuple(fit.widths[:, 0] * pooled.scale)
    expected = slow.divergence(x, y, slow.hellinger_f, estimator, widths)
    value = estimate_divergence(x, y, estimator=estimator).value
    assert value == pytest.approx(min(expected, 1), rel=0.01)


@pytest.mark.parametrize("estimator", ["numerical", "decomposed"])
@pytest.mark.parametrize("factor", [1e-6, 1e-11])
def test_any_ratio_of_scales_keeps_its_bandwidths(estimator, factor):
    result = estimate_divergence(
        slow.quantiles(100), factor * slow.quantiles(20), estimator=estimator
    )
    assert result.value == pytest.approx(1, abs=3 * np.sqrt(factor) + 1e-4)
    assert not any("largest grid" in note for note in result.notes)


@pytest.mark.parametrize("scale", [1e8, 1e9, 1e12])
def test_a_tall_density_does_not_leak_to_the_other_samples_values(scale):
    for seed in range(5):
        x, y = np.random.default_rng(seed).normal(size=(2, 100))
        value = estimate_divergence(x, scale * y, estimator="decomposed").value
        assert value == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("name", ["kl", "kl_asymmetric", "pearson"])
@pytest.mark.parametrize("factor", [10, 100, 10_000])
def test_a_narrow_sample_is_missed_where_a_wide_one_lies(name, factor):
    x, y = slow.quantiles(100), factor * (10 + slow.quantiles(100))
    result = divergence_test(x, y, divergence=name, estimator="natural", n_resamples=99, rng=0)
    assert result.statistic > 0.5
    assert result.pvalue <= 0.05


def test_a_split_has_one_value_whatever_else_is_in_its_batch():
    pooled = pool(*UNLIKE["few against a long tail"])
    splits = free(pooled.sizes[0], pooled.size).draw(40, np.random.default_rng(0))
    model, hellinger = (
        KdeModel(pooled),
        [Estimand(DIVERGENCES["hellinger"], ESTIMATORS["numerical"])],
    )
    model.kde = Kde(pooled, precise=True)
    alone = [model.estimates(splits[row : row + 1], hellinger)[0][0] for row in range(len(splits))]
    np.testing.assert_allclose(model.estimates(splits, hellinger)[0], alone, rtol=1e-9)


@pytest.mark.parametrize(("log_sd", "factor"), [(8, 1), (3, 0.02)])
def test_detail_past_the_grid_limit_is_noted(log_sd, factor):
    x, y = np.random.default_rng(0).lognormal(0, log_sd, (2, 100_000))
    notes = estimate_divergence(x, y, estimator="numerical", bandwidth_factor=factor).notes
    assert any("largest grid" in note for note in notes)
