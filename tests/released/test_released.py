"""What users stored with a release keeps opening and running. A folder holds each release's."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from divcore.cli.main import cli
from divcore.studies import journal

STUDY = (
    "study power gaussian_scale --tests combined,ad --repetitions 20 --parameters 1,1.5 "
    "--sizes 50 --json --output "
)


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "copy"))


def run(command):
    result = CliRunner().invoke(cli, command.split())
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("revision", [journal.REVISION, journal.REVISION + 1])
def test_a_finished_study_prints_what_it_holds(revision, monkeypatch):
    monkeypatch.setattr(journal, "REVISION", revision)
    before = Path("study.jsonl").read_bytes()
    assert [row["power"] for row in run(STUDY + "study.jsonl")["table"][2:]] == [0.65, 0.35]
    assert Path("study.jsonl").read_bytes() == before


def test_an_unfinished_study_of_unchanged_tests_goes_on_to_what_its_release_gave():
    """If this fails, one of these tests has changed: take it out of ``_UNCHANGED_SINCE``."""
    path = Path("study_unchanged.jsonl")
    whole = path.read_bytes()
    path.write_bytes(b"".join(whole.splitlines(keepends=True)[:3]))
    run(STUDY.replace("combined,ad", ",".join(journal._UNCHANGED_SINCE)) + path.name)
    assert path.read_bytes() == whole


def test_a_repetition_gives_what_this_revision_has_always_given():
    """If this fails, raise ``journal.REVISION`` and store that revision's file beside this one."""
    run(STUDY.replace("combined,ad", "combined,ad,numerical_hellinger") + "new.jsonl")
    stored = Path(__file__).with_name(f"revision_{journal.REVISION}.jsonl")
    assert Path("new.jsonl").read_text().splitlines()[1:] == stored.read_text().splitlines()[1:]


def test_a_file_of_a_later_revision_is_not_resumed(monkeypatch):
    command, path = STUDY.replace("combined,ad", "ad") + "later.jsonl", Path("later.jsonl")
    with monkeypatch.context() as later:
        later.setattr(journal, "REVISION", journal.REVISION + 1)
        run(command)
    path.write_bytes(before := b"".join(path.read_bytes().splitlines(keepends=True)[:3]))
    assert "whose methods differ" in run(command)["notes"][1]
    assert path.read_bytes() == before


def test_an_unfinished_study_of_other_methods_is_shown_and_left_whole():
    path = Path("study_unfinished.jsonl")
    path.write_bytes(before := path.read_bytes() + b'{"case":0,"fi')
    record = run(STUDY + path.name)
    assert [(row["repetitions"], row["power"]) for row in record["table"][2:]] == [(4, 0.5)] * 2
    assert "from divcore 0.1.0, whose methods differ" in record["notes"][1]
    assert path.read_bytes() == before


def test_a_peak_table_is_read_as_a_model():
    (record,) = run("ims measurement.csv --model peaks.csv --json")["measurements"]
    assert record["table"][0]["hellinger_distance"] == pytest.approx(0.075, abs=5e-4)


@pytest.mark.parametrize(("name", "estimate"), [("upload", 0.263), ("simulation", 0.381)])
def test_an_exported_script_gives_its_estimate(name, estimate):
    result = runpy.run_path(f"script_{name}.py")["result"]
    assert result.divergence.statistic == pytest.approx(estimate, abs=5e-4)


def test_an_exported_script_compares_tables():
    assert runpy.run_path("script_tables.py")["result"].differing.index.tolist() == ["weight"]


def test_a_study_of_all_the_estimators_of_its_day_opens_whole():
    record = run("study estimators counts --repetitions 2 --json --output estimators.jsonl")
    assert [row["repetitions"] for row in record["table"]] == [2] * 15
