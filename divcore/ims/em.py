"""Weighted EM for a mixture on a grid, with intensities as the weights.

Mass that the window cuts off is missing data: the E step fills it in from the model, on some
ever wider cells outside. Given the offset, the M step is in closed form; the offset takes one
Newton step. SQUAREM (Varadhan and Roland, 2008) lengthens the steps, and a step is kept only if
the likelihood rises.
"""

import math
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.ims.mixture import Mixture

SKEWNESS = 0.05, 4.0
_WIDEST_SD = 0.5
_LEAST_WEIGHT = 1e-7
_OUTER_CELLS = 40
_MOST_CYCLES = 60
_LONGEST_STEP = 16.0
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A point in EM's search. The window runs from 0 to 1.

    ``components`` has a column for each, and rows for weight, mean, SD and skewness.
    """

    components: Floats
    background: float
    likelihood: float = -np.inf

    def __len__(self) -> int:
        return int(self.components.shape[1])

    def mixture(self, start: float = 0.0, length: float = 1.0) -> Mixture:
        """The mixture on a window of the real axis, from left to right."""
        weight, mean, sd, skewness = self.components
        order = np.argsort(Mixture.from_moments(weight, mean, sd, skewness).mode)
        weight, mean, sd, skewness = self.components[:, order]
        floor = self.background / length
        return Mixture.from_moments(weight, start + length * mean, length * sd, skewness, floor)


class Em:
    """Maximises sum(mass * log f) over cells with these centres and widths, which tile 0 to 1."""

    def __init__(self, centres: Floats, widths: Floats, mass: Floats) -> None:
        self.centres, self.widths, self.mass = centres, widths, mass
        self.least_sd = float(np.median(widths))
        edges = np.geomspace(4 * self.least_sd, 4, _OUTER_CELLS + 1) - 4 * self.least_sd
        outer, spans = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        self._x = np.concatenate([centres, -outer, 1 + outer]).astype(np.float32)
        # Data over model in each cell, times its width. Outside, the model stands in for the data.
        self._ratio = np.concatenate([widths, spans, spans]).astype(np.float32)
        self._lowest = np.array([[_LEAST_WEIGHT], [-0.5], [self.least_sd], [SKEWNESS[0]]])
        self._highest = np.array([[10.0], [1.5], [_WIDEST_SD], [SKEWNESS[1]]])

    def run(self, start: Estimate, tolerance: float) -> Estimate:
        """Climb until a cycle of three EM steps gains less than ``tolerance``."""
        best, first = self.step(self._bounded(start.components, start.background))
        longest = 2.0
        for _ in range(_MOST_CYCLES):
            first, second = self.step(first)
            leap, after = self.step(self._extrapolated(best, first, second, longest))
            if leap.likelihood >= first.likelihood:
                longest = min(2 * longest, _LONGEST_STEP)
                reached, onward = self.step(after)
            else:
                longest = max(longest / 4, 1.5)
                reached, onward = self.step(second)
            gain = reached.likelihood - best.likelihood
            if gain > 0:
                best, first = reached, onward
            if not gain >= tolerance:
                break
        return best

    def step(self, now: Estimate) -> tuple[Estimate, Estimate]:
        """The estimate with its likelihood, and the estimate after one E and one M step."""
        components, inside = now.components.T.tolist(), len(self.mass)
        terms = [
            (mean, skewness / (3 * sd), -4.5 / skewness**2, weight / (sd * _ROOT_TWO_PI))
            for weight, mean, sd, skewness in components
        ]
        mean, per_mu, sharpness, scale = np.array(terms, dtype=np.float32).T[:, :, None]
        curves = _curves((self._x - mean) * per_mu, sharpness)
        density = np.add(scale[:, 0] @ curves[0, :, :inside], now.background, dtype=float)
        # The Poisson form, so that the weights need not sum to 1 within the window.
        likelihood = float(self.mass @ np.log(density) - density @ self.widths + 1)

        self._ratio[:inside] = ratio = self.mass / density
        sums = (curves @ self._ratio).T.tolist()
        updated = np.array(
            [_maximised(old, own) for old, own in zip(components, sums, strict=True)]
        )
        following = self._bounded(updated.T, now.background * float(ratio.sum()))
        return Estimate(now.components, now.background, likelihood), following

    def _bounded(self, components: Floats, background: float) -> Estimate:
        within = np.minimum(np.maximum(components, self._lowest), self._highest)
        return Estimate(within, min(max(background, _LEAST_WEIGHT), 1.0))

    def _extrapolated(self, a: Estimate, b: Estimate, c: Estimate, longest: float) -> Estimate:
        """SQUAREM's leap along three successive estimates."""
        path = np.array([a.components, b.components, c.components])
        weight, _, sd, _ = a.components
        # Distances count by their effect on the density, so that no faint component sets the step.
        effect = np.array([1 / weight, weight / sd**2, 2 * weight / sd**2, weight / 6])
        first, second = path[1] - path[0], path[2] - 2 * path[1] + path[0]
        length = np.sqrt((effect * first**2).sum() / max((effect * second**2).sum(), 1e-300))
        length = min(max(length, 1.0), longest)
        leap = path[0] + 2 * length * first + length**2 * second
        positive = [0, 2, 3]
        leap[positive] = np.maximum(leap[positive], path[2, positive] / 3)
        growth = (c.background / b.background) ** (2 * length - 2)
        return self._bounded(leap, c.background * min(max(growth, 0.3), 3))


