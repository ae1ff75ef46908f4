"""The two samples in a few hundred points each: enough to draw them, whatever their size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.data.samples import Sample
from divcore.density.kde import Fit, Kde
from divcore.density.pooled import Pooled, pool
from divcore.density.runs import Runs
from divcore.univariate.axis import Axis
from divcore.univariate.differences import Ordered
from divcore.univariate.statistics import PooledSamples

_POINTS = 200
_RUG_POINTS = 150


@dataclass(frozen=True, eq=False)
class Curves:
    """Tables with the columns value, x and y, and the ``window`` that holds the bulk of both.

    ``density`` is the continuous part and ``masses`` the shares at point masses; either may be
    empty. ``ks_value`` is where the ECDFs are furthest apart, and is a row of ``ecdf``. Values are
    in the user's units, while the window and the densities are in those of the ``axis``.
    """

    axis: Axis
    density: pd.DataFrame
    masses: pd.DataFrame
    ecdf: pd.DataFrame
    rugs: tuple[Floats, Floats]
    ks_value: float
    window: tuple[float, float]
    outside: int


def curves(samples: PooledSamples, ordered: Ordered, bandwidth_factor: float) -> Curves:
    """Densities are estimated on the axis that they are drawn on."""
    axis, both = Axis.fitting(samples.pooled, ordered.units), (ordered.x, ordered.y)
    if axis.knee is None:
        placed = both
        pooled, fit = samples.pooled, samples.kde(bandwidth_factor).observed_fit
    else:
        x, y = placed = ordered.x.mapped(axis.place), ordered.y.mapped(axis.place)
        tied = x.counts is not None or y.counts is not None
        pooled = pool(x.levels, y.levels, counts=(x.repeats, y.repeats) if tied else None)
        fit = Kde(pooled, bandwidth_factor, precise=True).fit(pooled.observed)
    widths = used_widths(fit)
    window, points = window_and_points(axis, pooled, placed, widths)
    unlogged = ordered.units.unlogged
    ks_value = float(unlogged(np.array([samples.ranks.ks_value]))[0])
    steps = np.union1d(np.concatenate([_spaced(part, _POINTS) for part in both]), [ks_value])
    inside = pooled.runs.searchsorted(window[1], "right") - pooled.runs.searchsorted(window[0])
    atoms = unlogged(samples.pooled.runs[pooled.runs.start_of(np.flatnonzero(pooled.is_atom))])
    return Curves(
        axis=axis,
        density=_table(axis.value(points), *fit.density(points)[:, :, 0]),
        masses=_table(atoms, *(ordered.below(atoms, "right") - ordered.below(atoms, "left"))),
        ecdf=_table(steps, *ordered.below(steps, "right")),
        rugs=(_spaced(ordered.x, _RUG_POINTS), _spaced(ordered.y, _RUG_POINTS)),
        ks_value=ks_value,
        window=window,
        outside=pooled.size - int(inside),
    )


def window_and_points(
    axis: Axis, pooled: Pooled, placed: Sequence[Runs], widths: Floats
) -> tuple[tuple[float, float], Floats]:
    """The stretch of the axis that holds the bulk of some samples, and where to draw their KDEs."""
    low, high = _bulk(pooled, placed)
    margin = np.nan_to_num(2 * widths.max()) + 0.02 * (high - low)
    window = float(low - margin), float(high + margin)
    if axis.knee is not None and low >= 0:
        window = max(window[0], -0.02 * (high - low)), window[1]
    return window, np.empty(0) if pooled.discrete else _plot_points(placed, widths, window)


def used_widths(fit: Fit) -> Floats:
    """Both bandwidths, in the units of the values that were fitted; NaN for discrete data."""
    used = [density.widths[0] for part in fit.densities() for density in part.pair]
    return np.array(used or fit.widths[:, 0]) * fit.batch.grids.pooled.scale


def _table(values: Floats, x: Floats, y: Floats) -> pd.DataFrame:
    return pd.DataFrame({"value": values, "x": x, "y": y})


def _spaced(ordered: Floats | Runs, most: int) -> Floats:
    """Distinct values at evenly spaced ranks, both ends included."""
    ranks = np.linspace(0, len(ordered) - 1, min(most, len(ordered)))
    return np.unique(ordered[ranks.round().astype(int)])


def _bulk(pooled: Pooled, ordered: Sequence[Runs]) -> tuple[float, float]:
    """The range of the data, less values far beyond the central 80% of either sample."""
    if pooled.discrete:
        return pooled.runs[0], pooled.runs[-1]
    low = min(part[len(part) // 10 or len(part) // 4] for part in ordered)
    high = max(part[-1 - (len(part) // 10 or len(part) // 4)] for part in ordered)
    # Where most values are zero, the rest still have a bulk of their own.
    if pooled.is_atom.any() and (tenth := len(rest := pooled.continuous) // 10):
        low, high = min(low, rest[tenth]), max(high, rest[-1 - tenth])
    reach = 1.5 * (high - low) or np.inf
    first = pooled.runs.searchsorted(low - reach)
    last = pooled.runs.searchsorted(high + reach, side="right") - 1
    return pooled.runs[first], pooled.runs[last]


def _plot_points(ordered: Sequence[Runs], widths: Floats, window: tuple[float, float]) -> Floats:
    """Even points across the window, and more around any sample too narrow for them."""
    points: list[Floats] = [np.linspace(*window, _POINTS)]
    for part, width in zip(ordered, widths, strict=True):
        if 1e-200 < width / (window[1] - window[0]) < 1.5 / _POINTS:
            near = _spaced(part, _POINTS // 2)[:, None] + width * np.arange(-4, 4.1, 0.5)
            lattice = np.unique(np.round((near - window[0]) / width * 1.5)) * width / 1.5
            points.append(window[0] + _spaced(lattice, 2 * _POINTS))
    merged = np.unique(np.concatenate(points))
    return np.asarray(merged[(merged >= window[0]) & (merged <= window[1])])


def summary(
    samples: tuple[Sample, Sample], ordered: Ordered, differences: pd.DataFrame, widths: Floats
) -> pd.DataFrame:
    """Each sample's size, centre, spread and bandwidth."""
    centres = dict(zip(differences.index, differences.to_numpy()[:, :2], strict=True))
    have_means = ordered.units.have_means
    columns = {
        "name": [sample.name for sample in samples],
        "n": [sample.size for sample in samples],
        "dropped": [sum(sample.dropped.values()) for sample in samples],
        "mean": centres["mean"],
        "sd": ordered.sds() if have_means else np.nan,
        "median": centres["median"],
        "bandwidth": widths,
    }
    return pd.DataFrame(columns, index=["x", "y"])
