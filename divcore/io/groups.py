"""The groups that a column names, with spellings of one label merged."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Ints
from divcore.io.suspects import check_blocks
from divcore.io.table import Table
from divcore.wording import listed, not_found, quoted


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row's index into ``labels``, or -1 if it has no group."""

    column: str
    labels: list[str]
    codes: Ints
    notes: tuple[str, ...]

    def find(self, label: object) -> int:
        """The index of a label: as it is spelled, or else the only one that is alike."""
        for fold in (False, True):
            keys = [label_key(known, fold) for known in self.labels]
            key = label_key(_spelling(label), fold)
            if keys.count(key) == 1:
                return keys.index(key)
        # 0.5 finds “0,50”, unless another label is that number too.
        same = pd.to_numeric(pd.Series([*self.labels, key]).str.replace(",", "."), errors="coerce")
        if len(matches := np.flatnonzero(same.iloc[:-1] == same.iloc[-1])) == 1:
            return int(matches[0])
        raise not_found("group", label, self.column, self.labels)


def group_labels(table: Table, group: str) -> dict[str, int]:
    """Count the rows of each group, in order of first appearance.

    Labels that differ only in case, spacing or a final full stop are one group, spelled as most.
    Case counts only where nothing else tells groups apart, as in AA, Aa and aa.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> group_labels(load_table(b"region,sales\\nNA,1\\nEU,2\\neu ,3\\n"), "region")
    {'NA': 1, 'EU': 2}
    """
    groups = find_groups(table, group)
    counts = np.bincount(groups.codes + 1, minlength=len(groups.labels) + 1)[1:]
    return dict(zip(groups.labels, counts.tolist(), strict=True))


def find_groups(table: Table, group: str) -> Groups:
    """Assign each row to its group."""
    group = table.find(group)
    column = table.labels(group)
    mixed = column.dtype == object or column.dtype.kind in "Mm"
    codes, distinct = pd.factorize(column.astype(str) if mixed else column)
    notes: list[str] = []
    if _heads_blocks(codes, len(distinct)):
        check_blocks(table, group, np.flatnonzero(codes >= 0))
        codes = np.maximum.accumulate(codes)
        notes.append(f"Each label in {quoted(group)} also counts for the blank cells below it.")
    spellings = [_spelling(value) for value in distinct.tolist()]
    counts = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
    fold = len({label_key(spelling, True) for spelling in spellings if spelling}) > 1
    merged: dict[str, list[int]] = {}
    for index, spelling in enumerate(spellings):
        if spelling:
            merged.setdefault(label_key(spelling, fold), []).append(index)
    recode = np.full(len(spellings) + 1, -1, np.int32)  # the last entry serves code -1
    labels = []
    for code, indices in enumerate(merged.values()):
        recode[indices] = code
        labels.append(spellings[max(indices, key=counts.__getitem__)])
        if len(indices) > 1 and len(notes) < 5:
            variants = dict.fromkeys(spellings[index] for index in indices)
            notes.append(
                f"Labels that differ only in case, spacing or a full stop ({listed(variants, 4)}) "
                f"count as one group, {quoted(labels[-1])}."
            )
    if not fold and len(labels) > 1:
        notes.append(f"Kept {listed(labels, 4)} apart, though they differ only in case.")
    return Groups(group, labels, recode[codes], tuple(notes))


def _heads_blocks(codes: Ints, count: int) -> bool:
    """Whether each label is written only once, on the first of several rows."""
    starts = np.flatnonzero(codes >= 0)
    sizes = np.diff(starts, append=len(codes))
    return 1 < count == len(starts) and starts[0] == 0 and bool((sizes > 1).all())


def _spelling(value: object) -> str:
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def label_key(label: str, fold: bool) -> str:
    """What the spellings of a label share. ``fold`` also ignores case and a final full stop."""
    # NFKC, since one keyboard types é as one character and another as two.
    key = " ".join(unicodedata.normalize("NFKC", label).split())
    if key.endswith(".0"):  # one gap makes pandas write the code 1 as 1.0
        key = re.sub(r"^(-?\d+)\.0$", r"\1", key)
    return key.casefold().removesuffix(".") if fold else key
