from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from divcore import InputError, ims
from divcore.ims.screening import begin, screen_in_steps
from divcore.ims.sequential import Shuffler, undecided
from divcore.ims.settings import Settings
from tests.ims.data import MCC_FILES, exact, mixture, real, screened, small

SOURCE = small().spectrogram


def test_a_true_model_is_rejected_at_the_nominal_rate():
    example = ims.simulate(n_spectra=300, n_points=400, misfits=False, rng=2)
    result = ims.screen(example.spectrogram, model=example.peaks, n_resamples=39, rng=2, workers=1)
    low, high = stats.binom.interval(0.999, 300, 0.05)
    for test in ("divergence", "ad"):
        assert low <= (result.table[f"pvalue_{test}"] <= 0.05).sum() <= high
    assert result.agreement.sum().tolist() == pytest.approx([300, 300])
    assert result.agreement["expected"][["both", "ad"]].sum() == pytest.approx(15, rel=0.01)


def test_the_disturbed_spectra_are_the_worst_and_are_misfits():
    worst = screened(misfits=True).worst
    assert set(worst.index[:3]) == set(small(misfits=True).misfits)
    assert worst["misfit"].iloc[:3].all()


def test_noise_alone_does_not_make_a_faint_spectrum_a_misfit():
    counts = SOURCE.intensity.astype(float)
    counts[8] = counts[8] / 50 + np.random.default_rng(0).normal(size=counts.shape[1])
    result = ims.screen(replace(SOURCE, intensity=counts), every=4, n_resamples=19, rng=0)
    faint = result.table.loc[8]
    assert faint["hellinger_distance"] > 2 * result.table["hellinger_distance"].median()
    assert not faint["misfit"]


def test_a_lone_misfit_gets_the_shuffles_that_the_adjustment_needs():
    fits = small().peaks.copy()
    fits.loc[fits["spectrum"] == 4, "offset"] += 0.5
    row = ims.screen(SOURCE, model=fits, n_resamples=99, rng=0).table.loc[4]
    assert row["n_resamples"] > 99
    assert row["pvalue_divergence"] == 1 / (1 + row["n_resamples"])
    assert row["pvalue_divergence_adjusted"] <= 0.05


def test_many_misfits_need_no_more_shuffles():
    reached = np.array([0] * 50 + [60] * 50)
    assert not undecided((1 + reached) / 100, reached, np.full(100, 99), 0.05).any()


def test_the_distance_has_its_closed_form():
    x = np.linspace(0, 20, 4001)
    data, shifted = exact(mixture([1, 10, 1, 1e-3]), x), mixture([1, 11, 1, 1e-3])
    expected = np.sqrt(1 - np.exp(-1 / 8))
    assert data.hellinger_distance(shifted.density(x)) == pytest.approx(expected, rel=1e-3)


def test_draws_follow_the_curve_and_have_no_ties():
    data = exact(mixture([1, 10, 1, 1e-3]), np.linspace(4, 16, 60))
    values = data.draw(data.y, 5000, np.random.default_rng(0))
    assert len(set(values)) == 5000
    assert stats.kstest(values, stats.norm(10, 1).cdf).pvalue > 0.001


def test_the_distance_does_not_depend_on_the_draws():
    other = ims.screen(SOURCE, every=5, n=100, n_resamples=19, rng=9).table
    assert other["hellinger_distance"].equals(screened().table["hellinger_distance"][::5])


def test_workers_and_cropping_change_no_row():
    columns = ["hellinger_distance", "divergence", "pvalue_divergence", "pvalue_ad"]
    part = ims.screen(SOURCE, retention=(1, 3.5), n_resamples=199, rng=1, workers=2).table
    whole = screened().table.loc[2:7]
    same = part["n_resamples"] == whole["n_resamples"]
    assert same.sum() >= 5
    pd.testing.assert_frame_equal(part[columns][same], whole[columns][same])


def test_blank_and_failed_spectra_are_marked_rows():
    counts = SOURCE.intensity.copy()
    counts[1] = np.random.default_rng(0).normal(3, 1, counts.shape[1]).round()
    counts[2] = 0
    fits = small().peaks.query("spectrum != 4").copy()
    fits.loc[fits["spectrum"] == 3, "weight"] = 0
    result = ims.screen(replace(SOURCE, intensity=counts), model=fits, n_resamples=19, rng=0)
    statuses = ["tested", "blank", "blank", "failed", "no model", "tested"]
    assert result.table["status"].tolist()[:6] == statuses
    assert result.table["pvalue_divergence"].isna().sum() == 4
    assert len(result.notes) == 3
    with pytest.raises(InputError, match=r"Spectrum 2 has no fit to show \(blank\)"):
        result.inspect(2)


def test_an_empty_measurement_has_a_result():
    result = ims.screen(replace(SOURCE, intensity=np.zeros_like(SOURCE.intensity)))
    assert result.sentences() == ["No spectrum could be tested."]
    assert result.peaks.empty


def test_chromatograms_show_when_a_compound_elutes():
    example = ims.simulate(n_spectra=200, misfits=False, rng=0)
    truth = example.peaks.query("29 < mode < 30")
    apex = example.spectrogram.retention_time[truth["spectrum"][truth["height"].idxmax()]]
    result = ims.screen(example.spectrogram, along="retention", drift=(29.3, 29.4), rng=0)
    highest = result.peaks.loc[result.peaks.groupby("point")["height"].idxmax()]
    assert result.table["drift_time"].between(29.3, 29.4).all()
    assert highest["mode"].tolist() == pytest.approx([apex] * 4, abs=0.5)


