"""Three or more samples, from a table's groups or its columns. Exported scripts name these."""

from dataclasses import dataclass

import numpy as np

from divcore.data.samples import Pair, Sample, as_samples
from divcore.errors import InputError
from divcore.io import Table, check_values
from divcore.io.groups import find_groups
from divcore.io.selection import take_sample, value_column, with_groups
from divcore.univariate.groups.pooled_groups import MAX_GROUPS
from divcore.wording import counted, listed, not_found, quoted


@dataclass(frozen=True, eq=False)
class SampleSet:
    """The samples to compare, the name of what they measure, and notes on their reading."""

    samples: tuple[Sample, ...]
    variable: str
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [sample.name for sample in self.samples]


def all_groups(table: Table, column: str, group: str) -> SampleSet:
    """Split ``column`` by the labels in ``group``. A group with under two values is left out.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> all_groups(load_table(b"g,v\\na,1\\na,2\\nb,4\\nb,3\\nc,5\\nc,9\\nd,7\\n"), "v", "g").names
    ['a', 'b', 'c']
    """
    column, groups = value_column(table, column), find_groups(table, group)
    if column == groups.column:
        raise InputError(f"{quoted(column)} cannot be both the values and the groups.")
    if len(groups.labels) > MAX_GROUPS:
        raise InputError(
            f"{quoted(groups.column)} has {len(groups.labels):,} groups: {listed(groups.labels, 5)}"
            f". Up to {MAX_GROUPS} can be compared at once. Choose two, or one against the rest."
        )
    check_values(table, [column])
    identity, notes = with_groups(table.identity(column), groups), [*table.notes, *groups.notes]
    filled = table.frame[column].notna().to_numpy()
    weights = np.where(filled, identity.roles.get("count", 1), 0)
    sizes = np.bincount(groups.codes + 1, weights, minlength=len(groups.labels) + 1)[1:]
    loose = int(np.count_nonzero(filled & (groups.codes < 0)))
    if loose:
        notes.append(f"Left out {counted(loose, 'row')} with no group in {quoted(groups.column)}.")
    if small := [label for label, size in zip(groups.labels, sizes, strict=True) if size < 2]:
        notes.append(f"Left out {listed(small, 5)}, with fewer than two values.")
    samples = tuple(
        take_sample(table, column, label, groups.codes == code, identity)
        for code, label in enumerate(groups.labels)
        if label not in small
    )
    if len(samples) < 2:
        raise InputError(f"{quoted(groups.column)} needs two groups with two values or more.")
    return SampleSet(samples, column, tuple(notes))


def all_columns(table: Table, *columns: str) -> SampleSet:
    """Take each sample from its own column.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> all_columns(load_table(b"a,b,c\\n1.5,4,2\\n2.0,6,3\\n2.5,,7\\n"), "c", "b", "a").names
    ['c', 'b', 'a']
    """
    names = list(dict.fromkeys(value_column(table, column) for column in columns))
    if not 2 <= len(names) <= MAX_GROUPS:
        raise InputError(f"Choose 2 to {MAX_GROUPS} different columns, not {len(names):,}.")
    check_values(table, names)
    return SampleSet(tuple(take_sample(table, name, name) for name in names), "value", table.notes)


def two_of(groups: SampleSet, x: str, y: str) -> Pair:
    """Two of the samples, by name."""
    samples = dict(zip(groups.names, groups.samples, strict=True))
    for name in (x, y):
        if name not in samples:
            raise not_found("group", name, groups.variable, groups.names)
    return Pair(*as_samples(samples[x], samples[y]), groups.variable, groups.notes)
