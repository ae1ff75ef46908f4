"""The differences for pairs, clusters and strata: weighted, and with units as the replicates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from divcore.arrays import Floats
from divcore.data.identity import Identity
from divcore.density.runs import Runs
from divcore.resampling.sandwich import Sandwich
from divcore.univariate.blocked_samples import BlockedSamples
from divcore.univariate.differences import (
    ARC,
    CENTRAL,
    LEAST_IN_TAIL,
    ROUNDING,
    Errors,
    Ordered,
    Row,
    hall,
    superiority_row,
)
from divcore.univariate.statistics import PooledSamples

# Pairs are credited with this much of one more that disagrees, or a few would seem certain.
_DISCORDANT = 0.5


@dataclass(frozen=True, eq=False)
class WeightedOrdered(Ordered):
    """``x`` and ``y`` are evenly spaced quantiles of the weighted samples, as many as those are
    worth by Kish's formula. With equal weights they are the samples themselves.

    ``values`` are the pooled ones, and ``cumulative`` each sample's weight before each of them.
    """

    samples: BlockedSamples
    values: Floats
    cumulative: Floats

    @classmethod
    def of(cls, samples: PooledSamples) -> "WeightedOrdered":
        assert isinstance(samples, BlockedSamples)
        weights, units = samples.design.sample_weights, samples.x.units
        cumulative = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0)))
        cumulative /= cumulative[:, -1:]
        values = units.unlogged(samples.pooled.values)
        x, y = (Runs.of(values[rows]) for rows in _even_rows(weights, cumulative))
        return cls(x, y, units, samples, values, cumulative)

    def evenly_weighted(self, samples: PooledSamples) -> PooledSamples:
        if self.samples.design.balanced:
            return samples
        rows = _even_rows(self.samples.design.sample_weights, self.cumulative)
        x, y = (
            replace(sample, values=samples.pooled.values[own], identity=Identity.numbered(len(own)))
            for sample, own in zip((samples.x, samples.y), rows, strict=True)
        )
        return PooledSamples(x, y, 0)

    def below(self, values: Floats, side: Literal["left", "right"]) -> Floats:
        return self.cumulative[:, self.values.searchsorted(values, side)]

    def sds(self) -> list[float]:
        weights, (values, unit) = self.samples.design.sample_weights, self._scaled
        squares = (weights * (values - (weights @ values)[:, None]) ** 2).sum(axis=1)
        return list(unit * np.sqrt(squares / np.maximum(1 - (weights**2).sum(axis=1), 1e-9)))

    def mean(self, alpha: float) -> Row:
        """Student's interval on the units, widened by Hall's correction for skew."""
        (values, unit), sandwich = self._scaled, self._sandwich
        means = sandwich.means(values)
        difference = unit * float(means[0] - means[1]) if np.ptp(means) > 100 * ROUNDING else 0.0
        x, y = self.values[0] + unit * means
        variance, third = sandwich.moments(values)
        if not self._replicated or variance < (100 * ROUNDING) ** 2:
            return x, y, difference, -np.inf, np.inf
        t = self._student(-float(ndtri(alpha / 2))) * np.array([1, -1])
        # Hall's correction runs away where one of a few units lies far out, so it is capped.
        skewed = hall(t, third / variance**1.5).clip(2 * t[1], 2 * t[0])
        limits = difference - unit * np.sqrt(variance) * np.append(t, skewed)
        return x, y, difference, limits.min(), limits.max()

    def superiority(self, samples: PooledSamples, alpha: float) -> Row:
        design, edges = self.samples.design, samples.pooled.edges
        at_edges = self.cumulative.take(edges, axis=1)
        (p, q), places = np.diff(at_edges), (at_edges[:, 1:] + at_edges[:, :-1]) / 2
        delta = float(np.clip(p @ places[1] - q @ places[0], -1, 1))
        delta = delta if abs(delta) > 1e-10 else 0.0
        of_x, of_y = np.repeat(places, np.diff(edges), axis=1)
        variance = self._sandwich.variances(np.where(design.observed.labels[0], of_y, of_x))[2]
        # With many ties, as if one more unit lay far from the rest: rare events are not certain.
        variance += self._unit_squares.sum() / 4 * max(p @ q, 0.1)
        # Wilson's interval takes a normal deviate, which here must be Student's.
        level = 2 * float(ndtr(-self._student(-ndtri(alpha / 2))))
        least = 1 / float(design.weights @ design.weights)
        row = superiority_row(delta, float(p @ q), variance, least, max(level, 1e-15))
        return row if self._replicated else (*row[:3], -1, 1)

    def _errors(self, levels: Floats, deviate: float) -> tuple[Errors, Errors]:
        """The two counts' deviates lie on an ellipse, which their correlation narrows."""
        probes, dependence = self._dependence
        of_x, of_y, correlation = (np.interp(levels, probes, row) for row in dependence)
        apart, deviate = np.arccos(correlation), self._student(deviate)
        angles = ARC * (np.pi - apart)
        return (deviate * np.cos(angles), of_x), (-deviate * np.cos(angles + apart), of_y)

    @cached_property
    def _dependence(self) -> tuple[Floats, Floats]:
        """Some levels, and at each the design effects of both counts and their correlation."""
        tails = [tail for tail in (0.001, 0.01) if tail * self.smaller >= LEAST_IN_TAIL]
        levels = np.array([*tails, *CENTRAL.values(), *(1 - tail for tail in tails[::-1])])
        in_x, both = self.samples.design.observed.labels[0], (self.x, self.y)
        sizes, rows = np.array([len(part) for part in both]), []
        for level in levels:
            at = np.array([part[round(level * (len(part) - 1))] for part in both])
            starts, stops = (self.values.searchsorted(at, side) for side in ("left", "right"))
            before, through = (self.cumulative[[0, 1], ends] for ends in (starts, stops))
            # A value at the quantile counts half, so that a sample's largest value can vary too.
            below = np.where(in_x, *map(self._step, starts, stops))
            independent = ((3 * before + through) / 4 - ((before + through) / 2) ** 2) / sizes
            *own, between = self._sandwich.variances(below)
            effects = np.maximum(own / np.maximum(independent, 1e-12), 1)
            shared = sum(own) - between
            shared -= np.clip(shared, 0, _DISCORDANT * self._unit_squares.sum())
            rows.append([*effects, np.clip(shared / max(2 * np.sqrt(np.prod(own)), 1e-30), -1, 1)])
        return levels, np.transpose(rows)

    def _step(self, start: int, stop: int) -> Floats:
        return np.repeat([1, 0.5, 0], [start, stop - start, len(self.values) - stop])

    def _student(self, deviate: float) -> float:
        """Student's deviate for the chance of this normal one."""
        if not self._replicated:
            return 1e3
        return float(-stdtrit(self._sandwich.freedom, float(ndtr(-deviate))))

    @property
    def _replicated(self) -> bool:
        """Not if a sample has one unit only, which says nothing of how units vary."""
        return self._sandwich.freedom > 0.99

    @cached_property
    def _sandwich(self) -> Sandwich:
        return Sandwich(self.samples.design)

    @cached_property
    def _unit_squares(self) -> Floats:
        """The square of a typical unit's weight, in x and in y."""
        design = self.samples.design
        return np.asarray(np.bincount(~design.in_x, design.weights**2) ** 2)

    @cached_property
    def _scaled(self) -> tuple[Floats, float]:
        """The values from 0 to 1, and the unit of that scale."""
        unit = float(self.values[-1] - self.values[0]) or 1.0
        return (self.values - self.values[0]) / unit, unit


def ordered_by_design(samples: PooledSamples) -> Ordered:
    """Both samples sorted, with their weights if the design gives them any."""
    return (WeightedOrdered if isinstance(samples, BlockedSamples) else Ordered).of(samples)


def _even_rows(weights: Floats, cumulative: Floats) -> list[np.ndarray]:
    """For each sample, the rows at evenly spaced levels of its weighted distribution."""
    sizes = np.maximum(np.rint(1 / (weights**2).sum(axis=1)), 2)
    return [
        below.searchsorted((np.arange(n) + 0.5 - 1e-6) / n) - 1
        for below, n in zip(cumulative, sizes, strict=True)
    ]
