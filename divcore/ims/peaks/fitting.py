"""Fit all peaks and their background together, by weighted least squares.

The background is linear, so it is projected out (Golub and Pereyra, 1973). Every derivative of a
peak is a curve in retention times a curve in drift, so the normal equations come from two small
matrices, and the Jacobian is never formed. SciPy's solvers would need it, at gigabytes.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from divcore.arrays import Bools, Floats
from divcore.ims.peaks.background import Background
from divcore.ims.peaks.grid import Grid
from divcore.ims.peaks.shapes import (
    DRIFT,
    DRIFT_SPREAD,
    HEIGHT,
    IN_DRIFT,
    IN_RETENTION,
    TIME,
    TIME_SPREAD,
    profiles,
    surface,
)

# A peak's SD in drift, in those of a usual peak, and in retention, in rows and in whole runs.
_DRIFT_SDS = 0.4, 2.5
_LEAST_ROWS, _MOST_OF_RUN = 0.4, 0.25
_LEAST_SKEWNESS, _MOST_SKEWNESS = 0.05, (3.5, 1.5)
# Weak priors, which matter only for faint peaks: the skewness in retention and in drift.
USUAL_SKEWNESS = 0.8, 0.3
_PRIOR_SDS = np.array([np.inf, np.inf, np.inf, 1.0, np.inf, 0.5, 0.15])
# How far a fit may take each parameter from its start. Modes are in SDs of the start.
_LEEWAY = np.array([np.inf, 1.0, 0.7, np.inf, 0.4, 0.5, np.inf])
# For each parameter, which curve in retention and which in drift make up its derivative.
_IN_RETENTION, _IN_DRIFT = [0, 1, 2, 3, 0, 0, 0], [0, 0, 0, 0, 1, 2, 3]
_NUDGE = 1e-5
_MOST_STEPS = 25
# Past so many peaks, they are fitted in groups of this size, of which neighbours share some.
_MOST_AT_ONCE, _GROUP, _SHARED = 70, 36, 8
# Peaks are fitted on the rows where they are over this share of their height, and a margin.
_SUPPORT = 0.005
# The fit ends once a step gains less chi-squared than this, or than this share of what is left.
_LEAST_GAIN, _LEAST_SHARE = 0.3, 2e-4


def bounds(grid: Grid) -> tuple[Floats, Floats]:
    """The least and the most of each parameter."""
    times, drifts = grid.times, grid.drifts
    least_sd, most_sd = np.log(grid.sd * np.array(_DRIFT_SDS))
    shortest, longest = np.log([_LEAST_ROWS * grid.steps[0], _MOST_OF_RUN * float(np.ptp(times))])
    low = [0, times[0], shortest, _LEAST_SKEWNESS, drifts[0], least_sd, _LEAST_SKEWNESS]
    high = [np.inf, times[-1], longest, _MOST_SKEWNESS[0], drifts[-1], most_sd, _MOST_SKEWNESS[1]]
    return np.array(low), np.array(high)


def limits_around(grid: Grid, starts: Floats, slack: float = 1.0) -> Floats:
    """The least and most of each peak's parameters: shape (peaks, 2, 7).

    A peak stays near the bump that started it. Otherwise least squares would use a faint one to
    patch the background, or the shape of a strong neighbour.
    """
    leeway = np.tile(slack * _LEEWAY, (len(starts), 1))
    leeway[:, [TIME, DRIFT]] *= np.exp(starts[:, [TIME_SPREAD, DRIFT_SPREAD]])
    limits: Floats = np.stack([starts - leeway, starts + leeway], axis=1)
    return limits.clip(*bounds(grid))


@dataclass(frozen=True, eq=False)
class Problem:
    """The ``target`` is the weighted data, less all that the background could take up.

    ``level`` is the background as last estimated, in counts.
    """

    grid: Grid
    background: Background
    target: Floats
    level: Floats

    @classmethod
    def of(cls, grid: Grid, peaks: Floats) -> "Problem":
        """The problem whose background suits the peaks that are known so far."""
        rest = grid.values - surface(peaks, grid.times, grid.drifts)
        background = Background.under(grid, rest)
        target = background.remainder(grid.values * background.weight)
        return cls(grid, background, target, background.fit(rest))

    def fit(self, peaks: Floats, limits: Floats, free: Bools | None = None) -> Floats:
        """Fit all the peaks, or the ``free`` ones, within their ``limits``.

        Many are fitted in overlapping groups along retention, since the cost grows as the cube.
        """
        chosen = np.argsort(peaks[:, TIME], kind="stable")
        chosen, peaks = chosen if free is None else chosen[free[chosen]], peaks.copy()
        groups = [chosen] if len(chosen) else []
        if len(chosen) > _MOST_AT_ONCE:
            firsts = range(0, len(chosen) - _SHARED, _GROUP - _SHARED)
            groups = [chosen[first : first + _GROUP] for first in firsts]
        left = self.target - self._fitted(peaks)
        for group in groups:
            left += self._fitted(peaks[group])
            part = self._within(self.grid.box(peaks[group], _SUPPORT)[0], left)
            peaks[group] = part._climb(peaks[group], limits[group])
            left -= self._fitted(peaks[group])
        return peaks

    def _within(self, rows: slice, target: Floats) -> "Problem":
        """The same loss, but for a constant, for peaks that lie within some rows and a margin."""
        margin = (rows.stop - rows.start) // 4
        rows, grid = slice(max(rows.start - margin, 0), rows.stop + margin), self.grid
        course = self.background.course[rows]
        share = float(course @ course)
        if share > 0.9:
            return replace(self, target=target)
        # The other rows hold on to the pattern, so only a part of the course is projected out.
        kept = np.sqrt(1 - share)
        course = course / np.sqrt(1 + kept)
        target = target[rows] + np.outer(course, course @ target[rows]) / kept
        grid = replace(grid, times=grid.times[rows], highest=grid.highest[rows])
        return Problem(grid, replace(self.background, course=course), target, self.level[rows])

    def _climb(self, peaks: Floats, limits: Floats) -> Floats:
        """Levenberg-Marquardt steps."""
        bounded = partial(self._bounded, limits=limits)
        peaks = bounded(peaks)
        loss, damping = self._loss(peaks), 1e-2
        for _ in range(_MOST_STEPS):
            matrix, slope = self._normal_equations(peaks)
            # A parameter that is pressed against its bound stays out of the step.
            pressed = bounded(peaks + 1e-6 * _reach(peaks) * np.sign(slope)) == peaks
            while damping < 1e6:
                tried = bounded(peaks + _step(matrix, slope, ~pressed, damping, _reach(peaks)))
                if (lower := self._loss(tried)) < loss:
                    break
                damping *= 5
            else:
                break
            gain, peaks, loss, damping = loss - lower, tried, lower, max(damping / 4, 1e-6)
            if gain < max(_LEAST_GAIN, _LEAST_SHARE * (loss - self.target.size)):
                break
        return peaks

    def residual(self, peaks: Floats) -> Floats:
        """The data less the peaks and the background that suits them best, in counts."""
        return (self.target - self._fitted(peaks)) / self.background.weight

    def significance(self, peaks: Floats) -> Floats:
        """Each height over its standard error, with the other heights unknown too."""
        rows, columns = self._curves(peaks)
        matrix = (rows @ rows.T) * (columns @ columns.T)
        ridge = 1e-9 * matrix.diagonal().max(initial=0) * np.eye(len(peaks))
        return np.asarray(peaks[:, HEIGHT] / np.sqrt(np.linalg.inv(matrix + ridge).diagonal()))

    def _bounded(self, peaks: Floats, limits: Floats) -> Floats:
        """A peak is also no higher than the data at its top. A saturated one would be."""
        peaks, grid = np.clip(peaks, limits[:, 0], limits[:, 1]), self.grid
        rows, columns = grid.nearest(peaks[:, TIME], peaks[:, DRIFT])
        near = np.arange(-1, 2)
        rows = np.clip(rows[:, None, None] + near[:, None], 0, len(grid.times) - 1)
        columns = np.clip(columns[:, None, None] + near, 0, len(grid.drifts) - 1)
        above = grid.highest[rows, columns] - np.maximum(self.level[rows, columns], 0)
        ceiling = np.maximum(above.max(axis=(1, 2)), 0)
        peaks[:, HEIGHT] = np.minimum(peaks[:, HEIGHT], ceiling)
        return peaks

    def _curves(self, peaks: Floats) -> tuple[Floats, Floats]:
        """Each peak's profiles in retention and in drift, as the projected problem sees them."""
        rows = profiles(self.grid.times, peaks[:, IN_RETENTION])
        columns = profiles(self.grid.drifts, peaks[:, IN_DRIFT]) * self.background.weight
        return self.background.off_course(rows), self.background.off_spectra(columns)

    def _fitted(self, peaks: Floats) -> Floats:
        rows, columns = self._curves(peaks)
        return np.asarray((rows.T * peaks[:, HEIGHT]) @ columns)

    def _from_usual(self, peaks: Floats) -> Floats:
        usual = [0, 0, 0, USUAL_SKEWNESS[0], 0, np.log(self.grid.sd), USUAL_SKEWNESS[1]]
        return np.asarray((peaks - usual) / _PRIOR_SDS)

    def _loss(self, peaks: Floats) -> float:
        residual = self.target - self._fitted(peaks)
        return float(np.vdot(residual, residual) + np.square(self._from_usual(peaks)).sum())

    def _normal_equations(self, peaks: Floats) -> tuple[Floats, Floats]:
        """J'J, and J' times the residual in the shape of the peaks."""
        count = len(peaks)
        nudges = (
            _NUDGE
            * _reach(peaks)[:, None]
            * np.vstack([np.zeros(7), np.eye(7)[1:4] + np.eye(7)[4:]])
        )
        curves = self._curves((peaks[:, None] + nudges).reshape(-1, 7))
        rows: Floats = curves[0].reshape(count, 4, -1)
        columns: Floats = curves[1].reshape(count, 4, -1)
        for part in (rows, columns):
            part[:, 1:] -= part[:, :1]
        residual = self.target - (rows[:, 0].T * peaks[:, HEIGHT]) @ columns[:, 0]
        rows, columns = rows.reshape(4 * count, -1), columns.reshape(4 * count, -1)
        first = 4 * np.arange(count)[:, None]
        i, j = (first + _IN_RETENTION).ravel(), (first + _IN_DRIFT).ravel()
        scale = peaks[:, [HEIGHT]] / (_NUDGE * _reach(peaks))
        scale[:, HEIGHT] = 1
        matrix = (rows @ rows.T)[i][:, i] * (columns @ columns.T)[j][:, j] * np.outer(scale, scale)
        matrix[np.diag_indices(7 * count)] += np.tile(_PRIOR_SDS**-2.0, count)
        slope = np.einsum("ij,ij->i", (rows @ residual)[i], columns[j]).reshape(count, 7) * scale
        return matrix, slope - self._from_usual(peaks) / _PRIOR_SDS


def _reach(peaks: Floats) -> Floats:
    """The longest step of each parameter, over which a peak's shape is still nearly linear."""
    reach = np.full(peaks.shape, 0.5)
    reach[:, HEIGHT] = np.maximum(peaks[:, HEIGHT], 1e-3 * peaks[:, HEIGHT].max(initial=1e-30))
    reach[:, [TIME, DRIFT]] = 0.7 * np.exp(peaks[:, [TIME_SPREAD, DRIFT_SPREAD]])
    return reach


def _step(matrix: Floats, slope: Floats, moving: Bools, damping: float, reach: Floats) -> Floats:
    step, chosen, scale = np.zeros(slope.shape), moving.ravel(), reach[moving]
    system = matrix[chosen][:, chosen] * np.outer(scale, scale)
    system[np.diag_indices(len(system))] += damping * system.diagonal() + 1e-3
    factor = scipy.linalg.cho_factor(system, overwrite_a=True, check_finite=False)
    step[moving] = scipy.linalg.cho_solve(factor, slope[moving] * scale, check_finite=False)
    # Each peak's step is shortened on its own, so that one wild peak does not hold up the rest.
    return np.asarray(step * reach / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1))
