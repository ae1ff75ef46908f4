import numpy as np
import pytest
from numpy.testing import assert_array_equal

from divcore import InputError
from divcore.studies.journal import Journal

ROWS = np.array([[0.1, np.nan], [1 / 3, 1e-300]])


def journal(path, seed=0):
    return Journal(path, {"seed": seed, "cases": [{"names": ["combined", "ad"]}]}, [(4, 2)])


@pytest.fixture
def path(tmp_path):
    file = tmp_path / "study.jsonl"
    journal(file).resume()
    journal(file).append(0, 0, ROWS)
    return file


def test_values_come_back_exactly(path):
    assert b"NaN" not in path.read_bytes()
    assert_array_equal(journal(path).resume()[0], ROWS)


def test_a_block_written_twice_counts_once(path):
    journal(path).append(0, 0, ROWS)
    assert_array_equal(journal(path).resume()[0], ROWS)


def test_a_file_that_went_through_windows(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert_array_equal(journal(path).resume()[0], ROWS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"seed":0', b'"seed":1', "other options"),
        (b'"format_version":1', b'"format_version":2', "newer divcore"),
        (b'{"format"', b"a,b\n1,2\n", "not a study's output"),
        (b'"case":0', b'"case":-1', "Line 2"),
        (b'"first":0', b'"first":1', "Line 2"),
        (b"[0.1,null]", b"[0.1]", "Line 2"),
        (b"]]}", b"", "Line 2"),
    ],
)
def test_other_files_are_refused_and_left_as_they_are(path, old, new, message):
    changed = path.read_bytes().replace(old, new)
    path.write_bytes(changed)
    with pytest.raises(InputError, match=message):
        journal(path).resume()
    assert path.read_bytes() == changed


def test_a_missing_folder(tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        journal(tmp_path / "missing" / "study.jsonl").resume()
