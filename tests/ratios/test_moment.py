import numpy as np
import pytest

from divcore import InputError, divergence_test, estimate_divergence, kanamori_test
from divcore.density.pooled import pool
from divcore.ratios.counts import Counts
from divcore.ratios.moment import MomentModel
from tests.samples import AWKWARD, REFERENCE, free
from tests.slow import quantiles


@pytest.mark.parametrize("name", ["hellinger", "kl"])
@pytest.mark.parametrize("case", REFERENCE)
def test_estimates_and_kanamori_match_r(case, name):
    known = REFERENCE[case]
    estimate = estimate_divergence(known["x"], known["y"], divergence=name, ratio="moment")
    test = kanamori_test(known["x"], known["y"], divergence=name)
    assert estimate.value == pytest.approx(known[f"{name}_moment_decomposed"], rel=1e-5)
    assert test.statistic == pytest.approx(known[f"kanamori_{name}"]["statistic"], rel=1e-5)
    assert test.pvalue == pytest.approx(known[f"kanamori_{name}"]["pvalue"], rel=1e-4)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("case", ["cauchy", "tied tips", "20 against 800"])
def test_every_shuffle_solves_the_moment_equations(case, degree):
    pooled = pool(*AWKWARD[case])
    n, m = pooled.sizes
    counts = Counts.of(free(n, n + m).draw(20, np.random.default_rng(0)), pooled.edges)
    ratio = MomentModel(pooled, degree).at_cells(counts)
    terms = np.vander(pooled.levels, degree + 1).T
    residual = terms @ ((counts.x / n - ratio * counts.y / m) / (1 + n / m * ratio))
    assert np.abs(residual / np.abs(terms).mean(axis=1, keepdims=True)).max() < 1e-4


def test_the_linear_model_recovers_the_ratio_of_two_exponentials():
    unit = -np.log((np.arange(5000) + 0.5) / 5000)
    points = np.array([0.0, 1, 3])
    ratio = MomentModel(pool(unit, 2 * unit), 1).at(points)
    assert ratio == pytest.approx(2 * np.exp(-points / 2), rel=0.01)
    assert kanamori_test(unit, 2 * unit, model="linear").degrees_of_freedom == 1


def test_separated_samples_give_a_result_and_a_note():
    result = divergence_test(quantiles(50), quantiles(50) + 50, ratio="moment", rng=0)
    assert result.statistic == pytest.approx(1, abs=1e-3)
    assert result.pvalue == 0.001
    assert any("separates" in note for note in result.notes)


def test_two_levels_leave_one_degree_of_freedom():
    assert kanamori_test([0] * 30 + [1] * 20, [0] * 20 + [1] * 30).degrees_of_freedom == 1


def test_total_variation_has_no_asymptotic_test():
    with pytest.raises(InputError, match="second derivative"):
        kanamori_test([1, 2, 3], [2, 3, 4], divergence="total_variation")
