"""Work that a session keeps between reruns. It is bounded, private, and goes with the session."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from divcore.errors import InputError
from divcore.options import Progress
from divcore.report.snippet import Call

T = TypeVar("T")

_QUIET_SECONDS = 0.7


def remember(slot: str, key: Hashable, compute: Callable[[], T], *, keep: int = 1) -> T:
    """The result for ``key``, computed only if it is not among the slot's latest ``keep``."""
    kept: dict[Hashable, T] = st.session_state.setdefault(f"memory.{slot}", {})
    if key not in kept and len(kept) >= keep:
        del kept[next(iter(kept))]
    kept[key] = kept.pop(key) if key in kept else compute()
    return kept[key]


@dataclass
class _Outcome:
    lock: threading.Lock = field(default_factory=threading.Lock)
    done: bool = False
    value: Any = None
    error: InputError | None = None


def run(call: Call[T]) -> T:
    """Run a call, keeping each function's latest three outcomes: an upload is read only once.

    A click starts a new run of the page while the old one is still reading. The new one then
    waits for that reading. Bad input is remembered too, since it would only fail again.
    """
    outcome = remember(call.function.__name__, call, _Outcome, keep=3)
    with outcome.lock:
        if not outcome.done:
            try:
                outcome.value = call.run(run)
            except InputError as error:
                outcome.error = error
            outcome.done = True
    if outcome.error:
        raise outcome.error.with_traceback(None)
    return outcome.value  # type: ignore[no-any-return]


def remember_long(
    slot: str, key: Hashable, label: str, compute: Callable[[Progress], T], *, keep: int = 1
) -> T:
    """``remember``, with a progress bar and a Stop button if the work turns out to be slow."""
    stopped = f"stopped.{slot}"
    if st.session_state.get(stopped) == key:
        st.info("Stopped. Change a setting, or start again.")
        st.button("Start again", on_click=st.session_state.pop, args=(stopped,))
        st.stop()
    place, due = st.empty(), time.monotonic() + _QUIET_SECONDS
    bar: Any = None

    def progress(done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        due = time.monotonic() + 0.2
        if bar is None:
            row = place.container(horizontal=True, vertical_alignment="bottom")
            bar = row.progress(0.0)
            row.button("Stop", on_click=st.session_state.update, args=({stopped: key},))
        bar.progress(done / total, f"{label}: {done:,} of {total:,}")

    result = remember(slot, key, lambda: compute(progress), keep=keep)
    if bar is not None:
        place.empty()
    return result
