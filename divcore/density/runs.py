"""Sorted values with each tie stored once, which read like the array of all the values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.data.samples import MAX_VALUES
from divcore.errors import InputError

# Several temporary arrays of this many floats fit the processor's cache.
BLOCK = 2**15
_STRIDE = 64


def blocks(count: int) -> Iterator[slice]:
    """Slices that cover so many elements. A long calculation is quicker block by block."""
    return (slice(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK))


class Moments(NamedTuple):
    """The mean above the least value, and the sums of the second to fourth powers about the mean.

    All are in units of the ``span``, the range of the values, which keeps them from underflowing.
    """

    span: float
    mean: float
    squares: float
    cubes: float
    fourths: float


@dataclass(frozen=True, eq=False)
class Runs:
    """Rising ``levels``, each repeated ``counts`` times, or once if that is None."""

    levels: Floats
    counts: Ints | None = None

    @classmethod
    def of(cls, ordered: Floats, counts: Ints | None = None) -> "Runs":
        """From sorted values that may have ties, and how often each stands."""
        differs = ordered[1:] != ordered[:-1]
        if differs.all():
            return cls(ordered, counts)
        edges = np.flatnonzero(np.concatenate([[True], differs, [True]]))
        totals = np.diff(edges) if counts is None else np.add.reduceat(counts, edges[:-1])
        return cls(ordered[edges[:-1]], totals)

    @cached_property
    def edges(self) -> Ints:
        """Level k fills the positions from ``edges[k]`` up to ``edges[k + 1]``."""
        if self.counts is None:
            return np.arange(len(self.levels) + 1)
        edges = np.zeros(len(self.levels) + 1, dtype=np.int64)
        np.cumsum(self.counts, out=edges[1:])
        return edges

    def __len__(self) -> int:
        return len(self.levels) if self.counts is None else int(self.edges[-1])

    @overload
    def __getitem__(self, positions: int) -> float: ...
    @overload
    def __getitem__(self, positions: Ints | list[int] | slice) -> Floats: ...
    def __getitem__(self, positions: Any) -> Any:
        if self.counts is None:
            return self.levels[positions]
        if isinstance(positions, slice):
            positions = np.arange(*positions.indices(len(self)))
        return self.levels[self.level_at(positions + len(self) * np.less(positions, 0))]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        if len(self) > 2 * MAX_VALUES:
            raise InputError(
                f"This needs every value by itself, and the counts total {len(self):,}. "
                f"The limit for that is {2 * MAX_VALUES:,}."
            )
        values = self.levels if self.counts is None else self.levels.repeat(self.counts)
        return np.array(values, dtype=dtype, copy=copy)

    def level_at(self, positions: Ints) -> Ints:
        """The level that each position belongs to."""
        if self.counts is None:
            return positions
        return self.edges.searchsorted(positions, side="right") - 1

    def start_of(self, levels: Any) -> Any:
        """The first position of each level, given by its index."""
        return levels if self.counts is None else self.edges[levels]

    def searchsorted(self, values: Any, side: Literal["left", "right"] = "left") -> Any:
        """How many values are below each of these or, from the right, not above it."""
        return self.start_of(self.levels.searchsorted(values, side))

    def where(self, kept: Bools) -> "Runs":
        """Only some of the levels."""
        return Runs(self.levels[kept], None if self.counts is None else self.counts[kept])

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Runs":
        """The values after a function that keeps their order."""
        return Runs.of(rising(self.levels), self.counts)

    def after_gaps(self, length: float) -> Ints:
        """The positions that follow a gap longer than ``length``."""
        levels = self.levels
        if len(levels) <= BLOCK:
            return np.asarray(self.start_of(np.flatnonzero(np.diff(levels) > length) + 1))
        # Only a stride of levels that spans more than the length can hold such a gap.
        strides = np.flatnonzero(np.diff(levels[::_STRIDE], append=levels[-1]) > length)
        after = (_STRIDE * strides[:, None] + np.arange(1, _STRIDE + 1)).ravel()
        after = after[after < len(levels)]
        return np.asarray(self.start_of(after[levels[after] - levels[after - 1] > length]))

    def means(self, edges: Ints) -> Floats:
        """The mean of each cell. The ``edges`` run from 0 to the length, and part no ties."""
        weighted = self.levels if self.counts is None else self.levels * self.counts
        means = np.add.reduceat(weighted, self.level_at(edges[:-1])) / np.diff(edges)
        return np.asarray(np.clip(means, self[edges[:-1]], self[edges[1:] - 1]))

    @cached_property
    def moments(self) -> Moments:
        """One pass takes the powers about the median, which is within an SD of the mean."""
        size, least, median = len(self), self.levels[0], self[len(self) // 2]
        if not (span := float(self.levels[-1] - least)):
            return Moments(0.0, 0.0, 0.0, 0.0, 0.0)
        sums = np.zeros(4)
        for part in blocks(len(self.levels)):
            values = self.levels[part] - median
            values /= span
            squares = values * values
            weighted = values if self.counts is None else values * self.counts[part]
            cubes = weighted * squares
            sums += weighted.sum(), weighted @ values, weighted @ squares, cubes @ values
        mean, two, three, four = (sums / size).tolist()
        central = (
            two - mean**2,
            three - 3 * mean * two + 2 * mean**3,
            four - 4 * mean * three + 6 * mean**2 * two - 3 * mean**4,
        )
        return Moments(span, float(median - least) / span + mean, *(size * m for m in central))

    @property
    def repeats(self) -> Ints:
        """The counts, or 1 for each level."""
        return np.broadcast_to(1, len(self.levels)) if self.counts is None else self.counts

    @property
    def sd(self) -> float:
        """The SD, exactly 0 for a constant."""
        return self.moments.span * float(np.sqrt(self.moments.squares / (len(self) - 1)))

    def mean(self, origin: float = 0.0) -> float:
        """The mean less an ``origin``. One near the values keeps all the digits."""
        return float(self.levels[0] - origin + self.moments.span * self.moments.mean)
