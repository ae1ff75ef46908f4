"""Fits that start from a neighbouring slice's fit, which is several times faster.

The slices of a file are taken in blocks. The middle one of a block is fitted from scratch, the
middle of each half starts from it, and so on. What a slice starts from depends on its number
alone, so neither a crop across the slices nor the number of workers changes its fit.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from divcore.arrays import Floats
from divcore.ims.em import Estimate
from divcore.ims.fitting import MOST_AUTOMATIC, START_SKEWNESS, binned, fit_mixture
from divcore.ims.mixture import Mixture
from divcore.ims.residuals import Residual, largest_residual
from divcore.ims.slices import Slice

# A fit from a neighbour starts close to its end, so a coarser grid and an earlier stop do. In the
# breath files, a tolerance seven times finer lowers the median Hellinger distance by about 1%.
_CELLS_IN_SD, _TOLERANCE = 1.5, 2e-4
# A neighbour's component is left out if the data reach less than this share of its height.
_STILL_THERE = 0.3
# A component has faded if it is below both this many noise SDs and this share of the area.
_FADED, _FADED_SHARE = 2, 0.002
# A residual gets a component a little before it would be a misfit at the usual level.
_WORTH_A_COMPONENT, ALPHA = 0.9, 0.05
# How far from an overshoot the missing peak is looked for, in SDs of a peak.
_BRIDGE = 8


class Fitted(NamedTuple):
    """A mixture, its density at the slice's points, and its largest residual at ``ALPHA``."""

    mixture: Mixture
    density: Floats
    residual: Residual


def block_size(count: int) -> int:
    """In a short run, the slices change too fast to start from one that is far away."""
    return next((size for size in (31, 15, 7) if count >= 8 * size), 1)


def lineage(index: int, count: int) -> list[int]:
    """The slices that are fitted on the way to one of ``count``, ending with that one."""
    size = block_size(count)
    low = index - index % size
    high, path = min(low + size, count), [-1]
    while path[-1] != index:
        path.append(middle := (low + high) // 2)
        low, high = (low, middle) if index < middle else (middle + 1, high)
    return path[1:]


def needed(indices: Iterable[int], count: int) -> set[int]:
    return {step for index in indices for step in lineage(index, count)}


def fit_block(slices: Mapping[int, Slice], count: int) -> dict[int, Fitted]:
    """The fits of the ``needed`` slices, but for those that are blank or fail."""
    fits: dict[int, Fitted] = {}
    for *earlier, index in sorted((lineage(index, count) for index in slices), key=len):
        if slices[index].blank:
            continue
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                start = fits.get(earlier[-1]) if earlier else None
                fits[index] = fit_automatically(slices[index], start.mixture if start else None)
        except ArithmeticError:
            continue
    return fits


def fit_automatically(signal: Slice, start: Mixture | None = None) -> Fitted:
    """Fit from a neighbour's fit and, if there is none or that leaves a misfit, from scratch."""
    if start is None:
        return _completed(signal, fit_mixture(signal))
    near = _completed(signal, _climbed(signal, start))
    if near.residual.ratio <= 1:
        return near
    return min(near, _completed(signal, fit_mixture(signal)), key=lambda fit: fit.residual.ratio)


def _judged(signal: Slice, mixture: Mixture) -> Fitted:
    density = mixture.density(signal.x)
    return Fitted(mixture, density, largest_residual(signal, density, ALPHA))


def _completed(signal: Slice, mixture: Mixture) -> Fitted:
    """The fit with a component for each peak that it lacks, for as long as those help."""
    fit = _judged(signal, mixture)
    for _ in range(MOST_AUTOMATIC - len(mixture)):
        if fit.residual.ratio <= _WORTH_A_COMPONENT:
            break
        larger = _judged(signal, _climbed(signal, fit.mixture.joined(_missing(signal, fit))))
        if larger.residual.ratio >= fit.residual.ratio:
            break
        fit = larger
    return fit


def _missing(signal: Slice, fit: Fitted) -> Mixture:
    """A start for the peak that the largest residual points to."""
    noise, place = signal.growing_noise, fit.residual.place
    sd = 2 * noise.kernel * signal.length / len(signal.x)
    if fit.residual.height < 0:
        # A model overshoots where it bridges the gap to a peak that it lacks.
        near = np.abs(signal.x - place) <= _BRIDGE * sd
        place = signal.x[near][noise.smooth(signal.y - signal.area * fit.density)[near].argmax()]
    weight = abs(fit.residual.height) * sd * np.sqrt(2 * np.pi) / signal.area
    return Mixture.from_moments(*np.array([[weight], [place], [sd], [START_SKEWNESS]]))


def _climbed(signal: Slice, start: Mixture) -> Mixture:
    """The fit that EM reaches from a mixture, without the components that fade on the way."""
    first, length = signal.edges[0], signal.length
    mean, sd = (start.offset + start.mu - first) / length, start.sd / length
    components = np.array([start.weight, mean, sd, 3 * start.sd / start.mu])
    # A narrow peak that these data lack would widen into one more component of the tail.
    there = np.interp(start.mode, signal.x, signal.y) >= _STILL_THERE * start.height * signal.area
    estimate = Estimate(components[:, there] if there.any() else components, start.floor * length)
    best = binned(signal, _CELLS_IN_SD / sd.min()).run(estimate, _TOLERANCE)
    weight, _, sd, _ = best.components
    height = weight / (sd * np.sqrt(2 * np.pi)) * signal.area / length
    kept = (height >= _FADED * signal.noise) | (weight >= min(_FADED_SHARE, weight.max()))
    return Estimate(best.components[:, kept], best.background).mixture(first, length)
