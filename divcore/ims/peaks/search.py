"""Find the peaks in rounds: start some, fit all together, and drop those that are needless.

A real peak is never exactly of the model's shape, and more components would always fit it better.
So a peak needs a maximum of its own, or must remove nearly all that its neighbour leaves over.
"""

from collections.abc import Iterator

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.ims.peaks.fitting import Problem, bounds, limits_around
from divcore.ims.peaks.grid import Grid
from divcore.ims.peaks.shapes import (
    DRIFT,
    DRIFT_SPREAD,
    HEIGHT,
    TIME,
    TIME_SPREAD,
    overlaps,
    surface,
)
from divcore.ims.peaks.starts import maxima, on_rip, shoulders

ROUNDS = 4
# In standard errors. Noise alone reaches about 5 somewhere in a large measurement.
_LEAST_SIGNIFICANCE = 7.0
# What is lower than this share of the peaks under it is a flaw in their shape.
_LEAST_SHARE = 0.25
# This share of a peak must show over the background as it was before any peak was fitted. Others
# exist only by pushing the background down.
_SEEN_SHARE = 0.3
# A compound comes and goes, so the counts must change by this share of its height.
_CHANGE_SHARE = 0.5
# Two peaks are one if the shares of its height that each has at the other's top multiply to this.
# Two of one width are then about half a width apart.
_UNRESOLVED = 0.2
# A shoulder is a peak if it leaves no more than this share of the squared residual around the two,
# or no more than this many times what noise leaves.
_LEFT_SHARE, _LEFT_IN_NOISE = 0.05, 2.0
# Compounds compete for charge. A shoulder within this many SDs in drift is the same ion, and no
# second peak, if others take this share of the charge meanwhile and so dent its profile.
_ONE_ION, _DENTING = 0.25, 0.15
# One shape that stood for two peaks lies between them, so it must be able to move further.
_SPLIT_SLACK = 3.0


def search(grid: Grid, min_height: float) -> Iterator[Floats]:
    """The fitted shapes after each of the ``ROUNDS``. ``min_height`` is in SDs of the noise."""
    peaks: Floats = np.empty((0, 7))
    limits = limits_around(grid, peaks)
    problem = Problem.of(grid, peaks)
    seen = grid.smooth(grid.values - problem.level)
    for step in range(ROUNDS):
        if step < ROUNDS / 2:
            model = surface(peaks, grid.times, grid.drifts)
            starts = maxima(grid, problem.level, model, min_height)
            limits = np.vstack([limits, limits_around(grid, starts)])
            peaks = problem.fit(np.vstack([peaks, starts]), limits)
        elif len(peaks):
            peaks, limits = _with_shoulders(problem, problem.fit(peaks, limits), limits)
        while (gone := _needless(problem, peaks, seen, min_height)).any():
            limits = limits[~gone]
            peaks = problem.fit(peaks[~gone], limits, neighbours(peaks, gone)[~gone])
        yield peaks
        if step < ROUNDS - 1:
            problem = Problem.of(grid, peaks)


def is_peak(grid: Grid, shapes: Floats) -> Bools:
    """False for a shape at a bound of its place or width, or on the RIP. It only fills in."""
    low, high = bounds(grid)
    inside = ((shapes > low) & (shapes < high))[:, [TIME, TIME_SPREAD, DRIFT, DRIFT_SPREAD]]
    return np.asarray(inside.all(axis=1) & ~on_rip(grid, shapes[:, DRIFT]))


def neighbours(peaks: Floats, chosen: Bools) -> Bools:
    """The peaks to fit again when the chosen ones come or go: those, and all that touch them."""
    shares = overlaps(peaks) / np.maximum(peaks[:, [HEIGHT]], 1e-30)
    return np.asarray((np.maximum(shares, shares.T)[chosen] > 1e-3).any(axis=0) | chosen)


def _with_shoulders(problem: Problem, peaks: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """Try a shoulder on all peaks at once, and keep those that explain what theirs leaves over."""
    grid, count = problem.grid, len(peaks)
    model = surface(peaks, grid.times, grid.drifts)
    if not (starts := shoulders(grid, problem.level, model, peaks)):
        return peaks, limits
    tried = np.vstack([peaks, *starts.values()])
    free = np.isin(np.arange(len(tried)), [*starts, *range(count, len(tried))])
    tried = problem.fit(tried, limits_around(grid, tried, _SPLIT_SLACK), free)
    noise = grid.smoothed_noise(problem.level + model)
    before, after = (np.square(grid.smooth(problem.residual(p)) / noise) for p in (peaks, tried))
    split = np.zeros(len(tried), dtype=bool)
    for added, owner in enumerate(starts, count):
        box = grid.box(tried[[owner, added]])
        allowed = max(_LEFT_SHARE * before[box].mean(), _LEFT_IN_NOISE)
        one_ion = abs(tried[owner, DRIFT] - tried[added, DRIFT]) < _ONE_ION * grid.sd
        dented = one_ion and _competition(grid, np.delete(peaks, owner, 0), box[0]) > _DENTING
        split[[owner, added]] = after[box].mean() <= allowed and not dented
    whole = ~split[:count]
    peaks = np.vstack([peaks[whole], tried[split]])
    limits = np.vstack([limits[whole], limits_around(grid, tried[split])])
    free = neighbours(peaks, np.arange(len(peaks)) >= whole.sum())
    return problem.fit(peaks, limits, free), limits


def _competition(grid: Grid, others: Floats, rows: slice) -> float:
    """How much the share of all counts that other peaks take varies over some rows."""
    taken = surface(others, grid.times[rows], grid.drifts).sum(axis=1)
    return float(np.ptp(taken / np.maximum(grid.values[rows].sum(axis=1), 1e-30)))


def _changes(problem: Problem, peaks: Floats) -> Floats:
    """How far the counts at each peak's drift time range within its box, or could with the RIP."""
    grid, changes = problem.grid, []
    for peak, column in zip(peaks, grid.nearest(peaks[:, TIME], peaks[:, DRIFT])[1], strict=True):
        rows = grid.box(peak[None])[0]
        near = slice(max(rows.start - 1, 0), rows.stop + 1)
        counts = grid.smooth(grid.values[near, max(column - 4, 0) : column + 5], mode="nearest")
        under = np.abs(problem.level[near, column]).max() * np.ptp(grid.gain[near])
        changes.append(np.ptp(counts[:, min(column, 4)]) + under)
    return np.array(changes)


def _needless(problem: Problem, peaks: Floats, seen: Floats, min_height: float) -> Bools:
    """The peaks to drop next. Of two that overlap only the lower goes, since the other may gain."""
    grid, height = problem.grid, peaks[:, HEIGHT]
    under = overlaps(peaks) * (1 - np.eye(len(peaks)))
    tops = grid.nearest(peaks[:, TIME], peaks[:, DRIFT])
    noise = grid.noise.at(problem.level[tops] + under.sum(axis=0))
    weak = (height < min_height * noise) | (height < _LEAST_SHARE * under.sum(axis=0))
    weak |= seen[tops] < _SEEN_SHARE * height
    weak |= _changes(problem, peaks) < _CHANGE_SHARE * height
    weak |= problem.significance(peaks) < _LEAST_SIGNIFICANCE
    shares, rank = under / np.maximum(height[:, None], 1e-30), np.argsort(np.argsort(height))
    higher = rank[:, None] > rank
    weak |= ((shares * shares.T > _UNRESOLVED) & higher).any(axis=0)
    waits = ((np.maximum(shares, shares.T) > 0.2) & higher & weak).any(axis=1)
    return np.asarray(weak & ~waits)
