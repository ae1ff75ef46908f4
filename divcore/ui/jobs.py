"""Background work on a page: one job at a time for each session, which can stop it and go on."""

import secrets
from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from divcore.parallel.background import Background, Step
from divcore.ui.display import input_errors

State = Literal["running", "stopped", "finished"]
_WATCHED, _STOPPED = "job.watched", "job.stopped"


@st.cache_resource(max_entries=100, show_spinner=False)
def shared(key: str, _start: Callable[[], Background[Any]]) -> Background[Any]:
    """A class that opens the same simulation pays for it once. No user's data may go here."""
    return _start()


def watch(work: Background[Step], wait: float = 0.3) -> tuple[Step, State]:
    """Keep the work going, in place of the session's last, and say where it stands."""
    if (earlier := st.session_state.get(_WATCHED)) is not work:
        if earlier:
            earlier.leave(_watcher())
        st.session_state.pop(_STOPPED, None)
        st.session_state[_WATCHED] = work
    if _STOPPED in st.session_state:
        work.leave(_watcher())
        return st.session_state[_STOPPED], "stopped"
    work.watch(_watcher(), wait)
    state: State = "finished" if work.finished else "running"
    return work.latest, state


def follow(
    work: Background[Step], state: State, show: Callable[[Step], None], seconds: float = 1.0
) -> None:
    """Show the latest step, again and again while the work runs. Its end reruns the page."""

    def view() -> None:
        with input_errors():
            nearly_done = (work.seconds_left or seconds) < seconds
            step, now = watch(work, seconds if nearly_done else 0)
            # Only a run of the whole page starts or ends the timer.
            if now != state:
                st.rerun()
            show(step)

    st.fragment(view, run_every=seconds if state == "running" else None)()


def stop_button() -> None:
    """Other sessions may carry the work on, so this one keeps the step that it stopped at."""

    def stop() -> None:
        st.session_state[_STOPPED] = st.session_state[_WATCHED].latest

    st.button("Stop", key="stop", on_click=stop)


def go_on_button() -> None:
    st.button("Go on", on_click=st.session_state.pop, args=(_STOPPED, None))


def _watcher() -> str:
    return str(st.session_state.setdefault("job.watcher", secrets.token_hex(8)))
