"""Sheather and Jones's solve-the-equation bandwidth, for both samples of every split.

With A(g) the sum of the fourth derivative of the normal density over all pairs (u - v) / g, and
B(g) minus that of the sixth, their equation (12) becomes

    g^2 A(g) = alpha^7 (n - 1) / (2 sqrt(pi)),    h = (g / alpha)^(7/5),

where alpha^7 = 1.357^7 A(a) b^7 / (B(b) a^5) at the pilot widths a and b. A and B are weighted
sums over the power spectrum, so one matrix product tabulates them for a whole batch over a band
of widths. The root is read off that table, with no iteration that could fail to converge.
"""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.data.samples import SampleLike, as_sample
from divcore.density.grid import SPLINE_VARIANCE, Grid
from divcore.density.grids import BASE, Batch, Binned, GridLevel, Grids
from divcore.density.pooled import NORMAL_IQR, pool
from divcore.density.spread import interquartile_ranges, standard_deviations
from divcore.errors import InputError

_PER_OCTAVE = 12
# A cap on a sample's scale, in pooled scales, under which its seventh power stays finite.
_WIDEST = 1e30
# The scale that stands in for a constant sample's.
_CONSTANT = 0.01
_WEIGHTS: WeakKeyDictionary[Grid, dict[int, Floats]] = WeakKeyDictionary()


class Bandwidths(NamedTuple):
    """Standardised widths, of shape (2, splits), and where they are not Sheather and Jones's.

    There is a ``fallback`` if their equation has no solution. A width is ``limited`` if the
    search for it needed a grid past the limit on points.
    """

    widths: Floats
    fallback: Bools
    limited: Bools


def sheather_jones(x: SampleLike) -> float:
    """The Sheather-Jones bandwidth of a Gaussian kernel density estimate.

    This is the solve-the-equation rule of Sheather and Jones (1991), R's ``bw.SJ``. Of several
    solutions it takes the largest. If the quartiles coincide there is none, and it returns
    0.9 SD n^(-1/5). Values that are not finite are dropped.

    Examples
    --------
    >>> round(sheather_jones([1, 2, 4, 7, 11, 12, 14, 20]), 1)
    5.2
    """
    sample = as_sample(x, "x")
    if sample.values.min() == sample.values.max():
        raise InputError(f"Sample “{sample.name}” is constant, so it has no bandwidth.")
    counts = None if sample.counts is None else (sample.counts, sample.counts[:0])
    pooled = pool(sample.values, np.empty(0), counts=counts, find_atoms=False)
    batch = Batch(Grids(pooled, most_points=2**22), pooled.observed)
    return float(bandwidths(batch).widths[0, 0] * pooled.scale)


def bandwidths(batch: Batch, *, least: float = 0.0) -> Bandwidths:
    """The bandwidths of both samples. The search gives up on those below ``least``."""
    n = np.maximum(batch.continuous_sizes, 2).astype(float)
    scale = np.minimum(interquartile_ranges(batch) / NORMAL_IQR, _WIDEST)
    solvable = scale > 0
    scale[~solvable] = 1.0
    pilot = 1.24 * n ** (-1 / 7)
    tables = _Tables(batch)
    for _, part, wanted in tables.visit(tables.band(scale * pilot), batch.continuous_sizes > 1):
        own, sd = scale[:, part.rows], standard_deviations(part)
        found = np.where(solvable[:, part.rows], np.fmin(own, sd), np.fmax(sd, _CONSTANT))
        scale[:, part.rows] = np.where(wanted, np.minimum(found, _WIDEST), own)

    a, b = scale * pilot, 1.23 * scale * n ** (-1 / 9)
    ratio = 1 / tables.look_up(6, b, solvable) * tables.look_up(4, a, solvable)
    alpha = 1.357 * b * (ratio / a**5) ** (1 / 7)
    target = alpha**7 * (n - 1) / (2 * np.sqrt(np.pi))
    root = tables.largest_root(target, a, alpha * least ** (5 / 7), solvable)
    widths = np.where(solvable, (root / alpha) ** 1.4, 0.9 * scale * n**-0.2)
    return Bandwidths(widths, ~solvable, tables.past_limit(np.minimum(a, 0.999 * root)))


def _level(band: int) -> GridLevel:
    """Band 0 is the base level. The others span one octave each, which keeps their grids small."""
    low = BASE[0] + band if band < 0 else BASE[1] + band - 1
    return (low, low + 1) if band else BASE


def _octaves(band: int) -> Floats:
    """The widths in a band's table, in octaves from its narrowest."""
    low, high = _level(band)
    return np.arange(round(high - low) * _PER_OCTAVE + 1) / _PER_OCTAVE


