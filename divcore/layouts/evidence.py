"""What the values themselves show: that some resemble each other, or that rows are copies."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from divcore.arrays import Floats, Ints
from divcore.io.roles import is_id
from divcore.wording import counted

# These bound the cost. A resemblance that so many values do not show is too weak to matter.
_JUDGED_LABELS, _JUDGED_VALUES, _SHUFFLES = 500, 2000, 1000
_MOST_COPY_CELLS, _FEWEST_COPIED = 500_000, 4


class Resemblance(NamedTuple):
    """The intraclass correlation of the ranks, and the chance of one so high among strangers."""

    correlation: float
    pvalue: float


def resemblance(values: Floats, samples: Ints, labels: Ints) -> Resemblance:
    """How alike the values with one label are, apart from any difference between the samples.

    This is an analysis of variance of the ranks within each sample. Its F test is too bold for
    few or heavily tied values, so shuffles within the samples have to confirm it.

    Examples
    --------
    >>> values, samples = np.array([1.0, 5, 3, 9, 7, 2, 6, 4, 10, 8]), np.repeat([0, 1], 5)
    >>> resemblance(values, samples, np.tile(np.arange(5), 2)).correlation
    1.0
    """
    rng = np.random.default_rng(0)
    repeated = np.flatnonzero(np.bincount(labels) > 1)[:_JUDGED_LABELS]
    rows = np.flatnonzero(np.isin(labels, repeated))
    if len(rows) > _JUDGED_VALUES:
        rows = rng.choice(rows, _JUDGED_VALUES, replace=False)
    samples, labels = samples[rows], pd.factorize(labels[rows])[0]
    ranks = pd.Series(values[rows]).groupby(samples).rank(pct=True)
    scores = (ranks - ranks.groupby(samples).transform("mean")).to_numpy()
    sizes, total = np.bincount(labels), scores @ scores
    among, within = len(sizes) - 1, len(rows) - len(sizes) - len(np.unique(samples)) + 1
    if min(among, within) < 1 or total < 1e-12:
        return Resemblance(0.0, 1.0)
    between = (np.bincount(labels, scores) ** 2 / sizes).sum()
    share = min(between / total, 1.0)
    apart, together = share / among, (1 - share) / within
    correlation = round((apart - together) / (apart + (sizes.mean() - 1) * together), 12)
    pvalue = scipy.special.betainc(within / 2, among / 2, 1 - share)
    if pvalue < 0.05:
        shuffled = np.tile(scores, (_SHUFFLES, 1))
        for sample in np.unique(samples):
            shuffled[:, samples == sample] = rng.permuted(shuffled[:, samples == sample], axis=1)
        sums = np.add.reduceat(shuffled[:, labels.argsort()], sizes.cumsum() - sizes, axis=1)
        pvalue = max(pvalue, ((sums**2 / sizes).sum(axis=1) >= between - 1e-9).mean())
    return Resemblance(float(correlation), float(pvalue))


def are_balanced(sizes: Ints) -> bool:
    """Whether most labels have one and the same number of rows, as a plan gives them."""
    return bool(np.bincount(sizes)[2:].max(initial=0) >= 0.7 * len(sizes))


def are_numbered(labels: pd.Index, sizes: Ints) -> bool:
    """Whether labels run 1, 2, 3 and are all about as common. A measurement has rare extremes."""
    if labels.dtype.kind not in "iuf":
        return False
    complete = labels.min() in (0, 1) and labels.max() - labels.min() == len(labels) - 1
    return bool(complete and sizes.max() <= 5 * sizes.min())


def each_sorted(values: Floats, samples: Ints) -> bool:
    """Whether every sample's values only rise or only fall."""
    steps = (np.diff(values[samples == sample]) for sample in np.unique(samples))
    return all((step >= 0).all() or (step <= 0).all() for step in steps)


def copies_note(frame: pd.DataFrame, column: str) -> str | None:
    """A warning if more rows are exact copies than rounding explains.

    By chance, a row is about as likely to have a neighbour, which is equal but for one step in
    one column, as to have a copy. A join makes copies and no neighbours.

    Examples
    --------
    >>> copies_note(pd.DataFrame({"stars": [1, 2, 3, 4, 5] * 2}), "stars") is None
    True
    """
    if frame[column].dtype.kind not in "iuf":
        return None
    frame = frame[frame[column].notna()]
    whole = frame.size <= _MOST_COPY_CELLS
    if not whole:  # Copies have equal values, so a range of values holds them all.
        share = _MOST_COPY_CELLS / frame.size / 2
        some = frame[column].iloc[:: len(frame) // 10_000 + 1]
        low, high = some.quantile([0.5 - share / 2, 0.5 + share / 2])
        frame = frame[(frame[column] > low) & (frame[column] < high)]
    rows = pd.util.hash_pandas_object(frame, index=False)
    times = rows.value_counts().to_numpy()
    copied, distinct = times[times > 1], frame[~rows.duplicated()]
    if len(copied) < _FEWEST_COPIED:
        return None
    # A few prices or doses, however unevenly spaced, each come up many times.
    if np.median(copied) > 3 and distinct[column].nunique() < 20:
        return None
    numeric = distinct.select_dtypes("number").columns[:20]
    stepped = {column, *(name for name in numeric if not is_id(distinct[name]))}
    if any(len(copied) < _FEWEST_COPIED * (_neighbours(distinct, c) + 1) for c in stepped):
        return None
    count = counted(int((copied - 1).sum()), "row")
    return (
        f"{count if whole else f'At least {count}'} are exact copies of other rows, as after a "
        "join. They were kept. If they are not new measurements, remove them: copies make a "
        "difference look surer than it is."
    )


def _neighbours(rows: pd.DataFrame, column: str) -> int:
    """The rows that another equals but for being higher in this column by its commonest step."""
    values, places = np.unique(rows[column].to_numpy(float, na_value=np.nan), return_inverse=True)
    gaps = pd.Series(np.diff(values)).map("{:.4g}".format)
    one_step = np.append(gaps.isin(gaps.mode()[:1]), False)
    rest = pd.factorize(pd.util.hash_pandas_object(rows.assign(**{column: 0}), index=False))[0]
    keys = rest * (len(values) + 1) + places
    return int((np.isin(keys + 1, keys) & one_step[places]).sum())
