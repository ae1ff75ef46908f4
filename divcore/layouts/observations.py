"""Any layout as one list of values, each with its sample, its position and its other labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.arrays import Floats, Ints
from divcore.data.kinds import kind_of, measured
from divcore.data.subject_labels import count_from_start
from divcore.io import Table, roles
from divcore.io.groups import find_groups
from divcore.io.selection import choose_groups, name_tables
from divcore.layouts.choices import Selection
from divcore.layouts.evidence import (
    Resemblance,
    are_balanced,
    are_numbered,
    each_sorted,
    resemblance,
)
from divcore.layouts.names import before_and_after, suggests
from divcore.layouts.tables import labels_of

_JUDGED_COLUMNS, _LONG = 50, 100_000


@dataclass(frozen=True, eq=False)
class Labelling:
    """How a column's labels lie across the samples. ``codes`` is -1 where a value has none."""

    name: str
    codes: Ints
    labels: pd.Index
    samples: Ints
    text: bool

    @cached_property
    def cells(self) -> Ints:
        """The number of values with each label (rows) in each sample (columns)."""
        count, known = self.samples.max() + 1, self.codes >= 0
        places = self.codes[known] * count + self.samples[known]
        return np.bincount(places, minlength=self.levels * count).reshape(-1, count)

    @property
    def levels(self) -> int:
        return len(self.labels)

    @property
    def named(self) -> bool:
        """Whether it is called what people call their subjects."""
        return suggests(self.name, "subject")

    @property
    def mean_size(self) -> float:
        return float(self.cells.sum() / self.levels)

    @property
    def fewest(self) -> int:
        """The number of labels in the sample that has the fewest."""
        return int((self.cells > 0).sum(axis=0).min())

    @property
    def shared(self) -> float:
        """The share of labels that are in more than one sample."""
        return float(((self.cells > 0).sum(axis=1) > 1).mean())

    @property
    def nested(self) -> bool:
        return self.shared == 0

    @property
    def repeated(self) -> bool:
        """Whether a label has several values in one sample."""
        return bool(self.cells.max() > 1)

    @property
    def balanced(self) -> bool:
        return are_balanced(self.cells[self.cells > 0])

    @property
    def planned(self) -> bool:
        """Whether these are labels for certain, and not whole-numbered measurements."""
        named = roles.named(self.name) in ("id", "subject") or suggests(self.name, "site")
        numbered = are_numbered(self.labels, self.cells.sum(axis=1))
        return self.text or named or numbered or self.balanced

    @property
    def in_runs(self) -> bool:
        """Whether each label's rows stand together."""
        return bool(np.count_nonzero(np.diff(self.codes)) < self.levels)

    @cached_property
    def numbering(self) -> bool:
        """Whether each sample counts its labels up from the start, as row numbers would."""
        return all(count_from_start(self.labels[own > 0]) for own in self.cells.T if own.any())


@dataclass(frozen=True, eq=False)
class Observations:
    """The values that are present. ``lengths`` counts each sample's rows, with the missing ones."""

    names: list[str]
    values: Floats
    samples: Ints
    positions: Ints
    lengths: list[int]
    labellings: list[Labelling]
    wide: bool
    files: bool

    @property
    def equally_long(self) -> bool:
        return len(set(self.lengths)) == 1

    @property
    def occasions(self) -> bool:
        """Whether the samples are called before and after."""
        return bool(before_and_after(self.names))

    @cached_property
    def sorted(self) -> bool:
        return each_sorted(self.values, self.samples)

    def by_position(self, column: Labelling) -> bool:
        """Whether, in samples that stand side by side, a column says no more than the row does."""
        if not ((self.wide or self.files) and self.equally_long):
            return False
        return len(np.unique(column.codes * self.lengths[0] + self.positions)) == column.levels

    def numbers_rows(self, column: Labelling) -> bool:
        """Whether a column of 1, 2, 3 is what any table may have down its side."""
        plain = column.name.casefold() == "id" or not self.equally_long
        return plain and (self.wide or self.files)

    def resemblance(self, column: Labelling, *, of_means: bool = False) -> Resemblance:
        """Of the values with one label or, ``of_means``, of that label's means in the samples."""
        known = column.codes >= 0
        values, samples, codes = self.values[known], self.samples[known], column.codes[known]
        if of_means:
            means = pd.Series(values).rank().groupby([samples, codes]).mean()
            samples, codes = (means.index.get_level_values(i).to_numpy() for i in (0, 1))
            values = means.to_numpy()
        return resemblance(values, samples, codes)


