import json

import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.ims_files import mea, standard_csv
from divcore import ims
from divcore.cli.main import cli
from divcore.ims.simulation import simulate_groups
from tests.ims.data import small


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(standard_csv(small().spectrogram))
    (tmp_path / "b.mea").write_bytes(mea(small().spectrogram))
    (tmp_path / "cut.mea").write_bytes(mea(small().spectrogram)[:-9])
    return lambda line: CliRunner().invoke(cli, f"ims {line} --every 6 --resamples 99")


def test_json_holds_the_numbers_of_the_library(run):
    [record] = json.loads(run("a.csv --json --seed 4 --components 2").stdout)["measurements"]
    table = ims.screen(ims.read("a.csv"), n_components=2, every=6, n_resamples=99, rng=4).table
    assert [row["divergence"] for row in record["table"]] == table["divergence"].tolist()


def test_exported_peaks_can_be_tested_again(run):
    first = run("b.mea --peaks peaks.csv")
    assert "has 16 spectra of 1,000 points" in first.stdout
    assert run("b.mea --model peaks.csv").stdout == first.stdout


def test_a_bad_file_among_many_does_not_stop_the_others(run, tmp_path):
    outcome = run("a.csv cut.mea b.mea --csv rows.csv --peaks peaks.csv --report r.html")
    assert outcome.exit_code == 2
    assert "Skipped cut.mea: “cut.mea” is truncated" in outcome.stderr
    assert pd.read_csv("rows.csv")["file"].tolist() == ["a.csv"] * 3 + ["b.mea"] * 3
    assert sorted(path.name for path in tmp_path.glob("*.html")) == ["r-a.html", "r-b.html"]
    assert run("b.mea --model peaks.csv").stdout == run("b.mea").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cut.mea", "truncated"),
        ("a.csv --csv a.csv", "is an input file"),
        ("a.csv --drift 70 80", "Nothing lies"),
        ("a.csv b.mea --alpha 2", "alpha must be"),
        ("a.csv b.mea --draws 1", "--draws"),
        ("a.csv b.mea --model cut.mea", "truncated"),
        ("a.csv --csv out.csv --peaks ./out.csv", "the same file"),
        ("a.csv --peak-list a.csv", "is an input file"),
        ("a.csv --peaks-only --csv out.csv", "does not go with"),
        ("a.csv --groups b.mea", "Give that too"),
        ("a.csv --min-height 3", "needs --peak-list"),
        ("a.csv b.mea --peaks-only --min-height -1", "must be above 0"),
    ],
)
def test_bad_input_is_one_plain_message(run, line, cause):
    outcome = run(line)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert outcome.stderr.count(cause) == 1


def test_peaks_read_back_for_a_name_that_the_export_escapes(run, tmp_path):
    (tmp_path / "b.mea").rename(tmp_path / "+b.mea")
    first = run("a.csv +b.mea --peaks peaks.csv")
    assert "'+b.mea" in (tmp_path / "peaks.csv").read_text()
    assert run("a.csv +b.mea --model peaks.csv").stdout == first.stdout


def test_peaks_of_several_files_are_listed_aligned_and_compared(run, tmp_path):
    lines = []
    for index, (measurement, group) in enumerate(simulate_groups(rng=0)):
        (tmp_path / f"{index}.mea").write_bytes(mea(measurement))
        lines.append(f"{index}.mea,{group}")
    (tmp_path / "groups.csv").write_text("\n".join(lines))
    files = " ".join(f"{index}.mea" for index in range(12))
    outputs = "--peak-list list.csv --peak-matrix matrix.csv --groups groups.csv"
    outcome = run(f"{files} --peaks-only --json {outputs}")
    assert [one["peaks"]["n_peaks"] for one in json.loads(outcome.stdout)["measurements"]] == [
        7
    ] * 12
    matrix, listed = pd.read_csv("matrix.csv"), pd.read_csv("list.csv")
    assert matrix.shape == (12, 2 + 7)
    assert matrix.iloc[3, 2:].tolist() == listed.query("file == '3.mea'")["height"].tolist()
    compared = CliRunner().invoke(cli, "multivariate matrix.csv --group group --json")
    assert json.loads(compared.stdout)["pvalue"] < 0.05
    [record] = json.loads(run("3.mea --model list.csv --json").stdout)["measurements"]
    assert record["median_hellinger_distance"] < 1.2 * record["table"][0]["noise_distance"]
    assert "no group for “a.csv”" in run(f"a.csv 0.mea {outputs}").stderr


@pytest.mark.parametrize("command", ["compare a.csv", "multivariate b.mea a.csv"])
def test_the_other_commands_point_here(run, command):
    outcome = CliRunner().invoke(cli, command)
    assert outcome.exit_code == 2
    assert "“divcore ims”" in outcome.stderr
