import json

import pandas as pd
import pytest
from click.testing import CliRunner

from divcore import compare_multivariate
from divcore.cli.main import cli
from tests.tables import survey, survey_file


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
