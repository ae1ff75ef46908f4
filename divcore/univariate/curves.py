"""The two samples in a few hundred points each: enough to draw them, whatever their size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.data.samples import Sample
from divcore.density.pooled import Pooled
from divcore.univariate.statistics import PooledSamples

_POINTS = 200
_RUG_POINTS = 150


@dataclass(frozen=True, eq=False)
class Curves:
    """Tables with the columns value, x and y, and the ``window`` that holds the bulk of both.

    ``density`` is the continuous part and ``masses`` the shares at point masses; either may be
    empty. ``ks_value`` is where the ECDFs are furthest apart, and is a row of ``ecdf``.
    """

    density: pd.DataFrame
    masses: pd.DataFrame
    ecdf: pd.DataFrame
    rugs: tuple[Floats, Floats]
    ks_value: float
    window: tuple[float, float]
    outside: int


def curves(samples: PooledSamples, bandwidth_factor: float) -> tuple[Curves, pd.DataFrame]:
    """The curves, and a table of each sample's size, centre, spread and bandwidth."""
    pooled, fit = samples.pooled, samples.kde(bandwidth_factor).observed_fit
    ks_value = samples.ranks.ks_value
    in_x = pooled.observed.labels[0]
    ordered = pooled.values.compress(in_x), pooled.values.compress(~in_x)
    used = [density.widths[0] for part in fit.densities() for density in part.pair]
    widths = np.array(used or fit.widths[:, 0]) * pooled.scale
    low, high = _bulk(pooled, ordered)
    margin = np.nan_to_num(2 * widths.max()) + 0.02 * (high - low)
    window = float(low - margin), float(high + margin)

    points = np.empty(0) if pooled.discrete else _plot_points(ordered, widths, window)
    steps = np.union1d(np.concatenate([_spaced(part, _POINTS) for part in ordered]), [ks_value])
    ecdfs = [np.searchsorted(part, steps, side="right") / len(part) for part in ordered]
    inside = np.searchsorted(pooled.values, window[1], "right") - pooled.values.searchsorted(
        window[0]
    )
    drawn = Curves(
        density=_table(points, *fit.density(points)[:, :, 0]),
        masses=_table(pooled.levels[pooled.is_atom], *fit.batch.atom_shares[:, :, 0]),
        ecdf=_table(steps, *ecdfs),
        rugs=(_spaced(ordered[0], _RUG_POINTS), _spaced(ordered[1], _RUG_POINTS)),
        ks_value=ks_value,
        window=window,
        outside=pooled.size - int(inside),
    )
    return drawn, _summary((samples.x, samples.y), ordered, widths)


def _table(values: Floats, x: Floats, y: Floats) -> pd.DataFrame:
    return pd.DataFrame({"value": values, "x": x, "y": y})


def _spaced(ordered: Floats, most: int) -> Floats:
    """Distinct values at evenly spaced ranks, both ends included."""
    ranks = np.linspace(0, len(ordered) - 1, min(most, len(ordered)))
    return np.unique(ordered[ranks.round().astype(int)])


def _bulk(pooled: Pooled, ordered: tuple[Floats, Floats]) -> tuple[float, float]:
    """The range of the data, less values far beyond the central 80% of either sample."""
    if pooled.discrete:
        return pooled.values[0], pooled.values[-1]
    low = min(part[len(part) // 10 or len(part) // 4] for part in ordered)
    high = max(part[-1 - (len(part) // 10 or len(part) // 4)] for part in ordered)
    reach = 1.5 * (high - low) or np.inf
    first = np.searchsorted(pooled.values, low - reach)
    last = np.searchsorted(pooled.values, high + reach, side="right") - 1
    return pooled.values[first], pooled.values[last]


def _plot_points(
    ordered: tuple[Floats, Floats], widths: Floats, window: tuple[float, float]
) -> Floats:
    """Even points across the window, and more around any sample too narrow for them."""
    points: list[Floats] = [np.linspace(*window, _POINTS)]
    for part, width in zip(ordered, widths, strict=True):
        if width < 1.5 * (window[1] - window[0]) / _POINTS:
            near = _spaced(part, _POINTS // 2)[:, None] + width * np.arange(-4, 4.1, 0.5)
            lattice = np.unique(np.round((near - window[0]) / width * 1.5)) * width / 1.5
            points.append(window[0] + _spaced(lattice, 2 * _POINTS))
    merged = np.unique(np.concatenate(points))
    return np.asarray(merged[(merged >= window[0]) & (merged <= window[1])])


def _summary(
    samples: tuple[Sample, Sample], ordered: tuple[Floats, Floats], widths: Floats
) -> pd.DataFrame:
    columns = {
        "name": [sample.name for sample in samples],
        "n": [len(sample) for sample in samples],
        "dropped": [sum(sample.dropped.values()) for sample in samples],
        "mean": [part.mean() for part in ordered],
        "sd": [part.std(ddof=1) for part in ordered],
        "median": [(part[len(part) // 2] + part[(len(part) - 1) // 2]) / 2 for part in ordered],
        "bandwidth": widths,
    }
    return pd.DataFrame(columns, index=["x", "y"])
