"""Several named samples on one scale, pooled under their design."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.data.blocks import Blocks, in_blocks, of_kept
from divcore.data.identity import Identity
from divcore.data.kinds import shared_units
from divcore.data.samples import Sample, as_sample, as_samples
from divcore.data.thinning import sizes_differ, thinned
from divcore.density.pooled import pool_samples
from divcore.density.runs import Runs
from divcore.errors import InputError
from divcore.wording import counted

MAX_GROUPS = 30
# Weights become whole counts of this total, which is exact to twelve digits.
_WEIGHT_TOTAL = 2**40


def check_groups(count: int) -> None:
    if not 2 <= count <= MAX_GROUPS:
        raise InputError(
            f"The data have {counted(count, 'group')}, and a comparison takes 2 to {MAX_GROUPS}. "
            "If these are subjects or measurements, choose another column."
        )


class PooledGroups:
    """``blocks`` holds the rows in the pooled order, and is None if they are independent.

    They are found from the samples' roles, unless they are given for the rows end to end.
    """

    def __init__(self, samples: Sequence[Sample], blocks: Blocks | None = None) -> None:
        check_groups(len(samples))
        self.names = tuple(sample.name for sample in samples)
        if len(set(self.names)) < len(self.names):
            raise InputError("Two groups have the same name. Give each its own.")
        kept = [as_sample(sample, sample.name) for sample in samples]
        if blocks is None:
            kept, blocks = in_blocks(kept)
        self._listed = blocks
        first, rest = as_samples(*_first_and_rest(kept))
        self.pooled, self.units, self.ties = pool_samples(first, rest), first.units, rest.ties
        values = [first.values, *np.split(rest.values, np.cumsum([len(s) for s in kept[1:]])[:-1])]
        self.samples = [
            replace(sample, values=own, units=self.units)
            for sample, own in zip(kept, values, strict=True)
        ]
        self.blocks = blocks and blocks.of_rows(self.pooled.order).canonical(self.pooled.level_of)

    def __len__(self) -> int:
        return len(self.samples)

    def evened(self) -> "PooledGroups":
        """The groups to shuffle: these, thinned if their subjects differ in size."""
        if not (self._listed and sizes_differ(self._listed)):
            return self
        values = np.concatenate([sample.values for sample in self.samples])
        kept, blocks = thinned(self._listed, np.unique(values, return_inverse=True)[1])
        return PooledGroups(of_kept(self.samples, kept), blocks)

    @cached_property
    def runs(self) -> list[Runs]:
        """Each group sorted. Under a design, the counts are weights that balance the blocks."""
        if self.blocks is None:
            return [_sorted(sample) for sample in self.samples]
        label, values = self.blocks.label[self.blocks.unit], self.pooled.values
        counts = np.ceil(self._weights * _WEIGHT_TOTAL).astype(np.int64)
        return [Runs.of(values[label == g], counts[label == g]) for g in range(len(self))]

    @cached_property
    def effective_sizes(self) -> Ints:
        """How many equally weighted values each group is worth, by Kish's formula."""
        if self.blocks is None:
            return np.array([sample.size for sample in self.samples])
        squares = np.bincount(self.blocks.label[self.blocks.unit], self._weights**2)
        return np.asarray(np.maximum(np.rint(1 / squares), 2).astype(int))

    @property
    def same_mix(self) -> bool:
        """Whether nine in ten units are in blocks that hold every group."""
        if (blocks := self.blocks) is None:
            return True
        held = np.bincount(np.unique(blocks.block * len(self) + blocks.label) // len(self))
        return bool((held == len(self))[blocks.block].mean() >= 0.9)

    def table(self, edges: Ints) -> Ints:
        """Each group's count in cells of the pooled sample, if the values are independent."""
        starts = self.pooled.runs[edges[:-1]]
        return np.array([np.diff(own.searchsorted(starts), append=len(own)) for own in self.runs])

    def free_blocks(self) -> Blocks:
        """Independent values as one block, in which each is a unit."""
        table = self.table(self.pooled.edges)
        labels = np.tile(np.arange(len(self)), table.shape[1]).repeat(table.T.ravel())
        return Blocks.of(labels, None, None)

    @cached_property
    def _weights(self) -> Floats:
        """Each row's share of its group, such that a block weighs the same in all of its groups."""
        blocks = self.blocks
        assert blocks
        cell = blocks.block * len(self) + blocks.label
        units = blocks.block_sizes[blocks.block] / np.bincount(cell)[cell]
        units /= np.bincount(blocks.label, units)[blocks.label]
        return np.asarray((units / blocks.unit_sizes)[blocks.unit])


def _first_and_rest(samples: list[Sample]) -> tuple[Sample, Sample]:
    """The first group, and all the others as one sample in the same units."""
    values, units = [samples[0].values], samples[0].units
    for sample in samples[1:]:
        values.append(sample.values)
        if sample.units != units:
            both, names = (np.concatenate(values[:-1]), values[-1]), (samples[0].name, sample.name)
            values, units = shared_units(both, (units, sample.units), names)
    first, rest = np.split(np.concatenate(values), [len(samples[0])])
    identity = Identity.numbered(len(rest))
    if any(sample.counts is not None for sample in samples):
        counts = np.concatenate([sample.repeats for sample in samples[1:]])
        identity = replace(identity, roles={"count": counts})
    others = Sample("the other groups", rest, identity, {}, units)
    return replace(samples[0], values=first, units=units), others


def _sorted(sample: Sample) -> Runs:
    if sample.counts is None:
        return Runs.of(np.sort(sample.values))
    order = np.argsort(sample.values)
    return Runs.of(sample.values[order], sample.counts[order])
