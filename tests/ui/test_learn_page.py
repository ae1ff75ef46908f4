import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from divcore import DIVERGENCES
from divcore.lessons.shuffling import MOST_SHUFFLES
from divcore.lessons.syllabus import LESSONS
from divcore.ui import lesson_controls as controls

ROOT = Path(__file__).parents[2]
LINKS = re.findall(r"`/learn\?([^`]+)`", (ROOT / "docs/teaching.md").read_text("utf-8"))


def start(**query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60).switch_page("pages/learn.py")
    app.session_state["routed"] = True
    app.query_params.update(query)
    app.run()
    assert not app.exception
    assert not app.error
    return app


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_the_manual_links_to_every_lesson():
    assert {dict(parse_qsl(link))["lesson"] for link in LINKS} == set(LESSONS)


@pytest.mark.parametrize("link", LINKS)
def test_the_manuals_links_set_their_controls(link, monkeypatch):
    monkeypatch.setattr(controls, "show_simulation", lambda study, draw: None)
    query = dict(parse_qsl(link))
    app = start(**query)
    for key, wanted in query.items():
        value = app.session_state[key]
        shown = (DIVERGENCES[value].title or DIVERGENCES[value].label) if key == "f" else value
        assert shown == type(shown)(wanted) or shown.lower() == wanted.lower()


def test_each_formula_comes_from_the_registry():
    app = start()
    for name, divergence in DIVERGENCES.items():
        app.selectbox(key="f").set_value(name).run()
        assert any(divergence.formula in block.value for block in app.markdown)
        assert divergence.label in app.subheader[0].value


def test_shuffles_add_up_to_a_limit_and_are_made_once(monkeypatch):
    app = start(lesson="3 Shuffling", shuffled=str(MOST_SHUFFLES - 11))
    monkeypatch.setattr(controls, "shuffling", None)
    assert f"of {MOST_SHUFFLES - 1:,} shuffles" in press(app, "Shuffle 10").subheader[0].value
    assert f"of {MOST_SHUFFLES:,} shuffles" in press(app, "Shuffle 1000").subheader[0].value
    assert [button.label for button in app.button if not button.disabled] == ["Start again"]
    assert "Could chance alone" in press(app, "Start again").subheader[0].value


@pytest.mark.parametrize(
    "query",
    [
        {"lesson": "9"},
        {"mean": "nan", "sd": "0", "f": "none"},
        {"lesson": "2 Bandwidth", "width": "7", "values": "0", "draw": "-1"},
        {"lesson": "3 Shuffling", "shuffled": "999999", "truth": "x", "deal": "1.5"},
    ],
)
def test_a_damaged_link_still_opens_a_lesson(query):
    assert start(**query).subheader
