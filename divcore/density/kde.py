"""Gaussian kernel density estimates of both samples, for every split of a batch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Bools, Floats, Ints
from divcore.density.bandwidth import bandwidths
from divcore.density.densities import Densities, densities_on
from divcore.density.grids import BASE, Batch, GridLevel, Grids
from divcore.density.pooled import Pooled
from divcore.resampling.counted import LEAST_COUNTED
from divcore.resampling.splits import Splits


@dataclass(frozen=True, eq=False)
class Fit:
    """A batch with its bandwidths. The other fields are as in ``Bandwidths``."""

    batch: Batch
    widths: Floats
    fallback: Bools
    limited: Bools

    def densities(self) -> Iterator[Densities]:
        """The KDEs, grid by grid. If a split comes twice, the later one is right."""
        for levels, rows in self._levels:
            for fine in self.batch.binned(min(levels), rows):
                yield densities_on(self.batch.grids, fine, levels, self.widths[:, fine.rows])

    def density(self, points: Floats) -> Floats:
        """The continuous parts at points, both in the user's units: shape (2, points, splits)."""
        pooled = self.batch.grids.pooled
        values = np.zeros((2, len(points), len(self.batch.splits)))
        for densities in self.densities():
            values[:, :, densities.fine.rows] = [
                d.at(pooled.standardise(points)) for d in densities.pair
            ]
        return values / pooled.scale

    def at(self, points: Floats) -> Floats:
        """Values whose ratio is p / q: the share at a point mass, and elsewhere a density."""
        pooled = self.batch.grids.pooled
        values = self.density(points) * pooled.scale
        atoms = pooled.levels[pooled.is_atom]
        hit = np.isin(points, atoms)
        values[:, hit] = self.batch.atom_shares[:, np.searchsorted(atoms, points[hit])]
        return values

    @cached_property
    def _levels(self) -> list[tuple[tuple[GridLevel, GridLevel], Ints]]:
        """Pairs of levels, x's and y's, with the splits that take them. The base is first."""
        grids = self.batch.grids
        if grids.pooled.discrete:
            return []
        octaves = np.floor(grids.octave(self.widths))
        at_base = (octaves.min(axis=0) >= BASE[0]) & (octaves.max(axis=0) < BASE[1])
        others = sorted(set(zip(*octaves[:, ~at_base].tolist(), strict=True)))
        groups = [((BASE[0], BASE[1] - 1), at_base)] if at_base.any() else []
        groups += [(pair, np.equal(octaves.T, pair).all(axis=1)) for pair in others]
        return [(grids.levels_for(*pair), np.flatnonzero(rows)) for pair, rows in groups]


class Kde:
    """Fits both samples of any split of one pooled sample.

    Bandwidths are Sheather and Jones's times ``bandwidth_factor``, but at least half the step
    of rounded data: a narrower kernel would estimate the rounding, not the distribution. Unless
    ``precise``, it works in single precision where that is safe, which is good to about 0.5%,
    and in large samples on wider cells, which is good to about 2%.
    """

    def __init__(
        self, pooled: Pooled, bandwidth_factor: float = 1.0, *, precise: bool = False
    ) -> None:
        single = not precise and _single_precision_suffices(pooled)
        self.pooled, self._factor = pooled, bandwidth_factor
        rough = not precise and pooled.size >= LEAST_COUNTED
        self.precise = not (single or rough)
        self.grids = Grids(pooled, dtype=np.float32 if single else np.float64, rough=rough)
        self.least = pooled.resolution / pooled.scale / 2

    @property
    def row_elements(self) -> int:
        """The longest array that one split usually needs."""
        if self.pooled.discrete:
            return 0
        grid = self.grids.grid(self.grids.within_limit(BASE))
        return max(grid.size, len(grid.totals))

    def fit(self, splits: Splits) -> Fit:
        batch = Batch(self.grids, splits)
        if self.pooled.discrete:
            nowhere = np.zeros(batch.continuous_sizes.shape, dtype=bool)
            return Fit(batch, np.full(nowhere.shape, np.nan), nowhere, nowhere)
        if self.grids.rough:
            batch.count_base_cells()
        widths, fallback, limited = bandwidths(batch, least=self.least)
        return Fit(batch, np.maximum(widths, self.least) * self._factor, fallback, limited)


def _single_precision_suffices(pooled: Pooled) -> bool:
    """Not if a shuffle may tie with the observed split, nor if the tails are thin as noise."""
    smaller = min(pooled.sizes)
    varied = np.count_nonzero(~pooled.is_atom) >= 40
    return bool(smaller >= 20 and varied and pooled.size <= 2_500_000)
