"""Rows in units, and units in blocks: the structure that subjects and strata give a study.

A unit is one subject's rows in one sample, or a single row where there are no subjects. A block
is a subject that is in several samples, or else the other units of a stratum. If nothing differs,
the units of a block could as well have had each other's labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.identity import Identity, Role
from divcore.data.roles import repeated
from divcore.data.samples import Sample, finite_sample
from divcore.data.study import StudyDesign
from divcore.errors import InputError

UNMATCHED = "with no counterpart in the same subject or stratum"
UNLABELLED = "with no subject or stratum"


@dataclass(frozen=True, eq=False)
class Blocks:
    """Each row's ``unit`` and ``stratum``, and each unit's ``block`` and sample ``label``.

    All are numbered from 0. ``matched`` marks the units whose block is a subject. If only some
    of a study's rows are here, ``whole`` describes that study.
    """

    unit: Ints
    stratum: Ints
    block: Ints
    label: Ints
    matched: Bools
    whole: StudyDesign | None = None

    @classmethod
    def of(cls, labels: Ints, subjects: Ints | None, strata: Ints | None) -> "Blocks":
        """From each row's sample, subject and stratum, as numbers from 0 up."""
        stratum = np.zeros_like(labels) if strata is None else _numbered(strata)
        if subjects is None:
            rows = np.arange(len(labels))
            return cls(rows, stratum, stratum, labels, np.zeros(len(rows), dtype=bool))
        count = int(labels.max()) + 1
        unit = _numbered(subjects * count + labels)
        subject, label = _of_units(subjects, unit), _of_units(labels, unit)
        matched = np.bincount(subject)[subject] > 1
        pattern = _patterns(stratum, unit)
        if (_of_units(pattern, subject)[subject] != pattern).any():
            raise InputError(
                "Some subjects are in different strata for different samples, so their values "
                "cannot be compared within a stratum. Leave out the strata or the subjects."
            )
        block = _numbered(np.where(matched, subject, subjects.max() + 1 + pattern))
        return cls(unit, stratum, block, label, matched)

    @cached_property
    def unit_sizes(self) -> Ints:
        """The rows in each unit."""
        return np.bincount(self.unit)

    @cached_property
    def block_sizes(self) -> Ints:
        """The units in each block."""
        return np.bincount(self.block)

    @property
    def comparable(self) -> Bools:
        """The rows whose block has more than one sample in it."""
        differs = self.label != _of_units(self.label, self.block)[self.block]
        return np.asarray((np.bincount(self.block, differs) > 0)[self.block][self.unit])

    @cached_property
    def study(self) -> StudyDesign:
        if self.whole:
            return self.whole
        matched = int(np.count_nonzero(np.bincount(self.block, self.matched)))
        replicated, strata = len(self.label) < len(self.unit), int(self.stratum.max()) + 1
        subjects = matched + int(np.count_nonzero(~self.matched)) if matched or replicated else 0
        samples = int(self.label.max()) + 1
        return StudyDesign(subjects, matched, replicated, strata if strata > 1 else 0, samples)

    def means(self, values: Floats) -> Floats:
        """Each unit's mean of some values of the rows."""
        return np.asarray(np.bincount(self.unit, values) / self.unit_sizes)

    def centred(self, values: Floats) -> Floats:
        """Values of the units, less the mean of their block."""
        return np.asarray(values - (np.bincount(self.block, values) / self.block_sizes)[self.block])

    def of_rows(self, rows: Ints) -> "Blocks":
        """The same, for some rows of every unit, in any order."""
        return replace(self, unit=self.unit[rows], stratum=self.stratum[rows])

    def canonical(self, content: Ints) -> "Blocks":
        """Units numbered block by block, in an order that names and the order of rows leave alone.

        ``content`` numbers the rows by what they hold. Blocks rise in size.
        """
        count = int(self.label.max()) + 1
        keys = np.bincount(self.unit, _hashed(content * count + self.label[self.unit]))
        order = np.argsort(np.bincount(self.block, keys))
        order = order[np.argsort(self.block_sizes[order], kind="stable")]
        block = _inverse(order)[self.block]
        units = np.argsort(block * len(keys) + _inverse(np.argsort(keys)))
        unit = _inverse(units)[self.unit]
        label, matched = self.label[units], self.matched[units]
        return replace(self, unit=unit, block=block[units], label=label, matched=matched)


