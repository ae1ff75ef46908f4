"""Closed forms for the classical two-sample tests. Tests return (statistic, two-sided p-value).

They repeat a few lines of ``scipy.stats``, which takes longer to import than a comparison to run.
"""

import numpy as np
from scipy import special

from divcore.arrays import Floats
from divcore.density.runs import Runs

Values = Floats | Runs


def welch_t(x: Values, y: Values) -> tuple[float, float]:
    """Welch's t test. Both numbers are NaN if both samples are constant."""
    errors = np.array([_sd(x) / np.sqrt(len(x)), _sd(y) / np.sqrt(len(y))])
    if not errors.any():
        return np.nan, np.nan
    error = np.hypot(*errors)
    freedom = 1 / ((errors / error) ** 4 / [len(x) - 1, len(y) - 1]).sum()
    statistic = float((_mean(x, y[0]) - _mean(y, y[0])) / error)
    return statistic, float(2 * special.stdtr(freedom, -abs(statistic)))


def one_sample_t(values: Floats) -> tuple[float, float]:
    """Student's test of a mean of 0. Both numbers are NaN if the values are all but equal."""
    if (sd := _sd(values)) <= 1e-9 * abs(values[0]):
        return np.nan, np.nan
    statistic = float(values.mean() / sd * np.sqrt(len(values)))
    return statistic, float(2 * special.stdtr(len(values) - 1, -abs(statistic)))


def variance_f(x: Values, y: Values) -> tuple[float, float]:
    """The F test of equal variances. Both numbers are NaN if a sample is constant."""
    sd_x, sd_y = _sd(x), _sd(y)
    if not (sd_x and sd_y):
        return np.nan, np.nan
    return _f_test((sd_x / sd_y) * (sd_x / sd_y), len(x) - 1, len(y) - 1)


def exponential_f(x: Values, y: Values) -> tuple[float, float]:
    """The paper's test for two exponential samples: their means' ratio is F(2n, 2m).

    Both numbers are NaN unless the samples could be exponential.
    """
    distinct = (values.levels if isinstance(values, Runs) else values for values in (x, y))
    if any(values.min() < 0 or not values.any() for values in distinct):
        return np.nan, np.nan
    return _f_test(float(x.mean() / y.mean()), 2 * len(x), 2 * len(y))


def wilcoxon_pvalue(centred_u: float, n_x: int, n_y: int, ties: float) -> float:
    """The normal approximation, corrected for continuity and for the sum of t^3 - t over ties."""
    size = n_x + n_y
    variance = n_x * n_y / 12 * (size + 1 - ties / (size * (size - 1)))
    return float(2 * special.ndtr(-max(abs(centred_u) - 0.5, 0) / np.sqrt(variance)))


def standardise_anderson_darling(statistic: float, *sizes: int) -> float:
    """(A - its mean) / SD, with the variance of Scholz and Stephens (1987), equation (4)."""
    k, size, inverse_sizes = len(sizes), float(sum(sizes)), sum(1 / n for n in sizes)
    h = float(special.digamma(size) + np.euler_gamma)
    # Their double sum collapses to the sum of 1 / i^2 below the size, less 2 h / size.
    g = float(np.pi**2 / 6 - special.polygamma(1, size)) - 2 * h / size
    a = (4 * g - 6) * (k - 1) + (10 - 6 * g) * inverse_sizes
    b = (2 * g - 4) * k * k + 8 * h * (k - 1) + (2 * g - 14 * h - 4) * inverse_sizes + 4 * g - 6
    c = (6 * h + 2 * g - 2) * k * k + (4 * h - 4 * g + 6) * k + (2 * h - 6) * inverse_sizes + 4 * h
    d = (2 * h + 6) * k * k - 4 * h * k
    variance = np.polyval([a, b, c, d], size) / ((size - 1) * (size - 2) * (size - 3))
    return float((statistic - (k - 1)) / np.sqrt(variance))


def _f_test(statistic: float, freedom_x: int, freedom_y: int) -> tuple[float, float]:
    tails = (tail(freedom_x, freedom_y, statistic) for tail in (special.fdtr, special.fdtrc))
    return statistic, float(2 * min(tails))


def _mean(values: Values, origin: float) -> float:
    return values.mean(origin) if isinstance(values, Runs) else float(np.mean(values - origin))


def _sd(values: Values) -> float:
    """The SD, exactly 0 for a constant and safe from underflow."""
    if isinstance(values, Runs):
        return values.sd
    span = float(np.ptp(values))
    if not span:
        return 0.0
    deviations = values - values[0]
    deviations -= deviations.mean()
    deviations /= span
    return span * float(np.sqrt(deviations @ deviations / (len(values) - 1)))
