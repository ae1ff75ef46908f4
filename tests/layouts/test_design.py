"""Which values are proposed to belong together, and when the user is asked."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from divcore import io
from divcore.errors import InputError
from divcore.layouts.choices import DesignColumns, Question
from divcore.layouts.columns import propose_columns
from divcore.layouts.design import propose_design
from tests.layouts.reading import clusters, design, long, matched, propose

TESTS = Path(__file__).parents[1]


def answers(*contents, **choices):
    with pytest.raises(Question) as asked:
        design(*contents, **choices)
    return list(asked.value.answers.values())


@pytest.mark.parametrize(
    ("name", "labels", "correlation"),
    [
        ("ID", np.arange(1, 21), 0.8),
        ("PatientID", [f"P{i:02}" for i in range(20)], 0),
        ("participant", 1000 + 7 * np.arange(20), 0),
        ("country", [f"land {chr(65 + i)}" for i in range(20)], 0.9),
    ],
)
def test_an_id_in_both_groups_makes_pairs_in_any_order_of_rows(name, labels, correlation):
    rows = long(matched(20, correlation), **{name: labels}).sample(frac=1, random_state=0)
    selection, found, _ = propose(rows)
    assert (selection.columns, selection.group, found.subject) == (("mm",), "arm", name)
    assert name in found.notes[0]


def test_numbers_that_start_anew_in_each_group_are_asked_about_only_under_a_subjects_name():
    values, numbers = matched(20, 0), np.arange(1, 21)
    assert answers(long(values, mouse=numbers)) == [{"subject": "mouse"}, {"independent": True}]
    for name in ("replicate", "Plant", "row", "#"):
        assert design(long(values, **{name: numbers})) == DesignColumns()


@pytest.mark.parametrize("name", ["mouse", "Chick", "tank_id"])
def test_an_id_that_repeats_within_the_groups_makes_clusters(name):
    rows = clusters().rename(columns={"unit": name}).sample(frac=1, random_state=0)
    selection, found, _ = propose(rows)
    assert (selection.columns, selection.group, found.subject) == (("mm",), "arm", name)


def test_numbered_clusters_are_taken_for_neither_the_values_nor_the_groups():
    rows = clusters(count=16).assign(mm=lambda rows: rows["mm"].round().astype(int))
    rows = pd.DataFrame({"Pen": rows["unit"], "kg": rows["mm"], "Feed": (rows["unit"] + 3) // 4})
    selection, found, groups = propose(rows.iloc[3:])
    assert (selection.columns, selection.group, found.subject) == (("kg",), "Feed", "Pen")
    assert len(groups.samples) == 4


def test_a_few_clusters_without_a_telling_name_are_asked_about():
    assert answers(clusters(count=4)) == [{"subject": "unit"}, {"independent": True}]


def test_clusters_that_are_numbered_anew_can_be_kept_apart():
    rows = clusters().assign(mouse=lambda rows: (rows.pop("unit") - 1) % 6 + 1)
    assert {"subject": "mouse", "independent": True} in answers(rows)
    files = [part.drop(columns="arm") for _, part in rows.groupby("arm")]
    groups, pair = (
        propose(*data, subject="mouse", independent=True)[2] for data in ([rows], files)
    )
    for x, y in (groups.samples, (pair.x, pair.y)):
        first, second = (set(sample.identity.roles["subject"]) for sample in (x, y))
        assert (len(first), len(second), first & second) == (6, 6, set())


@pytest.mark.parametrize("names", [("before", "after"), ("BP_pre", "BP_post")])
def test_before_and_after_are_pairs_whatever_else_is_in_the_table(names):
    columns = dict(zip(names, matched(12, 0), strict=True))
    rows = {"age": matched(12, 0, seed=1)[0], "sex": list("fm") * 6} | columns
    selection, found, _ = propose(rows)
    assert (selection.columns, found.paired) == (names, True)


@pytest.mark.parametrize("samples", [2, 4])
def test_columns_that_go_together_are_pairs_unless_each_was_sorted(samples):
    values = matched(30, 0.8, samples=samples)
    assert design(dict(zip("abcd", values, strict=False))).paired
    found = design(dict(zip(["before", "after", "c", "d"], np.sort(values), strict=False)))
    assert not found.paired
    assert "each sorted" in found.notes[0]


def test_pairs_keep_their_rows_past_a_gap():
    before, after = matched(12, 0.9)
    before[3] = after[7] = np.nan
    pair = propose({"before": before, "after": after})[2]
    for sample, values in ((pair.x, before), (pair.y, after)):
        assert (values[sample.identity.roles["subject"] - 1] == sample.values).all()


def test_a_slight_or_a_mirrored_relation_between_rows_is_asked_about():
    x = np.arange(12.0)[[3, 9, 0, 6, 11, 1, 8, 4, 10, 2, 7, 5]] + 0.5
    slight = np.array([5, 7, 2, 3, 9, 0, 11, 1, 8, 4, 10, 6]) + 0.25  # a rank correlation of 0.79
    for y in (slight, 20 - x):
        assert answers({"u": x, "v": y}) == [{"paired": True}, {"independent": True}]


def test_a_hint_of_pairs_gets_a_note_and_no_question():
    rows = {
        "u": [3.5, 9, 0, 6, 11, 1, 8, 4, 10, 2, 7, 5],
        "v": [5.5, 3, 2, 7, 9, 0, 11, 1, 8, 6, 10, 4],
    }
    found = design(rows)  # a rank correlation of 0.66, which is p = 0.01
    assert not found.paired
    assert "say that they are pairs" in found.notes[0]


def test_two_files_are_matched_by_id_or_by_row():
    x, y = matched(25, 0.8)
    ids = np.arange(101, 126)
    later = pd.DataFrame({"ID": [*map(str, ids[:-1]), "125b"], "kg": y}).iloc[::-1]
    pair = propose({"id": ids, "kg": x}, later)[2]
    assert len(set(pair.x.identity.roles["subject"]) & set(pair.y.identity.roles["subject"])) == 24
    assert design({"kg": x}, {"kg": y}).paired
    x, y = matched(25, 0)
    assert design({"id": ids - 100, "kg": x}, {"id": ids - 100, "kg": y}) == DesignColumns()


def test_a_row_without_a_subject_stands_alone_and_is_counted():
    rows = long(matched(8, 0.5), patient=[*"ABCDEF", None, None])
    groups = propose(rows)[2]
    assert len({*np.concatenate([one.identity.roles["subject"] for one in groups.samples])}) == 10
    assert "missing in 4 rows" in groups.notes[-1]


def test_sites_are_asked_about_only_if_they_differ_and_blocks_are_used():
    site, values = np.repeat(["x", "y"], 20), matched(40, 0)
    assert design(long(values, site=site)) == DesignColumns()
    rows = long(values + 20 * (site == "x"), site=site)
    assert answers(rows) == [{"strata": "site"}, {"strata": False}]
    assert propose(rows, strata="site")[0].group == "arm"
    assert design(long(values, block=site)).strata == "block"


def test_the_users_word_wins():
    rows = long(matched(20, 0.9), patient=np.arange(20))
    assert design(rows, independent=True) == DesignColumns()
    groups = propose(long(matched(5, 0)).sort_values("mm"), paired=True)[2]
    assert [one.identity.roles["subject"].tolist() for one in groups.samples] == [
        [1, 2, 3, 4, 5]
    ] * 2
    with pytest.raises(InputError, match="20 and 19 rows"):
        design(rows.iloc[:-1], paired=True)
    with pytest.raises(InputError, match="chosen twice"):
        design(rows, subject="patient", strata="patient")


def independent_file(rng):
    n = int(rng.choice([6, 12, 40, 150]))
    draw = rng.choice(
        [
            lambda: rng.normal(50, 10, n).round(1),
            lambda: rng.integers(1, 6, n),
            lambda: rng.poisson(30, n),
            lambda: (rng.lognormal(3, 1, n) * (rng.random(n) < 0.7)).round(2),
        ]
    )
    if rng.random() < 0.5:
        return {"id": np.arange(1, n + 1), "control": draw(), "treated": draw()}
    covariates = {"age": rng.integers(20, 70, 2 * n), "town": rng.choice(list("pqrs"), 2 * n)}
    return long([draw(), draw()], replicate=np.arange(1, n + 1)).assign(**covariates)


def test_independent_files_seldom_get_a_question_or_a_design():
    rng, bothered = np.random.default_rng(0), 0
    for _ in range(150):
        try:
            found = design(independent_file(rng))
        except Question:
            bothered += 1
        else:
            bothered += bool(found.subject or found.strata or found.paired)
    assert bothered <= 4  # under 1% of them are expected


@pytest.mark.parametrize(
    "path",
    [*(TESTS / "io" / "files").glob("*.csv"), TESTS / "released" / "0.1.0" / "trial.csv"],
    ids=lambda path: path.name,
)
def test_the_sample_files_are_plain(path):
    table = io.load_table(path)
    assert propose_design([table], propose_columns(table)) == DesignColumns()


@pytest.mark.parametrize(
    ("subject", "labels", "group", "occasions"),
    [
        ("country", [f"land {i}" for i in range(20)], "year", (2019, 2020)),
        ("patient", [f"P{i}" for i in range(20)], "date", ("2024-01-15", "2024-06-15")),
        ("Vp", np.arange(1, 21), "cond", ("x", "y")),
        ("Tree", 300 + 2 * np.arange(20), "weeks", (3, 5, 10)),
    ],
)
def test_subjects_are_told_from_their_occasions(subject, labels, group, occasions):
    values = matched(20, 0.9, samples=len(occasions)).T.ravel()
    rows = {subject: np.repeat(labels, len(occasions)), group: np.tile(occasions, 20), "y": values}
    selection, found, _ = propose(rows)
    assert (selection.columns, selection.group, found.subject) == (("y",), group, subject)


def test_numbered_clusters_of_unequal_sizes_are_found_in_shuffled_rows():
    rows = clusters(size=40).sample(frac=0.6, random_state=0)
    selection, found, _ = propose(rows.assign(treated=(rows.pop("arm") == "b").astype(int)))
    assert (selection.columns, selection.group, found.subject) == (("mm",), "treated", "unit")


def test_outcomes_in_words_are_found_beside_an_id():
    frame = {"id": range(40), "arm": ["a", "b"] * 20, "end": ["died"] * 15 + ["survived"] * 25}
    selection = propose(frame)[0]
    assert (selection.columns, selection.group) == (("end",), "arm")


def test_what_no_design_can_put_right_is_pointed_out():
    frame = long(matched(20, 0))
    assert "all from one “cage”" in design(frame.assign(cage=np.repeat([1, 2], 20))).notes[-1]
    visits = frame.assign(patient=np.arange(20).repeat(2), time=["pre", "post"] * 20)
    assert "pools “pre” and “post”" in design(visits).notes[-1]
