from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from benchmarks import ims_simulation as simulation
from benchmarks.ims_peaks import peax_gaps, recovery
from divcore import InputError, ims
from divcore.ims.peaks.fitting import Problem, limits_around
from divcore.ims.peaks.shapes import as_mixture, from_mixture, profiles
from divcore.report.formats import csv_bytes
from tests.ims.data import MCC_FILES, real

TRUTH = simulation.simulate(5, singles=4, pairs=1, spectra=120)
SOURCE = TRUTH.spectrogram
QUICK = {"every": 6, "n_resamples": 19, "rng": 0, "workers": 1}


@cache
def found():
    return ims.find_peaks(SOURCE)


@pytest.mark.parametrize("skewness", [0.05, 0.8, 3.5])
def test_a_profile_is_scipys_inverse_gaussian_with_its_top_at_the_mode(skewness):
    shape, x = np.array([[20, np.log(2), skewness]]), np.linspace(5, 60, 5501)
    density = as_mixture(shape)
    law = stats.invgauss((density.mu / density.lam)[0], density.offset[0], density.lam[0])
    assert law.stats("s") == pytest.approx(skewness)
    np.testing.assert_allclose(profiles(x, shape)[0], law.pdf(x) / law.pdf(20), atol=1e-9)
    assert x[law.pdf(x).argmax()] == pytest.approx(20)
    assert from_mixture(density) == pytest.approx(shape)


def test_the_joint_fit_reaches_the_minimum_that_scipy_finds():
    peaks = found()
    problem, start = Problem.of(peaks.grid, peaks.shapes), peaks.shapes.copy()
    start[:, [1, 4]] += [0.5, 0.03]
    start[:, 0] *= 0.8
    limits = limits_around(peaks.grid, peaks.shapes)
    ours = problem.fit(start, limits)

    def residuals(values):
        shapes = values.reshape(-1, 7)
        left = problem.residual(shapes) * problem.background.weight
        return np.append(left, problem._from_usual(shapes))

    ends = limits[:, 0].ravel(), limits[:, 1].ravel()
    best = optimize.least_squares(residuals, ours.ravel(), bounds=ends, max_nfev=4)
    assert np.square(residuals(start)).sum() > 2 * best.cost + 1000
    assert np.square(residuals(ours)).sum() == pytest.approx(2 * best.cost, abs=3)


def test_fitting_in_groups_on_some_rows_gives_the_joint_fit(monkeypatch):
    source = simulation.simulate(0, spectra=300, points=900).spectrogram
    monkeypatch.setattr("divcore.ims.peaks.fitting._SUPPORT", 0)
    joint = ims.find_peaks(source).table
    for name, value in {"SUPPORT": 0.005, "MOST_AT_ONCE": 5, "GROUP": 6, "SHARED": 3}.items():
        monkeypatch.setattr(f"divcore.ims.peaks.fitting._{name}", value)
    grouped = ims.find_peaks(source).table
    assert grouped["volume"].tolist() == pytest.approx(joint["volume"], rel=0.03)


def test_simulated_peaks_are_found_placed_and_measured():
    peaks, false, listed = recovery(range(10), simulation.MCC)
    assert peaks["placed"].mean() >= 0.95
    assert peaks.query("paired")["steps"].notna().mean() >= 0.95
    assert false <= 0.05 * listed
    assert peaks["volume_error"].median() <= 0.1


@pytest.mark.parametrize("correlation", [simulation.MCC, simulation.GC])
def test_noise_and_the_rip_alone_give_no_peak(correlation):
    empty = ims.find_peaks(simulation.simulate(0, 0, 0, correlation=correlation).spectrogram)
    assert empty.table.empty
    assert empty.sentences() == ["No peak is 4 noise SDs or more above the background."]


def test_the_seven_parameters_give_the_listed_place_height_and_widths():
    for row in found().table.to_dict("records"):
        height = row["volume"]
        for axis, mode in (("retention", row["retention_time"]), ("drift", row["drift_time"])):
            offset, mu, lam = (row[f"{axis}_{name}"] for name in ("offset", "mu", "lambda"))
            x = mode + row[f"{axis}_width"] * np.linspace(-2, 2, 4001)
            curve = stats.invgauss.pdf(x, mu / lam, offset, lam)
            assert curve.argmax() == 2000
            assert (curve > curve.max() / 2).sum() == pytest.approx(1000, abs=2)
            height *= curve.max()
        assert height == pytest.approx(row["height"])


def test_the_peaks_do_not_depend_on_units_or_origin():
    other = replace(
        SOURCE, intensity=SOURCE.intensity / 1000 + 7, retention_time=60 * SOURCE.retention_time + 5
    )
    table, usual = ims.find_peaks(other).table, found().table
    assert table["height"].tolist() == pytest.approx(usual["height"] / 1000, rel=1e-4)
    assert table["retention_time"].tolist() == pytest.approx(60 * usual["retention_time"] + 5)


