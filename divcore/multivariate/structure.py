"""Differences in what the tables are: their columns, and the periods that they cover.

These would drown every other difference, so they are said first and then set aside.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.data.columns import date_text
from divcore.data.rows import Rows
from divcore.data.tables import named, who_has
from divcore.wording import quoted

# Periods are different if their ECDFs are this far apart: two weeks that share a day still are.
_APART = 0.8
# A column is set aside by its labels, which is harmless only if chance so seldom does that.
_BY_CHANCE = 0.001

Span = tuple[float, float]


@dataclass(frozen=True)
class Structure:
    """The columns that ``only`` x has and only y has, and those that are ``empty`` in each.

    ``periods`` has the first and last date in x and in y, in seconds since 1970.
    """

    only: tuple[list[Hashable], list[Hashable]]
    empty: tuple[list[Hashable], list[Hashable]]
    periods: dict[Hashable, tuple[Span, Span]]

    @classmethod
    def of(cls, rows: Rows) -> "Structure":
        periods = {}
        for index in sorted(np.flatnonzero(rows.among(rows.dates)), key=rows.column_places.take):
            x, y = (_sorted(rows.values[index, side]) for side in (rows.in_x, ~rows.in_x))
            if _are_apart(x, y):
                periods[rows.columns[index]] = (x[0], x[-1]), (y[0], y[-1])
        return cls(rows.only, (_empty(rows, rows.in_x), _empty(rows, ~rows.in_x)), periods)

    @property
    def columns_changed(self) -> bool:
        """Whether a table lacks a column, or all its values."""
        return any((*self.only, *self.empty))

    @property
    def tested(self) -> list[Hashable]:
        """Those of its columns that both tables have."""
        return [*self.empty[0], *self.empty[1], *self.periods]

    def findings(self, names: tuple[str, str]) -> list[str]:
        """What is to be said of both tables, each without its subject or full stop."""
        clauses = who_has(self.only, names) + [
            f"{quoted(name)} has no values in {named(columns)}"
            for name, columns in zip(names, self.empty, strict=True)
            if columns
        ]
        found = [f"differ in their columns: {'; '.join(clauses)}"] if clauses else []
        if self.periods:
            (column, spans), *others = self.periods.items()
            first, second = (
                f"from {date_text(start)} to {date_text(end)} in {quoted(name)}"
                for name, (start, end) in zip(names, spans, strict=True)
            )
            too = f", and likewise {named(name for name, _ in others)}" if others else ""
            found.append(
                f"cover different periods: {quoted(column)} runs {first} and {second}{too}"
            )
        return found


def _sorted(values: Floats) -> Floats:
    return np.sort(values[~np.isnan(values)])


def _are_apart(x: Floats, y: Floats) -> bool:
    if not (len(x) and len(y)):
        return False
    both = np.concatenate([x, y])
    gap = np.abs(x.searchsorted(both, "right") / len(x) - y.searchsorted(both, "right") / len(y))
    chance = 2 * np.exp(-2 * gap.max() ** 2 / (1 / len(x) + 1 / len(y)))
    return bool(gap.max() >= _APART and chance <= _BY_CHANCE)


def _empty(rows: Rows, side: Bools) -> list[Hashable]:
    """A column that is all but empty in the other table too may be empty here by chance."""
    other = rows.size - int(side.sum())
    filled = (2 * rows.present >= other) | (
        rows.present * np.log(other / rows.size) <= np.log(_BY_CHANCE)
    )
    possible = np.flatnonzero(filled & (rows.present <= other))
    found = [index for index in possible if not rows.ranks[index, side].any()]
    return [rows.columns[index] for index in sorted(found, key=rows.column_places.take)]
