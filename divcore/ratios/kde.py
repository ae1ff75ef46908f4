"""The ratio of two kernel density estimates, plus any point masses, and divergences from it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import scipy

from divcore.arrays import Floats, Ints
from divcore.density.densities import Densities
from divcore.density.kde import Fit, Kde
from divcore.density.pooled import Pooled
from divcore.divergences.estimators import Estimand, ratio_of
from divcore.divergences.functions import TINY
from divcore.ratios.protocol import RatioModel, VariableMethod
from divcore.resampling.splits import Splits
from divcore.wording import number


class KdeRatio(VariableMethod):
    """It has the densities themselves, so it can feed the numerical estimator too.

    As the default, it also stands for the adaptive estimator, which brings its own ratio.
    """

    estimators = ("adaptive", "numerical", "natural", "decomposed")
    default_estimator = "adaptive"
    title = "Adaptive, or kernel densities"

    def prepare(
        self, pooled: Pooled, rng: np.random.Generator, bandwidth_factor: float = 1.0
    ) -> "KdeModel":
        return KdeModel(pooled, bandwidth_factor)

    def source(self, bandwidth_factor: float, *, has_density: bool, has_masses: bool) -> str:
        if not has_density:
            return "the samples' shares at each distinct value"
        factor = "" if bandwidth_factor == 1 else f" times {bandwidth_factor:g}"
        atoms = ", with heavily tied values as point masses" if has_masses else ""
        return f"Gaussian kernel density estimates with Sheather-Jones bandwidths{factor}{atoms}"


class KdeModel(RatioModel):
    """Shuffles may be fitted with less precision. The observed split's own fit never is."""

    def __init__(self, pooled: Pooled, bandwidth_factor: float = 1.0) -> None:
        self.pooled, self._factor = pooled, bandwidth_factor
        self.kde = Kde(pooled, bandwidth_factor)
        self._values: dict[Estimand, float] = {}

    @property
    def row_elements(self) -> int:
        return self.kde.row_elements

    @cached_property
    def observed_fit(self) -> Fit:
        kde = self.kde
        if not kde.precise:
            kde = Kde(self.pooled, self._factor, precise=True)
        return kde.fit(self.pooled.observed)

    def estimates(self, splits: Splits, estimands: Sequence[Estimand]) -> list[Floats]:
        return _estimates(self.kde.fit(splits), estimands)

    def values(self, estimands: Sequence[Estimand]) -> list[float]:
        if new := [estimand for estimand in estimands if estimand not in self._values]:
            for estimand, values in zip(new, _estimates(self.observed_fit, new), strict=True):
                self._values[estimand] = float(values[0])
        return [self._values[estimand] for estimand in estimands]

    def at(self, points: Floats) -> Floats:
        p, q = self.observed_fit.at(points)[:, :, 0]
        return np.asarray(np.maximum(p, TINY) / np.maximum(q, TINY))

    def notes(self, names: tuple[str, str]) -> Iterator[str]:
        if _skewed(self.pooled):
            yield (
                "The data are strongly skewed, which inflates the estimate (not the false alarm "
                "rate). The adaptive estimator does not have this bias."
            )
        fit, kde, scale = self.observed_fit, self.kde, self.pooled.scale
        for densities in fit.densities():
            for side, name in enumerate(names):
                used = densities.pair[side].widths[0]
                width = number(used * scale)
                if not fit.batch.continuous_sizes[side, 0]:
                    continue
                if fit.fallback[side, 0]:
                    yield (
                        f"The Sheather-Jones equation has no solution for “{name}”, whose "
                        f"quartiles coincide. It gets a fallback bandwidth of {width}."
                    )
                elif fit.limited[side, 0] or densities.pair[side].coarsened[0]:
                    yield (
                        f"“{name}” has finer detail than the largest grid can hold, so its "
                        f"bandwidth was raised to {width}. The adaptive estimator has no grid."
                    )
                elif used == kde.least * self._factor:
                    yield f"The bandwidth of “{name}” is {width}, to span the rounding."


def _skewed(pooled: Pooled) -> bool:
    low, middle, high = pooled.runs[(np.array([0.05, 0.5, 0.95]) * pooled.size).astype(int)]
    return bool(
        pooled.runs[0] > 0 and not pooled.is_atom.any() and high - middle > 7 * (middle - low) > 0
    )


def _estimates(fit: Fit, estimands: Sequence[Estimand]) -> list[Floats]:
    """Each grid's densities are made once, however many estimands read them."""
    values = np.zeros((len(estimands), len(fit.batch.splits)))
    for densities in fit.densities():
        values[:, densities.fine.rows] = [_of_densities(one, densities) for one in estimands]
    return [
        np.minimum(row + _of_atoms(estimand, fit), estimand.divergence.maximum)
        for estimand, row in zip(estimands, values, strict=True)
    ]


def _of_atoms(estimand: Estimand, fit: Fit) -> Floats:
    """The point masses' share of the divergence, for each split."""
    batch = fit.batch
    shares, single = list(batch.atom_shares), 1 / batch.sizes
    if estimand.estimator.weights:
        return _average(estimand, shares, single, list(batch.atom_counts), batch.splits)
    return np.asarray(_integrand(estimand, shares, single).sum(axis=0))


def _of_densities(estimand: Estimand, densities: Densities) -> Floats:
    """The continuous part's share, for some of the splits."""
    fine, single = densities.fine, densities.single_peaks
    if estimand.estimator.weights:
        return _average(estimand, densities.at_cells(), single, fine.counts, fine.splits)
    integrate = _spline_integrals if estimand.smooth else np.matmul
    parts = densities.quadrature()
    return np.asarray(sum(integrate(w, _integrand(estimand, both, single)) for both, w in parts))


def _integrand(estimand: Estimand, both: list[Floats], single: Floats) -> Floats:
    ratio, q = ratio_of(both[0], both[1], single, estimand.divergence)
    values = estimand.divergence.checked(ratio)
    values *= q
    return values


def _average(
    estimand: Estimand, both: list[Floats], single: Floats, counts: Sequence[Ints], splits: Splits
) -> Floats:
    ratio, _ = ratio_of(both[0], both[1], single, estimand.divergence)
    return estimand.average(ratio, counts, splits)


def _spline_integrals(weights: Floats, integrands: Floats) -> Floats:
    """Steps 2 and 3 of the paper: a cubic smoothing spline tuned by GCV, and its integral."""
    # The grid is periodic: cut it where the integrand is least, and close the loop.
    steps = np.arange(len(integrands) + 1)
    loops = (np.take(v, steps + v.argmin(), mode="wrap") for v in weights * integrands.T)
    splines = (scipy.interpolate.make_smoothing_spline(steps, v) for v in loops)
    return np.array([spline.integrate(0, steps[-1]) for spline in splines])