def test_a_measurement_without_a_rip_has_its_peaks_found():
    t, x = SOURCE.retention_time, SOURCE.drift_time
    clean = 100 * np.outer(simulation.density(t, 30, 2, 0.8), simulation.density(x, 22, 0.2, 0.3))
    table = ims.find_peaks(simulation.measured(clean, np.random.default_rng(0))).table
    [row] = table[["retention_time", "drift_time", "volume"]].to_numpy()
    assert row == pytest.approx([30, 22, 100], rel=0.03)


@pytest.mark.parametrize("bursts", [False, True])
def test_neither_interference_nor_competition_for_charge_makes_a_peak(bursts):
    peaks = ims.find_peaks(ims.simulate(misfits=bursts, rng=0).spectrogram)
    assert len(peaks.table) == 7
    assert peaks.disturbed == ((6.5, 18.5, 23.5) if bursts else ())


def test_a_peak_whose_top_is_cropped_away_is_not_listed():
    highest = TRUTH.peaks.nlargest(1, "height").iloc[0]
    table = ims.find_peaks(SOURCE, retention=(highest["retention_time"] + 0.5, 100)).table
    near = (table["drift_time"] - highest["drift_time"]).abs() < 0.1
    assert not (near & (table["retention_time"] < highest["retention_time"] + 2)).any()


def test_the_model_is_close_to_the_signal_without_its_noise():
    peaks = found()
    error = peaks.model.intensity - TRUTH.clean[:, peaks.signal.columns]
    assert error.std() < 0.7
    assert peaks.unexplained < 0.01
    assert peaks.table["fit_error"].max() < 0.15
    assert peaks.reduction == SOURCE.intensity.size / (7 * 6)


def test_a_flat_topped_peak_is_no_higher_than_the_data_and_fits_worst():
    t, x = SOURCE.retention_time, SOURCE.drift_time
    flat = 300 * np.outer(np.exp(-(((t - 30) / 4) ** 8)), np.exp(-(((x - 33.5) / 0.3) ** 2)))
    peaks = ims.find_peaks(simulation.measured(TRUTH.clean + flat, np.random.default_rng(0)))
    assert 250 < peaks.table["height"].max() < 310
    assert peaks.worst["drift_time"].iloc[0] == pytest.approx(33.5, abs=0.05)
    assert peaks.unexplained > 0.02


@pytest.mark.parametrize("crop", [{}, {"drift": (18, 30), "retention": (5, 55)}])
def test_the_model_passes_its_screening_and_reads_back(crop):
    peaks = ims.find_peaks(SOURCE, **crop)
    first = ims.screen(SOURCE, model=peaks, **QUICK)
    assert len(first.tested) == len(first.table)
    assert not first.table["misfit"].any()
    for model in (peaks.model, peaks.table, csv_bytes(peaks.table)):
        again = ims.screen(SOURCE, model=model, **QUICK).table
        pd.testing.assert_frame_equal(again, first.table, rtol=1e-3)


def test_a_removed_peak_is_a_misfit_until_it_is_added_again():
    peaks = found()
    row = peaks.table.nlargest(1, "height").iloc[0]
    fewer = peaks.remove(row["peak"])
    assert set(peaks.numbers) - set(fewer.table["peak"]) == {row["peak"]}
    assert fewer.unexplained > 0.1
    worst = ims.screen(SOURCE, model=fewer, **QUICK).worst.iloc[0]
    assert worst["misfit"]
    assert worst["residual_position"] == pytest.approx(row["drift_time"], abs=0.1)

    restored = fewer.add(row["retention_time"] + 1, row["inverse_mobility"] + 0.002)
    added = restored.table.iloc[-1]
    assert (added["peak"], added["added"]) == (7, True)
    assert added["volume"] == pytest.approx(row["volume"], rel=0.03)
    assert restored.notes == ("The user added peak 7.", f"The user removed peak {row['peak']}.")


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: found().add(2, 0.8), "Nothing at that place"),
        (lambda: found().add(30, 1 / 2.06), "on the reactant ion peak"),
        (lambda: found().add(999, 0.6), "outside the window"),
        (lambda: found().remove(99), "no peak 99"),
        (lambda: ims.find_peaks(SOURCE, retention=(1, 2)), "at least 8 spectra"),
        (lambda: ims.find_peaks(SOURCE, min_height=0), "min_height"),
        (lambda: ims.find_peaks("a.csv"), "ims.read"),
        (lambda: ims.screen(SOURCE, model=found().table.drop(columns="drift_mu")), "lacks"),
        (lambda: ims.screen(SOURCE, model=found().table.assign(volume=-1)), "volume must be"),
        (lambda: ims.screen(SOURCE, model=found().table.assign(format_version=3)), "newer"),
    ],
)
def test_bad_input_is_refused_with_its_cause(action, cause):
    with pytest.raises(InputError, match=cause):
        action()


@pytest.mark.parametrize("name", MCC_FILES)
def test_the_clear_isolated_peaks_of_peax_are_in_a_short_list(name):
    peaks = ims.find_peaks(measurement := ims.read(real(name)))
    gaps = peax_gaps(peaks, real(name.replace("ims.csv", "peax_peaks.tsv")))
    assert len(gaps) >= 6
    assert gaps.max() <= 0.003
    assert len(peaks.table) <= 100
    assert peaks.table["height"].max() <= measurement.intensity.max()
