"""Designs and several groups on the Compare page."""

import runpy

import numpy as np
import pandas as pd
import pytest

from divcore.ui import downloads
from tests.layouts.reading import clusters, long, matched
from tests.ui.test_compare_page import menu, paste, start, verdict

ANEW = clusters().assign(mouse=lambda rows: (rows.pop("unit") - 1) % 6 + 1)
BUCKETS = "age,a,b,c\n<10,30,4,9\n10-20,5,60,9\n20+,9,1,40\n"


def text(rows):
    return pd.DataFrame(rows).to_csv(index=False, sep="\t")


def click(app, label):
    return next(button for button in app.button if label in button.label).click().run()


def test_pasted_pairs_are_used_and_one_control_overrules_them():
    x, y = matched(15, 0.9)
    for app in (paste(text({"u": x, "v": y})), paste(*(" ".join(map(str, v)) for v in (x, y)))):
        assert "15 pairs" in verdict(app)
        assert any("row by row" in caption.value for caption in app.caption)
        assert "pairs" not in verdict(menu(app, "Subjects").select_index(1).run())


@pytest.mark.parametrize(
    ("answer", "said"),
    [("one subject", "6 pairs"), ("of its own", "12 subjects"), ("within each", "6 strata")],
)
def test_a_question_stands_in_place_of_the_verdict_until_it_is_answered(answer, said):
    app = paste(text(ANEW))
    assert [heading.value for heading in app.subheader] == ["One question before the answer"]
    assert said in verdict(click(app, answer))


def test_either_answer_about_counts_leads_to_a_verdict():
    table = "x,g,n\n1,a,5\n2,a,90\n3,a,2\n1,b,70\n2,b,1\n3,b,12\n"
    assert "p = 0.001" in verdict(click(paste(table), "They count"))
    assert "“a” and “b”" in verdict(click(paste(table), "not counts"))


def test_a_pair_of_several_groups_opens_and_closes():
    app = start(data="Example", example="Several groups: six fertilisers", shuffles="99")
    assert "6 groups" in verdict(app)
    verdict(menu(app, "Reference group").set_value("Lime").run())
    assert app.dataframe[0].value["Against"].tolist() == ["Lime"] * 5
    assert "“Mixed” and “Water”" in verdict(menu(app, "First group").set_value("Mixed").run())
    assert "6 groups" in verdict(click(app, "All 6 groups"))


def test_a_pair_keeps_the_design_of_all_the_groups():
    app = paste(text(dict(zip("abcdef", matched(8, 0.8, samples=6), strict=True))))
    assert "8 subjects" in verdict(app)
    assert "8 pairs" in verdict(menu(app, "First group").set_value("c").run())


def test_an_examples_design_can_be_ignored():
    app = start(data="Example", example="Clusters: cells of 16 mice", shuffles="99")
    assert "16 subjects" in verdict(app)
    assert "subjects" not in verdict(app.toggle(key="ignore_design").set_value(True).run())


@pytest.mark.parametrize(
    ("pasted", "answer", "carried"),
    [
        (text(ANEW), "of its own", "subject='mouse', within='arm'"),
        (text(long(matched(8, 0.5, samples=3), id=np.arange(8) * 7)), None, "subject='id'"),
        (BUCKETS, None, "stack_counts("),
    ],
    ids=["clusters", "matched groups", "buckets"],
)
def test_the_script_carries_the_design(pasted, answer, carried, monkeypatch, tmp_path, capsys):
    files = {}
    monkeypatch.setattr(downloads, "show_downloads", files.update)
    app = click(paste(pasted), answer) if answer else paste(pasted)
    (script := tmp_path / "script.py").write_text(
        next(file.content() for file in files.values() if file.label == "Python"), encoding="utf-8"
    )
    assert carried in script.read_text(encoding="utf-8")
    result = runpy.run_path(str(script))["result"]
    assert result.verdict() in verdict(app)
    assert result.design.sentence() in capsys.readouterr().out


def test_counts_with_a_row_for_each_group_lead_to_a_verdict():
    app = click(paste("arm,yes,no\ndrug,60,40\nplacebo,15,85\n"), "They count")
    assert "“drug” and “placebo” differ" in verdict(app)
