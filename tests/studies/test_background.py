import threading

import pytest

from divcore import InputError
from divcore.studies import background
from divcore.studies.background import Background


def counting(gate, closed):
    def steps(latest):
        try:
            for step in range((latest or 0) + 1, 6):
                gate.wait()
                yield step
        finally:
            closed.release()

    return Background(steps)


@pytest.mark.parametrize(("leaving", "reached"), [("a", 5), ("ab", 1)])
def test_work_stops_only_when_the_last_watcher_leaves(leaving, reached):
    gate, closed = threading.Event(), threading.Semaphore(0)
    work = counting(gate, closed)
    work.watch("a")
    work.watch("b")
    for watcher in leaving:
        work.leave(watcher)
    gate.set()
    assert closed.acquire(timeout=30)
    assert work.latest == reached
    while not work.finished:
        work.watch("c", wait=1)
    assert work.latest == 5


def test_a_watcher_that_vanishes_stops_the_work(monkeypatch):
    monkeypatch.setattr(background, "LEASE_SECONDS", 0)
    gate = threading.Event()
    gate.set()
    work = counting(gate, threading.Semaphore(0))
    for expected in (1, 2):
        work.watch("a", wait=30)
        assert (work.latest, work.finished) == (expected, False)


def test_an_error_reaches_the_watcher():
    def steps(latest):
        yield 1
        raise InputError("bad")

    with pytest.raises(InputError, match="bad"):
        Background(steps).watch("a", wait=30)
