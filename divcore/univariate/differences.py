"""By how much x exceeds y, in the data's own units: in the mean, at quantiles, and in rank."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from divcore.arrays import Floats
from divcore.data.units import Units
from divcore.density.runs import Runs
from divcore.resampling.binomial import wilson
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples

CENTRAL = {"q10": 0.1, "q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}
QUANTILES = {"q0.1": 0.001, "q1": 0.01, "q5": 0.05, **CENTRAL, "q95": 0.95, "q99": 0.99}
QUANTILES["q99.9"] = 0.999
COLUMNS = ["x", "y", "difference", "low", "high"]
# A tail is reported if the smaller sample has this many values in it.
LEAST_IN_TAIL = 10
_SHIFT_POINTS = 61
# Ranks are whole numbers, so limits are rounded outwards by this much of one.
_CAUTION = 0.05
# A result this small, beside the numbers that it came from, is rounding error.
ROUNDING = 1e-14
ARC = np.linspace(0, 1, 9)[:, None]

Row = tuple[float, float, float, float, float]
# A count's normal deviates, and the design effect: its variance over the binomial one.
Errors = tuple[Floats, Floats | float]


@dataclass(frozen=True, eq=False)
class Ordered:
    """Both samples sorted, in the user's units."""

    x: Runs
    y: Runs
    units: Units

    @classmethod
    def of(cls, samples: PooledSamples) -> "Ordered":
        sides, units = samples.pooled.sides, samples.x.units
        x, y = (side.mapped(units.unlogged) for side in sides) if units.logged else sides
        return cls(x, y, units)

    @property
    def smaller(self) -> int:
        return min(len(self.x), len(self.y))

    def below(self, values: Floats, side: Literal["left", "right"]) -> Floats:
        """The shares of x and of y below some values, or with "right" up to them."""
        return np.array([part.searchsorted(values, side) / len(part) for part in (self.x, self.y)])

    def evenly_weighted(self, samples: PooledSamples) -> PooledSamples:
        """Samples to draw, whose values all weigh the same."""
        return samples

    def sds(self) -> list[float]:
        return [self.x.sd, self.y.sd]

    def mean(self, alpha: float) -> Row:
        return mean_difference(self, alpha)

    def superiority(self, samples: PooledSamples, alpha: float) -> Row:
        return _superiority(samples, alpha)

    def quantiles(self, levels: Floats, deviate: float) -> Floats:
        """The ``COLUMNS`` at each level, with limits so many normal deviates away.

        The count below a true quantile is binomial. The limits are the extremes of x's less y's
        order statistic where the two counts' squared deviates sum to ``deviate`` squared. That
        needs no density, and so holds under ties and across gaps. A limit is infinite where a
        sample has too few values to give it.
        """
        x, y = (self._quantile(values, levels) for values in (self.x, self.y))
        of_x, of_y = self._errors(levels, deviate)
        low = self._limit(self.x, levels, of_x, -1) - self._limit(self.y, levels, of_y, 1)
        high = self._limit(self.x, levels, of_x, 1) - self._limit(self.y, levels, of_y, -1)
        # Interpolation leaves rounding error where the two quantiles are equal. The cap spares
        # real differences between huge values.
        gap = np.where(np.abs(x - y) < np.minimum(ROUNDING * np.abs(x), 1e-9), 0, x - y)
        limits = np.fmin(low.min(axis=0), gap), np.fmax(high.max(axis=0), gap)
        return np.column_stack([x, y, gap, *limits])

    def _errors(self, levels: Floats, deviate: float) -> tuple[Errors, Errors]:
        """The ways to share one normal deviate between the two samples' counts."""
        angles = ARC * np.pi / 2
        return (deviate * np.cos(angles), 1.0), (deviate * np.sin(angles), 1.0)

    def _quantile(self, values: Runs, levels: Floats) -> Floats:
        """By NumPy's and R's default rule, but never between two categories."""
        place = levels * (len(values) - 1)
        if self.units.kind == "ordinal":
            place = np.floor(place + 0.5)
        below, above = (self.units.known(values[f(place).astype(int)]) for f in (np.floor, np.ceil))
        return np.asarray(below + place % 1 * (above - below))

    def _limit(self, values: Runs, levels: Floats, errors: Errors, side: int) -> Floats:
        """The order statistic so many deviates above a quantile (``side`` 1) or below it."""
        n, z, effect = len(values), side * errors[0], errors[1]
        # The binomial quantile, with Cornish and Fisher's term for its skew.
        count = n * levels + z * np.sqrt(effect * n * levels * (1 - levels))
        count += effect * (z * z - 1) * (1 - 2 * levels) / 6
        index = np.floor(count + side * _CAUTION).astype(int)
        limit = values[np.clip(index, 0, n - 1)]
        under, over = self.units.censored(limit)
        if side > 0:
            return np.select([over | (index >= n), under], [np.inf, self.units.below or 0], limit)
        return np.select([under | (index < 0), over], [-np.inf, self.units.above or 0], limit)


def differences(samples: PooledSamples, ordered: Ordered, alpha: float) -> pd.DataFrame:
    """A row for the mean, each quantile that the sizes allow, and the chance of superiority."""
    levels = {
        name: level
        for name, level in QUANTILES.items()
        if name in CENTRAL or ordered.smaller * min(level, 1 - level) > LEAST_IN_TAIL - 1e-6
    }
    mean = ordered.mean(alpha) if ordered.units.have_means else (np.nan,) * 5
    quantiles = ordered.quantiles(np.array(list(levels.values())), -ndtri(alpha / 2))
    rows = np.vstack([mean, quantiles, ordered.superiority(samples, alpha)])
    return pd.DataFrame(rows, pd.Index(["mean", *levels, "superiority"], name="measure"), COLUMNS)


