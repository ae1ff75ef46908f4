import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import streamlit as st

from divcore.errors import InputError
from divcore.report.snippet import call
from divcore.ui.memory import run


@pytest.fixture(autouse=True)
def _session(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})


def test_a_run_that_starts_during_a_read_waits_for_it():
    started, release, reads = threading.Event(), threading.Event(), []

    def read():
        reads.append(1)
        started.set()
        release.wait()
        return "table"

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(run, call(read))
        started.wait()
        second = pool.submit(run, call(read))
        with pytest.raises(TimeoutError):
            second.result(0.2)
        release.set()
    assert (first.result(), second.result(), reads) == ("table", "table", [1])


def test_a_bad_file_is_read_once():
    reads = []

    def read():
        reads.append(1)
        raise InputError("Bad.")

    for _ in range(2):
        with pytest.raises(InputError, match="Bad"):
            run(call(read))
    assert reads == [1]
