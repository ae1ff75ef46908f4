"""Divergences from the ratio of two kernel density estimates, plus any point masses."""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.density.densities import Densities
from divcore.density.kde import Fit
from divcore.divergences import Divergence
from divcore.estimators import Estimator, ratio_of
from divcore.permutation.splits import Splits


@dataclass(frozen=True)
class KdeDivergence:
    """One estimator of one divergence. ``smooth`` puts the report's spline before the integral."""

    divergence: Divergence
    estimator: Estimator
    smooth: bool = False

    def __call__(self, fit: Fit) -> Floats:
        values = np.zeros(len(fit.batch.splits))
        for densities in fit.densities():
            values[densities.fine.rows] = self._of_densities(densities)
        return np.minimum(values + self._of_atoms(fit), self.divergence.maximum)

    def _of_atoms(self, fit: Fit) -> Floats:
        """The point masses' share of the divergence, for each split."""
        batch = fit.batch
        shares, single = list(batch.atom_shares), 1 / batch.sizes
        if self.estimator.weights:
            return self._average(shares, single, tuple(batch.atom_counts), batch.splits)
        return np.asarray(self._integrand(shares, single).sum(axis=0))

    def _of_densities(self, densities: Densities) -> Floats:
        """The continuous part's share, for some of the splits."""
        fine, single = densities.fine, densities.single_peaks
        if self.estimator.weights:
            return self._average(densities.at_cells(), single, fine.counts, fine.splits)
        integrate = _spline_integrals if self.smooth else np.matmul
        parts = densities.quadrature()
        return np.asarray(sum(integrate(w, self._integrand(both, single)) for both, w in parts))

    def _integrand(self, both: list[Floats], single: Floats) -> Floats:
        ratio, q = ratio_of(both[0], both[1], single, self.divergence)
        q *= self.divergence(ratio)
        return q

    def _average(
        self, both: list[Floats], single: Floats, counts: tuple[Ints, ...], splits: Splits
    ) -> Floats:
        ratio, _ = ratio_of(both[0], both[1], single, self.divergence)
        return self.estimator.average(self.divergence, ratio, counts, splits)


def _spline_integrals(weights: Floats, integrands: Floats) -> Floats:
    """Steps 2 and 3 of the report: a cubic smoothing spline tuned by GCV, and its integral."""
    from scipy.interpolate import make_smoothing_spline  # Slow to import, and seldom needed.

    # The grid is periodic: cut it where the integrand is least, and close the loop.
    steps = np.arange(len(integrands) + 1)
    loops = (np.take(v, steps + v.argmin(), mode="wrap") for v in weights * integrands.T)
    return np.array([make_smoothing_spline(steps, v).integrate(0, steps[-1]) for v in loops])
