"""Scenarios: a fixed distribution, and a second one that a parameter moves away from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from divcore.errors import InputError
from divcore.studies.distributions import Distribution
from divcore.studies.settings import Setting
from divcore.studies.subjects import Subjects


@dataclass(frozen=True)
class Scenario:
    """x comes from ``p`` and y from ``q(parameter)``.

    ``values`` spans the parameter's range for a power curve with ``n`` values in x, and
    ``typical`` is one of them at which the better tests often find the difference. y has
    ``size_ratio`` times as many values as x. With ``subjects``, the sizes count those.

    Examples
    --------
    >>> print(SCENARIOS["t5_scale"].setting(1.5, 50).q)
    Student t (mean 0, SD 1.5, degrees of freedom 5)
    """

    name: str
    label: str
    parameter: str
    p: Distribution
    q: Callable[[float], Distribution]
    values: tuple[float, ...]
    typical: float
    n: int = 50
    size_ratio: float = 1.0
    subjects: Subjects | None = None

    def setting(self, parameter: float | None = None, n: int | None = None) -> Setting:
        """The scenario at one parameter and size of x; by default the typical ones."""
        parameter, n = self.typical if parameter is None else parameter, self.n if n is None else n
        try:
            q = self.q(parameter)
        except (InputError, ZeroDivisionError):
            raise InputError(
                f"{self.parameter} cannot be {parameter:g}. "
                f"Try a value from {self.values[0]:g} to {self.values[-1]:g}."
            ) from None
        n_y = max(round(n * self.size_ratio), 2)
        return Setting(self.p, q, n, n_y, self.name, parameter, self.subjects)

    def with_subjects(self, correlation: float | None, cluster_size: int | None) -> "Scenario":
        """The scenario with another correlation or cluster size; None keeps its own."""
        own = self.subjects
        if cluster_size is not None and (own is None or own.paired):
            raise InputError(f"A cluster size needs a scenario with clusters, and not {self.name}.")
        if own is None:
            if correlation is None:
                return self
            raise InputError(f"A correlation needs pairs or clusters, and {self.name} has none.")
        correlation = own.correlation if correlation is None else correlation
        cluster_size = own.cluster_size if cluster_size is None else cluster_size
        return replace(self, subjects=Subjects(correlation, cluster_size))


def _steps(low: float, high: float, count: int = 9) -> tuple[float, ...]:
    return tuple(np.linspace(low, high, count).round(6).tolist())


def _location_and_scale(name: str, label: str, p: Distribution) -> Iterator[Scenario]:
    """The alternatives of the paper's Tables 5 and 6 in one family."""

    def moved(location: float, scale: float) -> Distribution:
        return Distribution(p.family, round(location, 12), scale, p.shape)

    yield Scenario(
        f"{name}_location",
        f"{label}: shift",
        "Mean of y",
        p,
        lambda mean: moved(mean, 1),
        (-1, -0.75, -0.5, -0.2, 0, 0.2, 0.5, 0.75, 1),
        0.5,
    )
    yield Scenario(
        f"{name}_scale",
        f"{label}: spread",
        "SD of y",
        p,
        lambda sd: moved(0, sd),
        (0.4, 0.5, 0.65, 0.8, 1, 1.2, 1.5, 1.75, 2),
        1.5,
    )
    yield Scenario(
        f"{name}_location_scale",
        f"{label}: shift and spread",
        "SD of y, whose mean is 1 less",
        p,
        lambda sd: moved(sd - 1, sd),
        _steps(0.4, 2),
        1.4,
    )


def _with_subjects(name: str, label: str, subjects: Subjects, n: int) -> Iterator[Scenario]:
    """A Gaussian shift and a Gaussian change of spread, in pairs or in clusters."""
    shift, spread, _ = _location_and_scale(name, label, _GAUSSIAN)
    yield replace(shift, values=_steps(0, 1, 11), n=n, subjects=subjects)
    yield replace(spread, n=n, subjects=subjects)


