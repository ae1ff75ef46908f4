"""Two samples as counts on shared nodes, for a batch of splits, and their folds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Floats, Ints
from divcore.resampling.splits import Splits

_FOLDS = 5
# A sample with more values than this is dealt to the folds in so many blocks.
_BLOCKS = 2**16
_MOST_DEALT = 250_000


@dataclass(frozen=True, eq=False)
class Counts:
    """How much of each sample lies at each node, with shape (nodes, splits)."""

    x: Ints
    y: Ints

    @classmethod
    def of(cls, splits: Splits, edges: Ints) -> "Counts":
        """Node k holds the pooled positions from ``edges[k]`` up to ``edges[k + 1]``."""
        in_x = splits.between(edges[:-1], edges[1:])
        return cls(in_x, np.diff(edges)[:, None] - in_x)

    def __len__(self) -> int:
        return int(self.x.shape[1])

    def __getitem__(self, splits: Ints) -> "Counts":
        return Counts(self.x[:, splits], self.y[:, splits])

    @cached_property
    def sizes(self) -> tuple[Ints, Ints]:
        """Of x and of y, in each split."""
        return self.x.sum(axis=0), self.y.sum(axis=0)

    @property
    def shares(self) -> tuple[Floats, Floats]:
        n_x, n_y = self.sizes
        return self.x / n_x, self.y / n_y

    def for_each(self, penalties: Floats) -> tuple["Counts", Floats]:
        """One batch with a copy of every split for each penalty, and the copies' penalties."""
        return self[np.tile(np.arange(len(self)), len(penalties))], np.repeat(penalties, len(self))

    def swapped(self) -> "Counts":
        return Counts(self.y, self.x)


class Folds:
    """Random folds of each sample, by rank within the sample.

    So they depend on a split's counts alone. Folds by pooled position would treat the observed
    split unlike the shuffles, since it alone has x before y among tied values. In a split with a
    larger sample than ``sizes``, the pattern of folds repeats.
    """

    def __init__(self, sizes: tuple[int, int], rng: np.random.Generator) -> None:
        folds = min(_FOLDS, *sizes)
        self._held = [(_dealt if n <= _MOST_DEALT else _in_blocks)(n, folds, rng) for n in sizes]

    def __call__(self, counts: Counts) -> Iterator[tuple[Counts, Counts]]:
        """The training and held-out counts of each fold."""
        held = []
        for held_below, sample in zip(self._held, (counts.x, counts.y), strict=True):
            ranks = sample.cumsum(axis=0)
            before = held_below(ranks.ravel()).T.reshape(-1, *ranks.shape)
            held.append(np.diff(before, axis=1, prepend=0))
        for x, y in zip(*held, strict=True):
            yield Counts(counts.x - x, counts.y - y), Counts(x, y)


def _dealt(size: int, folds: int, rng: np.random.Generator) -> Callable[[Ints], Ints]:
    names = np.arange(folds, dtype=np.uint8)
    labels = rng.permutation(np.tile(names, size // folds + 1)[:size]) == names[:, None]
    return partial(_held_below, Splits.from_labels(labels))


def _in_blocks(size: int, folds: int, rng: np.random.Generator) -> Callable[[Ints], Ints]:
    """Each block's values go to the folds at random, at a cost that does not grow with the size."""
    length = -(-size // _BLOCKS)
    shares = rng.multinomial(length, np.full(folds, 1 / folds), _BLOCKS)
    return partial(
        _held_in_blocks, np.vstack([np.zeros(folds, int), shares.cumsum(axis=0)]), length
    )


def _held_in_blocks(before: Ints, length: int, ranks: Ints) -> Ints:
    """The same as ``_held_below``. Within a block, each fold's values are evenly spread."""
    laps, rest = np.divmod(ranks, length * _BLOCKS)
    block, inside = np.divmod(rest, length)
    shares = before[block + 1] - before[block]
    held, left = laps[:, None] * before[-1] + before[block], np.full(len(ranks), length)
    for fold, share in enumerate(shares.T):
        own = inside * share // np.maximum(left, 1)
        held[:, fold] += own
        inside, left = inside - own, left - share
    return np.asarray(held)


def _held_below(members: Splits, ranks: Ints) -> Ints:
    """How many of a sample's first values each fold holds: shape (ranks, folds)."""
    if ranks.max() <= members.size:
        return members.below(ranks)
    laps, rest = np.divmod(ranks, members.size)
    return np.asarray(members.below(rest) + laps[:, None] * members.n_x)
