"""Standardised differences in the means of many features, for all splits in one matrix product."""

from typing import Any

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.tables.rows import Rows

_CHUNK = 4096
_SMALL = 5000


def precision(rows: Rows) -> type[np.floating[Any]]:
    """Double for small tables, where splits tie and must be seen to; otherwise single."""
    return np.float64 if rows.values.size <= _SMALL else np.float32


def z_scores(features: Floats, labels: Bools) -> Floats:
    """Shape (splits, features), from centred features with shape (features, rows).

    Over the shuffles each has mean 0, and the variance that its feature has over the rows.
    """
    size, n_x = labels.shape[1], int(labels[0].sum())
    weight = features.dtype.type(np.sqrt((size - 1) / (n_x * (size - n_x))))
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
