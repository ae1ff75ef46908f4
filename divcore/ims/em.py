"""Weighted EM for a mixture on a grid, with intensities as the weights.

Mass that the window cuts off is missing data: the E step fills it in from the model, on some
ever wider cells outside. Given the offset, the M step is in closed form; the offset takes one
Newton step. SQUAREM (Varadhan and Roland, 2008) lengthens the steps, and a step is kept only if
the likelihood rises.
"""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Floats
from divcore.ims.mixture import Mixture

_SKEWNESS = 0.05, 4.0
_LEAST_WEIGHT = 1e-7
_OUTER_CELLS = 40
_MOST_CYCLES = 60
_LONGEST_STEP = 16.0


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
        self._x = np.concatenate([centres, -outer, 1 + outer])
        self._outer_widths = np.concatenate([spans, spans])
        self._lowest = np.array([[_LEAST_WEIGHT], [-0.5], [self.least_sd], [_SKEWNESS[0]]])
        self._highest = np.array([[10.0], [1.5], [0.5], [_SKEWNESS[1]]])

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
        weight, mean, sd, skewness = now.components
        mu, inside = 3 * sd / skewness, len(self.mass)
        # z is the distance from the offset in units of mu. Clamping leaves a density of 0.
        z = np.maximum((self._x - mean[:, None]) * (1 / mu)[:, None] + 1, 1e-3)
        inverse = 1 / z
        exponent = (z + inverse - 2) * (-4.5 / skewness**2)[:, None]
        owned = np.exp(np.maximum(exponent, -80).astype(np.float32)) * inverse * np.sqrt(inverse)
        scale = weight / (sd * np.sqrt(2 * np.pi))
        density = scale @ owned[:, :inside] + now.background
        # The Poisson form, so that the weights need not sum to 1 within the window.
        likelihood = float(self.mass @ np.log(density) - density @ self.widths + 1)

        ratio = self.mass / density
        owned *= np.concatenate([ratio, self._outer_widths])
        total = owned.sum(axis=1)
        moments = [np.vecdot(owned, z), np.vecdot(owned, inverse)]
        for _ in range(2):
            owned *= inverse
            moments.append(np.vecdot(owned, inverse))
        centre, spread, shape = _maximise(*(np.array(moments) / total))
        updated = np.array([scale * total, mean + mu * (centre - 1), mu * spread, shape])
        following = self._bounded(updated, now.background * float(ratio.sum()))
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


def _maximise(mean: Floats, one: Floats, two: Floats, three: Floats) -> tuple[Floats, ...]:
    """Mean, SD and skewness from the weighted means of z and of its inverse to three powers.

    With mu and lambda at their best for each offset o, the likelihood is
    Q(o) = -log(D) / 2 - 1.5 E[log(z - o)], where D = 1 / lambda = E[1 / (z - o)] - 1 / mu.
    """
    t = 1 / mean
    d = np.maximum(one - t, 1e-12)
    slope, bend = (two - t**2) / d, 2 * (three - t**3) / d
    gradient = 1.5 * one - slope / 2
    curvature = 1.5 * two - (bend - slope**2) / 2
    # Q is nearly quadratic in 1 / mu, which is the skewness at a fixed SD.
    relative = gradient / np.maximum(2 * gradient - mean * curvature, 1e-12)
    relative = np.minimum(np.maximum(relative, -0.3), 0.3) / (1 + 9 * d * mean)
    shift = mean * relative / (1 + relative)
    sd = np.sqrt(d * mean**3 * np.exp(np.minimum((slope - 3 * t) * shift, 1)))
    return mean, sd, 3 * sd / (mean - shift)
