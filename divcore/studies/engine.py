"""The study engine: repeat each case, in blocks, and hand over the results as they arrive.

A repetition's seed comes from the study's seed, its setting and its number alone. So its result
does not depend on the workers, on the other cases, or on where the study was interrupted.
"""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from itertools import zip_longest
from operator import call
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.options import check_count
from divcore.parallel.workers import run_tasks
from divcore.studies.journal import Journal
from divcore.studies.measures import Measure
from divcore.studies.settings import Setting

MAX_REPETITIONS = 100_000
MAX_CASES = 1000
# Blocks are short, so that a stop takes effect soon and other people's studies get their turn.
_FIRST_BLOCK, _BLOCK, _BLOCK_EFFORT = 4, 20, 30
# Workers take a second or two to start, so a study begins in the caller's process.
_HEAD_START_SECONDS = 0.5

Output = str | PathLike[str] | None
# Runs some repetitions, and gives the number of their case and a row for each.
_Block = Callable[[], tuple[int, Floats]]


@dataclass(frozen=True)
class Case:
    """A measure, taken on fresh samples from a setting so many times."""

    setting: Setting
    measure: Measure
    repetitions: int

    def __post_init__(self) -> None:
        check_count(self.repetitions, "repetitions", MAX_REPETITIONS)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A study's results so far: for each case, an array with a row for each repetition.

    ``outdated`` says so if they are from a file that other versions of the methods wrote.
    """

    study: "Study"
    values: tuple[Floats, ...]
    outdated: str = ""

    def __iter__(self) -> Iterator[tuple[Case, Floats]]:
        """The cases that have begun, with their values."""
        pairs = zip(self.study.cases, self.values, strict=True)
        return ((case, values) for case, values in pairs if len(values))

    @property
    def done(self) -> int:
        return sum(map(len, self.values))

    @property
    def total(self) -> int:
        return sum(case.repetitions for case in self.study.cases)

    @property
    def finished(self) -> bool:
        return self.done == self.total

    @property
    def notes(self) -> tuple[str, ...]:
        """Warnings, if the study has not finished or is outdated."""
        partial = f"Only {self.done:,} of {self.total:,} repetitions are done."
        return tuple(filter(None, ["" if self.finished else partial, self.outdated]))

    def extended(self, index: int, rows: Floats) -> "Outcomes":
        """These outcomes with more repetitions of one case."""
        grown = np.concatenate([self.values[index], rows])
        return Outcomes(self.study, (*self.values[:index], grown, *self.values[index + 1 :]))


@dataclass(frozen=True)
class Study:
    """Cases and a seed: all that the results depend on.

    Examples
    --------
    >>> from divcore.studies.distributions import Distribution
    >>> from divcore.studies.measures import PValues
    >>> setting = Setting(Distribution(), Distribution(location=3), 20, 20)
    >>> Study((Case(setting, PValues(("ad",), 99), 3),)).run().values[0].ravel()
    array([0.01, 0.01, 0.01])
    """

    cases: tuple[Case, ...]
    seed: int = 0

    def __post_init__(self) -> None:
        check_count(self.seed, "The seed", 2**63 - 1, least=0)
        if not 1 <= len(self.cases) <= MAX_CASES:
            raise InputError(f"A study takes 1 to {MAX_CASES:,} settings, not {len(self.cases):,}.")

    def run(self, **options: Any) -> Outcomes:
        """The finished study. The options are those of ``stream``."""
        return deque(self.stream(**options), 1)[0]

    def stream(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        output: Output = None,
        start: Outcomes | None = None,
    ) -> Generator[Outcomes, None, None]:
        """The outcomes at the start and after each block. All cases advance together.

        Parameters
        ----------
        workers, scheduler
            Processes, by default one for each core; or the address of a Dask scheduler.
        output
            A file that records every block. If it holds part of this study, work resumes there,
            unless the methods have changed since: then its results are given as they are.
        start
            Earlier outcomes to go on from, where there is no file. Shared cases are kept.
        """
        if workers is not None:
            check_count(workers, "workers", 1024)
        shapes = [(case.repetitions, case.measure.width) for case in self.cases]
        journal = None if output is None else Journal(Path(output), self._description(), shapes)
        values = journal.resume() if journal else self._kept(start)
        outcomes = Outcomes(self, values, journal.outdated if journal else "")
        yield outcomes
        if outcomes.outdated:
            return
        with closing(_run_blocks(self._blocks(outcomes), workers, scheduler)) as results:
            for index, rows in results:
                if journal:
                    journal.append(index, len(outcomes.values[index]), rows)
                outcomes = outcomes.extended(index, rows)
                yield outcomes

    def _kept(self, start: Outcomes | None) -> tuple[Floats, ...]:
        earlier = start if start and start.study.seed == self.seed else ()
        done = {(case.setting.key, case.measure): values for case, values in earlier}
        return tuple(
            done.get((c.setting.key, c.measure), np.empty((0, c.measure.width)))[: c.repetitions]
            for c in self.cases
        )

    def _description(self) -> dict[str, object]:
        cases = [
            {"setting": case.setting.key, "repetitions": case.repetitions, **asdict(case.measure)}
            for case in self.cases
        ]
        return {"seed": int(self.seed), "cases": cases}

    def _blocks(self, outcomes: Outcomes) -> Iterator[_Block]:
        """What is left to do, one block of each case in turn."""

        def of_case(index: int, case: Case) -> Iterator[_Block]:
            done = len(outcomes.values[index])
            values = (case.setting.n_x + case.setting.n_y) * case.setting.values_each
            effort = case.measure.effort * (1 + values / 2000)
            most = max(int(_BLOCK_EFFORT / effort), 1)
            while done < case.repetitions:
                stop = min(done + min(_BLOCK if done else _FIRST_BLOCK, most), case.repetitions)
                yield partial(_run_block, index, case, range(done, stop), self.seed)
                done = stop

        rounds = zip_longest(*(of_case(*numbered) for numbered in enumerate(self.cases)))
        return (block for blocks in rounds for block in blocks if block is not None)


def _run_blocks(
    blocks: Iterator[_Block], workers: int | None, scheduler: str | None
) -> Generator[tuple[int, Floats], None, None]:
    deadline = time.monotonic() + _HEAD_START_SECONDS
    while scheduler is None and time.monotonic() < deadline:
        if (block := next(blocks, None)) is None:
            return
        yield block()
    yield from run_tasks(call, blocks, workers=workers, scheduler=scheduler)


def _run_block(index: int, case: Case, repetitions: range, seed: int) -> tuple[int, Floats]:
    setting, rows = case.setting, []
    digest = int.from_bytes(hashlib.sha256(setting.key.encode()).digest()[:8])
    for repetition in repetitions:
        sequence = np.random.SeedSequence(seed, spawn_key=(digest, repetition))
        rng = np.random.default_rng(sequence)
        rows.append(case.measure(*setting.samples(rng), int(rng.integers(2**63))))
    return index, np.array(rows, dtype=float)
