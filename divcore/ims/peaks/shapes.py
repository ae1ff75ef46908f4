"""The shape of a peak: a height times a shifted inverse Gaussian along each axis.

A set of peaks is an array with a row for each: the height, then the mode, the log of the SD and
the skewness in retention, then those three in drift. The SD is that of the Gaussian with the same
curvature at the top. Unlike mu, lambda and the offset, these are all well determined by the data.
"""

import numpy as np

from divcore.arrays import Floats
from divcore.ims.mixture import Mixture

HEIGHT, TIME, TIME_SPREAD, TIME_SKEWNESS, DRIFT, DRIFT_SPREAD, DRIFT_SKEWNESS = range(7)
IN_RETENTION, IN_DRIFT = slice(TIME, DRIFT), slice(DRIFT, None)


def as_mixture(shapes: Floats) -> Mixture:
    """Densities with an area of 1, from rows of mode, log SD and skewness."""
    mode, spread, skewness = shapes.T
    ratio, top, curvature = _standard(skewness)
    mu = np.exp(spread) * np.sqrt(curvature)
    return Mixture(np.ones(len(mu)), mode - mu * top, mu, mu * ratio)


def from_mixture(densities: Mixture) -> Floats:
    """The inverse of ``as_mixture``."""
    skewness = 3 * np.sqrt(densities.mu / densities.lam)
    spread = np.log(densities.mu / np.sqrt(_standard(skewness)[2]))
    return np.column_stack([densities.mode, spread, skewness])


def profiles(axis: Floats, shapes: Floats) -> Floats:
    """Curves with a top of 1, from rows of mode, log SD and skewness: shape (peaks, points)."""
    mode, spread, skewness = shapes.T[:, :, None]
    ratio, top, curvature = _standard(skewness)
    z = np.maximum(top + (axis - mode) / (np.exp(spread) * np.sqrt(curvature)), 1e-9)
    exponent = ratio / 2 * ((top - 1) ** 2 / top - (z - 1) ** 2 / z) - 1.5 * np.log(z / top)
    # Tiny numbers would make the matrix products many times slower.
    return np.asarray(np.exp(exponent, out=np.zeros_like(exponent), where=exponent > -30))


def surface(peaks: Floats, times: Floats, drifts: Floats) -> Floats:
    """The sum of the peaks in counts: shape (times, drifts)."""
    along = profiles(times, peaks[:, IN_RETENTION]) * peaks[:, [HEIGHT]]
    return np.asarray(along.T @ profiles(drifts, peaks[:, IN_DRIFT]))


def overlaps(peaks: Floats) -> Floats:
    """Each peak's counts (a row) at the top of each peak (a column)."""
    in_time = profiles(peaks[:, TIME], peaks[:, IN_RETENTION])
    return np.asarray(peaks[:, [HEIGHT]] * in_time * profiles(peaks[:, DRIFT], peaks[:, IN_DRIFT]))


def _standard(skewness: Floats) -> tuple[Floats, Floats, Floats]:
    """For mu = 1: lambda, the mode, and the curvature of the log density there."""
    ratio = 9 / skewness**2
    c = 1.5 / ratio
    top = 1 / (np.sqrt(1 + c * c) + c)
    return ratio, top, ratio / top**3 - 1.5 / top**2
