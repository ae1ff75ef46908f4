import numpy as np
import pytest

from divcore import estimate_divergence
from divcore.density.kde import Kde
from divcore.density.pooled import pool
from tests import slow
from tests.samples import AWKWARD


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
    result = estimate_divergence(x, y)
    assert result.value == pytest.approx(1 - np.exp(-(0.5**2) / 8), rel=0.1)
    assert any("rounding" in note for note in result.notes)


def test_a_scale_ratio_past_the_grid_limit_is_noted():
    result = estimate_divergence(slow.quantiles(100), 1e-9 * slow.quantiles(20))
    assert result.value > 0.97
    assert any("largest grid" in note for note in result.notes)
