import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks import ims_simulation as simulation
from benchmarks.ims_peaks import misfits, planted
from divcore import ims
from divcore.ims.fitting import fit_mixture
from divcore.ims.neighbours import block_size, lineage
from divcore.ims.preprocessing import prepare
from divcore.ims.settings import Settings
from tests.ims.data import MCC_FILES, real

QUICK = {"n_resamples": 19, "rng": 0, "workers": 1}
TRUTH = simulation.simulate(0, spectra=120, singles=4, pairs=0)
NOISES = [simulation.MCC, simulation.GC]


@pytest.mark.parametrize("correlation", NOISES)
def test_the_noise_is_measured_at_each_level_and_after_smoothing(correlation):
    truth = simulation.simulate(1, correlation=correlation)
    noise = prepare(truth.spectrogram, Settings()).growth
    # On the RIP itself, refitting each spectrum's scale takes out part of the noise.
    assert 1.8 < noise.at(400.0) < 1.12 * simulation.noise_sd(400.0)
    levels = np.array([0.0, 40])
    assert noise.at(levels) == pytest.approx(simulation.noise_sd(levels), rel=0.12)
    # One Gaussian filter after another is a wider one, and leaves less of white noise.
    left = (correlation / np.hypot(correlation, noise.kernel)) ** 0.5
    smoothed = noise.at(levels, smoothed=True)
    assert smoothed == pytest.approx(left * simulation.noise_sd(levels), rel=0.15)


@pytest.mark.parametrize("correlation", NOISES)
def test_a_true_model_has_no_misfit(correlation):
    truths = (simulation.simulate(seed, correlation=correlation) for seed in range(10))
    assert sum(misfits(truth.spectrogram, truth.clean).any() for truth in truths) <= 1


def test_true_chromatograms_have_no_misfit():
    options = {"along": "retention", "every": 20, "model": TRUTH.clean}
    assert not ims.screen(TRUTH.spectrogram, **options, **QUICK).table["misfit"].any()


def test_a_planted_peak_of_six_noise_sds_is_flagged():
    assert np.mean([planted(seed, simulation.MCC) for seed in range(10)]) >= 0.9


@pytest.mark.parametrize(
    ("height", "words"), [(13, "a peak of 1[234] counts at"), (-13, "1[234] counts too high at")]
)
def test_the_verdict_says_where_the_misfit_is_and_how_large(height, words):
    counts, drift = TRUTH.spectrogram.intensity.astype(float), TRUTH.spectrogram.drift_time
    counts[40] += height * np.exp(-(((drift - 21) / 0.28) ** 2))
    changed = replace(TRUTH.spectrogram, intensity=counts)
    result = ims.screen(changed, model=TRUTH.clean, every=10, **QUICK)
    assert result.sentences()[0] == "1 of 12 fits stands out as a misfit, at 20 s."
    assert result.table["residual_position"][40] == pytest.approx(21, abs=0.06)
    assert re.search(rf"{words} 1/K0 = 0\.60\d", result.sentences()[1])


def test_misfits_stand_out_even_where_half_of_the_spectra_are():
    measurement = ims.read(Path(__file__).parents[1] / "released" / "0.1.0" / "measurement.csv")
    assert ims.screen(measurement, **QUICK).table.query("misfit").index.tolist() == [1, 3, 4]


def test_a_real_peak_on_a_smear_is_fitted_at_its_apex_and_missed_without_it():
    measurement = ims.read(real(MCC_FILES[0]))
    fits = ims.screen(measurement, retention=measurement.retention_time[[193, 197]], **QUICK).peaks
    there = (fits["kind"] == "peak") & ((fits["inverse_mobility"] - 0.98).abs() < 0.003)
    assert set(fits["spectrum"][there]) == set(range(193, 198))
    table = ims.screen(measurement, model=fits[~there], **QUICK).table
    assert table["misfit"].all()
    places = table["residual_position"] * measurement.per_ms("1/K0")
    assert places.tolist() == pytest.approx([0.98] * 5, abs=0.003)


def test_a_component_whose_top_is_outside_the_window_is_no_peak():
    source = ims.simulate(n_spectra=10, misfits=False, rng=0).spectrogram
    result = ims.screen(source, drift=(17.05, 30), **QUICK)
    fits = result.peaks
    assert (fits["kind"] == "filler").any()
    assert fits.query("kind == 'peak'")["mode"].between(17.05, 30).all()
    assert fits["height"].max() <= 1.05 * source.intensity[:, result.signal.columns].max()


@pytest.mark.parametrize("along", ["drift", "retention"])
def test_a_real_gc_ims_file_has_no_phantom_peaks(along):
    measurement = ims.read(real("small.mea.gz"))
    result = ims.screen(measurement, along=along, every=40, **QUICK)
    assert result.peaks.query("kind == 'peak'")["mode"].between(*result.signal.x[[0, -1]]).all()
    assert result.peaks["height"].max() <= measurement.intensity.max()


@pytest.mark.parametrize("count", [5, 60, 130, 300])
def test_every_slice_starts_from_one_near_it_that_is_fitted_first(count):
    for index in range(count):
        *earlier, last = lineage(index, count)
        assert last == index
        assert all(abs(other - index) <= block_size(count) / 2 for other in earlier)
        assert not earlier or lineage(earlier[-1], count) == earlier


def test_fits_from_neighbours_are_as_good_as_fresh_ones_whatever_is_screened():
    part = ims.screen(TRUTH.spectrogram, retention=(20, 30), **QUICK)
    thinned = ims.screen(TRUTH.spectrogram, every=10, **QUICK).table["hellinger_distance"]
    distances = part.table["hellinger_distance"]
    assert distances[[40, 50, 60]].equals(thinned[[40, 50, 60]])
    slices = [part.signal.cut(index) for index in part.table.index]
    fresh = [s.hellinger_distance(fit_mixture(s).density(s.x)) for s in slices]
    assert distances.mean() <= 1.05 * np.mean(fresh)
