import threading
from types import SimpleNamespace

import pytest

from divcore import InputError
from divcore.parallel import background
from divcore.parallel.background import Background


def counting(gate, closed, **options):
    def steps(latest):
        try:
            for step in range(latest + 1, 6):
                gate.wait()
                yield step
        finally:
            closed.release()

    return Background(steps, 0, **options)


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


def test_a_watcher_that_vanishes_stops_the_work():
    gate = threading.Event()
    gate.set()
    work = counting(gate, threading.Semaphore(0), lease=0)
    for expected in (1, 2):
        work.watch("a", wait=30)
        assert (work.latest, work.finished) == (expected, False)


def test_an_error_reaches_the_watcher():
    def steps(latest):
        yield 1
        raise InputError("bad")

    with pytest.raises(InputError, match="bad"):
        Background(steps, 0).watch("a", wait=30)


def test_a_lost_worker_is_tried_again_for_the_next_watcher():
    failures = [RuntimeError("A worker was lost.")]

    def steps(latest):
        if failures:
            raise failures.pop()
        yield 1

    work = Background(steps, 0)
    with pytest.raises(RuntimeError):
        work.watch("a", wait=30)
    work.watch("b", wait=30)
    assert (work.latest, work.finished) == (1, True)


def test_the_time_left_follows_the_pace_after_the_first_step(monkeypatch):
    clock, left = [0.0], []
    monkeypatch.setattr(background, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def steps(latest):
        for clock[0], done in [(50.0, 4), (52.0, 8)]:
            yield done
            left.append(work.seconds_left)

    work = Background(steps, 0, lease=100, share=lambda done: done / 16)
    work.watch("a", wait=30)
    assert left == [None, 4.0]
