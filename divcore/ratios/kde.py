"""Divergences from the ratio of two kernel density estimates, plus any point masses."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.kde import Densities, Fit
from divcore.divergences import Divergence
from divcore.estimators import Estimator, ratio_of


@dataclass(frozen=True)
class KdeDivergence:
    """One estimator of one divergence. ``smooth`` puts the report's spline before the integral."""

    divergence: Divergence
    estimator: Estimator
    smooth: bool = False

    def __call__(self, fit: Fit) -> Floats:
        values = np.zeros(len(fit.batch.splits))
        for densities in fit.densities():
            values[densities.binned.rows] = self._of_densities(densities)
        return np.minimum(values + self._of_atoms(fit), self.divergence.maximum)

    def _of_atoms(self, fit: Fit) -> Floats:
        """The point masses' share of the divergence, for each split."""
        batch = fit.batch
        p, q = batch.atom_shares
        sizes = batch.splits.n_x, batch.splits.n_y
        terms = self._terms(p, q, 1 / batch.sizes, tuple(batch.atom_counts), sizes)
        return np.asarray(terms.sum(axis=0))

    def _of_densities(self, densities: Densities) -> Floats:
        """The continuous part's share, for the splits on one grid."""
        binned, integrates = densities.binned, self.estimator.weights is None
        p, q = densities.on_grid() if integrates else densities.at(binned.grid.to_cells)
        terms = self._terms(p, q, densities.single_peaks, binned.counts, densities.sizes)
        return _spline_integrals(terms) if self.smooth else terms.sum(axis=0, dtype=float)

    def _terms(
        self, p: Floats, q: Floats, single: Floats, counts: tuple[Ints, ...], sizes: tuple[int, int]
    ) -> Floats:
        ratio, weights = ratio_of(p, q, single, self.divergence)
        if self.estimator.weights:
            in_x, in_y = (count.astype(ratio.dtype) for count in counts)
            weights = self.estimator.weights(ratio, in_x, in_y, *sizes)
        weights *= self.divergence(ratio)
        return weights


def _spline_integrals(integrands: Floats) -> Floats:
    """Steps 2 and 3 of the report: a cubic smoothing spline tuned by GCV, and its integral."""
    from scipy.interpolate import make_smoothing_spline  # Slow to import, and seldom needed.

    # The grid is periodic: cut it where the integrand is least, and close the loop.
    steps = np.arange(len(integrands) + 1)
    loops = (np.take(v, steps + v.argmin(), mode="wrap") for v in integrands.T.astype(float))
    return np.array([make_smoothing_spline(steps, v).integrate(0, steps[-1]) for v in loops])
