"""The adaptive estimator: a smooth density ratio whose resolution the data choose.

The log ratio is fitted in cells of the pooled sample under priors that range from no difference,
through lines and parabolas, to narrow bumps. It needs only each sample's counts in those cells.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.special import betaln, ndtri, softmax

from divcore.arrays import Floats, Ints
from divcore.density.pooled import Pooled
from divcore.divergences.estimators import Estimand
from divcore.divergences.functions import TINY, Divergence
from divcore.ratios.gaussian_process import LogisticProcess, Prior, explained
from divcore.ratios.protocol import RatioModel, VariableMethod
from divcore.ratios.score_cells import ScoreCells
from divcore.resampling.splits import Splits

_LARGEST_LOG_RATIO = 20.0


class AdaptiveRatio(VariableMethod):
    """The ratio behind the adaptive estimator."""

    estimators = ("adaptive",)
    default_estimator = "adaptive"

    def prepare(
        self, pooled: Pooled, rng: np.random.Generator, bandwidth_factor: float = 1.0
    ) -> "AdaptiveModel":
        return AdaptiveModel(pooled, ScoreCells.of(pooled))

    def source(self, bandwidth_factor: float, *, has_density: bool, has_masses: bool) -> str:
        return (
            "a Gaussian-process logistic regression of the sample on the pooled values, averaged "
            "over priors of several resolutions by Laplace's approximation (Rasmussen and "
            "Williams, 2006)"
        )


class AdaptiveModel(RatioModel):
    """The cells and the priors ignore the labels. The priors' weights are found for each split."""

    def __init__(self, pooled: Pooled, cells: ScoreCells) -> None:
        self.pooled, self.cells = pooled, cells
        self._process = LogisticProcess(self.totals, cells.breaks, _priors(pooled, cells))

    @property
    def sizes(self) -> tuple[float, float]:
        """How many independent values the samples are worth."""
        return self.pooled.sizes

    @property
    def totals(self) -> Floats:
        """How many of those lie in each cell."""
        return self.cells.totals

    @property
    def observed(self) -> Splits:
        return self.pooled.observed

    @property
    def row_elements(self) -> int:
        return 2 * len(self.cells.scores)

    def estimates(self, splits: Splits, estimands: Sequence[Estimand]) -> list[Floats]:
        p, q = self._masses(splits)
        return [
            np.minimum(cell_terms(p, q, f, splits.size).sum(axis=0), f.maximum)
            for f in (estimand.divergence for estimand in estimands)
        ]

    @cached_property
    def observed_masses(self) -> tuple[Floats, Floats]:
        """The probability of each cell under P and under Q, as the estimate takes them."""
        p, q = self._masses(self.observed)
        return p[:, 0], q[:, 0]

    @cached_property
    def too_coarse(self) -> bool:
        """Whether a quarter of either sample lies in cells within which the two plainly differ.

        Each cell is cut into about eight parts. A Bayes factor sets shares of x that vary between
        them, as a beta distribution does, against one share for the whole cell.
        """
        cells = self.cells
        edges = np.union1d(cells.edges, self.pooled.cut(8 * len(cells.scores)))
        owner = cells.edges.searchsorted(edges[:-1], "right") - 1
        x, y = self.observed_counts(edges)
        in_x = np.bincount(owner, x)
        share = (in_x / np.bincount(owner, x + y)).clip(TINY, 1 - TINY)[owner]
        a, b = np.array([share, 1 - share]) / np.maximum(share, 1 - share)
        log_bayes = betaln(x + a, y + b) - betaln(a, b) - x * np.log(share) - y * np.log1p(-share)
        uneven = (np.bincount(owner, log_bayes) > np.log(100 * len(in_x)))[owner]
        return any(own[uneven].sum() > own.sum() / 4 for own in (x, y))

    def notes(self, names: tuple[str, str]) -> Iterator[str]:
        if self.too_coarse:
            yield (
                "The samples differ in finer detail than the estimate resolves, as they do if one "
                "is rounded or far narrower than the other. The divergence may be much larger."
            )

    def at(self, points: Floats) -> Floats:
        """The ratio between the cells. A point mass says nothing about its neighbours."""
        (p, q), middles = self.observed_masses, self.cells.middles
        atoms = self.pooled.levels[self.pooled.is_atom]
        is_atom, smooth = np.isin(points, atoms), ~np.isin(middles, atoms)
        # Magnified, the distance between denormal numbers gives no infinite slope.
        points, middles = np.clip(points, middles[0], middles[-1]) * 2.0**460, middles * 2.0**460
        logs = np.log(p / q)
        curve = np.interp(points, middles, logs)
        if smooth.any():
            between = _smoothed(points, middles[smooth], logs[smooth], self.cells.totals.mean())
            curve = np.where(is_atom, curve, between)
        return np.asarray(np.exp(curve))

    def values(self, estimands: Sequence[Estimand]) -> list[float]:
        return [float(values[0]) for values in self.estimates(self.observed, estimands)]

    def observed_counts(self, edges: Ints) -> Floats:
        """How much of x and of y lies between any edges."""
        in_x = np.diff(self.observed.below(edges)[:, 0])
        return np.array([in_x, np.diff(edges) - in_x], dtype=float)

    def half_width(self, influences: Floats, masses: Floats, level: float) -> float:
        """The margin of error of x's mean plus y's, for a function of the cells in each."""
        variance = (masses * influences**2).sum(axis=1) @ (1 / np.array(self.sizes))
        return float(ndtri((1 + level) / 2) * np.sqrt(variance))

    def counts(self, splits: Splits) -> tuple[Floats, Floats]:
        """How much of the ``totals`` is in x, and the weight of the cells: (cells, splits) each."""
        return np.diff(splits.below(self.cells.edges), axis=0).astype(float), self.totals[:, None]

    def _log_ratios(self, in_x: Floats) -> Floats:
        return self._process.log_ratios(in_x)

    def _masses(self, splits: Splits) -> tuple[Floats, Floats]:
        """Both distributions over the cells, with shape (cells, splits).

        A posterior mean shrinks the data by some factor s, and so a small divergence by s^2, where
        s alone would remove the noise. Stretching the fit by the root of 1/s restores that.
        """
        (in_x, weights), totals = self.counts(splits), self.totals
        share = in_x.sum(axis=0) / totals.sum()
        fitted = self._log_ratios(in_x)
        seen = np.einsum("cs,cs->s", fitted, in_x) - share * (totals @ fitted)
        stretch = seen / np.maximum(explained(fitted, totals, share), 1e-200)
        fitted *= np.sqrt(np.clip(stretch, 1, 100))
        odds = np.exp(fitted.clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
        odds *= share / (1 - share)
        q = weights / (1 + odds)
        p = q * odds
        return p / p.sum(axis=0), q / q.sum(axis=0)


def within_reach(p: Floats, q: Floats, f: Divergence, size: int) -> tuple[Floats, Floats]:
    """No sample supports a ratio far beyond its size, which an unbounded f would magnify."""
    least = 1 / (2 * size) if np.isinf(f.maximum) else TINY
    return np.maximum(p, least * q), np.maximum(q, least * p)


def cell_terms(p: Floats, q: Floats, f: Divergence, size: int) -> Floats:
    """Each cell's part of the divergence, q f(p / q), for ``size`` pooled values."""
    p, q = within_reach(p, q, f, size)
    return q * f.checked(p / q)


def _smoothed(points: Floats, middles: Floats, heights: Floats, per_cell: float) -> Floats:
    """Straight lines between the cells, with the corners rounded off.

    The fit is smooth in the scores, but small cells lie at irregular values. So the kernel is
    about a cell wide if cells hold few values, and narrower if they hold many.
    """
    padded = np.pad(middles, 3, "edge")
    # The shorter of the spans to either side keeps the kernel from crossing a gap or a steep skew.
    spacing = np.minimum(middles - padded[:-6], padded[6:] - middles) / 3
    index = np.arange(len(middles))
    widths = np.interp(np.interp(points, middles, index), index, spacing)
    widths *= min(3 / np.sqrt(per_cell), 1)
    offsets = np.linspace(-2, 2, 9)
    # Drawn in, a log ratio that stands for infinity does not swamp its neighbours.
    around = np.interp(
        points[..., None] + widths[..., None] * offsets, middles, np.arcsinh(heights)
    )
    return np.asarray(np.sinh(around @ softmax(-(offsets**2) / 2)))


def _priors(pooled: Pooled, cells: ScoreCells) -> list[Prior]:
    """Their weights, lengths and scales were tuned on the tuning pairs of benchmarks.estimate."""
    shares = cells.totals / pooled.size
    line, bend = _trends(cells.scores, shares)
    # Two Gaussians' log ratio is a parabola in the values themselves. Far outliers are drawn in.
    values = pooled.standardise(cells.middles)
    values -= np.interp(0, cells.scores, values)
    value_line, value_bend = _trends(np.arcsinh(values / 8), shares)
    distances = np.abs(cells.places[:, None] - cells.places)
    return [
        Prior(np.zeros_like(line), 1, 1, 2.5),
        Prior(line, 4, 3, 0.8),
        Prior(value_line, 4, 3, 0.8),
        Prior((line + 3 * bend) / 4, 2.5, 3, 1.3),
        Prior((value_line + 3 * value_bend) / 4, 4, 3, 1.3),
        Prior(2 * _matern(distances / 1.5) + (line + bend) / 4, 3, 3, 1),
        Prior(_matern(distances / 0.6) + line / 4, 2, 3, 1.5),
        Prior(_matern(distances / 0.25), 1.5, 2, 1),
    ]


def _trends(axis: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The covariances of a random line and of a random parabola along an axis."""
    line = axis - shares @ axis
    line /= np.sqrt(shares @ line**2) or 1
    return np.outer(line, line), np.outer(line**2 - 1, line**2 - 1) / 2


def _matern(distances: Floats) -> Floats:
    """Matern's covariance of order 3/2 (Rasmussen and Williams, 2006, equation 4.17)."""
    scaled = np.sqrt(3) * distances
    return np.asarray((1 + scaled) * np.exp(-scaled))