class _Tables:
    """A and B for one batch, tabulated over bands of widths as they are needed."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.grids = batch, batch.grids
        self._latest: tuple[Binned, int, Floats] | None = None

    def band(self, widths: Floats) -> Ints:
        """The band of each width, or the next one above it whose grid is within the limit."""
        bands = self._own_band(widths)
        for band in sorted(set(bands.ravel().tolist())):
            fitting = band
            while not self.grids.fits(_level(fitting)):
                fitting += 1
            bands[bands == band] = fitting
        return bands

    def past_limit(self, widths: Floats) -> Bools:
        return self.band(widths) > self._own_band(widths)

    def visit(self, bands: Ints, wanted: Bools) -> Iterator[tuple[int, Binned, Bools]]:
        """Each band's splits on its grid, with the samples among them that want that band."""
        for band in sorted(set(bands[wanted].tolist())):
            here = wanted & (bands == band)
            for part in self.batch.binned(_level(band), np.flatnonzero(here.any(axis=0))):
                yield band, part, here[:, part.rows]

    def look_up(self, order: int, widths: Floats, wanted: Bools) -> Floats:
        """A (order 4) or B (order 6) at each sample's own width."""
        found, octaves = np.ones_like(widths), self.grids.octave(widths)
        for band, part, here in self.visit(self.band(widths), wanted):
            side, column = np.nonzero(here)
            row = part.rows[column]
            place = np.maximum(octaves[side, row] - _level(band)[0], 0) * _PER_OCTAVE
            table = self._table(band, part, order)
            left = np.minimum(place.astype(int), table.shape[1] - 2)
            low, high = table[side, left, column], table[side, left + 1, column]
            found[side, row] = low * (high / low) ** (place - left)
        return found

    def largest_root(self, target: Floats, start: Floats, least: Floats, wanted: Bools) -> Floats:
        """Solve g^2 A(g) = target: climb from ``start`` to above the target, then descend."""
        roots, bands, pending = start.copy(), self.band(start), wanted.copy()
        descending = np.zeros_like(pending)
        while pending.any():
            for band, part, here in self.visit(bands.copy(), pending.copy()):
                side, column = np.nonzero(here)
                at = side, part.rows[column]
                widths = self.grids.width(_level(band)[0] + _octaves(band))
                curves = (
                    self._table(band, part, 4)[side, :, column] * widths**2 / target[at][:, None]
                )
                place = _last_crossing(curves)
                roots[at] = self.grids.width(_level(band)[0] + place / _PER_OCTAVE)
                up = (place == len(widths) - 1) & ~descending[at]
                down = (place == 0) & (widths[0] > least[at])
                down &= down.any() and self.grids.fits(_level(band - 1))
                bands[at] = band + up - down
                pending[at], descending[at] = up | down, down
        return roots

    def _own_band(self, widths: Floats) -> Ints:
        octave = np.floor(self.grids.octave(widths)).astype(int)
        return np.asarray(np.minimum(octave - BASE[0], 0) + np.maximum(octave - BASE[1] + 1, 0))

    def _table(self, band: int, part: Binned, order: int) -> Floats:
        """The functional at every width of the part's band: shape (2, widths, splits)."""
        if self._latest is None or self._latest[:2] != (part, order):
            self._latest = part, order, _weights(part.grid, band, order) @ part.power
        return self._latest[2]


def _weights(grid: Grid, band: int, order: int) -> Floats:
    """What each frequency's power adds to a functional at each width of the grid's band."""
    known = _WEIGHTS.setdefault(grid, {})
    if order not in known:
        widths: Floats = (grid.narrowest / grid.step * 2 ** _octaves(band)).astype(grid.dtype)[
            :, None
        ]
        exponent = np.maximum((SPLINE_VARIANCE - widths**2 / 2) * grid.frequencies**2, -40)
        scale = widths ** (order + 1) * (2 / grid.size * grid.frequencies**order)
        known[order] = scale * np.exp(exponent)
    return known[order]


def _last_crossing(curves: Floats) -> Floats:
    """Where each row last rises through 1, in table steps; at an end if it does so outside."""
    last = curves.shape[1] - 1
    under = curves <= 1
    left = np.minimum(last - np.argmax(under[:, ::-1], axis=1), last - 1)
    rows = np.arange(len(curves))
    low, high = np.log(curves[rows, left]), np.log(curves[rows, left + 1])
    inside = left + low / np.minimum(low - high, -1e-300)
    return np.where(under[:, -1], last, np.where(under.any(axis=1), inside, 0))
