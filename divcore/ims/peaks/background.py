"""What lies under the peaks: the reactant ion peak (RIP), its tail, and broad smears.

Compounds take charge from the RIP, so subtracting one spectrum from all would dig holes. Here the
background is a pattern that rises and falls with the RIP, plus, in each spectrum, a spline too
stiff to follow a peak and the RIP's own changes of height, place and width.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from divcore.arrays import Floats
from divcore.ims.peaks.grid import Grid

_KNOTS_APART_IN_WIDTHS = 4
_PATTERN_QUANTILE = 0.3
# The RIP's shape wavers by about this share of its height, which counts as noise.
_WAVER = 0.01
# The robust fit trims residuals at these many SDs, above and below. Peaks lie above.
_TRIM_ABOVE, _TRIM_BELOW = 2.5, 7.5
_TRIM_STEPS = 16


@dataclass(frozen=True, eq=False)
class Background:
    """A linear space of backgrounds. Residuals count with a ``weight`` for each column.

    It holds any mix of the orthonormal ``spectra`` in each row, and any spectrum times ``course``.
    """

    weight: Floats
    spectra: Floats
    course: Floats

    @classmethod
    def under(cls, grid: Grid, values: Floats) -> "Background":
        """The space that suits the grid's values, less the peaks that are known."""
        calm = grid.gain >= 0.7 * np.quantile(grid.gain, 0.75)
        calm = calm if calm.any() else np.ones(len(calm), dtype=bool)
        gain = np.maximum(grid.gain[calm, None], 0.05)
        pattern = np.quantile(values[calm] / gain, _PATTERN_QUANTILE, axis=0)
        weight = 1 / np.hypot(grid.cell_noise(pattern), _WAVER * _rip(grid, pattern))
        columns = _splines(grid)
        if (rip := _rip(grid, pattern)).any():
            slope = np.gradient(rip)
            away = (grid.drifts - grid.drifts[rip.argmax()]) / grid.width
            columns = np.column_stack([columns, rip, slope, slope * away])
        spectra = scipy.linalg.orth(columns * weight[:, None], rcond=1e-9)
        return cls(weight, spectra, grid.gain / max(float(np.linalg.norm(grid.gain)), 1e-30))

    def off_spectra(self, weighted: Floats) -> Floats:
        """Weighted rows along drift, less what the background could take up."""
        return np.asarray(weighted - weighted @ self.spectra @ self.spectra.T)

    def off_course(self, rows: Floats) -> Floats:
        """Rows along retention, less what the background could take up."""
        return np.asarray(rows - np.outer(rows @ self.course, self.course))

    def remainder(self, weighted: Floats) -> Floats:
        """A weighted map, less its least-squares background."""
        return self.off_course(self.off_spectra(weighted).T).T

    def fit(self, values: Floats) -> Floats:
        """The background of a map, little moved by peaks that are still in it (Huber's loss)."""
        weighted = values * self.weight
        left = self.remainder(weighted)
        widest = max(float(np.abs(left).max()) / (4 * _TRIM_ABOVE), 1)
        for scale in np.geomspace(widest, 1, _TRIM_STEPS):
            trimmed = np.clip(left, -_TRIM_BELOW * scale, _TRIM_ABOVE * scale)
            left = left - trimmed + self.remainder(trimmed)
        return np.asarray(values - left / self.weight)


def background_of(grid: Grid, peaks: Floats) -> Floats:
    """The background under a map of the peaks. It follows from the measurement and that map."""
    rest = grid.values - peaks
    return Background.under(grid, rest).fit(rest)


def _rip(grid: Grid, pattern: Floats) -> Floats:
    """The part of the pattern that is the RIP itself, fading out a width from its top."""
    if grid.rip is None:
        return np.zeros(len(pattern))
    away = np.abs(grid.drifts - grid.rip) / grid.width
    return np.asarray(pattern * np.clip(3 - 2 * away, 0, 1))


def _splines(grid: Grid) -> Floats:
    """Cubic B-splines or, in a window of only a few peaks' widths, a level or a line."""
    x = grid.drifts
    spans = np.ptp(x) / (_KNOTS_APART_IN_WIDTHS * grid.width)
    degree = min(int(spans), 3)
    knots = np.pad(np.linspace(x[0], x[-1], max(int(spans) - 2, 1) + 1), degree, mode="edge")
    return np.asarray(scipy.interpolate.BSpline.design_matrix(x, knots, degree).toarray())
