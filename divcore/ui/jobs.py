"""Background work on a page. Each session can stop it and go on, without affecting the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal

import streamlit as st

from divcore.parallel.background import Background, Step
from divcore.ui.display import input_errors


@dataclass(eq=False)
class Job(Generic[Step]):
    """One session's view of some work. Once stopped, it keeps its ``step`` while others go on."""

    work: Background[Step]
    step: Step
    state: Literal["running", "stopped", "finished"] = "running"

    def refresh(self, wait: float = 0.0) -> None:
        """Keep the work going, and wait so many seconds for its end."""
        if self.state == "running":
            self.work.watch(self, wait)
            self.state = "finished" if self.work.finished else "running"
            self.step = self.work.latest

    def follow(self, show: Callable[[Step], None], seconds: float = 1.0) -> None:
        """Show the latest step, again and again while the work runs. Its end reruns the page."""
        state = self.state

        def view() -> None:
            with input_errors():
                nearly_done = (self.work.seconds_left or seconds) < seconds
                self.refresh(seconds if nearly_done else 0)
                # Only a run of the whole page starts or ends the timer.
                if self.state != state:
                    st.rerun()
                show(self.step)

        st.fragment(view, run_every=seconds if state == "running" else None)()

    def button(self) -> None:
        """Stop or Go on, whichever applies."""
        if self.state == "running":
            st.button("Stop", key="stop", on_click=self._stop)
        elif self.state == "stopped":
            st.button("Go on", on_click=setattr, args=(self, "state", "running"))

    def _stop(self) -> None:
        if not self.work.finished:
            self.work.leave(self)
            self.step, self.state = self.work.latest, "stopped"


@st.cache_resource(max_entries=100, show_spinner=False)
def shared(key: str, _start: Callable[[], Background[Any]]) -> Background[Any]:
    """A class that opens the same simulation pays for it once. No user's data may go here."""
    return _start()


def watch(slot: str, work: Background[Step], wait: float = 0.3) -> Job[Step]:
    """The session's job for this work. It takes the place of the last one in the slot."""
    job: Job[Step] | None = st.session_state.get(f"job.{slot}")
    if job is None or job.work is not work:
        if job:
            job.work.leave(job)
        job = st.session_state[f"job.{slot}"] = Job(work, work.latest)
    job.refresh(wait)
    return job
