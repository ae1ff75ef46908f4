"""``density_ratio``: estimate r = p / q in any number of columns, and predict at new points."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.data.columns import numbers
from divcore.data.encoding import Encoder, point_frame
from divcore.data.rows import Rows, pool_rows, repeat_notes
from divcore.data.samples import as_samples
from divcore.data.tables import TableLike, as_frame, as_pandas, who_has
from divcore.density.pooled import pool
from divcore.errors import InputError
from divcore.options import Seed, choose, generator
from divcore.parallel.blas import single_threaded_blas
from divcore.ratios.learner import chance_of_x
from divcore.ratios.protocol import Fitted, Predictor, TableMethod
from divcore.ratios.rare_levels import RareLevels
from divcore.ratios.registry import RATIOS, TABLE_METHODS
from divcore.results import Result
from divcore.wording import listing, number

_MOST_FITTED_ROWS = 10_000

Values = float | Sequence[float] | None


@dataclass(frozen=True, eq=False, repr=False)
class RatioFit(Result):
    """A fitted density ratio. Call it on points to get r, which is never negative.

    Points are rows: a frame or a Series is matched by name, and anything else by position. A
    missing number stands at its column's pooled median.

    Attributes
    ----------
    unclipped
        The fitted function itself, which a least-squares method can take below 0.
    used
        What the fit used: sigma, penalty or components, the number of centres, and so on.
    losses
        The cross-validated Brier score of each width (rows) and penalty; 0.5 is no skill.
    pearson, kl
        In-sample divergences: mean r(x) / 2 - mean r(y) + 1 / 2, and mean log r(x). The first is
        on the scale of the density-ratio literature, half that of ``divergence="pearson"``.
    """

    label: str
    unclipped: Callable[[TableLike], Floats]
    used: Mapping[str, Any]
    losses: pd.DataFrame | None
    pearson: float
    kl: float
    notes: tuple[str, ...]

    def __call__(self, points: TableLike) -> Floats:
        return np.maximum(self.unclipped(points), 0)

    def sentences(self) -> list[str]:
        used = [
            f"{name} = {value if isinstance(value, str) else number(value)}"
            for name, value in self.used.items()
            if isinstance(value, str | int | float)
        ]
        return [
            f"A density ratio fitted by {self.label}{', with ' if used else ''}{listing(used)}.",
            f"Its in-sample Pearson divergence (half of chi-squared) is {number(self.pearson, 4)}.",
        ]


@single_threaded_blas()
def density_ratio(
    x: TableLike,
    y: TableLike,
    *,
    ratio: str = "ulsif",
    rng: Seed = None,
    sigma: Values = None,
    penalty: Values = None,
    components: int | Sequence[int] | None = None,
    centres: int | TableLike | None = None,
    baseline: str | None = None,
    mix: float | None = None,
    scale: bool = True,
    keep: Collection[Hashable] = (),
) -> RatioFit:
    """Estimate r = p / q from x drawn from P and y from Q, without estimating p or q.

    The kernel methods fit r(z) = baseline + sum of a_l exp(-|z - c_l|^2 / (2 sigma^2)). See
    Sugiyama, Suzuki and Kanamori (2012), Density Ratio Estimation in Machine Learning.

    Parameters
    ----------
    x, y
        Frames of pandas, polars or Arrow, which are matched by name, or arrays of rows.
    ratio
        A name from ``TABLE_METHODS`` or, for one column, from ``RATIOS``. "rulsif" gives the
        relative ratio p / (mix p + (1 - mix) q).
    rng
        A seed or a NumPy generator, for the centres and the folds.
    sigma, penalty
        A value to use, or several to choose from. By default a grid is searched, and widened
        while the best value is at its edge.
    components
        The number of terms for "spectral", or of directions for "lhss".
    centres
        How many pooled rows to take as kernel centres, or the centres themselves.
    baseline
        "one" shrinks the fit towards no difference, "zero" is the textbook model, and "fitted"
        is an intercept without a penalty.
    scale
        Whether to put the columns on a common pooled scale, which is then the unit of ``sigma``.
    keep
        Columns to use though they look like IDs.

    Examples
    --------
    >>> rng = np.random.default_rng(1)
    >>> fit = density_ratio(rng.normal(1, 1, (300, 2)), rng.normal(0, 1, (300, 2)), rng=1)
    >>> bool(fit([[1.5, 1.5]])[0] > 3 > 0.3 > fit([[-1, -1]])[0])
    True
    """
    given = {"sigma": sigma, "penalty": penalty, "components": components, "centres": centres}
    given = {k: v for k, v in (given | {"baseline": baseline, "mix": mix}).items() if v is not None}
    choose({**RATIOS, **TABLE_METHODS}, ratio, "ratio")
    method = TABLE_METHODS.get(ratio)
    if extra := [name for name in given if not (method and name in method.options)]:
        raise InputError(f"ratio={ratio!r} has no use for {listing(extra)}. Leave that out.")
    if method is None:
        return _one_column(as_pandas(x), as_pandas(y), ratio, generator(rng))
    rows = pool_rows(x, y, keep=keep)
    encoder = Encoder.of(rows, scale=scale)
    method = method.configured(given, encoder)
    if only := who_has(rows.only, ("x", "y")):
        note = f"Left out columns that do not match: {'; '.join(only)}."
        rows = replace(rows, notes=(note, *rows.notes))
    return fit_rows(method, rows, encoder, encoder.pooled(rows), generator(rng))[0]


def fit_rows(
    method: TableMethod, rows: Rows, encoder: Encoder, points: Floats, rng: np.random.Generator
) -> tuple[RatioFit, Fitted, Bools]:
    """The fit for users, the one on the encoded ``points`` behind it, and the rows that it saw."""
    members = np.zeros(rows.size, dtype=bool)
    for side in (rows.in_x, ~rows.in_x):
        members[rng.permutation(np.flatnonzero(side))[:_MOST_FITTED_ROWS]] = True
    fitted = method.fit(rows, points, members, rng)
    notes, used, values = rows.notes, dict(fitted.used), rows.values[encoder.used]
    predict = partial(_chained, fitted.predictor, encoder.points)
    if method.screens:
        rare = RareLevels.fit(encoder, values, rows.in_x, np.ones(rows.size, dtype=bool))
        predict = partial(_with_levels, predict, rare, fitted.mix, int(members.sum()))
    if encoder.scale is not None:
        notes += repeat_notes(rows)
    if not members.all():
        notes += (f"The ratio was fitted to at most {_MOST_FITTED_ROWS:,} rows of each sample.",)
    if "directions" in used:
        places = encoder.coordinates(rows)
        directions = pd.DataFrame(used["directions"], places.index)
        used["directions"] = directions.iloc[places.argsort(kind="stable")]
    divergences = _divergences(*(predict(values[:, members & s]) for s in (rows.in_x, ~rows.in_x)))
    unclipped = partial(_chained, predict, encoder.values)
    return (
        RatioFit(method.label, unclipped, used, fitted.losses, *divergences, notes),
        fitted,
        members,
    )


def plain_ratio(mix: float, size: int, ratio: Floats, factor: float | Floats = 1) -> Floats:
    """p / q from any fit to ``size`` rows, times a ``factor``, and within sqrt(size) times 1.

    Beyond that a ratio is mostly noise (Ionides, 2008, Truncated importance sampling).
    """
    least = 1 / (1 + size**0.5)
    chance = np.clip(chance_of_x(ratio, mix), least, 1 - least)
    return np.asarray(np.clip(factor * chance / (1 - chance), size**-0.5, size**0.5))


def _with_levels(
    predict: Predictor, rare: RareLevels, mix: float, size: int, values: Floats
) -> Floats:
    return plain_ratio(mix, size, predict(values), rare(values))


def _chained(outer: Predictor, inner: Callable[[Any], Floats], points: Any) -> Floats:
    """outer(inner(points)), in a form that can be pickled."""
    return outer(inner(points))


def _divergences(at_x: Floats, at_y: Floats) -> tuple[float, float]:
    pearson = at_x.mean() / 2 - at_y.mean() + 0.5
    return float(pearson), float(np.log(np.maximum(at_x, 1e-6)).mean())


def _one_column(x: TableLike, y: TableLike, ratio: str, rng: np.random.Generator) -> RatioFit:
    method = RATIOS[ratio]
    given: list[Hashable] = list(as_frame(x, "x").columns)
    if len(given) > 1 or as_frame(y, "y").shape[1] > 1:
        raise InputError(
            f"ratio={ratio!r} models one column. For more, use: {', '.join(TABLE_METHODS)}."
        )
    first, second = as_samples(x, y)
    model = method.prepare(pool(first.values, second.values), rng)
    return RatioFit(
        method.label,
        partial(_chained, model.at, partial(_column_values, given)),
        {},
        None,
        *_divergences(model.at(first.values), model.at(second.values)),
        (*first.notes, *second.notes, *model.notes((first.name, second.name))),
    )


def _column_values(given: list[Hashable], points: TableLike) -> Floats:
    return numbers(point_frame(points, given)[given], {}).ravel()