def find_blocks(identities: Sequence[Identity]) -> tuple[Blocks | None, dict[str, Bools]]:
    """The blocks of the samples' rows end to end, and the rows left out of them, by reason.

    The blocks are None if the rows that remain are independent.
    """
    subjects, strata = (_codes(identities, role) for role in ("subject", "stratum"))
    if subjects is None and strata is None:
        return None, {}
    labels = np.repeat(np.arange(len(identities)), [len(one.line) for one in identities])
    known = np.all([codes >= 0 for codes in (subjects, strata) if codes is not None], axis=0)
    if not known.any():
        raise InputError("No value has its subject or stratum: those labels are all missing.")

    def among(rows: Bools) -> Blocks:
        return Blocks.of(labels[rows], *(c if c is None else c[rows] for c in (subjects, strata)))

    blocks, kept = among(known), known.copy()
    kept[known] = blocks.comparable
    if not kept.any():
        raise InputError(
            "No subject or stratum has values from more than one sample, so a difference between "
            "the samples cannot be told from one between the strata. Leave out the strata."
        )
    if (kept != known).any():
        blocks = among(kept)
    left_out = {UNLABELLED: ~known, UNMATCHED: known & ~kept}
    return None if blocks.study.kind == "independent" else blocks, left_out


def in_blocks(samples: Sequence[Sample]) -> tuple[list[Sample], Blocks | None]:
    """The samples without the values that their design cannot use, and the blocks of the rest."""
    if any(sample.identity.roles.keys() & {"subject", "stratum"} for sample in samples):
        samples = [repeated(sample) for sample in samples]
    blocks, left_out = find_blocks([sample.identity for sample in samples])
    if not any(rows.any() for rows in left_out.values()):
        return list(samples), blocks
    kept, stop = [], 0
    for sample in samples:
        own = slice(stop, stop := stop + len(sample))
        rows = ~np.any([out[own] for out in left_out.values()], axis=0)
        dropped = {**sample.dropped, **{why: int(out[own].sum()) for why, out in left_out.items()}}
        values, identity = sample.values[rows], sample.identity[rows]
        rest = finite_sample(values, sample.name, identity, dropped, sample.units)
        kept.append(replace(rest, ties=sample.ties))
    return kept, blocks


def of_kept(samples: Sequence[Sample], kept: Bools) -> list[Sample]:
    """The samples with only some of their rows, which are marked end to end."""
    parts = np.split(kept, np.cumsum([len(sample) for sample in samples])[:-1])
    return [
        replace(sample, values=sample.values[rows], identity=sample.identity[rows])
        for sample, rows in zip(samples, parts, strict=True)
    ]


def _codes(identities: Sequence[Identity], role: Role) -> Ints | None:
    """A number for each label of a role, or -1 where it is missing."""
    parts = [pd.Series(one.roles[role]) for one in identities if role in one.roles]
    if not parts:
        return None
    if len(parts) < len(identities):
        raise InputError(f"Only some of the samples say which {role} each value belongs to.")
    codes, labels = pd.factorize(pd.concat(parts, ignore_index=True))
    if labels.dtype == object and labels.astype(str).has_duplicates:
        raise InputError(
            f"Some {role} labels are numbers and others the same numbers as text. Use one type."
        )
    return codes


def _patterns(stratum: Ints, unit: Ints) -> Ints:
    """A number for each unit's stratum or, if it spans several, for its shares of rows in them."""
    own = _of_units(stratum, unit)
    if (own[unit] == stratum).all():
        return own
    return _numbered(np.bincount(unit, _hashed(stratum)) / np.bincount(unit))


def _hashed(codes: Ints) -> Floats:
    """A fixed whole number for each code, such that sums of different codes all but never agree."""
    return np.random.default_rng(0).integers(2**36, size=int(codes.max()) + 1)[codes].astype(float)


def _numbered(keys: Any) -> Ints:
    return np.asarray(pd.factorize(keys)[0])


def _of_units(values: Ints, unit: Ints) -> Ints:
    """One of each unit's values."""
    own = np.zeros(int(unit.max()) + 1, dtype=values.dtype)
    own[unit] = values
    return own


def _inverse(order: Ints) -> Ints:
    return _of_units(np.arange(len(order)), order)
