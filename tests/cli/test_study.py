import json
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from click.testing import CliRunner

from divcore.cli.main import cli


def study(line, *more):
    return CliRunner().invoke(cli, ["study", *line.split(), *map(str, more)])


def test_power_as_text_json_and_csv(tmp_path):
    line = "power counts --parameters 3,9 --sizes 20,40 --tests ad,za --repetitions 6"
    assert "Percent rejected at the 5% level" in study(line, "--csv", tmp_path / "a.csv").stdout
    rows = pd.DataFrame(json.loads(study(line, "--json").stdout)["table"])
    assert rows.query("parameter == 9")["power"].tolist() == [1] * 4
    assert pd.read_csv(tmp_path / "a.csv")["power"].tolist() == pytest.approx(list(rows["power"]))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("list", "kanamori_kl_reduced"),
        ("estimators counts --divergence kl --repetitions 2", "natural_kl_kliep"),
        ("estimators counts --estimators natural_kl --confidence 0.9 --repetitions 2", "coverage"),
        ("size gaussian_location --test t --repetitions 20", "You need about"),
        ("report --tables 2 --repetitions 2 --markdown", "| mean 3, SD 2 | "),
        ("report --tables 10", "Table 10"),
    ],
)
def test_commands(line, expected):
    result = study(line, "--workers=1") if line != "list" else study(line)
    assert (result.exit_code, expected in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("power counts --tests nothing", "Unknown test"),
        ("power counts --sizes 1", "sample size"),
        ("power counts --sizes 10,x", "not a valid integer"),
        ("power tails --parameters 1", "cannot be 1"),
        ("power counts --workers 0", "workers"),
        ("power counts --output same --csv same", "same file"),
        ("report --tables 11", "not in the range"),
    ],
)
def test_bad_options(line, message):
    result = study(line)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Needs SIGINT")
def test_an_interrupted_study_resumes(tmp_path):
    line = "power tails --tests t --repetitions 400 --workers 1 --json"
    output = tmp_path / "study.jsonl"
    command = [sys.executable, "-m", "divcore", "study", *line.split(), "--output", output]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (output.exists() and b"values" in output.read_bytes()):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    resumed = study(line, "--output", output)
    assert resumed.stderr.startswith("Resuming at")
    assert resumed.stdout == study(line).stdout


def test_a_scenario_takes_a_correlation_and_a_cluster_size():
    line = "power clustered_location --parameters 1 --tests subject_t --repetitions 3 --json"
    (row,) = json.loads(study(line, "--correlation", 0.4, "--cluster-size", 5).stdout)["table"]
    assert (row["correlation"], row["cluster_size"]) == (0.4, 5)
    assert "has none" in study("size tails --correlation 0.4").stderr
