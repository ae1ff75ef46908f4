"""The ratio at every row: an effect size, importance weights, a map and the unusual rows."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.data.columns import date_text
from divcore.data.encoding import Encoder
from divcore.data.rows import Rows
from divcore.ratios.density_ratio import RatioFit, fit_rows, plain_ratio
from divcore.ratios.kernels import principal_axes
from divcore.ratios.learner import chance_of_x
from divcore.ratios.protocol import Fitted, TableMethod
from divcore.wording import number

_FOLDS = 5
_UNUSUAL = 5
_STANDING_OUT = 3


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A fit on some ``columns``, and what it says of each row when that row is held out.

    It is ``narrowed`` if those columns were chosen because they differ.
    """

    fit: RatioFit
    columns: list[Hashable]
    narrowed: bool
    divergence: float
    rows: pd.DataFrame
    axes: tuple[str, str]
    unusual: pd.DataFrame


@dataclass(frozen=True, eq=False)
class _Candidate:
    encoder: Encoder
    points: Floats
    fit: RatioFit
    raw: Floats
    ratio: Floats
    divergence: float


def cross_fit(
    method: TableMethod, rows: Rows, differing: Bools, rng: np.random.Generator
) -> CrossFit:
    """Fit the ratio. The default method also tries the ``differing`` columns alone.

    A few columns that differ are lost in the distances among thousands that do not.
    """
    best = whole = _fit(method, rows, Encoder.of(rows), rng)
    if method.screens and 0 < differing.sum() < len(best.encoder.columns):
        narrow = _fit(method, rows, Encoder.of(rows, chosen=differing), rng)
        # Those columns were picked with the labels, so they must do clearly better.
        best = narrow if narrow.divergence > 1.1 * best.divergence + 0.01 else best
    plane, axes = _plane(rows, best)
    weights = np.where(rows.in_x, 1 / best.ratio, best.ratio)
    weights /= np.where(rows.in_x, weights[rows.in_x].mean(), weights[~rows.in_x].mean())
    table = rows.identity.assign(
        ratio=best.ratio, weight=weights, axis_1=plane[:, 0], axis_2=plane[:, 1]
    )
    return CrossFit(
        fit=best.fit,
        columns=best.encoder.columns,
        narrowed=best is not whole,
        divergence=max(best.divergence, 0),
        rows=table.sort_index(),
        axes=axes,
        unusual=_unusual(rows, best),
    )


def _fit(method: TableMethod, rows: Rows, encoder: Encoder, rng: np.random.Generator) -> _Candidate:
    points = encoder.pooled(rows)
    fit, fitted, members = fit_rows(method, rows, encoder, points, rng)
    raw = _held_out(fitted, members, points, rows.in_x)
    # For the true ratio, 1 - 2 (Brier score) is the Pearson divergence from the even mixture.
    chance = chance_of_x(raw, fitted.mix)
    brier = ((1 - chance[rows.in_x]) ** 2).mean() + (chance[~rows.in_x] ** 2).mean()
    ratio = plain_ratio(fitted.mix, int(members.sum()), raw)
    return _Candidate(encoder, points, fit, raw, ratio, float(1 - 2 * brier))


def _held_out(fitted: Fitted, members: Bools, points: Floats, in_x: Bools) -> Floats:
    """Each pooled row's ratio from a fit that did not see its label."""
    fold, ratios = np.full(len(points), -1), np.empty(len(points))
    sides = in_x & members, ~in_x & members
    # Two rows of a sample must be left to fit; the rows' order is already random.
    if min(side.sum() for side in sides) > 2:
        for side in sides:
            fold[side] = np.arange(side.sum()) % _FOLDS
    for name in np.unique(fold):
        predictor = fitted.predictor if name < 0 else fitted.on(members & (fold != name))
        ratios[fold == name] = predictor(points[fold == name])
    return ratios


def _plane(rows: Rows, best: _Candidate) -> tuple[Floats, tuple[str, str]]:
    """The columns themselves if there are one or two, and otherwise principal components."""
    encoder, logs = best.encoder, np.log(best.ratio)
    if best.points.shape[1] == len(encoder.used) <= 2:
        used = sorted(encoder.used, key=rows.column_places.__getitem__)
        first, second, *_ = *(_title(rows, index) for index in used), "Log ratio"
        return np.column_stack([*rows.values[used], logs])[:, :2], (first, second)
    centred = best.points - best.points.mean(axis=0)
    scores = centred @ principal_axes(centred, 2)
    shares = (scores**2).sum(axis=0) / (np.vdot(centred, centred) or 1)
    titles = [f"Component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]
    first, second, *_ = *titles, "Log ratio"
    return np.column_stack([scores, logs])[:, :2], (first, second)


def _title(rows: Rows, column: int) -> str:
    name = rows.columns[column]
    return f"{name}, in seconds since 1970" if name in rows.dates else str(name)


def _unusual(rows: Rows, best: _Candidate) -> pd.DataFrame:
    """The rows of each sample that are least like the other, and the columns where they are."""
    owners = np.argsort(rows.column_places)[best.encoder.coordinates(rows).to_numpy()]
    records = []
    for sample, side, sign in (("x", rows.in_x, -1), ("y", ~rows.in_x, 1)):
        other = best.points[np.flatnonzero(~side)[:2000]]
        centre, spread = other.mean(axis=0), other.std(axis=0) + 0.25
        members = np.flatnonzero(side)
        for row in members[np.argsort(sign * best.raw[members], kind="stable")[:_UNUSUAL]]:
            far = owners[np.argsort(-np.abs(best.points[row] - centre) / spread, kind="stable")]
            cells = [_cell(rows, index, row) for index in pd.unique(far)[:_STANDING_OUT]]
            records.append(
                (sample, rows.identity["row"].iloc[row], best.ratio[row], ", ".join(cells))
            )
    return pd.DataFrame(records, columns=["sample", "row", "ratio", "stands_out_in"])


def _cell(rows: Rows, column: int, row: int) -> str:
    name, value = rows.columns[column], rows.values[column, row]
    if np.isnan(value):
        return f"{name} missing"
    if name in rows.levels:
        return f"{name} = {[*rows.levels[name], 'a rare level'][int(value)]}"
    return f"{name} = {date_text(value) if name in rows.dates else number(value, 4)}"
