from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.ims_files import matrix_csv, standard_csv
from divcore import InputError, ims
from divcore.report.formats import csv_bytes
from tests.ims.data import screened, small

SOURCE, TRUTH = small().spectrogram, small().peaks


def distances(model, **options):
    result = ims.screen(SOURCE, model=model, every=4, n_resamples=19, rng=0, **options)
    return result.table["hellinger_distance"].to_numpy()


def test_our_own_table_reads_back(tmp_path):
    (tmp_path / "peaks.csv").write_bytes(csv_bytes(screened().peaks))
    again = ims.screen(SOURCE, model=tmp_path / "peaks.csv", n_resamples=199, rng=1)
    pd.testing.assert_frame_equal(again.table, screened().table)
    pd.testing.assert_frame_equal(again.peaks, screened().peaks)


@pytest.fixture(scope="module")
def cropped():
    crop = {"drift": (18, 27), "retention": (1, 3), "compensate_rip": True}
    return ims.screen(SOURCE, **crop, n_resamples=19, rng=0)


def test_a_table_brings_its_crop_and_its_rip_compensation(cropped):
    again = ims.screen(SOURCE, model=csv_bytes(cropped.peaks), n_resamples=19, rng=0)
    pd.testing.assert_frame_equal(again.table, cropped.table)


def test_the_crop_of_a_table_can_be_narrowed_but_not_widened(cropped):
    result = ims.screen(SOURCE, model=cropped.peaks, drift=(20, 35), n_resamples=19, rng=0)
    assert result.signal.x[[0, -1]] == pytest.approx([20, 27], abs=0.05)
    assert "so the crop ends there" in result.notes[0]
    with pytest.raises(InputError, match="outside the supplied fit"):
        ims.screen(SOURCE, model=cropped.peaks, drift=(30, 35))


def test_a_cropped_table_of_format_1_asks_for_its_crop():
    first = ims.screen(SOURCE, drift=(15, 27), every=4, n_resamples=19, rng=0)
    old = first.peaks.loc[:, :"unit"].assign(format_version=1)
    with pytest.raises(InputError, match="Give the drift crop"):
        distances(old)
    assert distances(old, drift=(15, 27)) == pytest.approx(first.table["hellinger_distance"])


def test_a_table_for_another_measurement_says_so_beside_the_verdict():
    other = ims.simulate(n_spectra=16, n_points=1000, misfits=False, rng=4).spectrogram
    for source, warned in ((other, True), (replace(SOURCE, name="renamed"), False)):
        result = ims.screen(source, model=screened().peaks, every=8, n_resamples=19, rng=0)
        assert ("made for another measurement" in " ".join(result.sentences())) == warned


def test_our_own_table_of_chromatograms_reads_back():
    options = {"along": "retention", "drift": (16.8, 16.9), "n_resamples": 19, "rng": 0}
    first = ims.screen(SOURCE, **options)
    again = ims.screen(SOURCE, model=csv_bytes(first.peaks), **options)
    pd.testing.assert_frame_equal(again.table, first.table)


def test_other_units_names_and_parameters_give_the_same_models():
    scale, sd = SOURCE.per_ms("1/K0"), np.sqrt(TRUTH["mu"] ** 3 / TRUTH["lambda"])
    columns = {
        "Spectrum": TRUTH["spectrum"] + 1,
        "Retention time": TRUTH["spectrum"] * 0.5 + 0.01,
        "Volume": 77 * TRUTH["weight"],
        "Mean": (TRUTH["offset"] + TRUTH["mu"]) * scale,
        "SD": sd * scale,
        "Skewness": 3 * sd / TRUTH["mu"],
        "Unit": "1/k0",
    }
    text = pd.DataFrame(columns)[::-1].to_csv(index=False, sep=";", decimal=",")
    assert distances(text.encode()) == pytest.approx(distances(TRUTH))


def test_a_model_matrix_is_tested_like_its_parameters():
    values = np.array(
        [
            ims.Mixture(*rows[["weight", "offset", "mu", "lambda"]].to_numpy().T).density(
                SOURCE.drift_time
            )
            for _, rows in TRUTH.groupby("spectrum")
        ]
    )
    assert distances(values) == pytest.approx(distances(TRUTH))
    file = matrix_csv(replace(SOURCE, intensity=values.round(8)))
    assert distances(file) == pytest.approx(distances(TRUTH), rel=1e-3)
    assert (distances(np.roll(values, 10, axis=1)) > 0.2).all()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (TRUTH.drop(columns="mu"), "needs the columns"),
        (TRUTH.assign(mu=-1), "row 1 .* mu must be a number above 0"),
        (TRUTH.assign(weight="much"), "weight must be a number"),
        (TRUTH.assign(spectrum=99), "from 0 to 15"),
        (TRUTH.assign(retention_time=99), "belong together"),
        (TRUTH.assign(unit="inch"), "unit must be one of"),
        (TRUTH.assign(format_version=3), "newer divcore"),
        (TRUTH.assign(offset=0.4, mu=0.05), "another unit"),
        (TRUTH[:0], "no rows"),
        (np.ones((3, 3)), "shape"),
        ({"mu": 1}, "a file, a table or a matrix"),
    ],
)
def test_a_bad_fit_is_refused_with_its_cause(model, cause):
    with pytest.raises(InputError, match=cause):
        distances(model)


def test_a_supplied_fit_takes_no_number_of_components():
    with pytest.raises(InputError, match="its own components"):
        distances(TRUTH, n_components=2)


def test_a_model_matrix_may_be_a_standard_csv_in_utf_16():
    model = ims.simulate(n_spectra=5, rng=0).spectrogram
    fit = ims.read_fit(standard_csv(model).decode().encode("utf-16"))
    np.testing.assert_array_equal(fit.intensity, model.intensity)