def shift_function(ordered: Ordered, alpha: float) -> pd.DataFrame:
    """The difference at many quantiles, in a band that holds all the true ones at once.

    The band's deviate is exceeded with the chance alpha by the largest standardised Brownian
    bridge over these levels, as Miller and Siegmund (1982) approximate it.
    """
    tail = float(np.clip(LEAST_IN_TAIL / ordered.smaller, 0.001, 0.1))
    reach = np.log((1 - tail) / tail)
    levels = 1 / (1 + np.exp(np.linspace(reach, -reach, _SHIFT_POINTS)))
    z = np.linspace(9, 1.2, 400)
    chances = np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * ((z - 1 / z) * 2 * reach + 4 / z)
    deviate = float(np.interp(np.log(alpha), np.log(chances), z))
    table = np.column_stack([levels, ordered.quantiles(levels, deviate)])
    return pd.DataFrame(table, columns=["level", *COLUMNS])


def mean_difference(ordered: Ordered, alpha: float) -> Row:
    """Welch's interval, widened for long tails. Two constant samples give no limits.

    The degrees of freedom fall with the kurtosis, which makes the variances less certain, and
    each limit moves out wherever Hall's (1992) correction for skew reaches further.
    """
    both, n = (ordered.x, ordered.y), np.array([len(ordered.x), len(ordered.y)], dtype=float)
    ranges = np.array([values[-1] - values[0] for values in both])
    if not (unit := ranges.max()):
        return ordered.x[0], ordered.y[0], ordered.x[0] - ordered.y[0], -np.inf, np.inf
    means, squares, cubes, fourths = np.transpose([_moments(values, unit) for values in both])
    x, y = unit * means + [ordered.x[0], ordered.y[0]]
    difference = (ordered.x[0] - ordered.y[0]) + unit * (means[0] - means[1])
    x, y, difference = (
        value if abs(value) > ROUNDING * scale else 0.0
        for value, scale in zip((x, y, difference), (*ranges, unit), strict=True)
    )
    # A constant sample could as well have had one value like the other's, as with rare events.
    errors = np.where(ranges > 0, squares, 1) / (n * (n - 1))
    error = np.sqrt(errors.sum())
    doubts = np.maximum(2 * errors**2 / (n - 1), fourths / n**4 - errors**2 / n)
    t = stdtrit(2 * error**4 / doubts.sum(), 1 - alpha / 2) * np.array([1, -1])
    limits = difference - unit * error * np.append(t, hall(t, (cubes / (error * n) ** 3) @ [1, -1]))
    return x, y, difference, limits.min(), limits.max()


def hall(t: Floats, skew: float) -> Floats:
    """Student's deviates, corrected for the skew of a mean (Hall, 1992)."""
    root = np.cbrt(1 + skew * (t - skew / 6))
    # 3 (root - 1) / skew, in a form that holds without skew too.
    return np.asarray(3 * (t - skew / 6) / (root * root + root + 1))


def _moments(ordered: Runs, unit: float) -> tuple[float, float, float, float]:
    """The mean above the first value, and the sums of the second to fourth powers about it."""
    span, *sums = ordered.moments
    mean, squares, cubes, fourths = (span / unit) ** np.arange(1, 5) * sums
    return mean, squares, cubes, fourths


def _superiority(samples: PooledSamples, alpha: float) -> Row:
    """P(X > Y) and P(X < Y). Their difference has Wilson's interval, with DeLong's variance."""
    pooled, (n_x, n_y) = samples.pooled, samples.pooled.sizes
    delta, tied = 2 * samples.ranks.wilcoxon / (n_x * n_y), 0.0
    if len(pooled.levels) < pooled.size:
        at_level = pooled.in_x.astype(float)
        tied = at_level @ (np.diff(pooled.edges) - at_level) / (n_x * n_y)
    totals = samples.cells.totals
    in_x = Ranks(samples.cells, pooled.observed).in_cells[:, 0] + totals * (n_x / pooled.size)
    shares, variance = (in_x / n_x, (totals - in_x) / n_y), 0.0
    for own, other, n in zip(shares, shares[::-1], (n_x, n_y), strict=True):
        placements = np.cumsum(other) - other / 2
        # As if one more value lay far from the rest, or rare events would seem certain.
        variance += (own @ (placements - own @ placements) ** 2 + 0.25 / n) / (n - 1)
    return superiority_row(delta, tied, variance, min(n_x, n_y), alpha)


def superiority_row(delta: float, tied: float, variance: float, least: float, alpha: float) -> Row:
    """From P(X > Y) - P(X < Y), P(X = Y), and the variance of half the first.

    That variance is taken to be no more than ``least`` independent trials would give.
    """
    chance = np.clip((1 + delta) / 2, 0, 1)
    trials = max(chance * (1 - chance) / variance, least)
    low, high = (float(2 * limit - 1) for limit in wilson(chance, trials, alpha))
    chances = np.array([1 - tied + delta, 1 - tied - delta]) / 2
    greater, less = np.where(chances < ROUNDING, 0, np.minimum(chances, 1))
    return greater, less, delta, max(min(low, delta), -1), min(max(high, delta), 1)
