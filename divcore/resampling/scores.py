"""Standardised differences in the means of many features, for all splits in one matrix product."""

import numpy as np

from divcore.arrays import Floats
from divcore.resampling.splits import Splits

_CHUNK = 4096


def z_scores(features: Floats, splits: Splits) -> Floats:
    """Shape (splits, features), from centred features with shape (features, rows).

    Over free shuffles each has mean 0, and the variance that its feature has over the rows.
    """
    labels, size = splits.labels, splits.size
    weight = np.sqrt((size - 1) / (splits.n_x * splits.n_y)).astype(features.dtype)[:, None]
    total: Floats = (labels[:, :_CHUNK] * weight) @ features[:, :_CHUNK].T
    for start in range(_CHUNK, size, _CHUNK):
        part = slice(start, start + _CHUNK)
        total += (labels[:, part] * weight) @ features[:, part].T
    return total


def standardised(features: Floats) -> Floats:
    """Each feature with mean 0 and variance 1, in place. A constant one becomes 0."""
    features -= features.mean(axis=-1, keepdims=True)
    variance = np.einsum("...i,...i->...", features, features) / features.shape[-1]
    features /= np.sqrt(np.where(variance > 1e-9, variance, np.inf))[..., None]
    return features
