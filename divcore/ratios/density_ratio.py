"""``density_ratio``: estimate r = p / q in any number of columns, and predict at new points."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.density.pooled import pool
from divcore.errors import InputError
from divcore.options import Seed, check_between, check_count, choose, generator
from divcore.permutation.blas import single_threaded_blas
from divcore.ratios.catalogue import TABLE_METHODS, TableMethod
from divcore.ratios.fitting import MOST_FITTED_ROWS, Choices, Fitted, fit_points, plain_ratio
from divcore.ratios.registry import RATIOS
from divcore.results import Result
from divcore.samples import as_samples
from divcore.tables.columns import numbers
from divcore.tables.encoding import Encoder, point_frame
from divcore.tables.frames import TableLike, as_frame
from divcore.tables.rows import Rows, pool_rows, repeat_notes
from divcore.wording import listing, number

_MOST_CENTRES = 2000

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
        In-sample divergences: mean r(x) / 2 - mean r(y) + 1 / 2, and mean log r(x).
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
            f"A density ratio fitted by {self.label}{', with ' * bool(used)}{listing(used)}.",
            f"Its in-sample Pearson divergence is {number(self.pearson, 4)}.",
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
) -> RatioFit:
    """Estimate r = p / q from x drawn from P and y from Q, without estimating p or q.

    The kernel methods fit r(z) = baseline + sum of a_l exp(-|z - c_l|^2 / (2 sigma^2)). See
    Sugiyama, Suzuki and Kanamori (2012), Density Ratio Estimation in Machine Learning.

    Parameters
    ----------
    x, y
        Frames, or arrays with a row for each observation. Columns are matched by name.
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
    allowed = (*method.options, "sigma", "centres") if method and method.learner else ()
    if extra := [name for name in given if name not in allowed]:
        raise InputError(f"ratio={ratio!r} has no use for {listing(extra)}. Leave that out.")
    if method is None:
        return _one_column(x, y, ratio, generator(rng))
    rows = pool_rows(x, y)
    encoder = Encoder.of(rows, scale=scale)
    method, choices = _configured(method, given, encoder)
    return fit_rows(method, rows, encoder, encoder.pooled(rows), choices, generator(rng))[0]


def fit_rows(
    method: TableMethod,
    rows: Rows,
    encoder: Encoder,
    points: Floats,
    choices: Choices,
    rng: np.random.Generator,
) -> tuple[RatioFit, Fitted]:
    """The fit for users, and the one on the encoded ``points`` behind it."""
    fitted = fit_points(method, rows, points, choices, rng)
    size = int(fitted.members.sum())

    def predict(at: Floats) -> Floats:
        ratios = fitted.predictor(at)
        return plain_ratio(ratios, fitted.mix, size) if method.name == "multiscale" else ratios

    notes = rows.notes + repeat_notes(rows) * (encoder.scale is not None)
    if size < rows.size:
        notes += (f"The ratio was fitted to at most {MOST_FITTED_ROWS:,} rows of each sample.",)
    used = dict(fitted.used)
    if "directions" in used:
        by_place = encoder.coordinates(rows)
        used["directions"] = pd.DataFrame(used["directions"], by_place.index).iloc[
            by_place.argsort(kind="stable")
        ]
    at_x, at_y = (predict(points[fitted.members & side]) for side in (rows.in_x, ~rows.in_x))
    fit = RatioFit(
        method.label,
        lambda table: predict(encoder(table)),
        used,
        fitted.losses,
        *_divergences(at_x, at_y),
        notes,
    )
    return fit, fitted


def _divergences(at_x: Floats, at_y: Floats) -> tuple[float, float]:
    pearson = at_x.mean() / 2 - at_y.mean() + 0.5
    return float(pearson), float(np.log(np.maximum(at_x, 1e-6)).mean())


def _one_column(x: TableLike, y: TableLike, ratio: str, rng: np.random.Generator) -> RatioFit:
    method = RATIOS[ratio]
    assert method.prepare is not None
    given: list[Hashable] = list(as_frame(x, "x").columns)
    if len(given) > 1 or as_frame(y, "y").shape[1] > 1:
        raise InputError(
            f"ratio={ratio!r} models one column. For more, use: {', '.join(TABLE_METHODS)}."
        )
    first, second = as_samples(x, y)
    model = method.prepare(pool(first.values, second.values), rng)
    return RatioFit(
        method.label,
        lambda points: model.at(numbers(point_frame(points, given)[given], {}).ravel()),
        {},
        None,
        *_divergences(model.at(first.values), model.at(second.values)),
        first.notes + second.notes + model.notes,
    )


def _configured(
    method: TableMethod, given: Mapping[str, Any], encoder: Encoder
) -> tuple[TableMethod, Choices]:
    """Check the user's options, and put them into the method."""
    settings = method.settings
    if "baseline" in given:
        names = {name: name for name in method.baselines}
        settings = replace(settings, baseline=choose(names, given["baseline"], "baseline"))
    if "mix" in given:
        settings = replace(settings, mix=check_between(given["mix"], "mix", 0, 1))
    # Only the methods without a matrix to invert can do without a penalty.
    least = -1e-300 if method.name in ("kliep", "lsif") else 0
    penalties = _grid(given.get("penalty"), lambda v: check_between(v, "penalty", least, 1e100))
    if "components" in given and method.name == "lhss":
        settings = replace(settings, dimensions=check_count(given["components"], "components", 20))
    elif "components" in given:
        penalties = _grid(given["components"], lambda v: 1 / check_count(v, "components", 1000))
    centres = given.get("centres")
    if centres is not None:
        counted = np.ndim(centres) == 0
        check_count(centres if counted else len(centres), "The number of centres", _MOST_CENTRES)
        centres = int(centres) if counted else encoder(centres)
    sigmas = _grid(given.get("sigma"), lambda v: check_between(v, "sigma", 1e-100, 1e100))
    return replace(method, settings=settings), Choices(sigmas, penalties, centres)


def _grid(values: Any, check: Callable[[Any], float]) -> tuple[float, ...] | None:
    if values is None:
        return None
    if not np.size(values):
        raise InputError("A list of values to choose from needs at least one.")
    return tuple(sorted({check(value) for value in np.ravel(values).tolist()}, reverse=True))