def test_the_peak_table_gives_the_true_widths_and_heights():
    truth, found = small().peaks.query("spectrum == 0"), screened().peaks.query("spectrum == 0")
    assert found["kind"].tolist() == ["peak", "peak", "tailing", "background"]
    assert found["share"].sum() == pytest.approx(1)
    for column in ("mode", "width", "height"):
        assert found[column].tolist()[1:3] == pytest.approx(truth[column].tolist()[1:3], rel=0.03)


def test_inspection_shows_the_very_samples_that_were_tested():
    row = screened().table.query("n_resamples == 199").iloc[3]
    picked = screened().inspect(row.name)
    tests = picked.comparison().tests
    assert tests["statistic"]["divergence"] == pytest.approx(row["divergence"], rel=1e-3)
    assert tests["pvalue"]["divergence"] == row["pvalue_divergence"]
    assert tests["pvalue"]["ad"] == row["pvalue_ad"]
    assert picked.model - picked.components.sum(axis=0) == pytest.approx(
        picked.peaks["height"].iloc[-1]
    )


def test_a_refit_leaves_the_screening_as_it_was():
    picked = screened().inspect(5, n_components=1)
    assert len(picked.components) == 1
    assert "The divergence test rejects the fit" in picked.sentences()[1]
    assert screened().table["hellinger_distance"][5] < 0.1 < picked.check.distance


def test_a_kept_fit_takes_the_place_of_the_first_in_every_table():
    result = screened().keep(screened().inspect(5, n_components=1))
    assert result.table["n_components"][5] == len(result.peaks.query("spectrum == 5")) - 1 == 1
    assert result.worst.index[0] == 5
    assert (
        result.table["hellinger_distance"]
        .drop(5)
        .equals(screened().table["hellinger_distance"].drop(5))
    )
    assert "The user chose the number of components for spectrum 5." in result.notes
    with pytest.raises(InputError, match="another screening"):
        screened(misfits=True).keep(screened().inspect(5, n_components=1))


def test_a_stopped_screening_says_so_and_goes_on_to_the_same_result():
    first = begin(SOURCE, Settings(n_resamples=19))
    assert first.sentences() == ["No spectrum has been tested yet."]
    stopped = next(screen_in_steps(first))
    assert len(stopped.checks) < 16
    assert "stopped early" in stopped.notes[0]
    *_, whole = screen_in_steps(first)
    *_, resumed = screen_in_steps(stopped)
    assert resumed.finished
    assert resumed.table.equals(whole.table)


def test_real_spectra_are_fitted_well_but_not_by_two_components():
    measurement = ims.read(real(MCC_FILES[1]))
    options = {"every": 10, "n_resamples": 99, "rng": 0}
    automatic = ims.screen(measurement, **options).table
    assert automatic["hellinger_distance"].median() <= 0.08
    assert (automatic["pvalue_divergence"] <= 0.05).sum() <= stats.binom.ppf(0.99, 30, 0.1)
    two = ims.screen(measurement, n_components=2, **options).table
    assert (two["pvalue_divergence"] <= 0.05).sum() > 2 * (two["pvalue_ad"] <= 0.05).sum()


def test_the_verdict_keeps_distances_and_the_window_apart():
    result = screened(misfits=True)
    distances = result.tested["hellinger_distance"]
    text = " ".join(result.sentences())
    assert f"typically {distances.median():.2g} and at worst {distances.max():.2g}" in text
    assert " ms" not in text
    assert result.window().startswith(f"The fits cover drift times from {result.signal.x[0]:.3g}")


def test_one_fit_reads_as_one():
    result = ims.screen(SOURCE, every=100, n_components=1, n_resamples=99, rng=0)
    assert result.sentences()[0] == "The one fit is a misfit."


@pytest.mark.parametrize("alpha", [0.05, 0.2])
def test_only_a_test_that_can_no_longer_reject_stops_early(alpha):
    example = ims.simulate(n_spectra=40, n_points=400, misfits=False, rng=2)
    result = ims.screen(example.spectrogram, model=example.peaks, alpha=alpha, rng=2, workers=1)
    reached, shuffles = np.hstack([(check.reached, check.shuffles) for check in result.checks])
    early = shuffles < 999
    assert early.mean() > 0.4
    assert ((1 + reached[early]) / 1000 > alpha).all()
    expected = result.agreement["expected"]
    assert expected["both"] + expected["ad"] == pytest.approx(40 * alpha)


def test_p_values_that_stop_early_are_valid_at_every_level(monkeypatch):
    monkeypatch.setattr("divcore.ims.sequential._LEAST_SPLITS", 100)
    data = exact(mixture([1, 10, 1, 1e-3]), np.linspace(4, 16, 60))
    pvalues = []
    for index in range(300):
        shuffler = Shuffler(data, data.y, index, Settings(n=30, n_resamples=199, alpha=0.2))
        shuffler.decide()
        pvalues.append((1 + shuffler.reached) / (1 + shuffler.shuffles))
    for level in (0.05, 0.2, 0.3, 0.5, 0.9):
        low, high = stats.binom.interval(0.999, 300, level)
        assert all(low <= count <= high for count in (np.array(pvalues) <= level).sum(axis=0))
