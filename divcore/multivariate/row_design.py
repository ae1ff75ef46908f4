"""The design of a study for the rows of two tables: their shuffles, shares and folds."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.blocks import Blocks, find_blocks
from divcore.data.frames import as_records
from divcore.data.identity import Identity, Role
from divcore.data.roles import role_arrays
from divcore.data.rows import FOLDS, Rows
from divcore.data.study import INDEPENDENT
from divcore.data.tables import Records, TableLike, named
from divcore.resampling.block_shuffling import BlockShuffling
from divcore.resampling.designs import Design, FreeShuffling
from divcore.resampling.mean_differences import MeanDifferences, bundles
from divcore.resampling.splits import Splits
from divcore.wording import counted


def with_design(
    x: TableLike | Records, y: TableLike | Records, names: tuple[str, str], **options: Any
) -> tuple[list[Records], Blocks | None, list[str]]:
    """Both tables without the rows that the design cannot use, the blocks of the rest, and notes.

    The options are ``paired``, ``subjects`` and ``strata``.
    """
    sides = [as_records(x, names[0]), as_records(y, names[1])]
    roles = role_arrays([len(frame) for frame, _, _ in sides], **options)
    identities = [
        Identity(identity.line, {**identity.roles, **{role: roles[role][side] for role in roles}})
        for side, (_, identity, _) in enumerate(sides)
    ]
    blocks, left_out = find_blocks(identities)
    counts = {why: int(rows.sum()) for why, rows in left_out.items() if rows.any()}
    notes = [f"Left out {counted(count, 'row')} {why}." for why, count in counts.items()]
    labels = [] if options["paired"] else _holding([frame for frame, _, _ in sides], roles)
    if labels:
        notes.append(f"Left out {named(labels)}, which the design uses.")
    tables = [
        Records(frame.drop(columns=labels) if labels else frame, identity, ids)
        for (frame, _, ids), identity in zip(sides, identities, strict=True)
    ]
    if counts:
        tables = kept_rows(tables, ~np.any([*left_out.values()], axis=0))
    return tables, blocks, notes


def kept_rows(tables: list[Records], kept: Bools) -> list[Records]:
    """Both tables with only some of their rows, which are marked end to end."""
    sides = [as_records(table, "") for table in tables]
    parts = np.split(kept, [len(sides[0][0])])
    return [
        Records(frame[rows], identity[rows], ids[rows])
        for (frame, identity, ids), rows in zip(sides, parts, strict=True)
    ]


def _holding(frames: list[pd.DataFrame], roles: Mapping[Role, list[Any]]) -> list[Hashable]:
    """The columns that are the subjects or the strata themselves."""

    def holds(frame: pd.DataFrame, cells: Any) -> set[Hashable]:
        labels = pd.Series(cells, frame.index)
        alike = frame.loc[:, frame.dtypes == labels.dtype].items()
        return {name for name, column in alike if column.equals(labels)}

    found = [holds(frames[0], x) & holds(frames[1], y) for x, y in roles.values()]
    return [name for name in frames[0].columns if any(name in one for one in found)]


class RowDesign:
    """What a design makes of the pooled rows.

    ``rows`` have the design's shares and folds. ``noise`` has 1 / n for each sample, or what
    stands in its place: the sum of the squared shares of its independent units.
    """

    def __init__(self, rows: Rows, blocks: Blocks | None = None) -> None:
        self.study = INDEPENDENT if blocks is None else blocks.study
        self.shuffles: Design = FreeShuffling(Splits.from_labels(rows.in_x[None]))
        self.rows, self.noise = rows, 1 / np.array(rows.sizes)
        self._strata = np.zeros(rows.size, dtype=int)
        if blocks is not None:
            self.shuffles = design = BlockShuffling(blocks.of_rows(rows.row_places), rows.content)
            shares = design.sample_weights.sum(axis=0)
            self.rows = replace(rows, shares=shares, folds=_folds(design))
            self.noise = np.bincount(~design.in_x, design.weights**2)
            self._strata = design.blocks.block[design.blocks.unit]

    def differences(self, rng: np.random.Generator, *, may_bundle: bool) -> MeanDifferences:
        """For the test. Only statistics of means ``may_bundle`` the rows of a large table."""
        rows, single = self.rows, may_bundle and not self.study.subjects
        blocks = bundles(rows.in_x, self._strata, rng) if single else None
        if blocks is None:
            return MeanDifferences(self.shuffles, rows.precision)
        return MeanDifferences(BlockShuffling(blocks, rows.content), rows.precision, bundled=True)

    def shares_in(self, in_x: Bools) -> Floats:
        """Each row's share of its sample, had this split of the design been observed."""
        if not isinstance(design := self.shuffles, BlockShuffling):
            return np.asarray(np.where(in_x, self.noise[0], self.noise[1]))
        unit = design.blocks.unit
        mass = (design.mass / design.blocks.unit_sizes)[unit]
        return np.asarray(mass * np.abs(in_x - design.chance[unit]))


def _folds(design: BlockShuffling) -> Ints:
    """A fold for each row that keeps subjects whole, and spreads both samples over the folds."""
    blocks = design.blocks
    in_turn = np.where(design.in_x, design.in_x.cumsum(), (~design.in_x).cumsum())
    return np.asarray(np.where(blocks.matched, blocks.block, in_turn)[blocks.unit] % FOLDS)
