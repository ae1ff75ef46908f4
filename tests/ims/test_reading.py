import gzip
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.ims_files import OPERATOR, PATIENT, matrix_csv, mea, standard_csv
from divcore import InputError, ims, read_table
from tests.ims.data import MCC_FILES, real, small

SOURCE = small().spectrogram
VOCAN, MEA, MATRIX = standard_csv(SOURCE), mea(SOURCE), matrix_csv(SOURCE)
NEGATIVE = replace(SOURCE, intensity=-SOURCE.intensity)
FILES = {
    "vocan": VOCAN,
    "lav": standard_csv(SOURCE, "lav"),
    "csv with the signal positive": standard_csv(NEGATIVE),
    "csv from Windows": b"\xef\xbb\xbf" + VOCAN.replace(b"\n", b"\r\n"),
    "csv from a German spreadsheet": VOCAN.replace(b",", b";").replace(b".", b","),
    "csv in UTF-16": VOCAN.decode().encode("utf-16"),
    "csv of 2006": VOCAN.replace(b"\n", b",\n").replace(b"T-42", b"T-\xe4") + b"# end\n",
    "mea": MEA,
    "mea.gz": gzip.compress(MEA),
    "mea with the signal negative": mea(NEGATIVE),
    "matrix": MATRIX,
    "matrix with decimal commas": MATRIX.replace(b",", b";").replace(b".", b","),
}
# Shape, last retention time, ends in ms, RIP's index and 1/K0, and the sum, sign as stored.
CHECKS = {
    "Arbequina_3.csv": ((714, 256), 199.92, (7.8, 9.5), 53, 0.4854, -69178255),
    MCC_FILES[0]: ((300, 2499), 148.653, (-0.142, 49.818), 850, 0.48509, -16837932),
    MCC_FILES[1]: ((300, 2499), 148.605, (-0.142, 49.818), 850, 0.48509, -17618721),
    MCC_FILES[2]: ((300, 2499), 148.7, (-0.142, 49.818), 850, 0.48544, -16420108),
    "small.mea.gz": ((530, 1670), 206.31, (0, 11.1267), 1161, 0.48544, 114706563),
}
# The lowest and highest cells, then four single ones.
CELLS = {
    "Arbequina_3.csv": [-4621, -26, -158, -4039, -68, -101],
    MCC_FILES[0]: [-564, 0, -1, -217, -82, -1],
    MCC_FILES[1]: [-575, 0, -1, -268, -78, -1],
    MCC_FILES[2]: [-556, 0, 0, -239, -77, 0],
    "small.mea.gz": [-323, 4826, 216, 105, 108, 59],
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_measurement(name, tmp_path):
    path = tmp_path / "no-telling-suffix.dat"
    path.write_bytes(FILES[name])
    found = ims.read(path)
    np.testing.assert_array_equal(found.intensity, SOURCE.intensity)
    np.testing.assert_allclose(found.retention_time, SOURCE.retention_time)
    np.testing.assert_allclose(found.drift_time, SOURCE.drift_time, atol=1e-4)
    assert found.inverse_mobility[found.rip_index] == pytest.approx(0.4854, abs=1e-3)


@pytest.mark.parametrize("name", CHECKS)
def test_real_files_give_the_check_values(name):
    shape, last, ends, rip, mobility, total = CHECKS[name]
    found = ims.read(real(name))
    raw, middle = np.sign(total) * found.intensity, (50, 100) if shape[1] < 1000 else (850, 1000)
    assert (raw.shape, raw.sum(), found.rip_index) == (shape, total, rip)
    cells = raw[[0, 10, 100, -1], [0, *middle, -1]]
    assert [raw.min(), raw.max(), *cells] == CELLS[name]
    assert found.retention_time[-1] == pytest.approx(last)
    assert found.drift_time[[0, -1]] == pytest.approx(ends, abs=1e-4)
    assert found.inverse_mobility[rip] == pytest.approx(mobility, abs=5e-5)
    assert found.notes == ()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (VOCAN[:100], "no line of retention times"),
        (VOCAN[: VOCAN.index(b"0.00000")], "ends before its spectra"),
        (VOCAN[:-20], r"truncated: line 1,010 has"),
        (VOCAN.replace(b"0.00000, 0.000, ", b"0.00000, 0.000, x"), "Line 11 .* where a number"),
        (VOCAN.replace(b"0.00000, 0.000, ", b"0.00000, 0.000, 1, "), "damaged: line 11"),
        (MEA[:100], "ends within its header"),
        (MEA[:-2], "truncated: its header announces 16 spectra of 1,000 points"),
        (MEA + b"xx", "damaged"),
        (MEA.replace(b"Chunks count", b"Other"), "lacks “Chunks count”"),
        (MEA.replace(b"= 1000", b"= xxx"), "gives “xxx” for “Chunk sample count”"),
        (gzip.compress(MEA)[:-50], "gzip file is truncated"),
        (MATRIX[:-200], "truncated: its last row"),
        (b"dose,arm\n1,a\n2,b\n", "not an IMS measurement. It is a table of only 2 columns"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not an IMS measurement. The file is binary"),
        (MATRIX.replace(b",0.0,0.04,", b",a,b,", 1), "“a” where a drift time belongs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        ims.read(content)


def test_a_csv_cut_between_lines_is_noted():
    assert ims.read(VOCAN).notes == ()
    cut = ims.read(b"\n".join(VOCAN.splitlines()[:-100]))
    assert "announces 1,001 points a spectrum, and the file has 900" in cut.notes[0]


def test_the_sign_can_be_set_and_saturation_keeps_its_height():
    np.testing.assert_array_equal(ims.read(VOCAN, sign=1).intensity, -SOURCE.intensity)
    counts = NEGATIVE.intensity.copy()
    counts[0, SOURCE.rip_index] = -(2**15)
    assert ims.read(mea(replace(SOURCE, intensity=counts))).intensity.max() == 2**15 - 1


@pytest.mark.parametrize("name", ["vocan", "lav", "mea"])
def test_people_are_in_the_header_but_not_among_the_instruments_facts(name):
    found = ims.read(FILES[name])
    assert PATIENT in found.header.values()
    assert found.instrument["Polarity"] == "positive"
    assert not {PATIENT, OPERATOR} & set(found.instrument.values())


def test_the_package_loads_on_first_use():
    code = "import sys, divcore; print('divcore.ims' in sys.modules, divcore.ims.read.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"read"]


def test_a_csv_with_no_retention_times_is_truncated():
    with pytest.raises(InputError, match="ends before its spectra"):
        ims.read(b"\\, tR,\n1/K0,t\n1,2\n3,4\n")


def test_a_spectrogram_takes_lists_and_frames():
    frame = pd.DataFrame(SOURCE.intensity, SOURCE.retention_time, SOURCE.drift_time)
    built = ims.Spectrogram(frame, frame.index, list(frame.columns))
    assert built.rip_time == SOURCE.rip_time
    assert built.intensity.dtype == SOURCE.intensity.dtype
    with pytest.raises(InputError, match="only numbers"):
        ims.Spectrogram([["a"] * 16], [0], range(16))


def test_a_blank_spectrum_that_starts_at_zero_has_every_axis():
    blank = ims.Spectrogram(np.zeros((1, 16)), np.zeros(1), np.arange(16.0))
    assert np.isfinite(blank.inverse_mobility).all()
    assert "has one spectrum of 16 points, at 0 s" in str(blank)


@pytest.mark.parametrize("kind", ["program/neg", "program/neg/unprocessed", "Program/NEG/x"])
def test_a_negative_mode_mea_has_the_negative_ions_mobility(kind):
    found = ims.read(MEA.replace(b"program/pos", kind.encode()))
    assert found.inverse_mobility[found.rip_index] == pytest.approx(1 / 2.22)


def test_the_units_of_a_mea_header_are_followed():
    usual = ims.read(MEA)
    other = ims.read(MEA.replace(b"[kHz]", b"[Hz]").replace(b"[ms]", "[µs]".encode("cp1252")))
    assert other.drift_time == pytest.approx(1000 * usual.drift_time)
    assert other.retention_time == pytest.approx(usual.retention_time / 1000)
    with pytest.raises(InputError, match="“Chunk sample rate” in “rpm”"):
        ims.read(MEA.replace(b"[kHz]", b"[rpm]"))


@pytest.mark.parametrize("layout", ["index", "named index", "range", "column", "column and index"])
def test_a_matrix_that_pandas_saved_as_parquet_is_read(layout):
    times = pd.RangeIndex(10, 42, 2) if layout == "range" else pd.Index(SOURCE.retention_time)
    frame = pd.DataFrame(SOURCE.intensity, times, SOURCE.drift_time.astype(str))
    if layout not in ("index", "range"):
        frame = frame.rename_axis("seconds")
    if layout.startswith("column"):
        frame = frame.reset_index()
    if layout == "column and index":
        frame.index = pd.Index([7, *range(15)])
    found = ims.read(frame.to_parquet())
    np.testing.assert_array_equal(found.intensity, SOURCE.intensity)
    np.testing.assert_array_equal(found.retention_time, times)
    np.testing.assert_allclose(found.drift_time, SOURCE.drift_time)


def test_a_parquet_matrix_without_retention_times_is_refused():
    frame = pd.DataFrame(SOURCE.intensity, columns=SOURCE.drift_time.astype(str))
    with pytest.raises(InputError, match="no retention times"):
        ims.read(frame.to_parquet())


@pytest.mark.parametrize("name", [name for name in FILES if "matrix" not in name])
def test_a_measurement_read_as_a_table_gets_a_pointer(name):
    with pytest.raises(InputError, match="Open it on the IMS page"):
        read_table(FILES[name])
