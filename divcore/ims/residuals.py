"""Judge what a model leaves over against the noise, and say where it is largest."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import scipy

from divcore.arrays import Floats
from divcore.ims.slices import Slice

# A smaller residual is no peak to a chemist, however sure. Smoothing leaves a peak of 6 SDs at 5.3,
# give or take 0.8 in the most correlated noise, so this lies two of those below it.
LEAST_IN_NOISE = 3.7
# No real peak is exactly an inverse Gaussian, so this share of its height is let pass beside it.
SHAPE_TOLERANCE = 0.05
# How far "beside" reaches, in SDs of the smoother: two thirds of a peak's width each way.
_REACH = 3


@dataclass(frozen=True)
class Residual:
    """The place where data minus model is furthest beyond its limit, and its ``height`` there.

    ``ratio`` is the smoothed residual over the limit, so a misfit has one above 1.
    """

    place: float = np.nan
    height: float = np.nan
    ratio: float = np.nan


def residual_curves(signal: Slice, curve: Floats, alpha: float) -> tuple[Floats, Floats, Floats]:
    """Data minus model, the same smoothed, and the limit for the smoothed one at each point.

    Only the model's shape is judged, so its scale and level are first fitted to the data. Noise
    passes the limit anywhere in the measurement with a chance of at most alpha (Bonferroni).
    """
    noise = signal.growing_noise
    centred = curve - curve.mean()
    spread = float(centred @ centred)
    scale = max(float(centred @ signal.y) / spread, 0) if spread > 1e-20 * (curve @ curve) else 0
    model = signal.y.mean() + scale * centred
    data, smooth = noise.smooth(np.array([signal.y, model]))
    level, size = model + signal.subtracted, 2 * round(_REACH * noise.kernel) + 1
    rise = scipy.ndimage.maximum_filter1d(model, size) - scipy.ndimage.minimum_filter1d(model, size)
    chance = -NormalDist().inv_cdf(alpha / 2 / noise.cells) * noise.at(level, smoothed=True)
    limit = np.maximum(chance, np.maximum(LEAST_IN_NOISE * noise.at(level), SHAPE_TOLERANCE * rise))
    # A model cannot follow an amplifier's undershoot below the baseline.
    return signal.y - model, np.maximum(data, 0) - np.maximum(smooth, 0), limit


def largest_residual(signal: Slice, curve: Floats, alpha: float) -> Residual:
    raw, smooth, limit = residual_curves(signal, curve, alpha)
    worst = int((np.abs(smooth) / limit).argmax())
    # The limit slopes beside a peak, so the residual's own top may lie a little further on.
    reach = round(2 * signal.growing_noise.kernel)
    start = max(worst - reach, 0)
    top = start + int((smooth[start : worst + reach + 1] * np.sign(smooth[worst])).argmax())
    height = raw[max(top - reach // 4, 0) : top + reach // 4 + 1].mean()
    return Residual(float(signal.x[top]), float(height), float(abs(smooth[worst]) / limit[worst]))
