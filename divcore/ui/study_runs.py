"""A study on the page: partial results as they arrive, a progress bar, Stop, and the CSV."""

import secrets
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any, TypeVar

import streamlit as st

from divcore.errors import InputError
from divcore.report.data import csv_bytes
from divcore.studies.accuracy import Accuracy
from divcore.studies.background import Background
from divcore.studies.engine import Outcomes, Study
from divcore.studies.power import Power
from divcore.studies.sample_size import SampleSize
from divcore.ui.display import show_notes, show_verdict
from divcore.ui.downloads import show_downloads
from divcore.ui.memory import remember

Shown = TypeVar("Shown", Power, Accuracy, SampleSize)
Steps = Callable[[Outcomes | None], Generator[Shown, None, None]]

_REFRESH_SECONDS, _FIRST_WAIT_SECONDS = 1.0, 0.3
_WATCHED, _STOPPED = "study.watched", "study.stopped"


def show_study(
    study: Study, summarise: Callable[[Outcomes], Shown], draw: Callable[[Shown], None], name: str
) -> None:
    """Run a study of simulated data. ``name`` is its CSV's, and must tell summaries apart."""

    def steps(start: Outcomes | None) -> Generator[Shown, None, None]:
        with closing(study.stream(start=start)) as stream:
            yield from (summarise(outcomes) for outcomes in stream if outcomes.done)

    show_steps(f"{name} {study!r}", steps, draw, name)


def show_steps(
    key: str, steps: Steps[Shown], draw: Callable[[Shown], None], name: str, *, own: bool = False
) -> None:
    """Show each step until the last. Sessions share a ``key``'s work, unless it is ``own``."""

    def start() -> Background[Shown]:
        return Background(lambda latest: steps(latest.outcomes if latest else None))

    work = remember("study", key, start) if own else _shared(key, start)
    watcher = st.session_state.setdefault("study.watcher", secrets.token_hex(8))
    if (earlier := st.session_state.get(_WATCHED)) is not work:
        if earlier:
            earlier.leave(watcher)
        st.session_state.pop(_STOPPED, None)
        st.session_state[_WATCHED] = work
    if _STOPPED in st.session_state:
        work.leave(watcher)
        _show(st.session_state[_STOPPED], draw, name, _stopped_row)
        return
    work.watch(watcher, _FIRST_WAIT_SECONDS)
    if work.finished:
        _show(work.latest, draw, name, _finished_row)
    else:
        st.fragment(_live, run_every=_REFRESH_SECONDS)(work, watcher, draw)


@st.cache_resource(max_entries=32, show_spinner=False)
def _shared(key: str, _start: Callable[[], Background[Any]]) -> Background[Any]:
    """A class that opens the same simulation pays for it once."""
    return _start()


def _live(work: Background[Any], watcher: str, draw: Callable[[Any], None]) -> None:
    """Redrawn on a timer. A run of the whole page ends the timer, and shows how it ended."""
    with suppress(InputError):
        work.watch(watcher)
        if not (work.finished or _STOPPED in st.session_state):
            _show(work.latest, draw, None, _running_row)
            return
    st.rerun()


def _show(step: Any, draw: Callable[[Any], None], name: str | None, status: Any) -> None:
    show_verdict(step.sentences() if step else ["Simulating the first samples."])
    with st.container(
        horizontal=True, vertical_alignment="center", height=44, border=False, key="status"
    ):
        status(step)
    if step:
        show_notes(note for note in step.notes if note not in step.outcomes.notes)
        draw(step)
        if name:
            show_downloads({"CSV": (f"{name}.csv", lambda: csv_bytes(step.table))})


def _running_row(step: Any) -> None:
    if step is None or getattr(step, "scouting", False):
        st.progress(0.0, "Trying larger and larger samples" if step else "Starting")
    else:
        done, total = step.outcomes.done, step.outcomes.total
        st.progress(done / total, f"Pairs of samples: {done:,} of {total:,}")
    st.button("Stop", key="stop", on_click=st.session_state.update, args=({_STOPPED: step},))


def _stopped_row(step: Any) -> None:
    st.caption(f"Stopped after {step.outcomes.done if step else 0:,} pairs of samples.")
    st.button("Go on", on_click=st.session_state.pop, args=(_STOPPED, None))


def _finished_row(step: Any) -> None:
    most = max(case.repetitions for case in step.outcomes.study.cases)
    st.caption(f"Finished: {most:,} simulated pairs of samples for each result.")