def _skewed(slant: float) -> Distribution:
    return Distribution("skew_normal", shape=slant) if slant else _GAUSSIAN


_GAUSSIAN = Distribution()
_SCENARIOS = (
    *_location_and_scale("gaussian", "Gaussian", _GAUSSIAN),
    *_location_and_scale("t20", "Student t (20)", Distribution("t", shape=20)),
    *_location_and_scale("t5", "Student t (5)", Distribution("t", shape=5)),
    Scenario(
        "skewness",
        "Skew, with equal mean and SD",
        "Slant of y",
        _GAUSSIAN,
        _skewed,
        (-5, -3, -2, -1, 0, 1, 2, 3, 5),
        3,
        n=300,
    ),
    Scenario(
        "tails",
        "Heavy tails, with equal mean and SD",
        "Degrees of freedom of y",
        _GAUSSIAN,
        lambda freedom: Distribution("t", shape=freedom),
        (3, 3.5, 4, 5, 6, 8, 10),
        4,
        n=300,
    ),
    Scenario(
        "exponential",
        "Exponential: rate",
        "Rate of y",
        Distribution("exponential"),
        lambda rate: Distribution("exponential", scale=1 / rate),
        _steps(0.6, 1.4),
        0.8,
        n=300,
    ),
    Scenario(
        "laplace_scale",
        "Laplace: spread",
        "SD of y",
        Distribution("laplace"),
        lambda sd: Distribution("laplace", scale=sd),
        _steps(0.5, 2.5),
        1.75,
    ),
    Scenario(
        "two_peaks",
        "One peak against two, with equal mean and SD",
        "Distance between the peaks of y, in their SDs",
        _GAUSSIAN,
        lambda distance: Distribution("two_peaks", shape=distance) if distance else _GAUSSIAN,
        (0, 1, 2, 2.5, 3, 3.5, 4, 5),
        3.5,
        n=100,
    ),
    Scenario(
        "side_peak",
        "A narrow side peak, with equal mean and SD",
        "Share of y in the side peak",
        _GAUSSIAN,
        lambda share: Distribution("side_peak", shape=share) if share else _GAUSSIAN,
        _steps(0, 0.4),
        0.25,
        n=100,
    ),
    Scenario(
        "lognormal_scale",
        "Lognormal: spread of the logarithm",
        "SD of log y (1.5 in x)",
        Distribution("lognormal", shape=1.5),
        lambda sd: Distribution("lognormal", shape=sd),
        _steps(0.75, 2.5, 8),
        2,
        n=100,
    ),
    Scenario(
        "lognormal_factor",
        "Lognormal: a common factor",
        "Median of y (1 in x)",
        Distribution("lognormal", shape=1),
        lambda factor: Distribution("lognormal", scale=factor, shape=1),
        _steps(0.5, 2.5),
        1.75,
    ),
    Scenario(
        "counts",
        "Poisson counts: mean",
        "Mean count in y (3 in x)",
        Distribution("poisson", shape=3),
        lambda mean: Distribution("poisson", shape=mean),
        _steps(1.5, 5, 8),
        4,
    ),
    Scenario(
        "unequal_location",
        "Gaussian: shift, with y five times as large",
        "Mean of y",
        _GAUSSIAN,
        lambda mean: Distribution(location=mean),
        _steps(-1, 1),
        0.5,
        n=30,
        size_ratio=5,
    ),
    Scenario(
        "unequal_scale",
        "Gaussian: spread, with y five times as large",
        "SD of y",
        _GAUSSIAN,
        lambda sd: Distribution(scale=sd),
        _steps(0.4, 2),
        1.6,
        n=30,
        size_ratio=5,
    ),
    *_with_subjects("paired", "Pairs", Subjects(0.8), 20),
    *_with_subjects("clustered", "Clusters", Subjects(0.2, cluster_size=20), 10),
)
SCENARIOS = {scenario.name: scenario for scenario in _SCENARIOS}
