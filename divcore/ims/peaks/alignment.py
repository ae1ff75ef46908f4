"""Match the peaks of several measurements, so that each measurement becomes one row of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from divcore.arrays import Floats, Ints
from divcore.errors import InputError
from divcore.ims.peaks.background import Background
from divcore.ims.peaks.grid import make_grid
from divcore.ims.peaks.result import Peaks
from divcore.ims.peaks.shapes import (
    DRIFT,
    DRIFT_SPREAD,
    HEIGHT,
    IN_DRIFT,
    IN_RETENTION,
    TIME,
    TIME_SPREAD,
    profiles,
    surface,
)
from divcore.ims.spectrogram import WIDTH_PER_SD
from divcore.options import check_between
from divcore.wording import counted

# Retention drifts from run to run in proportion to its length. PEAX allows 10%, on wider peaks.
_RETENTION_SHARE = 0.05
# Beside the RIP the background takes up nearly all, and correcting for that would give only noise.
_LEAST_LEFT = 0.25
# A listed peak that still has much of its height at a place may be the very compound that is sought
# there. Between these shares of its height, it counts more and more as the local signal.
_SAME_SHARES = 0.5, 0.9


@dataclass(frozen=True, eq=False)
class PeakMap:
    """The little that ``align`` needs of a measurement, with drift as 1/K0."""

    shapes: Floats
    times: Floats
    mobilities: Floats
    residual: Floats
    negative: bool
    background: Background
    window: slice

    @classmethod
    def of(cls, peaks: Peaks) -> "PeakMap":
        source, shapes = peaks.signal.spectrogram, peaks.shapes.copy()
        scale = source.per_ms("1/K0")
        shapes[:, DRIFT] *= scale
        shapes[:, DRIFT_SPREAD] += np.log(scale)
        parts = [(peaks.grid.drifts, peaks.residual)]
        if not peaks.drift_cropped:
            window, end = peaks.signal.columns, len(source.drift_time)
            before, after = slice(source.gate, window.start), slice(window.stop, end)
            parts = [*_beyond(peaks, before), *parts, *_beyond(peaks, after)]
        drifts, residual = (np.hstack(part) for part in zip(*parts, strict=True))
        residual = residual.astype(np.float32)
        background = Background.under(peaks.grid, peaks.grid.values - peaks.fitted)
        first = int(np.searchsorted(drifts, peaks.grid.drifts[0]))
        window = slice(first, first + len(peaks.grid.drifts))
        return cls(
            shapes, peaks.grid.times, drifts * scale, residual, source.negative, background, window
        )

    def local_height(self, shape: Floats) -> float:
        """The least-squares height of a shape, over the background and the peaks beside it."""
        time, mobility = shape[[TIME]], shape[[DRIFT]]
        if not all(
            x[0] <= at <= x[-1] for x, at in ((self.times, time), (self.mobilities, mobility))
        ):
            return np.nan
        shares = profiles(time, self.shapes[:, IN_RETENTION]) * profiles(
            mobility, self.shapes[:, IN_DRIFT]
        )
        rows = profiles(self.times, shape[None, IN_RETENTION])[0]
        columns = profiles(self.mobilities, shape[None, IN_DRIFT])[0]
        same = self.shapes.copy()
        same[:, HEIGHT] *= np.interp(shares[:, 0], _SAME_SHARES, [0, 1])
        total = rows @ surface(same, self.times, self.mobilities) @ columns
        total += rows @ self.residual @ columns / self._share_left(rows, columns)
        return max(float(total / max((rows @ rows) * (columns @ columns), 1e-30)), 0.0)

    def _share_left(self, rows: Floats, columns: Floats) -> float:
        """The share of a faint peak that the background leaves in the residual."""
        if not self.window.start <= columns.argmax() < self.window.stop:
            return 1.0
        weighted, background = columns[self.window] * self.background.weight, self.background
        in_drift = background.off_spectra(weighted) @ weighted / (weighted @ weighted)
        in_time = background.off_course(rows[None])[0] @ rows / (rows @ rows)
        return max(float(in_drift * in_time), _LEAST_LEFT)


def _beyond(peaks: Peaks, columns: slice) -> Iterator[tuple[Floats, Floats]]:
    """Drift times and signal outside the automatic window, where another file may have a peak."""
    if columns.stop > columns.start:
        grid = make_grid(replace(peaks.signal, columns=columns))
        yield grid.drifts, grid.values - np.median(grid.values, axis=0)


def align(
    peaks: Mapping[str, Peaks | PeakMap],
    *,
    mobility_tolerance: float | None = None,
    retention_tolerance: float | None = None,
) -> pd.DataFrame:
    """A table of peak heights: a row a measurement, and a column a peak that any of them has.

    Peaks share a column if every two of them are within the tolerances (complete linkage), and no
    two are from one measurement. Where a measurement has no such peak, its signal at that place is
    filled in, so that a faint peak does not count as none. Outside its range the cell is NaN.

    Parameters
    ----------
    peaks
        The results of ``find_peaks``, by the names of their measurements.
    mobility_tolerance
        In 1/K0. By default, half the median width of the peaks.
    retention_tolerance
        In seconds, on top of 5% of the retention time. By default, half the median width.

    Returns
    -------
    DataFrame
        ``attrs["filled"]`` lists, for each measurement, the columns that were filled in.

    Examples
    --------
    >>> from divcore.ims import find_peaks, simulate
    >>> table = align({name: find_peaks(simulate(rng=ord(name)).spectrogram) for name in "ab"})
    >>> table.shape, table.columns[0]
    ((2, 7), '0.549 at 2.1 s')
    """
    maps = _maps(peaks)
    shapes = np.vstack([one.shapes for one in maps])
    owners = np.repeat(np.arange(len(maps)), [len(one.shapes) for one in maps])
    groups = _groups(shapes, owners, mobility_tolerance, retention_tolerance)
    usual = np.reshape([np.median(shapes[members], axis=0) for members in groups], (-1, 7))
    order = np.argsort(usual[:, TIME], kind="stable")
    heights = np.full((len(maps), len(groups)), np.nan)
    for column, members in enumerate(groups):
        heights[owners[members], column] = shapes[members, HEIGHT]
    heights, usual = heights[:, order], usual[order]
    missing = np.isnan(heights)
    for row, column in np.argwhere(missing):
        heights[row, column] = maps[row].local_height(usual[column])
    table = pd.DataFrame(heights, pd.Index(list(peaks), name="measurement"), _titles(usual))
    filled = missing & ~np.isnan(heights)
    table.attrs["filled"] = {name: list(table.columns[filled[i]]) for i, name in enumerate(peaks)}
    return table


def describe_alignment(table: pd.DataFrame) -> list[str]:
    """The table that ``align`` gave, in sentences."""
    rows, columns = table.shape
    filled, empty = sum(map(len, table.attrs["filled"].values())), int(table.isna().sum().sum())
    sentences = [f"The table has {counted(columns, 'peak')} in {counted(rows, 'measurement')}."]
    if filled:
        sentences.append(
            f"In {filled:,} of its {table.size:,} cells no peak was found, and the local signal "
            "is filled in."
        )
    if empty:
        sentences.append(f"Empty, being outside a measurement's range: {counted(empty, 'cell')}.")
    return sentences


def _maps(peaks: Mapping[str, Peaks | PeakMap]) -> list[PeakMap]:
    given = list(peaks.values()) if isinstance(peaks, Mapping) else []
    if not given or not all(isinstance(one, Peaks | PeakMap) for one in given):
        raise InputError("Pass a dict from each measurement's name to its result of find_peaks.")
    maps = [PeakMap.of(one) if isinstance(one, Peaks) else one for one in given]
    if len({one.negative for one in maps}) > 1:
        raise InputError(
            "Some measurements are of positive ions and some of negative, so their peaks are not "
            "the same compounds. Align each kind on its own."
        )
    return maps


def _groups(shapes: Floats, owners: Ints, mobility: float | None, time: float | None) -> list[Ints]:
    """The rows of the shapes that make each column."""
    for option, value in (("mobility_tolerance", mobility), ("retention_tolerance", time)):
        if value is not None:
            check_between(value, option, 0, np.inf)
    if len(shapes) < 2:
        return list(np.arange(len(shapes))[:, None])
    half = np.exp(np.median(shapes[:, [TIME_SPREAD, DRIFT_SPREAD]], axis=0)) * WIDTH_PER_SD / 2
    # On this scale, times that are a tolerance apart differ by 1, early or late in the run.
    stretched = np.log1p(np.maximum(shapes[:, TIME], 0) * _RETENTION_SHARE / (time or half[0]))
    places = np.column_stack(
        [stretched / _RETENTION_SHARE, shapes[:, DRIFT] / (mobility or half[1])]
    )
    apart = scipy.spatial.distance.pdist(places, "chebyshev")
    apart[scipy.spatial.distance.pdist(owners[:, None], "hamming") == 0] = 2
    hierarchy = scipy.cluster.hierarchy
    labels = hierarchy.fcluster(hierarchy.linkage(apart, "complete"), 1, "distance")
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _titles(shapes: Floats) -> list[str]:
    """1/K0 and retention time, and a number for any that would repeat."""
    titles = pd.Series(
        [f"{shape[DRIFT]:.3f} at {shape[TIME]:.1f} s" for shape in shapes], dtype=str
    )
    repeats = titles.groupby(titles).cumcount()
    return [f"{title} ({n + 1})" if n else title for title, n in zip(titles, repeats, strict=True)]
