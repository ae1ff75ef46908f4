"""A study on the page: partial results as they arrive, a progress bar, Stop, and the CSV."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

import streamlit as st

from divcore.parallel.background import Background
from divcore.report.studies import StudyExport
from divcore.studies.accuracy import Accuracy
from divcore.studies.engine import Outcomes, Study
from divcore.studies.power import Power, invalid_tests
from divcore.ui import jobs
from divcore.ui.display import show_notes, show_verdict
from divcore.ui.downloads import show_downloads
from divcore.ui.memory import remember

Shown = TypeVar("Shown", bound=Power | Accuracy)
Steps = Callable[[Outcomes | None], Generator[Shown, None, None]]


def study_job(study: Study, workers: int | None = None) -> jobs.Job[Outcomes | None]:
    """A study of simulated data. Sessions share only its outcomes, so a new summary is free."""

    def steps(start: Outcomes | None) -> Generator[Outcomes | None, None, None]:
        # Every summary needs this check, whose simulation is cached. Here it holds up no page.
        invalid_tests(study)
        yield from study.stream(workers=workers, start=start)

    return jobs.watch("study", jobs.shared(repr(study), lambda: Background(steps, None)))


def show_study(
    study: Study, summarise: Callable[[Outcomes], Shown], draw: Callable[[Shown], None], name: str
) -> None:
    """Run a study, and show its summary as it grows."""
    job = study_job(study)
    job.follow(lambda at: _show(summarise(at) if at and at.done else None, job, draw, name))


def show_steps(
    key: str, steps: Steps[Shown], draw: Callable[[Shown], None], name: str, *, own: bool = False
) -> None:
    """Show each step until the last. Sessions share a ``key``'s work, unless it is ``own``."""

    def start() -> Background[Any]:
        return Background(lambda latest: steps(latest.outcomes if latest else None), None)

    job = jobs.watch("study", remember("study", key, start) if own else jobs.shared(key, start))
    job.follow(lambda step: _show(step, job, draw, name))


def _show(step: Any, job: jobs.Job[Any], draw: Callable[[Any], None], name: str) -> None:
    waiting = "Simulating the first samples." if job.state == "running" else "No results yet."
    show_verdict(step.sentences() if step else [waiting])
    with st.container(
        horizontal=True, vertical_alignment="center", height=44, border=False, key="status"
    ):
        _show_status(step, job.state)
        job.button()
    if step:
        show_notes(note for note in step.notes if note not in step.outcomes.notes)
        draw(step)
        if job.state != "running":
            show_downloads(StudyExport(step, name).files())


def _show_status(step: Any, state: str) -> None:
    if state == "finished":
        most = max(case.repetitions for case in step.outcomes.study.cases)
        st.caption(f"Finished: {most:,} simulated pairs of samples for each result.")
    elif state == "stopped":
        st.caption(f"Stopped after {step.outcomes.done if step else 0:,} pairs of samples.")
    elif step is None or getattr(step, "scouting", False):
        st.progress(0.0, "Trying larger and larger samples" if step else "Starting")
    else:
        done, total = step.outcomes.done, step.outcomes.total
        st.progress(done / total, f"Pairs of samples: {done:,} of {total:,}")
