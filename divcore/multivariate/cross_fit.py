"""The ratio at every row: an effect size, importance weights, a map and the unusual rows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.data.columns import date_text
from divcore.data.encoding import Encoder
from divcore.data.rows import Rows, held_out_folds
from divcore.multivariate.row_design import RowDesign
from divcore.multivariate.weights import balanced_weights
from divcore.ratios.density_ratio import RatioFit, fit_rows, plain_ratio
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.kernels import principal_axes
from divcore.ratios.learner import chance_of_x
from divcore.ratios.protocol import TableMethod
from divcore.ratios.rare_levels import RareLevels, many_levelled
from divcore.wording import number

_UNUSUAL = 5
_STANDING_OUT = 3
# So many centres for each coordinate are enough for a fit to the few columns that stand out.
_NARROW_CENTRES = 25
# Times 1 / n + 1 / m, a divergence that chance exceeds in under 5% of equal tables. It was set
# from ``python -m benchmarks.multivariate_weights chance``.
_CHANCE = 3.0


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A fit on some ``columns``, and what it says of each row when that row is held out.

    It is ``narrowed`` if those columns were chosen because they differ. Equal distributions seldom
    give a divergence above ``chance``.
    """

    fit: RatioFit
    columns: list[Hashable]
    narrowed: bool
    divergence: float
    chance: float
    rows: pd.DataFrame
    balance: pd.DataFrame
    axes: tuple[str, str]
    unusual: pd.DataFrame


@dataclass(frozen=True, eq=False)
class _Candidate:
    """``chance`` is each row's held-out p / (p + q), which unlike ``ratio`` is not capped."""

    encoder: Encoder
    points: Floats
    fit: RatioFit
    chance: Floats
    ratio: Floats
    divergence: float


def cross_fit(method: TableMethod, design: RowDesign, points: Floats, differing: Bools) -> CrossFit:
    """Fit the ratio to the encoded rows. The default method also tries the ``differing`` alone.

    A few columns that differ are lost in the distances among thousands that do not.
    """
    rows = design.rows
    best = whole = _fit(method, rows, Encoder.of(rows), points)
    if method.screens and 0 < differing.sum() < len(best.encoder.columns):
        assert isinstance(method, KernelMethod)
        encoder = Encoder.of(rows, chosen=differing)
        points = encoder.pooled(rows)
        smaller = replace(method, centres=min(_NARROW_CENTRES * points.shape[1], 100))
        narrow = _fit(smaller, rows, encoder, points)
        # Those columns were picked with the labels, so they must do clearly better.
        best = narrow if narrow.divergence > 1.1 * best.divergence + 0.01 else best
    plane, axes = _plane(rows, best)
    chance = min(_CHANCE * float(design.noise.sum()), 1)
    weights, balance = balanced_weights(rows, best.ratio, best.divergence - chance)
    table = rows.identity.assign(
        ratio=best.ratio, weight=weights, axis_1=plane[:, 0], axis_2=plane[:, 1]
    )
    return CrossFit(
        fit=best.fit,
        columns=best.encoder.columns,
        narrowed=best is not whole,
        divergence=max(best.divergence, 0),
        chance=chance,
        rows=table.take(np.argsort(rows.row_places)),
        balance=balance,
        axes=axes,
        unusual=_unusual(rows, best),
    )


def _fit(method: TableMethod, rows: Rows, encoder: Encoder, points: Floats) -> _Candidate:
    # The user's seed is for the shuffles. Weights must not change with it.
    fit, fitted, members = fit_rows(method, rows, encoder, points, np.random.default_rng(0))
    folds = held_out_folds(rows, members)
    raw, factor = np.empty(rows.size), np.ones(rows.size)
    unseen = ~np.any([np.zeros(rows.size, dtype=bool), *folds], axis=0)
    raw[unseen] = fitted.predictor(points[unseen]) if unseen.any() else 0
    for held in folds:
        raw[held] = fitted.on(members & ~held)(points[held])
    if method.screens and many_levelled(encoder):
        values = rows.values[encoder.used]
        for held in held_out_folds(rows, np.ones(rows.size, dtype=bool)):
            factor[held] = RareLevels.fit(encoder, values, rows.in_x, ~held)(values[:, held])
    chance = chance_of_x(raw, fitted.mix)
    chance = factor * chance / (factor * chance + 1 - chance)
    # For the true ratio, 1 - 2 (Brier score) is the Pearson divergence from the even mixture.
    brier = rows.shares @ (rows.in_x - chance) ** 2
    ratio = plain_ratio(fitted.mix, int(members.sum()), raw, factor)
    return _Candidate(encoder, points, fit, chance, ratio, float(1 - 2 * brier))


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
        for row in members[np.argsort(sign * best.chance[members], kind="stable")[:_UNUSUAL]]:
            far = owners[np.argsort(-np.abs(best.points[row] - centre) / spread, kind="stable")]
            cells = [_cell(rows, index, row) for index in pd.unique(far)[:_STANDING_OUT]]
            place = (rows.identity[name].iloc[row] for name in ("row", "line"))
            records.append((sample, *place, best.ratio[row], ", ".join(cells)))
    return pd.DataFrame(records, columns=["sample", "row", "line", "ratio", "stands_out_in"])


def _cell(rows: Rows, column: int, row: int) -> str:
    name, value = rows.columns[column], rows.values[column, row]
    if np.isnan(value):
        return f"{name} missing"
    if name in rows.levels:
        return f"{name} = {rows.levels[name][int(value)]}"
    return f"{name} = {date_text(value) if name in rows.dates else number(value, 4)}"
