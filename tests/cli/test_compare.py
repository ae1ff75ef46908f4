import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from divcore import __version__, compare, read_table
from divcore.cli import shared
from divcore.cli.main import cli

FILES = Path(__file__).parents[1] / "io" / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
CLEAN = FILES / "clean.csv"


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def as_json(*arguments):
    result = run("compare", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", EXPECTED)
def test_every_spelling_gives_the_librarys_result_without_options(name):
    groups = read_table(CLEAN).groupby("group")["value"]
    expected = compare(groups.get_group("control"), groups.get_group("treated"), rng=7)
    found = as_json(*(FILES / part for part in name.split(" + ")), "--seed", 7)
    assert (found["n_x"], found["n_y"], found["pvalue"]) == (12, 9, expected.pvalue)
    assert found["estimate"] == expected.divergence.statistic


def test_options_choose_the_samples_and_the_method():
    found = as_json(
        CLEAN,
        "--column",
        "value",
        "--group",
        "group",
        "--x",
        "treated",
        "--divergence",
        "kl",
        "--ratio",
        "moment",
    )
    assert found["samples"]["x"]["name"] == "treated"
    assert found["settings"] | {"divergence": "kl", "estimator": "decomposed"} == found["settings"]
    assert as_json(FILES / "wide_unequal.csv", "--x", "treated", "--y", "control")["n_x"] == 9
    assert as_json(FILES / "wide_unequal.csv", "--x", "treated")["n_y"] == 12


def test_undefined_statistics_are_null(tmp_path):
    (tmp_path / "flat.csv").write_text("a,b\n3,3\n3,3\n3,3\n")
    found = as_json(tmp_path / "flat.csv")["tests"]["t"]
    assert found == {"statistic": None, "pvalue": None, "shuffled": False, "at_floor": False}


def test_readable_output_and_files(tmp_path):
    report, tests = tmp_path / "out.html", tmp_path / "out.csv"
    result = run("compare", FILES / "typed_by_hand.csv", "--report", report, "--csv", tests)
    assert "“control” and “treated”" in result.stdout
    assert "Note: Dropped" in result.stdout
    assert "Anderson-Darling" in report.read_text(encoding="utf-8")
    assert pd.read_csv(tests)["test"].tolist()[:3] == ["combined", "divergence", "ad"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.csv"], "does not exist"),
        ([CLEAN, "--column", "weight"], "“value”"),
        ([CLEAN, "--alpha", "5"], "alpha"),
        ([CLEAN, "--ratio", "moment", "--estimator", "numerical"], "only their ratio"),
        ([CLEAN, CLEAN, CLEAN], "one file or two"),
        ([FILES / "control_no_header.txt"], "one sample"),
    ],
)
def test_bad_input_exits_with_2_and_a_message_on_stderr(arguments, cause):
    result = run("compare", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_output_never_replaces_an_input(tmp_path):
    data = tmp_path / "data.csv"
    data.write_bytes(CLEAN.read_bytes())
    assert run("compare", data, "--csv", data).exit_code == 2
    assert data.read_bytes() == CLEAN.read_bytes()
    assert run("compare", data, "--csv", tmp_path / "no" / "folder.csv").exit_code == 1


def test_long_work_reports_progress_on_stderr(monkeypatch):
    monkeypatch.setattr(shared, "_QUIET_SECONDS", 0)
    assert "Shuffles: 1,000 of 1,000" in run("compare", CLEAN).stderr


def test_help_and_version():
    assert __version__ in run("--version").stdout
    for name in cli.list_commands(None):
        assert name in run("--help").stdout
        assert f"divcore {name} " in run(name, "--help").stdout


def test_a_survey_of_labels_serves_many_columns_but_not_one_variable(tmp_path):
    rows = [
        f"{'ab'[i % 2]},{('yes', 'no')[i % 2]},{('red', 'tan', 'blue')[i % 3]}" for i in range(60)
    ]
    (survey := tmp_path / "survey.csv").write_text("\n".join(["wave,agrees,colour", *rows]))
    assert "1 of 2 columns differ" in run("multivariate", survey, "--group", "wave").stdout
    assert "no column of numbers" in run("compare", survey).stderr
    same = tmp_path / "out.csv"
    assert run("multivariate", survey, "--csv", same, "--weights", same).exit_code == 2


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("", 0),
        ("--check", 3),
        ("--check --margin 5", 3),
        ("--check --margin 30", 0),
        ("--margin wide", 2),
    ],
)
def test_check_turns_the_verdict_into_an_exit_code(options, code, tmp_path):
    (path := tmp_path / "ms.csv").write_text(
        "old,new\n" + "".join(f"{i * 37 % 50}.5,{i * 41 % 50 + 15}.25\n" for i in range(200))
    )
    result = run("compare", path, "--json", "--csv", tmp_path / "tests.csv", *options.split())
    assert result.exit_code == code
    if code != 2:
        assert json.loads(result.stdout)["differences"]["mean"]["difference"] == pytest.approx(
            -14.75
        )
        assert (tmp_path / "tests.csv").exists()


def test_json_says_where_p_values_come_from_and_gives_a_margin_its_unit(tmp_path):
    days = pd.date_range("2024-01-01", periods=90)
    pd.DataFrame({"a": days[:60], "b": days[30:]}).to_csv(path := tmp_path / "d.csv", index=False)
    found = as_json(path, "--margin", "3 days")
    assert (found["tests"]["combined"]["shuffled"], found["tests"]["t"]["shuffled"]) == (
        True,
        False,
    )
    assert found["tests"]["combined"]["at_floor"]
    assert as_json(path, "--margin", found["settings"]["margin"]) == found
