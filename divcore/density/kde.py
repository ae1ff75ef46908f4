"""Gaussian kernel density estimates of both samples, for every split of a batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from divcore.arrays import Bools, Floats, Ints
from divcore.density.bandwidth import bandwidths
from divcore.density.grid import STEPS_PER_WIDTH
from divcore.density.ladder import HOME, Batch, Binned, Ladder, Rung
from divcore.density.pooled import Pooled
from divcore.permutation.splits import Splits


@dataclass(frozen=True, eq=False)
class Densities:
    """The KDEs of some splits on one grid, as probability per grid step. Pairs hold x, then y."""

    binned: Binned
    widths: Floats
    sizes: tuple[int, int]

    def on_grid(self) -> tuple[Floats, Floats]:
        """Both densities at the grid points: shape (points, splits)."""
        return self._smooth(0, read_back=False), self._smooth(1, read_back=False)

    def at(self, reader: sparse.csr_array) -> tuple[Floats, Floats]:
        """Both densities where a matrix from the grid's ``to_cells`` or ``to_points`` reads."""
        return reader @ self._readable[0], reader @ self._readable[1]

    @property
    def coarsened(self) -> Bools:
        """Where the limit on grid points, and not the data, set the bandwidth."""
        return self.widths <= self.binned.grid.step * STEPS_PER_WIDTH

    @property
    def single_peaks(self) -> Floats:
        """The height that one observation gives each density: shape (2, splits)."""
        grid = self.binned.grid
        heights = grid.step / (np.sqrt(2 * np.pi) * self.widths * np.array(self.sizes)[:, None])
        return np.asarray(heights, dtype=grid.dtype)

    @cached_property
    def _readable(self) -> tuple[Floats, Floats]:
        return self._smooth(0, read_back=True), self._smooth(1, read_back=True)

    def _smooth(self, side: int, *, read_back: bool) -> Floats:
        spectrum, grid = self.binned.spectra[side], self.binned.grid
        counts = grid.smooth(spectrum, self.widths[side], read_back=read_back)
        counts *= 1 / self.sizes[side]
        return counts


@dataclass(frozen=True, eq=False)
class Fit:
    """A batch with its standardised bandwidths, and where Sheather-Jones had no solution."""

    batch: Batch
    widths: Floats
    fallback: Bools

    def densities(self) -> Iterator[Densities]:
        """The KDEs, grid by grid. If a split comes twice, the later one is right."""
        ladder, splits = self.batch.ladder, self.batch.splits
        for wanted, rows in self._rungs.items():
            rung = _within_limit(ladder, wanted)
            for part in self.batch.binned(rung, rows):
                widths = np.maximum(self.widths[:, part.rows], ladder.width(rung[0]))
                yield Densities(part, widths, (splits.n_x, splits.n_y))

    def density(self, points: Floats) -> Floats:
        """The continuous parts at points, both in the user's units: shape (2, points, splits)."""
        pooled = self.batch.ladder.pooled
        values = np.zeros((2, len(points), len(self.batch.splits)))
        for densities in self.densities():
            grid = densities.binned.grid
            both = densities.at(grid.to_points(pooled.standardise(points)))
            values[:, :, densities.binned.rows] = np.maximum(both, 0) / grid.step
        return values / pooled.scale

    def at(self, points: Floats) -> Floats:
        """Values whose ratio is p / q: the share at a point mass, and elsewhere a density."""
        pooled = self.batch.ladder.pooled
        values = self.density(points) * pooled.scale
        atoms = pooled.levels[pooled.is_atom]
        hit = np.isin(points, atoms)
        values[:, hit] = self.batch.atom_shares[:, np.searchsorted(atoms, points[hit])]
        return values

    @cached_property
    def _rungs(self) -> dict[Rung, Ints]:
        """The splits that each rung serves, the home rung first."""
        if self.batch.ladder.pooled.discrete:
            return {}
        octaves = np.floor(self.batch.ladder.octave(self.widths)).astype(int)
        low, high = octaves.min(axis=0), octaves.max(axis=0) + 1
        at_home = (low >= HOME[0]) & (high <= HOME[1])
        low[at_home], high[at_home] = HOME
        rungs = sorted(set(zip(low.tolist(), high.tolist(), strict=True)), key=HOME.__ne__)
        return {rung: np.flatnonzero((low == rung[0]) & (high == rung[1])) for rung in rungs}


class Kde:
    """Fits both samples of any split of one pooled sample.

    Bandwidths are Sheather and Jones's times ``bandwidth_factor``, but at least half the step
    of rounded data: a narrower kernel would estimate the rounding, not the distribution. Unless
    ``precise``, it works in single precision where that is safe, which is good to about 0.5%.
    """

    def __init__(
        self, pooled: Pooled, bandwidth_factor: float = 1.0, *, precise: bool = False
    ) -> None:
        single = not precise and _single_precision_suffices(pooled)
        self.pooled, self._factor = pooled, bandwidth_factor
        self.ladder = Ladder(pooled, dtype=np.float32 if single else np.float64)
        self.least = pooled.resolution / pooled.scale / 2

    @property
    def row_elements(self) -> int:
        """The longest array that one split usually needs."""
        if self.pooled.discrete:
            return 0
        grid = self.ladder.grid(_within_limit(self.ladder, HOME))
        return max(grid.size, len(grid.totals))

    def fit(self, splits: Splits) -> Fit:
        batch = Batch(self.ladder, splits)
        if self.pooled.discrete:
            shape = batch.continuous_sizes.shape
            return Fit(batch, np.full(shape, np.nan), np.zeros(shape, dtype=bool))
        widths, fallback = bandwidths(batch, least=self.least)
        return Fit(batch, np.maximum(widths, self.least) * self._factor, fallback)


def _single_precision_suffices(pooled: Pooled) -> bool:
    """Not if a shuffle may tie with the observed split, nor if the tails are thin as noise."""
    smaller = min(pooled.observed.n_x, pooled.observed.n_y)
    varied = np.count_nonzero(~pooled.is_atom) >= 40
    return bool(smaller >= 20 and varied and pooled.size <= 2_500_000)


def _within_limit(ladder: Ladder, rung: Rung) -> Rung:
    """The rung, coarsened until its grid fits."""
    low, high = rung
    while not ladder.fits((low, high)):
        low, high = low + 1, max(high, low + 2)
    return low, high
