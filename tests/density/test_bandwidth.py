import numpy as np
import pytest

from divcore import InputError, sheather_jones
from divcore.density.kde import Kde
from divcore.density.pooled import pool
from tests import slow
from tests.samples import AWKWARD, REFERENCE, free


@pytest.mark.parametrize("case", REFERENCE)
@pytest.mark.parametrize("side", "xy")
def test_bandwidths_match_r(case, side):
    expected = REFERENCE[case][f"bandwidth_{side}"]
    assert sheather_jones(REFERENCE[case][side]) == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("case", AWKWARD)
def test_bandwidths_match_the_sum_over_all_pairs(case):
    for sample in AWKWARD[case]:
        assert sheather_jones(sample) == pytest.approx(slow.sheather_jones(sample), rel=0.02)


@pytest.mark.parametrize("case", ["cauchy", "sharp peak", "very skewed populations"])
def test_every_shuffle_gets_its_own_bandwidths(case):
    pooled = pool(*AWKWARD[case])
    splits = free(pooled.sizes[0], pooled.size).draw(4, np.random.default_rng(0))
    widths = Kde(pooled).fit(splits).widths * pooled.scale
    expected = [
        [slow.sheather_jones(pooled.values[row == side]) for row in splits.labels]
        for side in (True, False)
    ]
    np.testing.assert_allclose(widths, expected, rtol=0.02)


@pytest.mark.parametrize("width", [0.3, 0.1, 0.03, 0.01, 0.003])
def test_the_search_skips_no_root_on_its_way_down(width):
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=200), rng.integers(4, size=150) + width * rng.normal(size=150)]
    assert sheather_jones(x) == pytest.approx(slow.sheather_jones(x), rel=0.02)


def test_point_masses_are_left_out_of_the_bandwidths():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=120), rng.normal(0, 2, 90)
    pooled = pool(np.r_[x, np.zeros(100), np.ones(70)], np.r_[y, np.zeros(40), np.ones(5)])
    widths = Kde(pooled).fit(pooled.observed).widths[:, 0] * pooled.scale
    assert pooled.levels[pooled.is_atom].tolist() == [0, 1]
    assert widths == pytest.approx([slow.sheather_jones(x), slow.sheather_jones(y)], rel=0.02)


def test_a_large_gaussian_sample_gets_the_asymptotically_best_bandwidth():
    n = 300_000
    assert sheather_jones(slow.quantiles(n)) == pytest.approx((4 / 3 / n) ** 0.2, rel=0.02)


def test_equal_quartiles_get_the_fallback():
    x = np.r_[np.zeros(16), 1, 2, 3, 5]
    assert sheather_jones(x) == pytest.approx(0.9 * x.std(ddof=1) * 20**-0.2)


def test_a_constant_has_no_bandwidth():
    with pytest.raises(InputError, match="constant"):
        sheather_jones([3] * 10)
