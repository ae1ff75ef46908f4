"""A study on the page: partial results as they arrive, a progress bar, Stop, and the CSV."""

import secrets
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, Literal, TypeVar

import streamlit as st

from divcore.report.data import csv_bytes
from divcore.studies.accuracy import Accuracy
from divcore.studies.background import Background, Step
from divcore.studies.engine import Outcomes, Study
from divcore.studies.power import Power
from divcore.studies.sample_size import SampleSize
from divcore.ui.display import input_errors, show_notes, show_verdict
from divcore.ui.downloads import show_downloads
from divcore.ui.memory import remember

Shown = TypeVar("Shown", Power, Accuracy, SampleSize)
Steps = Callable[[Outcomes | None], Generator[Shown, None, None]]
State = Literal["running", "stopped", "finished"]

_FIRST_WAIT_SECONDS = 0.3
_WATCHED, _STOPPED = "study.watched", "study.stopped"


def show_study(
    study: Study, summarise: Callable[[Outcomes], Shown], draw: Callable[[Shown], None], name: str
) -> None:
    """Run a study of simulated data. Only its outcomes are shared, so a new summary is free."""

    def show(outcomes: Outcomes | None, state: State) -> None:
        _show(summarise(outcomes) if outcomes and outcomes.done else None, state, draw, name)

    follow(_shared(repr(study), lambda: Background(lambda at: study.stream(start=at))), show)


def show_steps(
    key: str, steps: Steps[Shown], draw: Callable[[Shown], None], name: str, *, own: bool = False
) -> None:
    """Show each step until the last. Sessions share a ``key``'s work, unless it is ``own``."""

    def start() -> Background[Shown]:
        return Background(lambda latest: steps(latest.outcomes if latest else None))

    work = remember("study", key, start) if own else _shared(key, start)
    follow(work, partial(_show, draw=draw, name=name))


def follow(
    work: Background[Step], show: Callable[[Step | None, State], None], seconds: float = 1.0
) -> None:
    """Keep the work going, in place of the session's last, and show it every so many seconds."""
    watcher = st.session_state.setdefault("study.watcher", secrets.token_hex(8))
    if (earlier := st.session_state.get(_WATCHED)) is not work:
        if earlier:
            earlier.leave(watcher)
        st.session_state.pop(_STOPPED, None)
        st.session_state[_WATCHED] = work
    if _STOPPED in st.session_state:
        work.leave(watcher)
    else:
        work.watch(watcher, _FIRST_WAIT_SECONDS)
    state = _state(work)

    def view() -> None:
        # Only a run of the whole page starts or ends the timer.
        if _state(work) != state:
            st.rerun()
        with input_errors():
            if state == "running":
                work.watch(watcher)
            show(st.session_state.get(_STOPPED, work.latest), state)

    st.fragment(view, run_every=seconds if state == "running" else None)()


def _state(work: Background[Any]) -> State:
    if _STOPPED in st.session_state:
        return "stopped"
    return "finished" if work.finished else "running"


@st.cache_resource(max_entries=32, show_spinner=False)
def _shared(key: str, _start: Callable[[], Background[Any]]) -> Background[Any]:
    """A class that opens the same simulation pays for it once."""
    return _start()


def _show(step: Any, state: State, draw: Callable[[Any], None], name: str) -> None:
    waiting = "Simulating the first samples." if state == "running" else "No results yet."
    show_verdict(step.sentences() if step else [waiting])
    with st.container(
        horizontal=True, vertical_alignment="center", height=44, border=False, key="status"
    ):
        {"running": _running_row, "stopped": _stopped_row, "finished": _finished_row}[state](step)
    if step:
        show_notes(note for note in step.notes if note not in step.outcomes.notes)
        draw(step)
        if state != "running":
            show_downloads({"CSV": (f"{name}.csv", lambda: csv_bytes(step.table))})


def _running_row(step: Any) -> None:
    if step is None or getattr(step, "scouting", False):
        st.progress(0.0, "Trying larger and larger samples" if step else "Starting")
    else:
        done, total = step.outcomes.done, step.outcomes.total
        st.progress(done / total, f"Pairs of samples: {done:,} of {total:,}")
    st.button("Stop", key="stop", on_click=_stop)


def _stop() -> None:
    """Other sessions may carry the work on, so this one keeps the step that it stopped at."""
    st.session_state[_STOPPED] = st.session_state[_WATCHED].latest


def _stopped_row(step: Any) -> None:
    st.caption(f"Stopped after {step.outcomes.done if step else 0:,} pairs of samples.")
    st.button("Go on", on_click=st.session_state.pop, args=(_STOPPED, None))


def _finished_row(step: Any) -> None:
    most = max(case.repetitions for case in step.outcomes.study.cases)
    st.caption(f"Finished: {most:,} simulated pairs of samples for each result.")