def _curves(u: Floats, sharpness: Floats) -> Floats:
    """Each component's unscaled density, then that times u, e, e / z and e / z^2.

    z = 1 + u is the distance from the offset in units of mu, and e = u^2 / z. The M step needs
    tiny differences between the means of powers of z. These are the differences themselves, so
    single precision is enough.
    """
    curves = np.empty((5, *u.shape), dtype=np.float32)
    density, first, second, third, fourth = curves
    # Clamping leaves a density of about 0, without the denormal numbers that are slow.
    u = np.maximum(u, -0.999)
    inverse = 1 / (u + 1)
    e = u * u * inverse
    np.exp(np.maximum(e * sharpness, -50), out=density)
    density *= inverse * np.sqrt(inverse)
    np.multiply(density, u, out=first)
    np.multiply(density, e, out=second)
    np.multiply(second, inverse, out=third)
    np.multiply(third, inverse, out=fourth)
    return curves


def _maximised(component: list[float], sums: list[float]) -> tuple[float, float, float, float]:
    """One component after the M step, from the weighted sums of its ``_curves``.

    With mu and lambda at their best for each offset o, the likelihood is
    Q(o) = -log(D) / 2 - 1.5 E[log(z - o)], where D = 1 / lambda = E[1 / (z - o)] - 1 / mu.
    On so few numbers, plain Python is faster than NumPy.
    """
    weight, mean, sd, skewness = component
    total, u, e, e_over_z, e_over_z2 = sums
    centre = 1 + u / total
    # The means of 1 / z, 1 / z^2 and 1 / z^3.
    one = 1 + (e - u) / total
    two = 2 * one - 1 + e_over_z / total
    three = 2 * two - one + e_over_z2 / total
    t = 1 / centre
    d = max(one - t, 1e-12)
    slope, bend = (two - t * t) / d, 2 * (three - t * t * t) / d
    gradient = 1.5 * one - slope / 2
    curvature = 1.5 * two - (bend - slope * slope) / 2
    # Q is nearly quadratic in 1 / mu, which is the skewness at a fixed SD.
    relative = gradient / max(2 * gradient - centre * curvature, 1e-12)
    relative = min(max(relative, -0.3), 0.3) / (1 + 9 * d * centre)
    shift = centre * relative / (1 + relative)
    spread = math.sqrt(d * centre**3 * math.exp(min((slope - 3 * t) * shift, 1)))
    mu = 3 * sd / skewness
    # Bounding the SD or the skewness alone would move the offset, and the likelihood could fall.
    spread = min(spread, _WIDEST_SD / mu, SKEWNESS[1] * (centre - shift) / 3)
    owned = total * weight / (sd * _ROOT_TWO_PI)
    return owned, mean + mu * (centre - 1), mu * spread, 3 * spread / (centre - shift)
