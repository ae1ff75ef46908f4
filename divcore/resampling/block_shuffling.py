"""The design of pairs, clusters and strata: units change sides within their block."""

import itertools
import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property as batch_property

from divcore.arrays import Bools, Floats, Ints, Words
from divcore.data.blocks import Blocks
from divcore.resampling.designs import Design, FreeShuffling
from divcore.resampling.splits import Splits

Bytes = NDArray[np.uint8]

# Above this many units, a block is quicker to shuffle alone than unit by unit with the others.
_LARGE_BLOCK = 400
# Unmatched subjects count as if so many more pairs had shown no likeness at all.
_PRIOR_PAIRS = 3


class UnitSplits(Splits):
    """Splits as a byte for each unit and split, 1 if it is in x. Rows follow their ``unit``.

    Statistics that share some sums over the units keep them in ``memo``.
    """

    def __init__(self, units: Bytes, unit: Ints) -> None:
        self.units, self.unit, self.size = units, unit, len(unit)
        self.memo: dict[object, Any] = {}

    def __len__(self) -> int:
        return int(self.units.shape[1])

    def __getitem__(self, rows: Ints | slice) -> "UnitSplits":
        return UnitSplits(self.units[:, rows], self.unit)

    @batch_property
    def words(self) -> Words:
        return Splits.from_labels(self.labels).words

    @batch_property
    def labels(self) -> Bools:
        return np.ascontiguousarray(self.units[self.unit].T).view(bool)

    def led_by(self, observed: Splits) -> "UnitSplits":
        assert isinstance(observed, UnitSplits)
        self.units[:, 0] = observed.units[:, 0]
        return self


class BlockShuffling(Design):
    """Every block keeps its number of units in x, which are those with the label ``x``.

    A unit counts once, however many rows it has. In x it weighs its chance of being in y, and the
    other way round (the overlap weights of Li, Morgan and Zaslavsky, 2018), so each block has the
    same weight in both samples and cannot confound them.

    ``levels`` number the rows by their content, unless the blocks are ``canonical`` already.
    ``scores``, such as ranks, show how alike matched units are, so that the noisier units without
    a match can count for less.
    """

    observed: UnitSplits

    def __init__(
        self, blocks: Blocks, levels: Ints | None, scores: Floats | None = None, x: int = 0
    ) -> None:
        self.blocks = blocks = blocks if levels is None else blocks.canonical(levels)
        self.in_x = blocks.label == x
        super().__init__(UnitSplits(self.in_x.view(np.uint8)[:, None], blocks.unit), blocks.study)
        self._sizes = blocks.block_sizes
        self._starts = self._sizes.cumsum() - self._sizes
        self._n_x = np.add.reduceat(self.in_x, self._starts, dtype=int)
        self.chance: Floats = (self._n_x / self._sizes)[blocks.block]
        mass = np.where(blocks.matched, 1, _unmatched_mass(blocks, scores))
        self.mass: Floats = mass / (mass @ (self.chance * (1 - self.chance)))

    @property
    def row_elements(self) -> int:
        return len(self.in_x) // 6

    @cached_property
    def expected_sizes(self) -> tuple[float, float]:
        """The mean number of rows in x and in y over the shuffles."""
        n_x = float(self.chance @ self.blocks.unit_sizes)
        return n_x, self.observed.size - n_x

    @cached_property
    def weights(self) -> Floats:
        """Each unit's share of its own sample in the observed split."""
        return np.asarray(self.mass * np.abs(self.in_x - self.chance))

    @cached_property
    def sample_weights(self) -> Floats:
        """Each row's share of x and of y in the observed split: shape (2, rows)."""
        own = np.array([self.in_x, ~self.in_x]) * (self.weights / self.blocks.unit_sizes)
        return np.asarray(own.take(self.blocks.unit, axis=1))

    @cached_property
    def balanced(self) -> bool:
        """Whether all rows of a sample weigh the same, in every split."""
        return not (np.ptp(self.chance) or np.ptp(self.mass) or np.ptp(self.blocks.unit_sizes))

    @cached_property
    def shuffle_variances(self) -> Floats:
        """Over the shuffles, x's mean less y's has the variance ``this @ centred**2``.

        ``centred`` is each unit's mean less that of its block.
        """
        sizes = self._sizes[self.blocks.block]
        return np.asarray(self.mass**2 * self.chance * (1 - self.chance) * sizes / (sizes - 1))

    def z_scores(self, features: Floats, splits: Splits) -> Floats:
        """x's mean less y's, with mean 0 and variance 1 over the shuffles: (splits, features).

        ``features`` has the shape (features, rows).
        """
        assert isinstance(splits, UnitSplits)
        return np.asarray(splits.units.T @ self.unit_scores(features).T)

    def unit_scores(self, features: Floats) -> Floats:
        """Scores of shape (features, units) whose sums over the units in x are ``z_scores``."""
        centred = np.array([self.blocks.centred(self.blocks.means(row)) for row in features])
        variance = centred**2 @ self.shuffle_variances
        least = 1e-18 * np.square(features).mean(axis=1) * self.shuffle_variances.sum()
        scale = np.sqrt(np.where(variance > least, variance, np.inf))
        return np.asarray(centred * self.mass / scale[:, None])

    def count(self, limit: int) -> int | None:
        smaller = np.minimum(self._n_x, self._sizes - self._n_x)
        if smaller.sum() > limit.bit_length():
            return None
        count = math.prod(map(math.comb, self._sizes.tolist(), smaller.tolist()))
        return count if count <= limit else None

    def draw(self, rows: int, rng: np.random.Generator) -> UnitSplits:
        units = np.empty((len(self.in_x), rows), dtype=np.uint8)
        pairs, small = self._sizes.searchsorted([2, _LARGE_BLOCK], "right").tolist()
        _toss(units[: 2 * pairs], rng)
        some = slice(pairs, small)
        _select(units, self._starts[some], self._sizes[some], self._n_x[some], rng)
        for start, size in zip(self._starts[small:], self._sizes[small:], strict=True):
            own = slice(start, start + size)
            free = FreeShuffling(Splits.from_labels(self.in_x[None, own]))
            _spread(units[own], free.draw(rows, rng).words)
        return UnitSplits(units, self.blocks.unit)

    def enumerate(self) -> UnitSplits:
        own = np.split(self.in_x, self._starts[1:])
        ways = [FreeShuffling(Splits.from_labels(one[None])).enumerate().labels for one in own]
        picks = np.array(list(itertools.product(*(range(len(labels)) for labels in ways)))).T
        units = np.hstack([labels[pick] for labels, pick in zip(ways, picks, strict=True)])
        return UnitSplits(np.ascontiguousarray(units.T).view(np.uint8), self.blocks.unit)

    @property
    def mirrored(self) -> bool:
        return bool((2 * self._n_x == self._sizes).all())


