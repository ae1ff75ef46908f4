"""Gaussian kernels between points of any dimension, a row a point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from divcore.arrays import Floats

# Below this, exp gives subnormal numbers, which slow every later product a hundredfold.
_LEAST_EXPONENT = -36.0
_AXIS_POINTS = 1000


def pick_centres(nodes: NDArray[Any], count: int, rng: np.random.Generator) -> NDArray[Any]:
    """Some of the distinct pooled rows, or all if there are no more."""
    return nodes[np.sort(rng.permutation(len(nodes))[:count])]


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


def top_eigenvalue(symmetric: Floats) -> float:
    """The largest eigenvalue, kept above 0 so that it can scale a penalty."""
    return max(float(np.linalg.eigvalsh(symmetric)[-1]), 1e-12)


def inverse_root(centres: Floats, sigma: float) -> Floats:
    """R such that the features k(., centres) R have the kernel as their inner product."""
    values, vectors = eigenpairs(kernel(centres, centres, sigma), 1e-13)
    return vectors / np.sqrt(values)


def principal_axes(points: Floats, most: int | None = None) -> Floats:
    """The leading axes, a column each. By default at most 20, and one for every five points."""
    sample = points[:: -(-len(points) // _AXIS_POINTS)]
    _, sizes, axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    count = np.count_nonzero(sizes > 1e-7 * sizes[0])
    axes = axes[: max(min(count, most or min(20, max(len(points) // 5, 2))), 1)].T
    # The signs that LAPACK returns can change with rounding.
    return np.asarray(axes * np.where((sample[0] - sample.mean(axis=0)) @ axes < 0, -1, 1))
