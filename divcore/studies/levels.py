"""Whether a test keeps its level on a study's data. One that does not has no power to speak of.

A permutation test always does. A test by formula is tried on pairs of samples that both come from
one of the study's distributions. This is kept apart from the study, so that its output file and
its seeds are the same with and without such a test.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from scipy.special import bdtrc

from divcore.arrays import Floats
from divcore.studies.distributions import Distribution
from divcore.studies.engine import Case, Study
from divcore.studies.measures import PValues
from divcore.studies.procedures import PROCEDURES
from divcore.studies.settings import Setting
from divcore.wording import percent

REPETITIONS = 1000
# Larger samples are checked at this size, which bounds the cost.
_LARGEST = 2000
# A test fails with more than 1.5 times alpha, if a sound one would do so once in a thousand checks.
_TOLERATED, _DOUBT = 1.5, 0.001


@dataclass(frozen=True)
class Excess:
    """A test's false alarm rate, far above ``alpha``, in a setting where nothing differs."""

    test: str
    rate: float
    alpha: float
    setting: Setting

    def __str__(self) -> str:
        return (
            f"{PROCEDURES[self.test].label} raises {self.rate:.0%} false alarms in place of "
            f"{percent(self.alpha)} when both samples come from {self.setting.p}"
        )


def excess_false_alarms(
    settings: Iterable[Setting], tests: Iterable[str], alpha: float
) -> dict[str, Excess]:
    """The tests that do not keep their level in some of these settings, each with its worst.

    Examples
    --------
    >>> from divcore.studies.scenarios import SCENARIOS
    >>> list(excess_false_alarms([SCENARIOS["t5_scale"].setting()], ["t", "f", "ad"], 0.05))
    ['f']
    """
    # Pairs and clusters are Gaussian, and the tests by formula that suit them are made for that.
    plain = [setting for setting in settings if setting.subjects is None]
    nulls = {null.key: null for setting in plain for null in _nulls(setting)}.values()
    failed = {}
    for test in (name for name in tests if nulls and not PROCEDURES[name].shuffles):
        counts = [(int((_pvalues(null, test) <= alpha).sum()), null) for null in nulls]
        count, worst = max(counts, key=lambda pair: pair[0])
        rate = count / REPETITIONS
        if rate > _TOLERATED * alpha and bdtrc(count - 1, REPETITIONS, alpha) < _DOUBT:
            failed[test] = Excess(test, rate, alpha, worst)
    return failed


def _nulls(setting: Setting) -> Iterator[Setting]:
    """Units do not matter to a test's level, so a curve over shifts or spreads needs one check."""
    shrink = min(_LARGEST / max(setting.n_x, setting.n_y), 1)
    n_x, n_y = (max(round(n * shrink), 2) for n in (setting.n_x, setting.n_y))
    for source in (setting.p, setting.q):
        if isinstance(source, Distribution):
            source = replace(source, location=0.0, scale=1.0)
        yield replace(setting, p=source, q=source, n_x=n_x, n_y=n_y, scenario="", parameter=None)


def _pvalues(null: Setting, test: str) -> Floats:
    # A pilot is a user's data, which no cache may hold that sessions share.
    return (_cached if isinstance(null.p, Distribution) else _simulated)(null, test)


def _simulated(null: Setting, test: str) -> Floats:
    return Study((Case(null, PValues((test,), 1), REPETITIONS),)).run(workers=1).values[0]


_cached = lru_cache(maxsize=1024)(_simulated)