def _unmatched_mass(blocks: Blocks, scores: Floats | None) -> float:
    """One less the correlation within pairs: the weight of generalised least squares."""
    if scores is None or blocks.matched.all() or not blocks.matched.any():
        return 1.0
    means = blocks.means(scores)
    within = blocks.centred(means)[blocks.matched]
    if not (variance := means.var()):
        return 1.0
    return float(
        min((within @ within / variance + _PRIOR_PAIRS) / (len(within) / 2 + _PRIOR_PAIRS), 1)
    )


def _toss(units: Bytes, rng: np.random.Generator) -> None:
    """A coin for each two units that follow each other."""
    pairs, rows = len(units) // 2, units.shape[1]
    coins = rng.bit_generator.random_raw(pairs * rows // 64 + 1).view(np.uint8)
    first = np.unpackbits(coins, count=pairs * rows).reshape(pairs, rows)
    units[::2] = first
    first ^= 1
    units[1::2] = first


def _select(units: Bytes, starts: Ints, sizes: Ints, n_x: Ints, rng: np.random.Generator) -> None:
    """Selection sampling (Knuth's algorithm S) in blocks that rise in size, all at once."""
    wanted = np.repeat(n_x.astype(np.uint16)[:, None], units.shape[1], axis=1)
    for left in range(int(sizes.max(initial=0)), 0, -1):
        begun = slice(sizes.searchsorted(left), None)
        chosen = rng.integers(left, size=wanted[begun].shape, dtype=np.uint16) < wanted[begun]
        units[starts[begun] + left - 1] = chosen
        wanted[begun] -= chosen


def _spread(units: Bytes, words: Words) -> None:
    """Turn a row of bits for each split into a row of bytes for each unit."""
    octets = np.ascontiguousarray(words.view(np.uint8).T)
    for bit in range(8):
        own = units[bit::8]
        np.not_equal(octets[: len(own)] & (1 << bit), 0, out=own.view(bool))
