"""Slow, obvious versions of the fast paths: direct sums over all pairs and all points."""

import numpy as np
from scipy import optimize, stats


def quantiles(n):
    """A perfectly Gaussian sample."""
    return stats.norm.ppf((np.arange(n) + 0.5) / n)


def sheather_jones(x):
    """Equation (12) of Sheather and Jones (1991); the largest root."""
    x = np.asarray(x, dtype=float)
    n, differences = len(x), (x[:, None] - x).ravel()
    scale = min(x.std(ddof=1), stats.iqr(x) / 1.349)

    def functional(g, order):
        u2 = np.minimum((differences / g) ** 2, 400)
        hermite = np.polyval([1, -6, 3] if order == 4 else [-1, 15, -45, 15], u2)
        return hermite @ np.exp(-u2 / 2) / np.sqrt(2 * np.pi) / (n * (n - 1) * g ** (order + 1))

    a, b = 1.24 * scale * n ** (-1 / 7), 1.23 * scale * n ** (-1 / 9)
    alpha = 1.357 * (functional(a, 4) / functional(b, 6)) ** (1 / 7)

    def equation(h):
        return (2 * np.sqrt(np.pi) * n * functional(alpha * h ** (5 / 7), 4)) ** -0.2 - h

    high = 3 * scale
    while equation(high / 1.2) < 0:
        high /= 1.2
    return optimize.brentq(equation, high / 1.2, high, xtol=1e-7 * high)


def kde(sample, width, points):
    return np.exp(-0.5 * ((points[:, None] - sample) / width) ** 2).mean(axis=1) / (
        width * np.sqrt(2 * np.pi)
    )


def divergence(x, y, f, estimator="numerical", widths=None):
    """A bounded f-divergence between the two Gaussian KDEs."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    hx, hy = widths or (sheather_jones(x), sheather_jones(y))

    def densities(points):
        return kde(x, hx, points) + 1e-100, kde(y, hy, points) + 1e-100

    if estimator == "numerical":
        near = [
            np.unique(np.round(sample / h * 4)[:, None] + np.arange(-28, 29)) * h / 4
            for sample, h in ((x, hx), (y, hy))
        ]
        points = np.union1d(*near)
        p, q = densities(points)
        return np.trapezoid(q * f(p / q), points)
    at_x, at_y = np.divide(*densities(x)), np.divide(*densities(y))
    if estimator == "natural":
        return f(at_y).mean()
    rho = len(x) / len(y)
    return (f(at_y) / (1 + rho * at_y)).mean() + (rho * f(at_x) / (1 + rho * at_x)).mean()


def hellinger_f(r):
    return (np.sqrt(r) - 1) ** 2 / 2
