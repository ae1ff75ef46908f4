"""Rival two-sample tests for many columns, as p-values."""

import numpy as np
from scipy.spatial.distance import cdist

from divcore.arrays import Floats
from divcore.resampling.designs import FreeShuffling
from divcore.resampling.pvalues import pvalue
from divcore.resampling.splits import Splits


def kernel_pvalues(
    x: Floats, y: Floats, shuffles: int, rng: np.random.Generator
) -> dict[str, float]:
    """The energy test, and MMD aggregated over bandwidths in two ways.

    "MMDAgg" follows Schrab et al. (2023), JMLR 24: ten Gaussian and ten Laplace kernels from half
    the least distance to twice the largest, with the least p-value calibrated by the shuffles.
    "MMD max" is the largest standardised MMD over eight Gaussian widths within the distances.
    """
    points = np.vstack([x, y])
    design = FreeShuffling(Splits.from_labels(np.arange(len(points))[None] < len(x)))
    labels = design.draw(shuffles + 1, rng).labels
    labels[0] = np.arange(len(points)) < len(x)
    signs = np.where(labels, 1 / len(x), -1 / len(y)).astype(np.float32)

    def mmd(kernel: Floats) -> Floats:
        return np.asarray(np.einsum("si,si->s", signs @ (kernel - kernel.mean()), signs), float)

    def at(distances: Floats, widths: Floats, power: int) -> list[Floats]:
        return [mmd(np.exp(-np.minimum((distances / float(w)) ** power, 30))) for w in widths]

    l2, l1 = (cdist(points, points, name).astype(np.float32) for name in ("euclidean", "cityblock"))
    family = []
    for distances, power in ((l2, 2), (l1, 1)):
        across = distances[: len(x), len(x) :]
        least = across.min() if across.min() >= 0.1 else max(float(np.quantile(across, 0.05)), 0.1)
        family += at(distances, np.geomspace(least / 2, 2 * across.max(), 10), power)
    near, far = np.quantile(l2[l2 > 0][::7], [0.01, 0.9])
    widths = np.sqrt(2) * np.geomspace(near / 2, far, 8)
    # Standardised values break the ties among least p-values, which would cost the rival power.
    least_p = np.max([np.argsort(np.argsort(values)) for values in family], axis=0)
    tie_break = np.tanh(_largest(family) / 10) / 2
    return {
        "MMDAgg": float(np.mean(least_p + tie_break >= least_p[0] + tie_break[0])),
        "MMD max": pvalue(_largest(at(l2, widths, 2))),
        "Energy": pvalue(mmd(-l2)),
    }


def hyppo_pvalue(x: Floats, y: Floats) -> float:
    """hyppo's MMD test with its defaults: the median width and a chi-squared approximation."""
    from hyppo.ksample import MMD

    return float(MMD().test(x, y)[1])


def _largest(statistics: list[Floats]) -> Floats:
    varied = [values for values in statistics if values.std() > 0]
    return np.asarray(
        np.max([(values - values.mean()) / values.std() for values in varied], axis=0)
    )
