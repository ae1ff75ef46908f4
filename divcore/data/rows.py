"""The pooled rows of two tables, in an order that depends on their content alone."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints, Words
from divcore.data.frames import Block, stack
from divcore.data.tables import Records, TableLike, named
from divcore.wording import counted

FOLDS = 5
_SMALL_TABLE = 5000
_CHUNK = 100_000


@dataclass(frozen=True, eq=False)
class Rows(Block):
    """Both samples. ``values``, ``ranks`` and ``by_value`` have the shape (columns, rows).

    Rows and columns are sorted by a hash of the ranks. That order is as good as random, ignores
    the labels, and survives any change of units or of the user's order: so do seeded results.

    Attributes
    ----------
    ranks
        Twice the midrank within the column, and 0 where the value is missing.
    by_value
        For each column, the rows from its least value to its largest, then the missing ones.
    edges
        Where each run of identical rows starts, and the last one ends.
    repeats
        Columns that rank the rows just as an earlier one does.
    aside
        Columns that are tested on their own, but take no part in distances, sums or pairs.
    shares, folds
        Each row's share of its own sample, which a design can make unequal, and then its fold.
    row_places, column_places
        Where each row and column stood in the user's tables.
    """

    ranks: Ints
    by_value: Ints
    edges: Ints
    repeats: Bools
    aside: Bools
    shares: Floats
    folds: Ints | None
    row_places: Ints
    column_places: Ints

    @property
    def size(self) -> int:
        return len(self.in_x)

    @cached_property
    def sizes(self) -> tuple[int, int]:
        return int(self.in_x.sum()), int((~self.in_x).sum())

    @property
    def precision(self) -> type[np.floating]:
        """Double for small tables, where splits tie and must be seen to; otherwise single."""
        return np.float64 if self.values.size <= _SMALL_TABLE else np.float32

    @cached_property
    def categorical(self) -> Bools:
        return self.among(self.levels)

    @property
    def joint(self) -> Bools:
        """The columns that count in whatever is computed from several."""
        return ~self.repeats & ~self.aside

    @property
    def content(self) -> Ints:
        """A number for each row, which identical rows share."""
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))

    @cached_property
    def present(self) -> Ints:
        """How many values each column has."""
        return np.asarray(np.count_nonzero(self.ranks, axis=1))

    def among(self, names: Iterable[Hashable]) -> Bools:
        """Which columns have one of these names."""
        wanted = set(names)
        return np.array([name in wanted for name in self.columns])

    def quantiles(self, level: float) -> Floats:
        """Each column's pooled quantile, rounded towards the middle; 0 for an empty column."""
        exact = level * np.maximum(self.present - 1, 0)
        place = (np.ceil(exact) if level < 0.5 else np.floor(exact)).astype(int)
        columns = np.arange(len(self.columns))
        return np.asarray(np.nan_to_num(self.values[columns, self.by_value[columns, place]]))


def pool_rows(
    x: TableLike | Records,
    y: TableLike | Records,
    names: tuple[str, str] = ("x", "y"),
    keep: Collection[Hashable] = (),
) -> Rows:
    """Check and merge two tables."""
    block = stack(x, y, names, keep)
    by_value, ranks = midranks(block.values)
    words = ranks.astype(np.uint64)
    hashes = _mixed(words + _mixed(words).sum(axis=0)).sum(axis=1)
    columns = np.lexsort(([str(name) for name in block.columns], hashes))
    keys = _mixed(words[columns] + _mixed(np.arange(len(columns), dtype=np.uint64))[:, None])
    key = keys.sum(axis=0)
    rows = np.argsort(key, kind="stable")
    ranks = ranks[columns].take(rows, axis=1)
    titles, repeats = [block.columns[index] for index in columns], _repeats(ranks)
    return Rows(
        columns=titles,
        levels=block.levels,
        dates=block.dates,
        values=block.values[columns].take(rows, axis=1),
        ranks=ranks,
        by_value=np.argsort(rows).astype(np.int32)[by_value[columns]],
        in_x=block.in_x[rows],
        edges=np.flatnonzero(np.concatenate([[True], np.diff(key[rows]) != 0, [True]])),
        repeats=repeats,
        row_places=rows,
        column_places=columns,
        identity=block.identity.take(rows),
        aside=np.zeros(len(titles), dtype=bool),
        shares=np.where(block.in_x[rows], 1 / block.in_x.sum(), 1 / (~block.in_x).sum()),
        folds=None,
        ids=block.ids,
        given=block.given,
        only=block.only,
        left_out=block.left_out,
        subjects=block.subjects,
        notes=block.notes,
    )


def held_out_folds(rows: Rows, members: Bools) -> list[Bools]:
    """The rows of each fold, or no folds if a fit would be left with under 2 members of a sample.

    Without a design the members take turns, as their order is already random.
    """
    sides = rows.in_x & members, ~rows.in_x & members
    folds = rows.folds
    if folds is None:
        folds = np.full(rows.size, -1)
        for side in sides:
            folds[side] = np.arange(side.sum()) % FOLDS
    held = [own for name in range(FOLDS) if (own := folds == name).any()]
    return held if all((side & ~own).sum() >= 2 for own in held for side in sides) else []


def repeat_notes(rows: Rows) -> tuple[str, ...]:
    """Which columns are copies of others."""
    copies = sorted(np.flatnonzero(rows.repeats), key=rows.column_places.__getitem__)
    if not copies:
        return ()
    return (
        f"{counted(len(copies), 'column')} with the same order of values as another "
        f"({named(rows.columns[i] for i in copies)}) got no weight of "
        f"{'their' if copies[1:] else 'its'} own in the distances between rows.",
    )


def midranks(values: Floats) -> tuple[Ints, Ints]:
    """For shape (columns, rows): each column's order, and twice its midranks (0 if missing).

    SciPy's ``rankdata`` does not return its order, and a second sort would double the cost.
    """
    order, ranks = np.empty((2, *values.shape), dtype=np.int32)
    for part in column_chunks(values):
        order[part], ranks[part] = _midranks(values[part])
    return order, ranks


def column_chunks(values: Floats) -> list[slice]:
    """A few of the (columns, rows) at a time, so that the work on them stays in the cache."""
    step = max(_CHUNK // values.shape[1], 1)
    return [slice(start, start + step) for start in range(0, len(values), step)]


def _midranks(values: Floats) -> tuple[Ints, Ints]:
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    starts = np.ones(values.shape, dtype=bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    doubled: Ints = np.arange(2, 2 * values.shape[1] + 1, 2)
    if not starts.all():
        first = np.flatnonzero(starts)
        lengths = np.diff(first, append=values.size)
        runs = 2 * (first % values.shape[1]) + lengths + 1
        doubled = np.repeat(runs, lengths).reshape(values.shape)
    ranks = np.empty(values.shape, dtype=np.int32)
    np.put_along_axis(ranks, order, np.where(np.isnan(ordered), 0, doubled), axis=1)
    return order, ranks


def _repeats(ranks: Ints) -> Bools:
    return np.asarray(pd.Index([column.tobytes() for column in ranks]).duplicated())


def _mixed(words: Words) -> Words:
    return np.asarray(pd.util.hash_array(words.ravel(), categorize=False)).reshape(words.shape)
