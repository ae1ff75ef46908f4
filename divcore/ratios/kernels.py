"""Gaussian kernels between points of any dimension, a row a point."""

import numpy as np

from divcore.arrays import Floats

# Below this, exp gives subnormal numbers, which slow every later product a hundredfold.
_LEAST_EXPONENT = -36.0


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """|point - centre|^2, with shape (..., points, centres)."""
    squares: Floats = points @ (-2 * centres.swapaxes(-1, -2))
    squares += np.einsum("...i,...i->...", points, points)[..., :, None]
    squares += np.einsum("...i,...i->...", centres, centres)[..., None, :]
    return np.maximum(squares, 0, out=squares)


def gaussian(squares: Floats, sigma: float | Floats) -> Floats:
    """exp(-squares / (2 sigma^2))."""
    exponent: Floats = squares * (-0.5 / sigma**2)
    np.maximum(exponent, _LEAST_EXPONENT, out=exponent)
    return np.exp(exponent, out=exponent)


def kernel(points: Floats, centres: Floats, sigma: float) -> Floats:
    """The kernel matrix, with shape (points, centres)."""
    return gaussian(squared_distances(points, centres), sigma)


def typical_distances(squares: Floats, levels: Floats | list[float]) -> Floats:
    """Quantiles of the distances between distinct points; 1 if all points coincide."""
    apart = squares[squares > 1e-9 * squares.mean()]
    return np.sqrt(np.quantile(apart, levels)) if len(apart) else np.ones(len(levels))


def eigenpairs(symmetric: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The eigenvalues above ``tolerance`` times the largest, largest first, and their vectors."""
    values, vectors = np.linalg.eigh(symmetric)
    keep = np.flatnonzero(values > max(tolerance * values[-1], 1e-14))[::-1]
    return values[keep], vectors[:, keep]
