"""The end of a session: its uploads and results are freed once its tab has gone."""

import asyncio
import gc
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

# Streamlit can close a disconnected session only while it would still let the tab resume it.
_SHARE_OF_WAIT = 0.9


@dataclass
class _Countdown:
    """Closes a session some time after its latest disconnection, unless it is back by then."""

    context: ScriptRunContext
    timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        if self.timer:
            self.timer.cancel()
        seconds = _SHARE_OF_WAIT * st.get_option("server.disconnectedSessionTTL")
        # A disconnection is handled on the server's loop. Without one, the server is stopping.
        with suppress(RuntimeError):
            self.timer = asyncio.get_running_loop().call_later(seconds, self._close)

    def _close(self) -> None:
        server, session = runtime.get_instance(), self.context.session_id
        if server.is_active_session(session):
            return
        server.close_session(session)
        # Streamlit's main loop still refers to the last session that it served, so that one is
        # emptied. Widgets' callbacks and fragments hold data too.
        state = self.context.session_state._state
        state.clear()
        state._new_widget_state.widget_metadata.clear()
        self.context.fragment_storage.clear()
        gc.collect()


def free_after_disconnection() -> None:
    """Left alone, Streamlit drops an expired session only when another one disconnects."""
    if context := get_script_run_ctx():
        _until_disconnected(st.session_state.setdefault("countdown", _Countdown(context)))


@st.cache_resource(scope="session", on_release=_Countdown.start, show_spinner=False)
def _until_disconnected(_countdown: _Countdown) -> _Countdown:
    return _countdown
