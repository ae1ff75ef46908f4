"""A stream of results that advances in a thread for as long as somebody is watching it."""

import threading
import time
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from typing import Generic, TypeVar

from divcore.errors import InputError

Step = TypeVar("Step")

LEASE_SECONDS = 5.0


class Background(Generic[Step]):
    """``steps(latest)`` gives the steps that follow ``latest``.

    A closed browser tab says no goodbye, so a watcher counts only until its lease runs out. When
    none is left the work stops, and the next watcher takes it up where it was. ``share`` says
    how much of the work a step has behind it, from 0 to 1.
    """

    def __init__(
        self,
        steps: Callable[[Step], Generator[Step, None, None]],
        latest: Step,
        *,
        lease: float = LEASE_SECONDS,
        share: Callable[[Step], float] = lambda _: 0.0,
    ) -> None:
        self.latest, self.finished = latest, False
        self._steps, self._lease, self._share = steps, lease, share
        self._first: tuple[float, float] | None = None
        self._leases: dict[Hashable, float] = {}
        self._thread: threading.Thread | None = None
        self._error: Exception | None = None
        self._lock = threading.Lock()

    def watch(self, watcher: Hashable, wait: float = 0.0) -> None:
        """Take or renew a lease, and wait so many seconds for the end. Raises the work's error."""
        with self._lock:
            if self.finished:
                return
            self._leases[watcher] = time.monotonic() + self._lease
            if not (self._thread or self._error):
                self._thread = threading.Thread(target=self._advance, daemon=True)
                self._thread.start()
            thread = self._thread
        if thread:
            thread.join(wait)
        with self._lock:
            error = self._error
            # Bad input would only fail again, but a lost worker deserves another try.
            self._error = error if isinstance(error, InputError) else None
        if error:
            raise error

    @property
    def seconds_left(self) -> float | None:
        """At the pace since the first step, which had to wait for workers; None if unknown."""
        done, (start, done_then) = self._share(self.latest), self._first or (0, 1)
        if done <= done_then:
            return None
        return (time.monotonic() - start) / (done - done_then) * (1 - done)

    def leave(self, watcher: Hashable) -> None:
        """Give up a lease. Other watchers are not affected."""
        with self._lock:
            self._leases.pop(watcher, None)

    def _advance(self) -> None:
        self._first = None
        try:
            with closing(self._steps(self.latest)) as steps:
                for self.latest in steps:
                    self._first = self._first or (time.monotonic(), self._share(self.latest))
                    if not self._watched():
                        return
            self.finished = True
        except Exception as error:
            self._error = error
        finally:
            with self._lock:
                self._thread = None

    def _watched(self) -> bool:
        with self._lock:
            now = time.monotonic()
            self._leases = {name: end for name, end in self._leases.items() if end > now}
            return bool(self._leases)
