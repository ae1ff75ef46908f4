"""Splits held as counts, so that their cost does not grow with the number of values.

Given how many members of x lie between two positions, a free shuffle puts a hypergeometric number
of them before any position in between. So a shuffle need only be drawn at the positions that a
statistic asks about, each time given all that was drawn before. Nothing is approximated.
"""

from collections.abc import Callable

import numpy as np
from propcache.api import cached_property

from divcore.arrays import Bools, Ints, Words
from divcore.resampling.designs import Design, FreeShuffling
from divcore.resampling.splits import Splits

# With fewer values, a bit for each is quicker than a draw for each of a thousand cells.
LEAST_COUNTED = 500_000
# One draw takes about as long as shuffling the bits of so many values.
_VALUES_PER_DRAW = 500


class Tally(Splits):
    """One split as runs of ``lengths`` values, each run wholly ``in_x`` or wholly in y."""

    def __init__(self, lengths: Ints, in_x: Bools) -> None:
        self._lengths, self._in_x = lengths, in_x
        self._starts = np.append(0, lengths.cumsum())
        self._members = np.append(0, np.where(in_x, lengths, 0).cumsum())
        self.size = int(self._starts[-1])

    def __len__(self) -> int:
        return 1

    def __getitem__(self, rows: Ints | slice) -> Splits:
        return self if np.arange(1)[rows].size == 1 else super().__getitem__(rows)

    @cached_property
    def n_x(self) -> Ints:
        return self._members[-1:]

    @cached_property
    def words(self) -> Words:
        """The bits, for a design that shuffles those. They take memory for every value."""
        return Splits.from_labels(self._in_x.repeat(self._lengths)[None]).words

    def below(self, edges: Ints) -> Ints:
        run = self._starts[:-1].searchsorted(edges, "right") - 1
        inside = np.where(self._in_x[run], edges - self._starts[run], 0)
        return np.asarray(self._members[run] + inside)[:, None]

    def position(self, ranks: Ints, *, in_x: bool) -> Ints:
        before = self._members if in_x else self._starts - self._members
        run = before.searchsorted(ranks, "right") - 1
        return np.asarray(self._starts[run] + ranks - before[run])


class _Knots:
    """The members of x below some rising ``positions``, with a column of ``counts`` a sequence."""

    def __init__(self, positions: Ints, counts: Ints, rng: np.random.Generator) -> None:
        self.positions, self.counts, self._rng = positions, counts, rng

    def has(self, positions: Ints) -> Bools:
        return np.asarray(self.positions[self.positions.searchsorted(positions)] == positions)

    def below(self, positions: Ints) -> Ints:
        """The counts at these positions, drawn where they are not known yet."""
        if len(new := positions[~self.has(positions)]):
            self._draw(self._insert(_distinct(new), 0))
        return self.counts[self.positions.searchsorted(positions)]

    def find(self, ranks: Ints, *, in_x: bool) -> Ints:
        """Where one sample's members of these ranks stand, if there is a single sequence."""
        while True:
            before = self.counts[:, 0] if in_x else self.positions - self.counts[:, 0]
            knot = before.searchsorted(ranks, "right") - 1
            start, skipped = self.positions[knot], ranks - before[knot]
            members = before[knot + 1] - before[knot]
            others = self.positions[knot + 1] - start - members
            if not others.any():
                return np.asarray(start + skipped)
            # Ranks between the same two knots depend on each other, so they take turns.
            now = np.flatnonzero(others)
            now = now[np.unique(knot[now], return_index=True)[1]]
            # The others that come before a given member are beta-binomial.
            share = self._rng.beta(skipped[now] + 1, members[now] - skipped[now])
            found = start[now] + skipped[now] + self._rng.binomial(others[now], share)
            positions = np.column_stack([found, found + 1]).ravel()
            own = np.column_stack([ranks[now], ranks[now] + 1]).ravel()
            positions, first = np.unique(positions, return_index=True)
            counts, new = own[first] if in_x else positions - own[first], ~self.has(positions)
            self._insert(positions[new], counts[new, None])

    def _insert(self, positions: Ints, counts: Ints | int) -> Ints:
        """Add knots, and give their indices."""
        places = self.positions.searchsorted(positions)
        self.positions = np.insert(self.positions, places, positions)
        self.counts = np.insert(self.counts, places, counts, axis=0)
        return places + np.arange(len(places))

    def _draw(self, unknown: Ints) -> None:
        """Draw the middle knot of each run of unknown ones, then the middles of the halves."""
        positions, counts = self.positions, self.counts
        left = unknown[np.diff(unknown, prepend=-2) > 1] - 1
        right = unknown[np.diff(unknown, append=len(positions) + 1) > 1] + 1
        while len(left):
            middle, start = (left + right) // 2, positions[left, None]
            before = counts[left]
            in_x = counts[right] - before
            in_y = positions[right, None] - start - in_x
            counts[middle] = before + self._rng.hypergeometric(
                in_x, in_y, positions[middle, None] - start
            )
            left, right = np.append(left, middle), np.append(middle, right)
            wide = right - left > 1
            left, right = left[wide], right[wide]


