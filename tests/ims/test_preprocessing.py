from dataclasses import replace

import numpy as np
import pytest

from divcore import InputError, ims
from divcore.ims.preprocessing import prepare
from divcore.ims.settings import Settings
from tests.ims.data import small

SOURCE = small().spectrogram


def test_the_window_holds_the_ions_and_not_the_gate():
    signal = prepare(SOURCE, Settings())
    assert 13 < signal.x[0] < 15
    assert 32.5 < signal.x[-1] < 36
    assert signal.noise == pytest.approx(1, rel=0.3)


def test_a_gate_artefact_higher_than_the_rip_is_not_the_rip():
    counts = SOURCE.intensity.copy()
    counts[:, 3] = 5000
    assert replace(SOURCE, intensity=counts).rip_time == pytest.approx(16.87, abs=0.04)


def test_each_spectrum_loses_its_own_baseline():
    offsets = np.linspace(-200, 900, len(SOURCE.intensity))
    shifted = replace(SOURCE, intensity=SOURCE.intensity + offsets[:, None])
    assert np.mean(prepare(shifted, Settings()).baseline - offsets) == pytest.approx(3, abs=0.2)
    assert prepare(shifted, Settings()).baseline - offsets == pytest.approx(
        SOURCE.intensity[:, 100:300].mean(axis=1), abs=0.25
    )


def test_a_peak_in_a_single_spectrum_is_inside_the_window():
    counts = SOURCE.intensity.copy()
    counts[5, 200:210] += 60
    assert prepare(replace(SOURCE, intensity=counts), Settings()).columns.start < 200


def test_rip_compensation_removes_the_rip_and_reports_what_it_clipped():
    result = ims.screen(SOURCE, compensate_rip=True, n_resamples=19, n_components=2, rng=0)
    signal = result.signal
    values = signal.values(signal.rows, signal.columns)
    assert np.quantile(values, 0.25, axis=0) == pytest.approx(0, abs=1e-9)
    clipped = np.maximum(-values, 0).sum(axis=1) / np.abs(values).sum(axis=1)
    assert result.table["clipped_share"].to_numpy() == pytest.approx(clipped)
    assert any("was clipped" in note for note in result.notes)


def test_repeated_retention_times_still_make_a_rising_axis():
    twice = replace(
        SOURCE,
        intensity=np.repeat(SOURCE.intensity, 2, axis=0),
        retention_time=np.repeat(SOURCE.retention_time, 2),
    )
    assert (np.diff(prepare(twice, Settings(along="retention")).x) > 0).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drift": (0.4, 0.6)}, "at least 16 points"),
        ({"drift": (50, 60)}, "runs from 0 to 40 ms"),
        ({"retention": (5, 1)}, "Nothing lies"),
        ({"retention": 5}, "two numbers"),
        ({"along": "time"}, "Unknown direction"),
        ({"along": "retention", "retention": (0, 2)}, "A chromatogram needs"),
        ({"n_components": 0}, "n_components"),
        ({"n": 10**9}, "n must be"),
        ({"every": 0}, "every"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        ims.screen(SOURCE, **options)
