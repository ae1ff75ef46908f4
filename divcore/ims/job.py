"""A screening that runs in the background, for a page that stays usable meanwhile."""

import threading
import time
import weakref
from collections.abc import Generator
from contextlib import closing

from divcore.ims.result import Screening


class Job:
    """Steps through a screening in a thread. It ends early if stopped, or if nobody holds it.

    The first step runs here, so that bad input raises at once.
    """

    def __init__(self, steps: Generator[Screening, None, None]) -> None:
        self.latest = next(steps)
        self.stopped = False
        self.error: Exception | None = None
        self._first: tuple[float, int] | None = None
        self._thread = threading.Thread(target=_work, args=(weakref.ref(self), steps), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        """Whether more is to come. An error in the work is raised here."""
        if self.error:
            raise self.error
        return not (self.stopped or self.latest.finished)

    @property
    def seconds_left(self) -> float | None:
        """Until the last fit, at the pace since the first ones, which had to wait for workers."""
        done = len(self.latest.checks)
        if self._first is None or done <= self._first[1]:
            return None
        start, done_then = self._first
        return (time.monotonic() - start) / (done - done_then) * (self.latest.total - done)

    def record(self, step: Screening) -> None:
        self._first = self._first or (time.monotonic(), len(step.checks))
        self.latest = step

    def stop(self) -> None:
        self.stopped = not self.latest.finished

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)


def _work(owner: "weakref.ref[Job]", steps: Generator[Screening, None, None]) -> None:
    try:
        with closing(steps):
            for step in steps:
                if (job := owner()) is None or job.stopped:
                    return
                job.record(step)
                del job
    except Exception as error:
        if job := owner():
            job.error = error
