from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from divcore.pairs import logarithms, pair_of
from divcore.report.snippet import call
from divcore.ui import navigation

PAGE = Path(__file__).parents[2] / "pages" / "power.py"
PLANNING = {"question": "How many observations do I need?", "plan": "Compare page"}


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(navigation, "open_page", lambda: None)
    return AppTest.from_file(PAGE, default_timeout=60)


def finished(app):
    """The work behind the page, and the page's answer once that is done."""
    work = app.run().session_state["job.study"].work
    while not work.finished:
        work.watch("test", 1)
    return work, " ".join(element.value for element in [*app.run().subheader, *app.markdown])


def pair(x, y):
    return call(pair_of, tuple(x), tuple(y), ("a", "b"), "value")


def test_another_alpha_reads_the_same_simulation(app):
    app.query_params.update(power_repetitions="10")
    work, before = finished(app)
    app.number_input(key="study_alpha").set_value(0.3)
    again, after = finished(app)
    assert again is work
    assert after != before


def test_the_logarithms_of_a_pilot_are_planned_anew(app):
    raw = pair(*np.random.default_rng(3).lognormal([[0], [3]], 2, (2, 40)).tolist())
    app.query_params.update(PLANNING, test="Welch's t", plan_repetitions="20")
    answers = []
    for pilot in (raw, call(logarithms, raw)):
        app.session_state["source.current"] = pilot
        answers.append(finished(app)[0].latest.needed[0])
    assert answers[0] > answers[1]


def test_an_invalid_pilot_points_to_the_compare_page(app):
    app.query_params.update(PLANNING)
    app.session_state["source.current"] = call(logarithms, pair([-1, 2, 3], [4, 5, 6]))
    assert "Compare page" in app.run().error[0].value
    assert not app.exception


def test_a_pilots_unreadable_cells_are_reported(app):
    app.query_params.update(PLANNING, plan="Upload", test="Welch's t", plan_repetitions="10")
    rows = "".join(f"{i * 7 % 40},{'broken' if i == 7 else i * 9 % 40 + 15}\n" for i in range(40))
    app.run().file_uploader[0].upload("pilot.csv", f"old,new\n{rows}".encode())
    assert any("broken" in note.value for note in app.run().caption)


def test_pairs_are_planned_with_their_own_tests_and_correlation(app):
    app.query_params.update(PLANNING, plan="Scenario", scenario="Pairs: shift")
    app.query_params.update(paired_test="Paired t", pair_correlation="0.5", plan_repetitions="20")
    work, answer = finished(app)
    assert work.latest.source.subjects.correlation == 0.5
    assert " pairs." in answer
    assert "Welch's t" not in app.selectbox(key="paired_test").options
