import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from divcore import compare_multivariate
from divcore.cli.main import cli
from tests.tables import saved, survey, survey_file


def run(*arguments):
    return CliRunner().invoke(cli, ["multivariate", "--resamples", "99", *map(str, arguments)])


def test_one_file_and_two_files_give_the_librarys_result(tmp_path):
    x, y = survey(0), survey(1, changed=True)
    expected = compare_multivariate(x, y, n_resamples=99, rng=0)
    x.to_csv(tmp_path / "before.csv", index=False)
    y.iloc[:, ::-1].to_csv(tmp_path / "after.csv", index=False)
    two = tmp_path / "before.csv", tmp_path / "after.csv"
    for files in ((survey_file(tmp_path), "--group", "wave"), two):
        found = json.loads(run(*files, "--json").stdout, parse_constant=pytest.fail)
        assert (found["n_x"], found["n_y"], found["names"]) == (80, 80, ["before", "after"])
        assert found["statistic"] == pytest.approx(expected.statistic)
        assert [row["column"] for row in found["features"]] == list(expected.features.index)


def test_a_code_for_missing_is_asked_about_and_can_be_dropped(tmp_path):
    rows = [f"{'ab'[i % 2]},{20 + i % 7},{-999 if i == 4 else 1.5 + i % 5}" for i in range(40)]
    (file := tmp_path / "coded.csv").write_text("\n".join(["arm,age,dose", *rows]))
    assert "-999 in “dose”" in run(file, "--group", "arm").stderr
    assert run(file, "--group", "arm", "--without", "dose").exit_code == 0
    found = json.loads(run(file, "--group", "arm", "--suspects", "drop", "--json").stdout)
    dose = next(row for row in found["features"] if row["column"] == "dose")
    assert (dose["missing_x"], dose["missing_y"]) == pytest.approx((1 / 20, 0))


def test_outputs_keep_users_text_as_text(tmp_path):
    source = survey_file(tmp_path, ("=1+1", "<script>x</script>"))
    paths = {name: tmp_path / name for name in ("report", "csv", "weights")}
    flags = [part for name, path in paths.items() for part in (f"--{name}", path)]
    result = run(source, "--group", "wave", "--without", "smoker", *flags)
    assert "differ (p = 0.01" in result.stdout
    assert "effective sample size" in result.stderr
    assert set(pd.read_csv(paths["csv"])["column"]) == {"income", "height", "children", "region"}
    weights = pd.read_csv(paths["weights"])
    assert (list(weights["row"]), weights["sample"][0]) == (list(range(1, 161)), "'=1+1")
    assert weights.groupby("sample")["weight"].mean().tolist() == pytest.approx([1, 1])
    assert "<script>x" not in paths["report"].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--group", "region"], "has 3 groups"),
        (["--group", "wave", "--without", "wieght"], "no column “wieght”"),
        (["--group", "wave", "--column", "wave"], "No column is left"),
    ],
)
def test_bad_choices_are_plain_errors(tmp_path, options, message):
    result = run(survey_file(tmp_path), *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_an_index_written_by_pandas_is_no_difference(tmp_path):
    files = tmp_path / "all.csv", tmp_path / "some.csv"
    survey(0).to_csv(files[0])
    survey(1)[:40].sample(30, random_state=0).to_csv(files[1])
    found = json.loads(run(*files, "--json").stdout)
    assert {row["column"] for row in found["features"]} == set(survey(0))
    assert "Left out “Column 1”, which has no heading and names the rows." in found["notes"]
    assert "1 of 1 column differs: “Column 1”" in run(*files, "--column", "Column 1").stdout


def test_a_guessed_column_of_groups_is_named(tmp_path):
    path = tmp_path / "trial.csv"
    path.write_text("arm,u\na,1.5\nb,2\na,4\nb,3\n")
    assert "The groups are from “arm”." in run(path).stdout
    assert "The groups are from" not in run(path, "--group", "arm").stdout


def two_files(folder, x, y, ending="csv"):
    return saved(x, folder / f"train.{ending}"), saved(y, folder / f"live.{ending}")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_weights_carry_the_line_and_the_ids_past_an_empty_row(tmp_path, ending):
    x, y = (
        survey(seed).assign(order=[f"{seed}-{n}" for n in range(80)], id=range(seed, 800, 10))
        for seed in (0, 1)
    )
    y = y.astype({"smoker": object}).reindex([*range(10), -1, *range(10, 80)])
    files, path = two_files(tmp_path, x, y, ending), tmp_path / "weights.csv"
    assert run(*files, "--without", "id", "--weights", path).exit_code == 0
    live = pd.read_csv(path).query("sample == 'live'")
    at_those_lines = y.iloc[live["line"] - 2]
    assert live[["order", "id"]].to_numpy().tolist() == (
        at_those_lines[["order", "id"]].to_numpy().tolist()
    )


def test_check_exits_with_3_beyond_the_margin_or_on_other_columns(tmp_path):
    x, y = survey(0, 3000), survey(1, 3000)

    def code(live, *options):
        return run(*two_files(tmp_path, x, live), *options).exit_code

    slightly = y.assign(height=y["height"] + 1.5)
    assert (code(slightly), code(slightly, "--check")) == (0, 3)
    for live, expected in (
        (slightly, 0),
        (y.assign(height=y["height"] + 6), 3),
        (y.drop(columns="height"), 3),
        (y.assign(height=None), 3),
    ):
        assert code(live, "--check", "--margin", 0.1) == expected


def test_the_report_names_its_files_and_the_design(tmp_path):
    run(*two_files(tmp_path, survey(0), survey(1)), "--report", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "from “train.csv” and “live.csv”" in report
    assert "The rows were treated as independent. Equality" in report


@pytest.mark.parametrize("name", ["ID", "patient", "Chick"])
def test_an_id_that_repeats_is_asked_about(tmp_path, name):
    table = survey(0).assign(**{name: np.arange(80) // 4}, arm=np.repeat(["a", "b"], 40))
    file = (saved(table, tmp_path / "visits.csv"), "--group", "arm")
    for options in ((), ("--without", name), ("--strata", "smoker")):
        asked = run(*file, *options)
        assert (asked.exit_code, f"Values of “{name}” recur" in asked.stderr) == (2, True)
    assert "treated as independent" in run(*file, "--independent").stdout
    found = json.loads(run(*file, "--subject", name, "--json").stdout)
    assert (found["design"]["kind"], found["design"]["subjects"]) == ("clustered", 20)
    assert {row["column"] for row in found["features"]} == set(survey(0))


def test_subjects_and_strata_are_matched_across_two_files(tmp_path):
    x = survey(0).assign(patient=[f"P{n}" for n in range(80)], site=["North", "South"] * 40)
    y = x.assign(income=1.01 * x["income"], patient=x["patient"].str.lower())[::-1]
    files = two_files(tmp_path, x, y.assign(site=y["site"].str.upper()))
    assert "80 pairs" in run(*files, "--subject", "patient").stdout
    assert run(*files, "--subject", "patient", "--check").exit_code == 3
    assert "treated as independent" in run(*files, "--subject", "patient", "--independent").stdout
    assert "“NORTH” and “North” count as one level" in run(*files, "--strata", "site").stdout
    assert "within 2 strata" in run(*files, "--strata", "site").stdout
    files = two_files(tmp_path, x, y.assign(patient=y["patient"].str.upper()))
    assert "Values of “patient” recur" in run(*files).stderr
