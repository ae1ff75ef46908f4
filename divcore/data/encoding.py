"""Rows of a table as points between which distances make sense."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.columns import numbers, with_dates
from divcore.data.levels import COMMON_LEVELS
from divcore.data.rows import Rows
from divcore.data.tables import TableLike, as_frame, as_pandas, is_unnamed, named
from divcore.errors import InputError
from divcore.wording import counted

_TRIMMED = 0.05
_FAR = 4.0


@dataclass(frozen=True, eq=False)
class Encoder:
    """Scales numbers, and gives each common level and each column's gaps a coordinate of 0 or 1.

    It uses ``columns``, which stand at ``used`` among the pooled rows' columns. An array of new
    points must have all the ``given`` ones.
    """

    given: list[Hashable]
    columns: list[Hashable]
    levels: Mapping[Hashable, list[str]]
    used: Ints
    centre: Floats
    scale: Floats | None
    incomplete: Bools

    @classmethod
    def of(cls, rows: Rows, *, scale: bool = True, chosen: Bools | None = None) -> "Encoder":
        """Centre on the pooled medians, and divide by SDs that resist outliers."""
        keep = (rows.joint | (not scale)) if chosen is None else chosen
        centre = rows.quantiles(0.5)
        return cls(
            given=rows.given,
            columns=[rows.columns[index] for index in np.flatnonzero(keep)],
            levels=rows.levels,
            used=np.flatnonzero(keep),
            centre=centre[keep],
            scale=_scales(rows, centre)[keep] if scale else None,
            incomplete=(rows.present < rows.size)[keep],
        )

    def __call__(self, table: TableLike) -> Floats:
        """The points for new rows."""
        return self.points(self.values(table))

    def values(self, table: TableLike) -> Floats:
        """New rows as numbers, with shape (columns, rows)."""
        frame = point_frame(table, self.given)
        if absent := [name for name in self.columns if name not in frame.columns]:
            raise InputError(f"The points have no column {named(absent)}, which the fit uses.")
        return numbers(with_dates(frame[self.columns], self.levels)[0], self.levels)

    def pooled(self, rows: Rows) -> Floats:
        """The points for the rows that it was made from."""
        return self.points(rows.values[self.used])

    def coordinates(self, rows: Rows) -> "pd.Series[int]":
        """The place of each coordinate's column in the user's table, by the coordinate's name."""
        pairs = list(zip(self.columns, rows.column_places[self.used], strict=True))
        places = [pair for pair in pairs if pair[0] not in self.levels]
        for name, place in pairs:
            if name in self.levels:
                levels = *self.levels[name][:COMMON_LEVELS], "other"
                places += [(f"{name} = {level}", place) for level in levels]
        places += [(f"{pairs[i][0]} missing", pairs[i][1]) for i in np.flatnonzero(self.incomplete)]
        return pd.Series([place for _, place in places], [name for name, _ in places])

    def points(self, values: Floats) -> Floats:
        """The points for rows that are numbers already."""
        names = self.columns
        numeric = np.array([name not in self.levels for name in names])
        scores = values[numeric] - self.centre[numeric, None]
        if self.scale is not None:
            scores /= self.scale[numeric, None]
            # Beyond a few SDs distance grows slowly, so that no outlier rules the widths.
            far = np.abs(scores) > _FAR
            scores[far] = np.copysign(_FAR + np.log1p(np.abs(scores[far]) - _FAR), scores[far])
        scores[np.isnan(scores)] = 0
        indicators = [
            np.minimum(values[index], COMMON_LEVELS)
            == np.arange(min(len(self.levels[names[index]]), COMMON_LEVELS) + 1)[:, None]
            for index in np.flatnonzero(~numeric)
        ]
        return np.ascontiguousarray(
            np.vstack([scores, *indicators, np.isnan(values[self.incomplete])]).T
        )


def point_frame(points: TableLike, given: list[Hashable]) -> pd.DataFrame:
    """New points for a fit to the ``given`` columns: by name if they have names, else in order."""
    points = as_pandas([points] if isinstance(points, Real) else points)
    frame = as_frame(points, "points")
    labelled = isinstance(points, pd.DataFrame | pd.Series)
    column = (
        isinstance(points, pd.Series) and points.name in given and set(points.index) != {*given}
    )
    # To a fit of several columns, a flat list or any other Series is one row.
    if len(given) > 1 and frame.shape[1] == 1 and np.ndim(points) == 1 and not column:
        frame = frame.T.infer_objects()
    if labelled and set(given) <= set(frame.columns):
        return frame
    if not is_unnamed(frame) and not frame.shape[1] == len(given) == 1:
        return frame
    if frame.shape[1] != len(given):
        raise InputError(
            f"The points have {counted(frame.shape[1], 'column')}, and the fit "
            f"has {len(given):,}. Pass a row for each point."
        )
    return frame.set_axis(given, axis=1)


def _scales(rows: Rows, centre: Floats) -> Floats:
    """The SD of values pulled in to the 5% and 95% quantiles; if that is 0, a typical deviation."""
    low, high = (rows.quantiles(level)[:, None] for level in (_TRIMMED, 1 - _TRIMMED))
    span = np.where(high > low, high - low, 1)
    unit = (np.clip(rows.values, low, high) - low) / span
    count = np.maximum(rows.present, 1)
    mean = np.nansum(unit, axis=1) / count
    scales: Floats = span[:, 0] * np.sqrt(np.nansum((unit - mean[:, None]) ** 2, axis=1) / count)
    for index in np.flatnonzero(high <= low):
        deviations = np.abs(rows.values[index] - centre[index])
        scales[index] = np.median(deviations[deviations > 0]) if (deviations > 0).any() else 1
    return scales