def observations(
    tables: Sequence[Table], selection: Selection, taken: Sequence[str]
) -> Observations:
    """The selected values, and the columns that repeat a label, except those already ``taken``."""
    names, parts = _parts(tables, selection)
    values = np.concatenate([_numbers(table, column)[rows] for table, column, rows in parts])
    lengths = [len(rows) for _, _, rows in parts]
    present = np.isfinite(values)
    samples = np.repeat(np.arange(len(parts)), lengths)[present]
    positions = np.concatenate([np.arange(length) for length in lengths])[present]
    used = (*selection.columns, *selection.counts, *taken, selection.group or "")
    labellings = []
    for name in _label_columns(tables, {name.casefold() for name in used}):
        cells = _labels(tables, name)
        stacked = pd.concat([cells[id(table)].take(rows) for table, _, rows in parts])
        codes, labels = pd.factorize(stacked[present])
        text = tables[0].frame[name].dtype.kind not in "iuf"
        filled = np.count_nonzero(codes >= 0)
        if len(labels) < filled and (suggests(name, "subject") or filled >= 0.9 * len(codes)):
            labellings.append(Labelling(name, codes, pd.Index(labels), samples, text))
    files = len(tables) > 1
    wide = not files and len(selection.columns) > 1
    return Observations(
        names, values[present], samples, positions, lengths, labellings, wide, files
    )


def shared_columns(tables: Sequence[Table]) -> list[str]:
    """The first table's columns that the others have too, in any case."""
    others = [{name.casefold() for name in table.frame.columns} for table in tables[1:]]
    return [c for c in tables[0].frame.columns if all(c.casefold() in names for names in others)]


def _parts(
    tables: Sequence[Table], selection: Selection
) -> tuple[list[str], list[tuple[Table, str, Ints]]]:
    """The samples' names, and the table, the column and the rows of each."""
    table, columns, chosen = tables[0], selection.columns, selection.chosen
    everything: Ints = np.arange(len(table.frame))
    if len(tables) > 1:
        parts: list[tuple[Table, str, Ints]] = [
            (t, c, np.arange(len(t.frame))) for t, c in zip(tables, columns, strict=True)
        ]
        return list(name_tables(*tables)[0]), parts
    if selection.group:
        groups = find_groups(table, selection.group)
        if chosen:
            members = choose_groups(groups, chosen[0], chosen[1], everything < 0)[0]
        else:
            members = [(label, groups.codes == code) for code, label in enumerate(groups.labels)]
        return [name for name, _ in members], [
            (table, columns[0], everything[m]) for _, m in members
        ]
    if selection.counts:
        return list(selection.counts), [(table, columns[0], everything) for _ in selection.counts]
    columns = tuple(table.find(name) for name in chosen if name) or columns
    rows = [everything[: _length(table, column)] for column in columns]
    return list(columns), [(table, column, own) for column, own in zip(columns, rows, strict=True)]


def _length(table: Table, column: str) -> int:
    """The rows down to a column's last written cell."""
    written = np.flatnonzero(table.frame[column].notna())
    return int(np.append(written, table.unread(column).index).max(initial=0)) + 1


def _numbers(table: Table, column: str) -> Floats:
    cells = table.frame[table.find(column)]
    if kind_of(cells):
        return measured(cells)[0]
    codes = pd.factorize(cells, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def _label_columns(tables: Sequence[Table], used: set[str]) -> list[str]:
    """The columns of text or whole numbers that all the tables have."""
    frame = tables[0].frame
    everywhere = set(shared_columns(tables))
    return [
        name
        for place, name in enumerate(map(str, frame.columns))
        if name in everywhere
        and name.casefold() not in used
        and (place < _JUDGED_COLUMNS or suggests(name, "subject"))
        and kind_of(frame[name]) in (None, "number", "ordinal")
        and (frame[name].dtype.kind not in "iuf" or roles.is_whole(frame[name]))
    ]


def _labels(tables: Sequence[Table], column: str) -> dict[int, pd.Series]:
    """A column's cells, by the table's ``id``. Subjects are read as for the comparison."""
    cells = {id(table): table.frame[table.find(column)] for table in tables}
    kinds = {one.dtype.kind for one in cells.values()}
    # Spelling out a million labels takes seconds, and is not needed to see that they repeat.
    long = len(kinds) == 1 and len(tables[0].frame) > _LONG
    if kinds <= {"i", "u"} or long or not suggests(column, "subject"):
        return cells
    return {id(t): pd.Series(labels_of(t, t.find(column)), dtype=object) for t in tables}
