"""How many observations a test needs to find a difference."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from divcore.errors import InputError
from divcore.options import check_between, check_count
from divcore.studies.engine import MAX_REPETITIONS, Outcomes
from divcore.studies.levels import Excess, excess_false_alarms
from divcore.studies.pilot import Pilot
from divcore.studies.power import Power, plan_power
from divcore.studies.procedures import PROCEDURES
from divcore.studies.settings import Setting
from divcore.studies.size_fit import fit_size
from divcore.wording import percent

# The search covers these sizes of the smaller sample.
_SMALLEST, LARGEST = 4, 65_536
_SCOUTING_REPETITIONS = 40
# So few repetitions cannot locate a power near 1, so a higher target is extrapolated from this one.
_SCOUTED_POWER = 0.8
_AROUND = (0.5, 0.7, 1, 1.3, 1.7)
_MOST_WIDENINGS = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleSize(Power):
    """The power of one test by sample size, and the size at which it reaches ``target``.

    While ``scouting``, the search is still doubling the size.
    """

    source: Setting | Pilot
    target: float
    scouting: bool
    finished: bool = False

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*self._design_notes(), *self._notes())

    @cached_property
    def invalid(self) -> dict[str, Excess]:
        """None, since the search refuses a test that raises too many false alarms."""
        return {}

    @cached_property
    def needed(self) -> tuple[int, int, int] | None:
        """The size of the smaller sample, with a 95% Monte Carlo interval; None if not reached."""
        table = self.table
        if self.scouting or len(table) < 3:
            return None
        n, count = table[["n_x", "n_y"]].min(axis=1).to_numpy(), table["repetitions"].to_numpy()
        return fit_size(n, table["power"].to_numpy() * count, count, self.target)

    def sentences(self) -> list[str]:
        test = PROCEDURES[self.table["test"][0]].label
        if self.needed is None:
            top = self.table.iloc[-1]
            sizes = self._sizes(min(top["n_x"], top["n_y"]))
            found = f"With {sizes}, the power is {percent(top['power'])}."
            if not self.finished:
                return ["Looking for the sample size.", found]
            answer = f"No size that was tried gives {percent(self.target)} power."
            if top["power"] >= self.target:
                answer = "The simulation is too rough to name a size. Use more repetitions."
            return [answer, found, f"Test: {test}."]
        best, low, high = self.needed
        sentences = [
            f"You need about {self._sizes(best)}.",
            f"Then the test ({test}) finds the difference {percent(self.target)} of the time at "
            f"the {percent(self.alpha)} level.",
            f"Allowing for the simulation's error: {_rounded(low):,} to {_rounded(high):,}"
            + ("." if self._setting.n_x == self._setting.n_y else " for the smaller sample."),
        ]
        return sentences if _rounded(low) < _rounded(high) else sentences[:2]

    @property
    def _setting(self) -> Setting:
        return self.source.setting if isinstance(self.source, Pilot) else self.source

    def _sizes(self, smaller: int) -> str:
        setting = _resized(self._setting, _rounded(smaller) if self.needed else smaller)
        if setting.subjects and setting.subjects.paired:
            return f"{setting.n_x:,} pairs"
        units = "clusters" if setting.subjects else "observations"
        if setting.n_x == setting.n_y:
            return f"{setting.n_x:,} {units} in each sample"
        return f"{setting.n_x:,} {units} in the first sample and {setting.n_y:,} in the second"

    def _notes(self) -> Iterator[str]:
        if isinstance(self.source, Pilot) and self.needed:
            strength, best = self.source.strength, self.needed[0]
            fewer = max(_rounded(best * (strength / (strength + 1)) ** 2), _SMALLEST)
            more = (
                f"{_rounded(best * (strength / (strength - 1)) ** 2):,}"
                if strength > 1.1
                else "any number"
            )
            yield (
                "The pilot is noisy too. A true difference one standard error larger or smaller "
                f"would need about {fewer:,} or {more} in place of {_rounded(best):,}."
            )
            if strength < 2.5:
                yield "The pilot's difference is weak enough that it may be chance alone."


def search_sample_size(
    source: Setting | Pilot,
    *,
    test: str = "combined",
    target: float = 0.8,
    repetitions: int = 200,
    workers: int | None = None,
    scheduler: str | None = None,
    start: Outcomes | None = None,
    **options: Any,
) -> Generator[SampleSize, None, None]:
    """The steps of ``sample_size``: double the size, then measure five sizes about the target."""
    setting = source.setting if isinstance(source, Pilot) else source
    alpha = check_between(options.get("alpha", 0.05), "alpha", 0, 1)
    check_between(target, "The target power", alpha, 0.995)
    check_count(repetitions, "repetitions", MAX_REPETITIONS)
    if setting.p == setting.q:
        raise InputError("The two distributions are equal, so there is no difference to find.")
    summary = partial(SampleSize, alpha=alpha, source=source, target=target)

    def measure(
        sizes: list[int], times: int, start: Outcomes | None, scouting: bool
    ) -> Generator[SampleSize, None, SampleSize]:
        settings = [_resized(setting, n) for n in sizes]
        study = plan_power(settings, tests=[test], repetitions=times, **options)
        with closing(study.stream(workers=workers, scheduler=scheduler, start=start)) as stream:
            for outcomes in stream:
                step = summary(outcomes, scouting=scouting)
                if all(map(len, outcomes.values)):
                    yield step
        return step

    tried, scouted, aim = [], None, min(target, _SCOUTED_POWER)
    for n in _doublings(setting):
        tried.append(n)
        step = yield from measure(tried, _SCOUTING_REPETITIONS, scouted, True)
        scouted, powers = step.outcomes, step.table["power"].tolist()
        if powers[-1] >= aim:
            # By the normal approximation, the root of the size goes with this sum of quantiles.
            further = (ndtri(target) - ndtri(alpha / 2)) / (ndtri(aim) - ndtri(alpha / 2))
            sizes = _around(setting, np.interp(aim, powers[-2:], tried[-2:]) * further**2)
            _check_level(_resized(setting, sizes[len(sizes) // 2]), test, alpha)
            step = yield from measure(sizes, repetitions, start, False)
            for _ in range(_MOST_WIDENINGS):
                if (more := _widened(setting, sizes, step.needed)) == sizes:
                    break
                sizes = more
                step = yield from measure(sizes, repetitions, step.outcomes, False)
            break
    yield replace(step, finished=True)


def sample_size(source: Setting | Pilot, **options: Any) -> SampleSize:
    """Find by simulation the sample sizes at which a test reaches a target power.

    Parameters
    ----------
    source
        A ``Setting``, or ``model_pilot(x, y)``. Only the ratio of its two sizes is kept.
    test, target
        A name from ``PROCEDURES``, by default "combined"; and the power wanted, by default 0.8.
    repetitions, n_resamples, alpha, seed, workers, scheduler
        As in ``power_study``, with 200 repetitions at each of five sizes.

    Examples
    --------
    >>> from divcore.studies.distributions import Distribution
    >>> shift = Setting(Distribution(), Distribution(location=1), 10, 10)
    >>> 14 <= sample_size(shift, test="t", workers=1).needed[0] <= 20  # In theory, 17.
    True
    """
    return deque(search_sample_size(source, **options), 1)[0]


def _doublings(setting: Setting) -> list[int]:
    sizes = (_SMALLEST * 2**k for k in range((LARGEST // _SMALLEST).bit_length()))
    return [n for n in sizes if _allowed(setting, n) == n] or [2]


def _around(setting: Setting, centre: float) -> list[int]:
    return sorted({_allowed(setting, centre * factor) for factor in _AROUND})


def _widened(setting: Setting, sizes: list[int], needed: tuple[int, int, int] | None) -> list[int]:
    """One more size beyond an end that the interval reaches, so that the end does not cut it."""
    if needed is None:
        return sorted({*sizes, _allowed(setting, 1.6 * sizes[-1])})
    return sorted({*sizes, _allowed(setting, sizes[0] / 1.6)}) if needed[1] <= sizes[0] else sizes


def _allowed(setting: Setting, size: float) -> int:
    imbalance = max(setting.n_x, setting.n_y) / min(setting.n_x, setting.n_y)
    return max(min(round(size), int(setting.largest / imbalance)), 2)


def _check_level(setting: Setting, test: str, alpha: float) -> None:
    for excess in excess_false_alarms([setting], [test], alpha).values():
        raise InputError(
            f"{excess}, so a study planned with it would mislead. Choose a test that "
            "shuffles, such as Combined."
        )


def _resized(setting: Setting, smaller: int) -> Setting:
    factor = smaller / min(setting.n_x, setting.n_y)
    n_x, n_y = (min(round(n * factor), setting.largest) for n in (setting.n_x, setting.n_y))
    return replace(setting, n_x=n_x, n_y=n_y)


def _rounded(size: float) -> int:
    """Up, to two significant digits: the simulation supports no more."""
    unit = 10 ** max(len(str(math.ceil(size))) - 2, 0)
    return int(math.ceil(size / unit) * unit)
