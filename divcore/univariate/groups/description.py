"""Each group's size, centre and distribution, in a few hundred points on one axis."""

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.density.kde import Kde
from divcore.density.pooled import pool
from divcore.density.runs import Runs
from divcore.resampling.splits import Splits
from divcore.univariate.axis import Axis
from divcore.univariate.curves import window_and_points
from divcore.univariate.groups.pooled_groups import PooledGroups

# A larger group is drawn from so many of its evenly spaced quantiles.
_MOST_DRAWN = 20_000


def summary(groups: PooledGroups) -> pd.DataFrame:
    """A row for each group: its name, n, mean, SD and median."""
    units, rows = groups.units, []
    for sample, runs, n in zip(groups.samples, groups.runs, groups.effective_sizes, strict=True):
        own = runs.mapped(units.unlogged)
        middle = units.known(own[[(len(own) - 1) // 2, len(own) // 2]])
        sd = own.sd * np.sqrt((1 - 1 / len(own)) / (1 - 1 / n))
        moments = (own.mean(), sd) if units.have_means else (np.nan, np.nan)
        median = middle[1] if units.kind == "ordinal" else middle.mean()
        rows.append([sample.name, sample.size, *moments, median])
    return pd.DataFrame(rows, columns=["name", "n", "mean", "sd", "median"])


def distributions(groups: PooledGroups) -> tuple[Axis, pd.DataFrame, pd.DataFrame]:
    """The axis, the densities along it, and the shares at point masses. Group g is column g."""
    axis, unlogged = Axis.fitting(groups.pooled, groups.units), groups.units.unlogged
    drawn = [_even(runs, n) for runs, n in zip(groups.runs, groups.effective_sizes, strict=True)]
    values = np.concatenate(drawn)
    order, placed = np.argsort(values), [axis.place(unlogged(own)) for own in drawn]
    label = np.repeat(np.arange(len(groups)), [len(own) for own in drawn])[order]
    pooled = pool(placed[0], np.concatenate(placed[1:]))
    fit = Kde(pooled, precise=True).fit(
        Splits.from_labels(label == np.arange(len(groups))[:, None])
    )
    widths = fit.widths[0] * pooled.scale
    _, points = window_and_points(axis, pooled, [Runs.of(own) for own in placed], widths)
    atoms = values[order[pooled.edges[:-1][pooled.is_atom]]]
    shares = [
        (r.searchsorted(atoms, "right") - r.searchsorted(atoms)) / len(r) for r in groups.runs
    ]
    density = _table(axis.value(points), fit.density(points)[0])
    return axis, density, _table(unlogged(atoms), np.transpose(shares))


def _even(runs: Runs, size: int) -> Floats:
    count = min(size, _MOST_DRAWN)
    return runs[((np.arange(count) + 0.5) * (len(runs) / count)).astype(np.int64)]


def _table(values: Floats, columns: Floats) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    table.insert(0, "value", values)
    return table
