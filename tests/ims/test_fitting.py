import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from benchmarks.ims_accuracy import mode_bound, mode_errors, peax_errors
from divcore import ims
from divcore.ims.em import Em, Estimate
from divcore.ims.fitting import fit_mixture, prominent_maxima
from divcore.ims.slices import Slice
from tests.ims.data import MCC_FILES, exact, mixture, real, screened, small

X = np.linspace(10, 30, 1001)
THREE = mixture([0.4, 14, 0.2, 0.4], [0.1, 17, 0.25, 1.0], [0.45, 21, 2.0, 0.8], floor=0.0025)


@pytest.mark.parametrize("skewness", [0.05, 0.5, 4])
def test_a_component_agrees_with_scipy(skewness):
    peak = mixture([2, 15, 0.5, skewness])
    law = stats.invgauss((peak.mu / peak.lam)[0], loc=peak.offset[0], scale=peak.lam[0])
    assert law.stats("mvs") == pytest.approx((15, 0.25, skewness))
    fine = np.linspace(12, 20, 400_001)
    density = 2 * law.pdf(fine)
    np.testing.assert_allclose(peak.density(fine), density, atol=1e-9)
    assert peak.mode[0] == pytest.approx(fine[density.argmax()], abs=1e-4)
    assert peak.height[0] == pytest.approx(density.max())
    assert peak.width[0] == pytest.approx(np.ptp(fine[density > density.max() / 2]), abs=1e-4)


def test_em_reaches_the_maximum_that_a_general_optimiser_finds():
    x = (np.arange(300) + 0.5) / 300
    mass = stats.gamma.pdf(x, 5, 0.2, 0.04) + 0.1
    mass /= mass.sum()

    def loss(values):
        density = mixture([1, *values[:3]], floor=values[3]).density(x)
        return -mass @ np.log(density / density.mean())

    bounds = [(0.1, 0.9), (0.01, 0.3), (0.05, 4), (1e-3, 1)]
    best = optimize.minimize(loss, [0.4, 0.1, 1, 0.1], bounds=bounds, tol=1e-12)
    start = Estimate(np.array([[0.5], [0.5], [0.05], [0.3]]), 0.5)
    found = Em(x, np.full(300, 1 / 300), mass).run(start, 1e-9)
    assert found.likelihood == pytest.approx(-best.fun, abs=1e-6)
    assert found.components[1:, 0] == pytest.approx(best.x[:3], rel=0.01)


@pytest.mark.parametrize("count", [None, 3])
def test_an_exact_mixture_is_recovered(count):
    found = fit_mixture(exact(THREE, X), count)
    assert found.mode == pytest.approx(THREE.mode, abs=0.02)
    assert found.width == pytest.approx(THREE.width, rel=0.02)
    assert found.weight == pytest.approx(THREE.weight, rel=0.02)


def test_a_peak_cut_by_the_window_keeps_its_shape():
    peak = mixture([1, 20, 1, 0.5])
    found = fit_mixture(exact(peak, np.linspace(15, 20.8, 300)), 1)
    assert (found.mode[0], found.width[0]) == pytest.approx((peak.mode[0], peak.width[0]), abs=0.04)


def test_an_uneven_grid_weighs_each_point_by_its_bin():
    found = fit_mixture(exact(THREE, np.geomspace(10, 30, 700)), 3)
    assert found.weight == pytest.approx(THREE.weight, rel=0.02)


def test_the_fit_does_not_depend_on_units():
    data = exact(THREE, X)
    first, second = fit_mixture(data), fit_mixture(Slice(X / 64 - 1, data.y * 1024))
    assert (second.mode + 1) * 64 == pytest.approx(first.mode, abs=1e-3)


@pytest.mark.parametrize("count", [1, 2, 7, 20])
def test_a_fixed_number_of_components_is_kept(count):
    assert len(fit_mixture(exact(THREE, X), count)) == count


@pytest.mark.parametrize("y", [np.ones(40), np.eye(40)[0], np.eye(40)[17], np.arange(40.0)])
def test_odd_shapes_are_fitted_without_error(y):
    data = Slice(np.arange(40.0), y)
    density = fit_mixture(data).density(data.x)
    assert density.sum() == pytest.approx(1)
    assert y[density.argmax()] >= 0.9 * y.max()


def test_noise_around_a_faint_peak_is_not_taken_for_more_peaks():
    rng, peak = np.random.default_rng(0), mixture([10, 20, 0.4, 0.3]).density(X)
    counts = [len(fit_mixture(Slice(X, peak + rng.normal(size=len(X)), 1.0))) for _ in range(9)]
    assert np.median(counts) == 1


def test_of_two_equal_maxima_only_the_first_is_as_prominent_as_it_is_high():
    top, prominence, start, stop = prominent_maxima(np.array([1.0, 4, 8, 5, 8, 2, 2.5, 1]), 1)
    assert (top.tolist(), prominence.tolist()) == ([2, 4], [8, 3])
    assert (start.tolist(), stop.tolist()) == ([2, 4], [5, 5])
    assert prominent_maxima(np.array([1.0, 2, 1]), 10)[0].tolist() == [1]


def test_modes_of_clear_simulated_peaks_are_within_one_step():
    errors = mode_errors(small(), screened()).query("height > 20")["error"]
    assert len(errors) > 25
    assert errors.max() <= 1


@pytest.mark.parametrize("name", MCC_FILES[::2])
def test_the_clear_isolated_peaks_of_peax_are_found(name):
    listed = real(name.replace("ims.csv", "peax_peaks.tsv"))
    errors = peax_errors(ims.read(real(name)), listed)["error"]
    assert len(errors) >= 6
    assert (errors <= 0.003).all()


def test_a_faint_peak_on_the_tail_of_a_strong_one_is_found():
    truth = mixture([280, 14, 0.19, 0.3], [330, 19, 3.6, 1.3], [3, 21, 0.22, 0.3])
    assert truth.height[2] < 0.01 * truth.height[0]
    rng = np.random.default_rng(0)
    for _ in range(5):
        found = fit_mixture(Slice(X, truth.density(X) + 0.5 * rng.normal(size=len(X)), 0.5))
        assert np.abs(found.mode - truth.mode[2]).min() < 0.05


def test_em_climbs_with_a_component_held_at_its_widest():
    x = (np.arange(300) + 0.5) / 300
    mass = mixture([1, 1, 1, 4]).density(x) + 0.05
    em = Em(x, np.full(300, 1 / 300), mass / mass.sum())
    estimate, likelihoods = Estimate(np.array([[1.0], [0.8], [0.5], [3.0]]), 0.05), []
    for _ in range(60):
        scored, estimate = em.step(estimate)
        likelihoods.append(scored.likelihood)
    assert np.diff(likelihoods).min() > -1e-6


def test_the_bound_on_a_symmetric_peak_has_its_closed_form():
    """For a Gaussian's centre it is 2 SD / (sqrt(pi) height^2). Free skewness costs 2.5 times."""
    peak = mixture([1, 0, 7, 1e-2])
    row = pd.DataFrame({"mu": peak.mu, "lambda": peak.lam, "height": 6.0})
    variance = 2.5 * (13 / 12) * 2 * 7 / (np.sqrt(np.pi) * 6**2)
    assert mode_bound(row, 1.0) ** 2 == pytest.approx([variance], rel=1e-3)
