"""A batch of label assignments, one bit for each pooled value.

Counting the bits below a position takes constant time. So each statistic can bin the pooled
sample in its own way, and all of them still see the same shuffles.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from divcore.arrays import Bools, Ints, Words

Scalar = TypeVar("Scalar", bound=np.generic)

ONE = np.uint64(1)
_BYTE_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_NTH_BIT = np.argsort(1 - _BYTE_BITS, axis=1, kind="stable")


def word_count(size: int) -> int:
    """Words in one split. A spare bit makes ``size`` itself a position to count up to."""
    return size // 64 + 1


class Splits:
    """Ways to divide ``size`` values into x and y: bit i of a row is set if value i is in x."""

    def __init__(self, words: Words, size: int) -> None:
        self._words, self.size = words, size

    @cached_property
    def words(self) -> Words:
        return self._words

    @classmethod
    def from_labels(cls, labels: Bools) -> "Splits":
        """Pack rows of booleans."""
        rows, size = labels.shape
        packed = np.zeros((rows, 8 * word_count(size)), dtype=np.uint8)
        packed[:, : (size + 7) // 8] = np.packbits(labels, axis=1, bitorder="little")
        return cls(packed.view("<u8"), size)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: Ints | slice) -> "Splits":
        return Splits(self.words[rows], self.size)

    def led_by(self, observed: "Splits") -> "Splits":
        """Splits that were just drawn, with the observed one in place of the first."""
        self.words[0] = observed.words[0]
        return self

    @cached_property
    def n_x(self) -> Ints:
        """The size of x in each split. It can vary, as when whole clusters change sides."""
        return np.asarray(np.bitwise_count(self.words).sum(axis=1, dtype=np.int64))

    @property
    def n_y(self) -> Ints:
        return self.size - self.n_x

    @cached_property
    def labels(self) -> Bools:
        """One row of booleans for each split."""
        octets = np.ascontiguousarray(self.words).view(np.uint8)
        return np.unpackbits(octets, axis=1, count=self.size, bitorder="little").view(bool)

    def below(self, edges: Ints) -> Ints:
        """How many of the first ``edge`` values are in x: shape (edges, splits)."""
        word = edges >> 6
        partial = _rows(self.words.T, word)
        partial &= ((ONE << (edges & 63).astype(np.uint64)) - ONE)[:, None]
        counts: Ints = _rows(self._before.T, word)
        counts += np.bitwise_count(partial)
        return counts

    def between(self, starts: Ints, stops: Ints) -> Ints:
        """How many of the values ``start`` to ``stop - 1`` are in x: shape (starts, splits)."""
        if len(starts) and np.array_equal(starts[1:], stops[:-1]):
            return np.diff(self.below(np.append(starts, stops[-1])), axis=0)
        return self.below(stops) - self.below(starts)

    def position(self, ranks: Ints, *, in_x: bool) -> Ints:
        """Where the members of one sample with these ranks (from 0; a column a split) stand."""
        rows = np.arange(len(self))
        word = np.zeros_like(ranks)
        last = self.words.shape[1] - 1

        def members_before(word: Ints) -> Ints:
            before: Ints = self._before[rows, word]
            return before if in_x else 64 * word - before

        for power in reversed(range(last.bit_length())):
            trial = np.minimum(word + (1 << power), last)
            word = np.where(members_before(trial) <= ranks, trial, word)
        bits = self.words[rows, word]
        return 64 * word + _nth_bit(bits if in_x else ~bits, ranks - members_before(word))

    @cached_property
    def _before(self) -> Ints:
        """Members of x in all earlier words."""
        before = np.zeros(self.words.shape, dtype=np.int32)
        before[:, 1:] = np.bitwise_count(self.words[:, :-1])
        return np.cumsum(before, axis=1, dtype=np.int32, out=before)


def _rows(table: NDArray[Scalar], index: Ints) -> NDArray[Scalar]:
    """``table[index]`` for a transposed table. Copying it first pays if most rows are read."""
    return (
        np.ascontiguousarray(table).take(index, axis=0) if len(index) > len(table) else table[index]
    )


def _nth_bit(words: Words, ranks: Ints) -> Ints:
    """The position of the set bit of each rank: halve the word down to a byte, then look up."""
    offset = np.zeros(words.shape, dtype=np.uint8)
    left = ranks.astype(np.uint8)
    for width in (32, 16, 8):
        lower = np.bitwise_count((words >> offset) & np.uint64((1 << width) - 1))
        upper = left >= lower
        left -= lower * upper
        offset += upper * np.uint8(width)
    position: Ints = offset + _NTH_BIT[(words >> offset).astype(np.uint8), left]
    return position
