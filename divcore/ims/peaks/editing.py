"""Add or remove one peak, and fit its neighbours again."""

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.errors import InputError
from divcore.ims.peaks.fitting import Problem, limits_around
from divcore.ims.peaks.grid import Grid
from divcore.ims.peaks.search import neighbours
from divcore.ims.peaks.shapes import DRIFT, HEIGHT, TIME
from divcore.ims.peaks.starts import on_rip, start_at

# A user points less exactly than a maximum does.
_SLACK = 2.0
_LEAST_SIGNIFICANCE = 3.0


def with_peak(grid: Grid, shapes: Floats, residual: Floats, time: float, drift: float) -> Floats:
    """The shapes, and after them one that is fitted near a place."""
    if not (grid.times[0] <= time <= grid.times[-1] and grid.drifts[0] <= drift <= grid.drifts[-1]):
        raise InputError("That place is outside the window. Pick another, or widen the crop.")
    if on_rip(grid, np.array([drift]))[0]:
        raise InputError("That place is on the reactant ion peak, which is part of the background.")
    (row,), (column,) = grid.nearest(np.array([time]), np.array([drift]))
    left, reach = grid.smooth(residual), round(grid.sd / grid.steps[1])
    rows, columns = (
        slice(max(row - 2, 0), row + 3),
        slice(max(column - reach, 0), column + reach + 1),
    )
    down, across = np.unravel_index(left[rows, columns].argmax(), left[rows, columns].shape)
    start = start_at(grid, left, rows.start + int(down), columns.start + int(across))
    start[HEIGHT] = max(start[HEIGHT], grid.noise.sd[0])
    fitted = np.vstack([shapes, start])
    free = neighbours(fitted, np.arange(len(fitted)) == len(shapes))
    # The background had taken up part of the missing peak, so it is estimated a second time.
    for _ in range(2):
        fitted = _refitted(problem := Problem.of(grid, fitted), fitted, free)
    level = grid.values[grid.nearest(fitted[-1:, TIME], fitted[-1:, DRIFT])]
    if problem.significance(fitted)[-1] < _LEAST_SIGNIFICANCE or fitted[-1, HEIGHT] < grid.noise.at(
        level
    ):
        raise InputError(
            "Nothing at that place rises clear of the noise, over the background and the listed "
            "peaks. The residual map shows what the model lacks."
        )
    return fitted


def without_peak(grid: Grid, shapes: Floats, row: int) -> Floats:
    gone = np.arange(len(shapes)) == row
    return _refitted(Problem.of(grid, shapes), shapes[~gone], neighbours(shapes, gone)[~gone])


def _refitted(problem: Problem, shapes: Floats, free: Bools) -> Floats:
    return problem.fit(shapes, limits_around(problem.grid, shapes, _SLACK), free)
