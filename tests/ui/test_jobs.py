import threading

import pytest
from streamlit.testing.v1 import AppTest

from divcore.parallel.background import Background


def one_page():
    import streamlit as st

    from divcore.ui import jobs

    slot, work = st.session_state["page"]
    job = jobs.watch(slot, work, wait=0)
    st.text(job.state)
    job.button()


@pytest.fixture
def gate():
    event = threading.Event()
    yield event
    event.set()


def counting(gate, closed=None):
    def steps(latest):
        try:
            for step in range(latest + 1, 4):
                gate.wait()
                yield step
        finally:
            if closed:
                closed.set()

    return Background(steps, 0, lease=600)


@pytest.fixture
def visit():
    app = AppTest.from_function(one_page, default_timeout=60)

    def open_page(slot, work):
        app.session_state["page"] = slot, work
        return app.run()

    return open_page


def test_a_stopped_screening_stays_stopped_after_a_look_at_a_study(visit, gate):
    screening = counting(gate)
    visit("ims", screening).button[0].click().run()
    visit("study", counting(gate))
    app = visit("ims", screening)
    assert (app.text[0].value, app.button[0].label) == ("stopped", "Go on")
    assert app.button[0].click().run().text[0].value == "running"


@pytest.mark.parametrize(("slot", "reached"), [("study", 3), ("ims", 1)])
def test_only_another_screening_ends_a_screening(visit, gate, slot, reached):
    closed = threading.Event()
    screening = counting(gate, closed)
    visit("ims", screening)
    visit(slot, counting(gate))
    gate.set()
    assert closed.wait(30)
    assert screening.latest == reached


def test_stop_just_after_the_end_leaves_the_work_finished(visit, gate):
    work = counting(gate)
    app = visit("study", work)
    gate.set()
    work.watch("test", wait=30)
    assert app.button[0].click().run().text[0].value == "finished"
