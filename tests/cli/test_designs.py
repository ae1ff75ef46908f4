"""Designs and several groups on the command line."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from divcore import compare, compare_groups
from tests.cli.test_compare import as_json, run
from tests.layouts.reading import clusters, long, matched

PUBLIC = Path(__file__).parents[3] / "shared" / "data"
public = pytest.mark.skipif(not PUBLIC.exists(), reason="needs the public data")
RATINGS = Path(__file__).parents[1] / "io" / "misread" / "rating_counts.csv"


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="study.csv"):
        pd.DataFrame(rows).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def test_pairs_give_the_librarys_result_in_every_layout(saved):
    x, y = matched(15, 0.9) + np.array([[0], [2]])
    ids = [f"P{i}" for i in range(15)]
    layouts = [
        [saved({"before": x, "after": y}, "wide.csv")],
        [saved(long([x, y], patient=ids), "long.csv")],
        [saved(long([x, y]), "bare.csv"), "--paired"],
        [saved({"id": ids, "mm": x}, "a.csv"), saved({"id": ids[::-1], "mm": y[::-1]}, "b.csv")],
    ]
    for arguments in layouts:
        found = as_json(*arguments)
        assert found["design"]["kind"] == "paired"
        assert found["pvalue"] == compare(x, y, paired=True, rng=0).pvalue
    assert as_json(*layouts[0], "--independent")["pvalue"] == compare(x, y, rng=0).pvalue
    assert "use --independent" in run("compare", *layouts[0]).stdout


def test_a_question_gives_no_verdict_and_each_of_its_flags_settles_it(saved):
    rows = clusters().assign(**{"Mouse no": lambda rows: (rows.pop("unit") - 1) % 6 + 1})
    asked = run("compare", path := saved(rows))
    assert (asked.exit_code, asked.stdout) == (2, "")
    flags = [shlex.split(line.partition(": ")[2]) for line in asked.stderr.splitlines()[1:]]
    kinds = [as_json(path, *answer)["design"]["kind"] for answer in flags]
    assert kinds == ["paired", "clustered", "stratified", "independent"]


def test_a_frequency_table_is_its_repeated_values():
    rating, north, south = pd.read_csv(RATINGS).to_numpy().T
    found = as_json(RATINGS)
    assert (found["n_x"], found["n_y"], found["pvalue"]) == (north.sum(), south.sum(), 0.001)
    assert found["samples"]["y"]["mean"] == pytest.approx(np.average(rating, weights=south))
    assert as_json(RATINGS, "--x", "south", "--y", "north")["n_x"] == south.sum()
    assert as_json(RATINGS, "--count", "south", "--count", "north")["n_x"] == south.sum()
    assert as_json(RATINGS, "--count", "none", "--independent")["n_x"] == 6


def test_buckets_get_no_mean(saved):
    found = as_json(saved({"age": ["60+", "<10", "10-59"], "a": [50, 5, 9], "b": [4, 60, 11]}))
    assert [(s["mean"], s["median"]) for s in found["samples"].values()] == [
        (None, "60+"),
        (None, "<10"),
    ]


def test_several_groups_are_all_compared(saved, tmp_path):
    values = matched(25, 0, samples=3) + np.array([[0], [0], [20]])
    rows, outputs = long(values), ("--report", tmp_path / "r.html", "--csv", tmp_path / "t.csv")
    expected = compare_groups(rows["mm"], rows["arm"], rng=0)
    for path in (saved(rows), saved(dict(zip("abc", values, strict=True)), "wide.csv")):
        found = as_json(path, *outputs)
        assert found["pvalue"] == expected.pvalue
        assert [p["pvalue_adjusted"] for p in found["pairs"]] == [
            *expected.pairs["pvalue_adjusted"]
        ]
        assert [p["y"] for p in as_json(path, "--reference", "a")["pairs"]] == ["a", "a"]
        assert as_json(path, "--x", "c", "--y", "a")["samples"]["x"]["name"] == "c"
        assert run("compare", path, "--check").exit_code == 3
    assert (
        as_json(path, "--column", "c", "--column", "b", "--column", "a")["groups"][0]["name"] == "c"
    )
    assert as_json(path, "--log")["settings"]["logarithms"]
    assert "Shaffer (1986)" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "kruskal" in pd.read_csv(tmp_path / "t.csv")["test"].tolist()
    assert run("compare", saved(long(np.tile(values[0], (3, 1)))), "--check").exit_code == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--margin 3", "Choose two with --x and --y"),
        ("--reference z", "no group “z”"),
        ("--reference a --x a --y b", "three or more"),
        ("--paired --independent", "by position"),
        ("--subject nobody", "no column “nobody”"),
        ("--subject arm --group arm", "chosen twice"),
        ("--count mm", "needs a column of values"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, cause, saved):
    result = run("compare", saved(long(matched(9, 0, samples=3))), *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_the_manuals_first_example_prints_what_it_shows(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "compare.md").read_text(encoding="utf-8")
    data, shown = (re.findall(f"```{kind}\n(.*?)```", page, re.S)[0] for kind in ("csv", "text"))
    (path := tmp_path / "pressure.csv").write_text(data)
    assert run("compare", path).stdout.startswith(shown)
    assert not as_json(path, "--independent")["significant"]


@public
def test_the_public_studies_come_out_right():
    assert as_json(PUBLIC / "sleep.csv")["pvalue"] <= 0.02
    design = as_json(PUBLIC / "ChickWeight.csv")["design"]
    assert (design["kind"], design["subjects"], design["samples"]) == ("clustered", 50, 4)
    feeds = as_json(PUBLIC / "chickwts.csv")
    assert len(feeds["groups"]) == 6
    assert sum(pair["significant"] for pair in feeds["pairs"]) >= 6
    admissions = PUBLIC / "UCBAdmissions.csv"
    assert "--strata Dept" in run("compare", admissions).stderr
    assert as_json(admissions, "--strata", "Dept")["pvalue"] == pytest.approx(0.23, abs=0.05)
    assert as_json(admissions, "--strata", "none")["pvalue"] == 0.001


@public
@pytest.mark.parametrize(
    "arguments", ["insurance.csv --column charges --group smoker", "lalonde.csv --column re78"]
)
def test_ordinary_public_files_get_no_question_and_no_warning(arguments):
    name, *options = arguments.split()
    found = as_json(PUBLIC / name, *options)
    assert found["design"]["kind"] == "independent"
    assert not any("copies" in note for note in found["notes"])