class _Shuffles:
    """Free shuffles, as far as they have been drawn.

    They share their knots as long as most are asked the same. From the first question to only
    a few of them, they are also laid end to end as one long sequence, which has knots anywhere.
    """

    def __init__(self, size: int, n_x: int, count: int, rng: np.random.Generator) -> None:
        self._size, self._n_x, self._count, self._rng = size, n_x, count, rng
        ends = np.array([[0], [n_x]]).repeat(count, axis=1)
        self._shared = _Knots(np.array([0, size]), ends, rng)
        self._joined: _Knots | None = None

    @property
    def knots(self) -> int:
        return (self._joined or self._shared).counts.size

    def below(self, edges: Ints, rows: Ints) -> Ints:
        most = 2 * len(rows) > self._count
        if (most and self._joined is None) or self._shared.has(edges).all():
            return self._shared.below(edges).take(rows, axis=1)
        counts = self._end_to_end().below((rows[:, None] * self._size + edges).ravel())
        return np.asarray(counts.reshape(len(rows), -1).T - rows * self._n_x)

    def position(self, ranks: Ints, rows: Ints, *, in_x: bool) -> Ints:
        overall = ranks + rows * (self._n_x if in_x else self._size - self._n_x)
        found = self._end_to_end().find(overall.ravel(), in_x=in_x)
        return np.asarray(found.reshape(overall.shape) - rows * self._size)

    def _end_to_end(self) -> _Knots:
        if self._joined is None:
            rows = np.arange(self._count)[:, None]
            positions = np.append(0, rows * self._size + self._shared.positions[1:])
            counts = np.append(0, rows * self._n_x + self._shared.counts[1:].T)
            self._joined = _Knots(positions, counts[:, None], self._rng)
        return self._joined


class CountedSplits(Splits):
    """Free shuffles of the ``observed`` split, drawn as they are read. One thread may read them.

    ``rows`` are the shuffles that these splits stand for, with -1 for the observed split.
    """

    def __init__(self, observed: Splits, shuffles: _Shuffles, rows: Ints) -> None:
        self.size = observed.size
        self._observed, self._shuffles, self._rows = observed, shuffles, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: Ints | slice) -> Splits:
        return CountedSplits(self._observed, self._shuffles, self._rows[rows])

    def led_by(self, observed: Splits) -> Splits:
        return CountedSplits(observed, self._shuffles, np.append(-1, self._rows[1:]))

    @property
    def draws(self) -> int:
        """How many counts have been drawn so far, which is what these splits have cost."""
        return self._shuffles.knots

    @cached_property
    def n_x(self) -> Ints:
        return self._observed.n_x.repeat(len(self))

    @cached_property
    def words(self) -> Words:
        """The bits, at the price of a draw for every value."""
        labels = np.diff(self.below(np.arange(self.size + 1)), axis=0).T > 0
        return Splits.from_labels(labels).words

    def below(self, edges: Ints) -> Ints:
        drawn = self._rows >= 0
        if drawn.all():
            return self._shuffles.below(edges, self._rows)
        counts = self._observed.below(edges).astype(np.int64).repeat(len(self), axis=1)
        if drawn.any():
            counts[:, drawn] = self._shuffles.below(edges, self._rows[drawn])
        return counts

    def position(self, ranks: Ints, *, in_x: bool) -> Ints:
        found, drawn = np.empty(ranks.shape, dtype=np.int64), self._rows >= 0
        if drawn.any():
            found[:, drawn] = self._shuffles.position(ranks[:, drawn], self._rows[drawn], in_x=in_x)
        if not drawn.all():
            found[:, ~drawn] = self._observed.position(ranks[:, ~drawn], in_x=in_x)
        return found


class CountedShuffling(FreeShuffling):
    """Free shuffles for statistics that read about so many counts, or ``draws``, of each.

    Each sample must have fewer than a billion values, which is NumPy's limit.
    """

    def __init__(self, observed: Splits, draws: int = 0) -> None:
        super().__init__(observed)
        self._draws = draws

    def draw(self, rows: int, rng: np.random.Generator) -> CountedSplits:
        shuffles = _Shuffles(self.observed.size, int(self.observed.n_x[0]), rows, rng)
        return CountedSplits(self.observed, shuffles, np.arange(rows))

    @property
    def row_elements(self) -> int:
        return 4 * max(self._draws, 1024)


def quickest(design: Design, read: Callable[[Splits], object]) -> Design:
    """The design, with counted shuffles if those are quicker for a statistic that does ``read``.

    Both kinds have the same distribution. One shuffle shows how many counts the statistic needs.
    """
    observed = design.observed
    if type(design) is not FreeShuffling or observed.size < LEAST_COUNTED:
        return design
    trial = CountedShuffling(observed).draw(1, np.random.default_rng(0))
    read(trial)
    if observed.size < _VALUES_PER_DRAW * trial.draws:
        return design
    return CountedShuffling(observed, trial.draws)


def _distinct(positions: Ints) -> Ints:
    """``np.unique``, which is quick here because most positions are in order already."""
    ordered = np.sort(positions, kind="stable")
    return ordered[np.diff(ordered, prepend=-1) > 0]
