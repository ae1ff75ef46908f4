import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from divcore.parallel.background import Background
from divcore.ui import ims_controls
from tests.ui.test_compare_page import APP


def sidebar_alone():
    import streamlit as st

    from divcore.ui.ims_controls import sidebar

    st.session_state["request"] = sidebar()[0]


@pytest.fixture
def app():
    return AppTest.from_function(sidebar_alone, default_timeout=60).run()


def test_a_crop_survives_a_change_of_unit_and_can_be_undone(app):
    assert app.session_state["request"].settings.drift is None
    app.slider[0].set_value((0.4, 0.8)).run()
    cropped = app.session_state["request"]
    assert cropped.settings.drift == pytest.approx((13.9, 27.8), abs=0.01)

    app.segmented_control(key="axis").set_value("ms").run()
    assert app.slider[0].value == pytest.approx((13.9, 27.8), abs=0.11)
    assert app.session_state["request"].key == cropped.key

    app.button[0].click().run()
    assert app.session_state["request"].settings.drift is None


def test_a_long_run_is_thinned_until_all_of_it_is_asked_for(app, monkeypatch):
    monkeypatch.setattr(ims_controls, "_SLICES_AT_FIRST", 25)
    assert app.run().session_state["request"].settings.every == 3
    next(toggle for toggle in app.toggle if "Screen all 60" in toggle.label).set_value(True).run()
    assert app.session_state["request"].settings.every == 1


def test_a_study_does_not_take_the_place_of_the_screening(monkeypatch):
    monkeypatch.setattr(Background, "watch", lambda *_: None)
    app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=60)
    app.session_state["routed"] = True
    app.query_params.update(shuffles="99")
    app.switch_page("pages/ims.py").run().button(key="stop").click().run()
    app.switch_page("pages/power.py").run()
    assert "Go on" in [button.label for button in app.switch_page("pages/ims.py").run().button]


def test_the_peak_matrix_keeps_each_groups_measurements_together():
    def rows(app):
        figure = json.loads(app.get("plotly_chart")[0].proto.spec)
        return [texts[0].split(": ") for texts in figure["data"][0]["text"]]

    app = AppTest.from_file(str(APP), default_timeout=60)
    app.query_params["view"] = "Several files"
    before = rows(app.switch_page("pages/ims.py").run())
    after = rows(app.text_input[0].set_value("patient").run())
    assert [group for group, _ in after] == ["control"] * 5 + ["patient"] * 7
    assert after[5][1] == before[0][1]
