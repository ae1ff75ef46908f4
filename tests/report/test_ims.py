import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ims_files import OPERATOR, PATIENT, standard_csv
from divcore import ims
from divcore.report.formats import json_text
from divcore.report.ims import ScreeningReport
from divcore.report.ims_peaks import PeaksReport
from tests.ims.data import small


@pytest.fixture(scope="module")
def result():
    measurement = ims.read(standard_csv(small().spectrogram), name="<img src=x>.csv")
    return ims.screen(measurement, every=8, n_resamples=19, rng=0)


@pytest.mark.parametrize("whole", [False, True])
def test_people_are_exported_only_on_request(result, whole):
    record = json_text(ScreeningReport(result, whole_header=whole).record())
    for text in (record, ScreeningReport(result, whole_header=whole).html()):
        assert (PATIENT in text, OPERATOR in text) == (whole, whole)


def test_the_report_holds_the_verdict_and_the_worst_fit_and_escapes_the_name(result):
    report = ScreeningReport(result).html()
    assert result.sentences()[0] in report
    assert result.inspect(result.worst.index[0]).sentences()[0] in report
    assert report.count("<figure>") == 6
    assert "<img src=x>" not in report


def test_a_measurement_with_nothing_to_test_still_exports():
    source = small().spectrogram
    blank = ims.screen(replace(source, intensity=np.zeros_like(source.intensity)))
    assert (
        json.loads(json_text(ScreeningReport(blank).record()))["median_hellinger_distance"] is None
    )
    assert "No spectrum could be tested." in ScreeningReport(blank).html()


def test_the_components_are_in_the_unit_of_the_charts(result):
    report = ScreeningReport(result, unit="RIP").html()
    assert "Mode (RIP)" in report
    assert "Mode (ms)" not in report


@pytest.mark.parametrize("min_height", [4, 1e6])
def test_the_report_of_peaks_has_their_charts_and_names_nobody(min_height):
    measurement = ims.read(standard_csv(ims.simulate(rng=0).spectrogram), name="<img src=x>.csv")
    peaks = ims.find_peaks(measurement, min_height=min_height)
    report = PeaksReport(peaks)
    html = report.html()
    assert peaks.sentences()[0] in html
    assert html.count("<figure>") == (7 if peaks.numbers else 2)
    assert "<img src=x>" not in html
    assert PATIENT not in html + report.json()
    assert len(json.loads(report.json())["table"]) == len(peaks.table)
