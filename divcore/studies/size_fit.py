"""The size at which a simulated power curve reaches a target, with its Monte Carlo interval."""

import numpy as np
from scipy.special import log_ndtr, ndtri

from divcore.arrays import Floats
from divcore.studies.uncertainty import Z_95

_CANDIDATES, _BISECTIONS = 600, 20
# The steepest slope makes a jump from one size to the next, as in tiny samples.
_SLOPES = 0.01, 1000.0


def fit_size(
    sizes: Floats, rejections: Floats, repetitions: Floats, target: float
) -> tuple[int, int, int] | None:
    """The likeliest size and its 95% profile likelihood interval, within the sizes tried.

    The model is probit(power) = probit(target) + slope (sqrt(size / needed) - 1). Unlike least
    squares on the probits, the binomial likelihood is not misled by powers at or near 100%.
    None means that the interval reaches beyond the largest size.

    Examples
    --------
    >>> fit_size(np.array([25, 50, 100]), np.array([410, 697, 940]), np.full(3, 1000), 0.8)[0]
    64
    """
    needed = np.geomspace(sizes.min(), sizes.max(), _CANDIDATES)
    distance = np.sqrt(sizes / needed[:, None]) - 1

    def log_likelihood(log_slope: Floats) -> Floats:
        probit = ndtri(target) + np.exp(log_slope)[:, None] * distance
        misses = repetitions - rejections
        return np.asarray(log_ndtr(probit) @ rejections + log_ndtr(-probit) @ misses)

    # For each candidate the likelihood has one peak in the slope.
    low, high = (np.full(_CANDIDATES, np.log(slope)) for slope in _SLOPES)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        rising = log_likelihood(middle + 1e-4) > log_likelihood(middle)
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    profile = log_likelihood(low)
    likely = needed[profile > profile.max() - Z_95**2 / 2]
    if likely[-1] == needed[-1]:
        return None
    best, least, most = np.ceil([needed[profile.argmax()], likely[0], likely[-1]]).astype(int)
    return int(best), int(least), int(most)
