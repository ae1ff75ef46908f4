"""Shuffles of several groups: each unit's label, or for many independent values only a table."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from divcore.arrays import Ints
from divcore.data.blocks import Blocks
from divcore.data.study import StudyDesign
from divcore.resampling.block_shuffling import UnitSplits
from divcore.resampling.designs import Design
from divcore.resampling.splits import Splits


class GroupLabels(UnitSplits):
    """The bytes are the units' groups."""

    def __getitem__(self, rows: Ints | slice) -> "GroupLabels":
        return GroupLabels(self.units[:, rows], self.unit)

    def against_rest(self, group: int) -> UnitSplits:
        return UnitSplits((self.units == group).view(np.uint8), self.unit)


class GroupShuffling(Design):
    """The units of each of some ``canonical`` blocks trade their labels."""

    def __init__(self, blocks: Blocks) -> None:
        self.blocks, self._labels = blocks, blocks.label.astype(np.uint8)
        super().__init__(GroupLabels(self._labels[:, None], blocks.unit), blocks.study)
        self._stops = blocks.block_sizes.cumsum()

    @property
    def row_elements(self) -> int:
        return len(self._labels) // 8

    def count(self, limit: int) -> int | None:
        if len(self._stops) > limit.bit_length() or len(self._labels) > limit * len(self._stops):
            return None
        count = math.prod(
            math.factorial(len(own)) // math.prod(map(math.factorial, np.bincount(own).tolist()))
            for own in np.split(self._labels, self._stops[:-1])
        )
        return count if count <= limit else None

    def draw(self, rows: int, rng: np.random.Generator) -> GroupLabels:
        """Blocks of one size follow each other, and are shuffled in one call."""
        units, sizes = np.empty((len(self._labels), rows), np.uint8), self.blocks.block_sizes
        for size in np.unique(sizes):
            stops = self._stops[sizes == size]
            own = slice(stops[0] - size, stops[-1])
            labels = np.tile(self._labels[own].astype(np.int64), (rows, 1)).reshape(-1, size)
            units[own] = rng.permuted(labels, axis=1, out=labels).reshape(rows, -1).T
        return GroupLabels(units, self.blocks.unit)

    def enumerate(self) -> GroupLabels:
        ways = (_orders(tuple(own.tolist())) for own in np.split(self._labels, self._stops[:-1]))
        units = np.array([sum(parts, ()) for parts in itertools.product(*ways)], dtype=np.uint8)
        return GroupLabels(np.ascontiguousarray(units.T), self.blocks.unit)

    @property
    def mirrored(self) -> bool:
        return False


class Tables(Splits):
    """Each group's count in some cells, for each split: shape (groups, cells, splits)."""

    def __init__(self, counts: Ints) -> None:
        self.counts, self.size = counts, int(counts[:, :, 0].sum())

    def __len__(self) -> int:
        return int(self.counts.shape[2])

    def led_by(self, observed: Splits) -> "Tables":
        assert isinstance(observed, Tables)
        self.counts[:, :, :1] = observed.counts
        return self


class TableShuffling(Design):
    """Free shuffles of too many values to list, drawn exactly as tables with the same margins."""

    def __init__(self, table: Ints) -> None:
        super().__init__(Tables(table[:, :, None]), StudyDesign(samples=len(table)))
        self._table = table

    @property
    def row_elements(self) -> int:
        return self._table.size

    def count(self, limit: int) -> None:
        return None

    def draw(self, rows: int, rng: np.random.Generator) -> Tables:
        """Each group in turn takes its share of what is left, cell by cell."""
        counts = np.empty((*self._table.shape, rows), dtype=np.int64)
        left = np.repeat(self._table.sum(axis=0)[:, None], rows, axis=1)
        for own, size in zip(counts[:-1], self._table.sum(axis=1), strict=False):
            wanted, later = np.full(rows, size), left[::-1].cumsum(axis=0)[::-1] - left
            for cell in range(len(left)):
                own[cell] = rng.hypergeometric(left[cell], later[cell], wanted)
                wanted -= own[cell]
            left -= own
        counts[-1] = left
        return Tables(counts)

    def enumerate(self) -> Splits:
        raise TypeError("A design with no count of its splits cannot list them.")

    @property
    def mirrored(self) -> bool:
        return False


def _orders(labels: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Each different order of some labels once, their own first."""
    if len(set(labels)) == 1:
        yield labels
        return
    for label in dict.fromkeys(labels):
        at = labels.index(label)
        yield from ((label, *rest) for rest in _orders(labels[:at] + labels[at + 1 :]))
