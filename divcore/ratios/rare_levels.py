"""A factor in the ratio for each of the levels that are too many for a kernel to tell apart.

A level's share of rows from x is shrunk towards that of all rare levels, under a beta prior whose
spread is estimated by moments. If the levels differ no more than by chance, every factor is 1.
"""

from dataclasses import dataclass

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.data.encoding import Encoder
from divcore.data.levels import COMMON_LEVELS

_MOST_CORRELATION = 0.9


@dataclass(frozen=True, eq=False)
class RareLevels:
    """For some of an encoder's columns, by their place, the log factor of each level."""

    logs: dict[int, Floats]

    @classmethod
    def fit(cls, encoder: Encoder, values: Floats, in_x: Bools, members: Bools) -> "RareLevels":
        """From the ``members`` among rows whose ``values`` have the shape (columns, rows)."""
        logs = {}
        for place, count in many_levelled(encoder).items():
            rare = members & (values[place] >= COMMON_LEVELS)
            codes = values[place, rare].astype(int)
            # One more entry serves the levels of new rows that the fit has never seen.
            x, y = (np.bincount(codes[s], minlength=count + 1) for s in (in_x[rare], ~in_x[rare]))
            if (found := _log_factors(x, y)).any():
                logs[place] = found
        return cls(logs)

    def __call__(self, values: Floats) -> Floats:
        """Each row's factor. Columns such as city and postcode say the same, so they average."""
        logs = [own[np.nan_to_num(values[place]).astype(int)] for place, own in self.logs.items()]
        return np.exp(np.mean(logs, axis=0)) if logs else np.ones(values.shape[1])


def many_levelled(encoder: Encoder) -> dict[int, int]:
    """The number of levels in each of its columns that has rare ones, by the column's place."""
    counts = (len(encoder.levels.get(name, ())) for name in encoder.columns)
    return {place: count for place, count in enumerate(counts) if count > COMMON_LEVELS}


def _log_factors(x: Ints, y: Ints) -> Floats:
    sizes = x + y
    seen = int(np.count_nonzero(sizes))
    if not (x.any() and y.any()) or sizes.sum() == seen:
        return np.zeros(len(sizes))
    share = x.sum() / sizes.sum()
    chi_squared = ((x - share * sizes) ** 2 / np.maximum(sizes, 1)).sum() / (share * (1 - share))
    # The correlation of two labels within a level, from what exceeds chance by two of its SDs.
    excess = chi_squared - seen - 2 * np.sqrt(2 * seen)
    correlation = min(excess / (sizes.sum() - seen), _MOST_CORRELATION)
    if correlation <= 0:
        return np.zeros(len(sizes))
    prior = (1 - correlation) / correlation
    return np.asarray(np.log((x / share + prior) / (y / (1 - share) + prior)))
