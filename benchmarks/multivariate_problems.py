"""Simulated two-sample problems in many dimensions.

The default test's parts and weights were chosen on ``STANDARD`` and ``TUNING``, and then revised on
``RETUNING``. ``FRESH`` was written, and first run, after they were fixed.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from divcore.arrays import Floats

Problem = Callable[[Generator], tuple[Floats, Floats]]


def _changed(
    n_x: int, n_y: int, columns: int, change: Callable[[Floats, Generator], object]
) -> Problem:
    """Standard Gaussians, with the second sample changed in place."""

    def draw(rng: Generator) -> tuple[Floats, Floats]:
        x, y = rng.normal(size=(n_x, columns)), rng.normal(size=(n_y, columns))
        change(y, rng)
        return x, y

    return draw


def _moved(
    n_x: int, n_y: int, columns: int, first: int, shift: float = 0, sd: float = 1
) -> Problem:
    def change(y: Floats, _: Generator) -> None:
        y[:, :first] = shift + sd * y[:, :first]

    return _changed(n_x, n_y, columns, change)


def _correlated(n: int, columns: int, first: int, rho: float) -> Problem:
    def change(y: Floats, rng: Generator) -> None:
        y[:, :first] = np.sqrt(1 - rho) * y[:, :first] + np.sqrt(rho) * rng.normal(size=(n, 1))

    return _changed(n, n, columns, change)


def _mapped(problem: Problem, function: Callable[[Floats], Floats]) -> Problem:
    def draw(rng: Generator) -> tuple[Floats, Floats]:
        x, y = problem(rng)
        return function(x), function(y)

    return draw


def _four_gaussians(sd: float) -> Problem:
    def draw(rng: Generator) -> tuple[Floats, Floats]:
        corners = 20.0 * rng.choice([-1, 1], (2, 500, 2))
        noise = rng.normal(size=(2, 500, 2))
        noise[1, (corners[1] > 0).all(axis=1)] *= sd
        return corners[0] + noise[0], corners[1] + noise[1]

    return draw


def _blobs(rng: Generator) -> tuple[Floats, Floats]:
    x, y = _correlated(400, 2, 2, 0.5)(rng)
    return x + 8 * rng.integers(3, size=x.shape), y + 8 * rng.integers(3, size=y.shape)


def _chained(points: Floats) -> Floats:
    """Columns with correlation 0.7 ** distance."""
    steps = np.arange(points.shape[1])
    return points @ np.linalg.cholesky(0.7 ** np.abs(steps[:, None] - steps)).T


def _turned(points: Floats) -> Floats:
    """A fixed rotation, so that no single column holds the difference."""
    size = points.shape[1]
    return np.asarray(points @ np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0])


def _heavy(y: Floats, rng: Generator) -> None:
    y *= np.sqrt(8 / rng.chisquare(10, (len(y), 1)))


def _cluster(y: Floats, rng: Generator) -> None:
    y[: len(y) // 10] = 0.8 + 0.3 * y[: len(y) // 10]


def _two_peaks(y: Floats, rng: Generator) -> None:
    y[:, 0] = 0.87 * rng.choice([-1, 1], len(y)) + 0.493 * y[:, 0]


def _skewed(y: Floats, rng: Generator) -> None:
    y[:] = (rng.gamma(10, size=y.shape) - 10) / np.sqrt(10)


def _cauchy(rng: Generator) -> tuple[Floats, Floats]:
    return rng.standard_cauchy((100, 10)), rng.standard_cauchy((100, 10)) + 0.3


def _counts(rng: Generator) -> tuple[Floats, Floats]:
    return 1.0 * rng.poisson(3, (80, 15)), 1.0 * rng.negative_binomial(12, 0.8, (80, 15))


def _ring(rng: Generator) -> tuple[Floats, Floats]:
    angles = rng.uniform(0, 2 * np.pi, (2, 150))
    radii = 1 + rng.normal(size=(2, 150)) * [[0.1], [0.15]]
    x, y = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    return x, y


def _outlying(y: Floats, rng: Generator) -> None:
    y[rng.random(len(y)) < 0.06] *= 2.5


def _parabola(y: Floats, rng: Generator) -> None:
    y[:, 1] = 0.4 * (y[:, 0] ** 2 - 1) / np.sqrt(2) + np.sqrt(0.84) * y[:, 1]


def _mixture_weights(rng: Generator) -> tuple[Floats, Floats]:
    means = 4 * np.eye(3, 8)
    x, y = (means[rng.choice(3, 120, p=p)] for p in ([1 / 3] * 3, [0.48, 0.32, 0.2]))
    return x + rng.normal(size=x.shape), y + rng.normal(size=y.shape)


def _binary(rng: Generator) -> tuple[Floats, Floats]:
    chances = np.where(np.arange(25) < 4, 0.45, 0.3)
    return 1.0 * (rng.random((100, 25)) < 0.3), 1.0 * (rng.random((100, 25)) < chances)


def _shares(rng: Generator) -> tuple[Floats, Floats]:
    return rng.dirichlet([2] * 6, 100), rng.dirichlet([2.7] * 6, 100)


def _laplace(y: Floats, rng: Generator) -> None:
    y[:] = rng.laplace(scale=np.sqrt(0.5), size=y.shape)


def _alternating(problem: Problem) -> Problem:
    """Every second column turned over, so that the columns do not all move the same way."""
    return _mapped(problem, lambda points: points * np.resize([1, -1], points.shape[1]))


def _one_factor(points: Floats) -> Floats:
    """Columns that all have a correlation of 0.5."""
    return points @ np.linalg.cholesky((np.eye(points.shape[1]) + 1) / 2).T


def _ratings(points: Floats) -> Floats:
    return np.clip(np.rint(points), -2, 2)


def _spiral(rng: Generator) -> tuple[Floats, Floats]:
    turns = rng.uniform(2, 12, (2, 200))
    curve = np.stack([turns * np.cos(turns), turns * np.sin(turns), turns], axis=-1)
    x, y = curve + rng.normal(size=(2, 200, 3)) * [[[0.6]], [[0.8]]]
    return x, y


def _shared_tails(y: Floats, rng: Generator) -> None:
    y[:, 1] *= np.sqrt(0.6 + 0.4 * y[:, 0] ** 2)


def _stuck(y: Floats, rng: Generator) -> None:
    y[rng.random(len(y)) < 0.2, 0] = 0.5


def _flat(y: Floats, rng: Generator) -> None:
    y[:, :2] = rng.uniform(-np.sqrt(3), np.sqrt(3), (len(y), 2))


def _subgroup(y: Floats, rng: Generator) -> None:
    y[rng.random(len(y)) < 0.12, :4] += [1.5, -1.5, 1.5, -1.5]


def _interaction(y: Floats, rng: Generator) -> None:
    turned = (y.prod(axis=1) < 0) & (rng.random(len(y)) < 0.4)
    y[turned, 0] *= -1


def _waits(rng: Generator) -> tuple[Floats, Floats]:
    return rng.exponential(size=(90, 6)), rng.gamma(1.25, 0.8, (90, 6))


def _clipped(y: Floats, rng: Generator) -> None:
    y[:, 0] = np.minimum(y[:, 0], 1)


def _imputed(y: Floats, rng: Generator) -> None:
    y[rng.random(y.shape) < 0.1] = 0


def _swapped(rng: Generator) -> tuple[Floats, Floats]:
    x, y = _chained(rng.normal(size=(200, 8))).reshape(2, 100, 8)
    return x, y[:, [1, 0, 2, 3, 4, 5, 6, 7]]


def _wrong_unit(y: Floats, rng: Generator) -> None:
    y[rng.random(len(y)) < 0.04, 0] *= 10


def _extra_zeros(rng: Generator) -> tuple[Floats, Floats]:
    x, y = rng.poisson(2, (2, 100, 8))
    return 1.0 * x, np.where(rng.random(y.shape) < 0.1, 0.0, y)


def _arcs(rng: Generator) -> tuple[Floats, Floats]:
    angles, upper = rng.uniform(0, np.pi, (2, 150)), rng.random((2, 150)) < 0.5
    points = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    points = np.where(upper[..., None], points, [1, 0.5] - points)
    points[1, upper[1], 1] += 0.12
    x, y = points + 0.15 * rng.normal(size=points.shape)
    return x, y


def _noisier(rng: Generator) -> tuple[Floats, Floats]:
    x, y = rng.normal(size=(2, 100, 1)) + rng.normal(size=(2, 100, 10)) * [[[0.5]], [[0.58]]]
    return x, y


STANDARD: dict[str, Problem] = {
    "2-d, four Gaussians, one with SD 1.8, n = 500": _four_gaussians(1.8),
    "2-d, four Gaussians, one with SD 1.4, n = 500": _four_gaussians(1.4),
    "20-d, SD 1.08, n = 100": _moved(100, 100, 20, 20, sd=1.08),
    "5-d, one correlation of 0.5, n = 150": _correlated(150, 5, 2, 0.5),
    "50-d, all means 0.1, n = 100": _moved(100, 100, 50, 50, 0.1),
    "200-d, one mean 1, n = 50": _moved(50, 50, 200, 1, 1),
}
TUNING: dict[str, Problem] = {
    "2-d, nine blobs, correlation 0.5 within each, n = 400": _blobs,
    "3-d, one mean 0.5, n = 40 and 160": _moved(40, 160, 3, 1, 0.5),
    "30-d chained, a shift along one factor, n = 80": _mapped(
        _moved(80, 80, 30, 5, 0.25), _chained
    ),
    "10-d, t with 10 df and equal variance, n = 200": _changed(200, 200, 10, _heavy),
    "6-d, a tenth in a tight cluster, n = 200": _changed(200, 200, 6, _cluster),
    "4-d, two peaks along a slant, n = 200": _mapped(_changed(200, 200, 4, _two_peaks), _turned),
    "8-d, all skewed, n = 200": _changed(200, 200, 8, _skewed),
    "12-d, all correlations 0.15, n = 100": _correlated(100, 12, 12, 0.15),
    "10-d Cauchy, all shifted by 0.3, n = 100": _cauchy,
    "15-d counts, overdispersed, n = 80": _counts,
    "500-d lognormal, 10 log-means 0.7, n = 40": _mapped(_moved(40, 40, 500, 10, 0.7), np.exp),
    "40-d, three SDs 1.5, n = 100": _moved(100, 100, 40, 3, sd=1.5),
    "16-d, all means 0.16 up or down, n = 80": _alternating(_moved(80, 80, 16, 16, 0.16)),
    "60-d, eight means 0.35 up or down, n = 60": _alternating(_moved(60, 60, 60, 8, 0.35)),
    "4-d, all means 0.28, n = 60": _moved(60, 60, 4, 4, 0.28),
}
RETUNING: dict[str, Problem] = {
    "2-d ring, thicker by half, n = 150": _ring,
    "7-d, 6% of rows 2.5 times as far out, n = 150": _changed(150, 150, 7, _outlying),
    "5-d, one column bends with another, n = 150": _changed(150, 150, 5, _parabola),
    "8-d, three clusters with other weights, n = 120": _mixture_weights,
    "25 yes-no columns, four more often yes, n = 100": _binary,
    "6 shares of a whole, less variable, n = 100": _shares,
    "3-d rotated Laplace against Gaussian, n = 120": _mapped(
        _changed(120, 120, 3, _laplace), _turned
    ),
    "10-d, all means 0.2, n = 30 and 200": _moved(30, 200, 10, 10, 0.2),
    "100-d, five means 0.5, n = 60": _moved(60, 60, 100, 5, 0.5),
    "20-d rotated, one SD 1.7, n = 120": _mapped(_moved(120, 120, 20, 1, sd=1.7), _turned),
    "30-d, all means 0.13 up or down, n = 90": _alternating(_moved(90, 90, 30, 30, 0.13)),
    "6-d, three means 0.35 up or down, n = 70": _alternating(_moved(70, 70, 6, 3, 0.35)),
    "12 ratings, all means 0.2, n = 70": _mapped(_moved(70, 70, 12, 12, 0.2), _ratings),
    "15-d with one factor, two means 0.45, n = 80": _mapped(
        _moved(80, 80, 15, 2, 0.45), _one_factor
    ),
    "3-d spiral, thicker by a third, n = 200": _spiral,
    "4-d, one column's spread follows another, n = 200": _changed(200, 200, 4, _shared_tails),
    "8-d, one sensor stuck in a fifth of rows, n = 150": _changed(150, 150, 8, _stuck),
    "5-d, two columns uniform, n = 200": _changed(200, 200, 5, _flat),
    "12-d, a new subgroup of 12%, n = 150": _changed(150, 150, 12, _subgroup),
    "3-d, an interaction of all three, n = 200": _changed(200, 200, 3, _interaction),
    "6 waiting times, less variable, n = 90": _waits,
    "25-d, five columns correlated by 0.35, n = 100": _correlated(100, 25, 5, 0.35),
}
FRESH: dict[str, Problem] = {
    "20-d, all means 0.15 up or down, n = 85": _alternating(_moved(85, 85, 20, 20, 0.15)),
    "8-d, four means 0.33 up or down, n = 50 and 100": _alternating(_moved(50, 100, 8, 4, 0.33)),
    "40-d chained, every factor's mean 0.08, n = 70": _mapped(
        _moved(70, 70, 40, 40, 0.08), _chained
    ),
    "10-d lognormal, three log-means 0.4, n = 80": _mapped(_moved(80, 80, 10, 3, 0.4), np.exp),
    "6-d, three SDs 0.78, n = 100": _moved(100, 100, 6, 3, sd=0.78),
    "10-d, one column clipped at 1, n = 200": _changed(200, 200, 10, _clipped),
    "5-d, a tenth of the cells set to the mean, n = 150": _changed(150, 150, 5, _imputed),
    "8-d chained, two columns swapped, n = 100": _swapped,
    "4-d, 4% of one column ten times as large, n = 200": _changed(200, 200, 4, _wrong_unit),
    "8 counts, a tenth set to zero, n = 100": _extra_zeros,
    "2-d, two arcs, one moved by 0.12, n = 150": _arcs,
    "10-d with one factor, more noise, n = 100": _noisier,
}
# Small enough to cross-validate on every shuffle.
SMALL: dict[str, Problem] = {
    "3-d shift, 20 and 40": _moved(20, 40, 3, 3, 0.5),
    "5-d spread, 30 each": _moved(30, 30, 5, 5, sd=1.35),
    "2-d correlation, 30 each": _correlated(30, 2, 2, 0.85),
    "40-d shift, 30 each": _moved(30, 30, 40, 40, 0.22),
}
# For the weights: the second sample is to resemble the first, and they overlap.
SHIFTS: dict[str, Problem] = {
    "3-d, all means 0.5, n = 80": _moved(80, 80, 3, 3, 0.5),
    "5-d, all means 0.4, n = 300": _moved(300, 300, 5, 5, 0.4),
    "8-d, two means 0.7, n = 200 and 600": _moved(200, 600, 8, 2, 0.7),
    "30-d, all means 0.15, n = 200": _moved(200, 200, 30, 30, 0.15),
    "4-d lognormal, all log-means 0.3, n = 500": _mapped(_moved(500, 500, 4, 4, 0.3), np.exp),
    "4-d, all means 0.4 and SDs 1.15, n = 500": _moved(500, 500, 4, 4, 0.4, 1.15),
    "2-d, SDs 1.6, n = 500": _moved(500, 500, 2, 2, sd=1.6),
}
