from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.ims_simulation import STEP_MS, STEP_S, density, measured
from divcore import InputError, ims
from divcore.ims.groups import read_groups, with_groups

TIMES, DRIFTS = STEP_S * np.arange(100), 10 + STEP_MS * np.arange(1200)


def peaks_of(*compounds, seed=0, **options):
    """From each compound's time, drift and height."""
    clean = np.tile(250 * density(DRIFTS, 16.9, 0.18, 0.3), (len(TIMES), 1))
    for time, drift, height in compounds:
        shape = np.outer(density(TIMES, time, 1.5, 0.8), density(DRIFTS, drift, 0.2, 0.3))
        clean += height * shape / shape.max()
    return ims.find_peaks(measured(clean, np.random.default_rng(seed)), **options)


@pytest.fixture(scope="module")
def files():
    return {
        "a": peaks_of((15, 20, 50), (30, 20, 30), (30, 24, 20)),
        "shifted": peaks_of((16, 20.05, 80), (31.5, 20.05, 10), (31.5, 24.05, 40), seed=1),
        "faint": peaks_of((15, 20, 60), (30, 20, 2.5), seed=2),
    }


def test_shifted_peaks_share_a_column_and_faint_ones_are_filled_in(files):
    table = ims.align(files).sort_index(axis=1)
    assert len(files["faint"].table) == 1
    assert table.index.tolist() == list(files)
    expected = np.array([[50, 30, 20], [80, 10, 40], [60, 2.5, 0]])
    assert table.to_numpy() == pytest.approx(expected, rel=0.04, abs=0.8)
    assert table.iloc[2, 1] == pytest.approx(2.5, abs=0.6)
    assert {name: len(c) for name, c in table.attrs["filled"].items()} == {
        "a": 0,
        "shifted": 0,
        "faint": 2,
    }


def test_a_faint_peak_beyond_the_automatic_window_is_filled_in_too():
    faint = peaks_of((15, 20, 60), (30, 30, 1.5), seed=3)
    assert faint.signal.drift_time[-1] < 29
    table = ims.align({"strong": peaks_of((15, 20, 60), (30, 30, 40)), "faint": faint})
    assert table.iloc[1, 1] == pytest.approx(1.5, abs=0.5)


def test_the_order_of_the_files_does_not_matter(files):
    backwards = ims.align(dict(reversed(files.items())))
    pd.testing.assert_frame_equal(backwards.loc[list(files)], ims.align(files))


def test_two_peaks_of_one_file_never_share_a_column(files):
    wide = {"mobility_tolerance": 1, "retention_tolerance": 1000}
    assert ims.align(files, **wide).shape == (3, 3)
    assert ims.align(files, mobility_tolerance=5e-4).shape[1] > 3


def test_a_peak_outside_a_crop_is_missing_and_not_zero(files):
    cropped = peaks_of((15, 20, 60), (30, 24, 50), drift=(15, 22))
    table = ims.align({"a": files["a"], "cropped": cropped}).sort_index(axis=1)
    assert table.loc["cropped"].isna().tolist() == [False, False, True]


def test_files_without_peaks_give_a_table_without_columns():
    assert ims.align({"a": peaks_of(), "b": peaks_of(seed=1)}).shape == (2, 0)


def test_what_cannot_be_aligned_is_refused(files):
    negative = replace(files["a"].signal.spectrogram, instrument={"Polarity": "negative"})
    with pytest.raises(InputError, match="some of negative"):
        ims.align(files | {"negative": ims.find_peaks(negative)})
    for wrong in ({}, [files["a"]], {"a": files["a"].table}):
        with pytest.raises(InputError, match="Pass a dict"):
            ims.align(wrong)


@pytest.mark.parametrize(
    "text", ["name,label\na.mea,01\nb.mea,NA\n", "\ufeffa;01\r\n\r\nb;NA\r\n", 'a.mea\t"01"\nb\tNA']
)
def test_groups_are_read_as_they_are_written(text):
    assert read_groups(text.encode(), ["a.mea.gz", "b.mea", "c"]) == {
        "a.mea.gz": "01",
        "b.mea": "NA",
    }


@pytest.mark.parametrize(("text", "cause"), [("x,1\n", "names none"), ("a,1\na,2\n", "in two")])
def test_a_table_of_groups_that_does_not_settle_them_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_groups(text.encode(), ["a"])


def test_groups_follow_the_names(files):
    table = with_groups(ims.align(files), {"faint": "y", "a": "x", "shifted": "x"})
    assert table.iloc[:, :2].to_numpy().tolist() == [["a", "x"], ["shifted", "x"], ["faint", "y"]]
