"""Importance weights that make each sample resemble the other, and the balance that they reach.

The fitted ratio is tilted until the weighted means match, as in Hainmueller (2012), Entropy
balancing for causal effects, Political Analysis 20.
"""

from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd
from scipy.special import expit

from divcore.arrays import Floats, Ints
from divcore.data.levels import COMMON_LEVELS
from divcore.data.rows import Rows

# The first ridge leaves next to no imbalance. The others serve where the means are out of reach,
# and a few rows would get all the weight.
_RIDGES = (0.003, 0.1, 1.0, 10.0)
_FEWEST_EFFECTIVE = 10
_MOST_TERMS = 300
# What to give up, in turn, until the weights keep this share of the effective size of logistic
# ones: a power of the ratio, and then a standardised difference that may be left.
_KEPT = 0.85
_CONCESSIONS = ((1, 0), (0.5, 0), (0, 0), (0, 0.03), (0, 0.06), (0, 0.085))
# A ratio that finds this many times the divergence of a logistic model is followed at any cost.
_PLAINLY_BETTER = 1.5
# The tolerance is a penalty on the coefficients' sizes, rounded off within this distance of 0.
_ROUNDING = 0.05
_STEPS = 50

# From coefficients to a function's value, and a way to get its gradient and Hessian there.
Objective = Callable[[Floats], tuple[float, Callable[[], tuple[Floats, Floats]]]]


def effective_size(weights: Floats) -> float:
    """Kish's (sum of w)^2 / sum of w^2."""
    return float(weights.sum() ** 2 / (weights @ weights))


def balanced_weights(rows: Rows, ratio: Floats, divergence: float) -> tuple[Floats, pd.DataFrame]:
    """Each row's weight, averaging 1 in its sample, and the balance of y weighted towards x.

    ``divergence`` is what the held-out ratio achieves beyond chance.
    """
    names, values = _terms(rows)
    x, y = (_Side(values, rows.shares, np.flatnonzero(side)) for side in (rows.in_x, ~rows.in_x))
    spread = np.sqrt((x.variances + y.variances) / 2)
    # A term that is constant in each sample has no spread of its own, so the gap stands in.
    gaps = np.abs(x.means - y.means)
    spread = np.where(spread > 1e-3 * gaps, spread, gaps / 2)
    spread[~(spread > 0)] = np.inf
    before = (x.means - y.means) / spread
    # A gap counts as 0, which would shrink a term's mean and let more imbalance pass.
    scale = spread * np.maximum(np.minimum(x.present, y.present), 0.1)
    order = np.argsort(-np.abs(np.nan_to_num(before)).round(9), kind="stable")

    def terms(values: Floats, centre: Floats, rows: int) -> Floats:
        """The terms that are furthest off, as many as so many rows can balance."""
        used = order[: min(_MOST_TERMS, rows // 2)]
        chosen = values[used]
        chosen -= centre[used, None]
        chosen /= scale[used, None]
        chosen[np.isnan(chosen)] = 0
        return chosen

    linear = _logistic(terms(values, x.means, max(rows.sizes)), rows)
    by_means = 1 - 2 * float(rows.shares @ (rows.in_x - expit(linear)) ** 2)
    # Only as far as the ratio sees more than the means show is it worth its noise.
    trust = float(np.clip((divergence / max(by_means, 1e-9) - 1) / (_PLAINLY_BETTER - 1), 0, 1))
    weights = np.empty(rows.size)
    for own, other, sign in ((y, x, 1), (x, y, -1)):
        start, logs = np.log(rows.shares[own.rows]), sign * trust * np.log(ratio[own.rows])
        logistic = _normalised(start + sign * linear[own.rows])
        wanted = 0 if trust == 1 else _KEPT * effective_size(logistic)
        found = _calibrated(terms(own.values, other.means, len(start)), start, logs, wanted)
        weights[own.rows] = found * len(found)
    balance = {"before": before, "after": (x.means - y.means_with(weights[y.rows])) / spread}
    return weights, pd.DataFrame(balance, pd.Index(names, name="term", tupleize_cols=False))


class _Side:
    """One sample's terms, with their means and variances where they are not missing."""

    def __init__(self, values: Floats, shares: Floats, rows: Ints) -> None:
        self.rows, self.values = rows, values.take(rows, axis=1)
        self._gaps = np.isnan(self.values)
        self.present = 1 - self._gaps.mean(axis=1)
        self.means = self.means_with(shares[rows])
        self.variances = self._average((self.values - self.means[:, None]) ** 2, shares[rows])

    def means_with(self, weights: Floats) -> Floats:
        return self._average(self.values, weights)

    def _average(self, values: Floats, weights: Floats) -> Floats:
        if not self._gaps.any():
            return np.asarray(values @ weights / weights.sum())
        present = ~self._gaps @ weights
        sums = np.where(self._gaps, 0, values) @ weights
        return np.asarray(sums / np.where(present > 0, present, np.nan))


def _terms(rows: Rows) -> tuple[list[Hashable], Floats]:
    """In the user's order: each number, each common level, and being missing."""
    names: list[Hashable] = []
    terms: list[Floats] = []
    for index in np.argsort(rows.column_places).tolist():
        name, values = rows.columns[index], rows.values[index]
        if rows.aside[index]:
            continue
        if name in rows.levels:
            levels = rows.levels[name][:COMMON_LEVELS]
            levels += ["other levels"] if len(rows.levels[name]) > COMMON_LEVELS else []
            names += [f"{name} = {level}" for level in levels]
            terms += list(np.minimum(values, COMMON_LEVELS) == np.arange(len(levels))[:, None])
        else:
            names.append(name)
            terms.append(values)
        if rows.present[index] < rows.size:
            names.append(f"{name} missing")
            terms.append(np.isnan(values).astype(float))
    table = np.array(terms, dtype=float)
    # Counted from one of its values, a constant term is exactly 0, and large origins do no harm.
    table -= np.nan_to_num(np.fmax.reduce(table, axis=1, keepdims=True))
    return names, table


def _calibrated(terms: Floats, start: Floats, logs: Floats, wanted: float) -> Floats:
    """Weights that sum to 1 and bring the terms' means to 0, with the effective size ``wanted``.

    ``start`` has the logarithms of the rows' shares, and ``logs`` those of their ratios.
    """
    fewest = min(_FEWEST_EFFECTIVE, effective_size(np.exp(start)) / 2)
    for ridge in _RIDGES:
        if effective_size(_tilted(terms, start, ridge, 0)) >= fewest:
            break
    for power, tolerance in _CONCESSIONS:
        if power and not logs.any():
            continue
        weights = _tilted(terms, start + power * logs, ridge, tolerance)
        if effective_size(weights) >= max(wanted, fewest):
            break
    return weights


def _tilted(terms: Floats, start: Floats, ridge: float, tolerance: float) -> Floats:
    """The weights exp(start + b @ terms) for the b that minimises their log sum, with penalties.

    At that b, a term's mean is within ``tolerance`` + ``ridge`` |b| of 0.
    """

    def objective(b: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logs, sizes = start + b @ terms, np.hypot(b, _ROUNDING)
        weights = _normalised(logs)

        def slopes() -> tuple[Floats, Floats]:
            means, rooted = terms @ weights, terms * np.sqrt(weights)
            curvature = np.diag(ridge + tolerance * _ROUNDING**2 / sizes**3)
            hessian = rooted @ rooted.T - np.outer(means, means) + curvature
            return means + ridge * b + tolerance * b / sizes, hessian

        log_sum = logs.max() - np.log(weights.max())
        return log_sum + ridge * (b @ b) / 2 + tolerance * sizes.sum(), slopes

    return _normalised(start + _minimised(objective, len(terms)) @ terms)


def _logistic(terms: Floats, rows: Rows) -> Floats:
    """Each row's log ratio from a logistic regression of the sample on the terms."""
    step = -(-rows.size // 40_000)
    # Thinning serves the larger sample only, so that the smaller is not lost in it.
    used = (np.arange(rows.size) % step == 0) | (rows.in_x == (rows.sizes[0] < rows.sizes[1]))
    some, in_x = np.vstack([np.ones(used.sum()), terms[:, used]]), rows.in_x[used]
    sizes = np.where(in_x, *rows.sizes) * rows.shares[used]
    sizes /= sizes.sum()

    def objective(b: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logits, ridge = b @ some, 1e-5

        def slopes() -> tuple[Floats, Floats]:
            chance = expit(logits)
            rooted = some * np.sqrt(sizes * chance * (1 - chance))
            gradient = some @ (sizes * (chance - in_x)) + ridge * b
            return gradient, rooted @ rooted.T + ridge * np.eye(len(b))

        return sizes @ np.logaddexp(0, np.where(in_x, -logits, logits)) + ridge * b @ b / 2, slopes

    b = _minimised(objective, len(some))
    return np.asarray(b[0] + b[1:] @ terms - np.log(sizes[in_x].sum() / sizes[~in_x].sum()))


def _minimised(objective: Objective, count: int) -> Floats:
    """Newton's method from 0, with halved steps. SciPy's would take longer to import than this."""
    b = np.zeros(count)
    value, slopes = objective(b)
    for _ in range(_STEPS):
        gradient, hessian = slopes()
        if np.abs(gradient).max(initial=0) < 1e-6:
            break
        step = np.linalg.solve(hessian, gradient)
        for _ in range(40):
            if (trial := objective(b - step))[0] <= value:
                break
            step /= 2
        b, (value, slopes) = b - step, trial
    return b


def _normalised(logs: Floats) -> Floats:
    weights = np.exp(np.maximum(logs - logs.max(), -300))
    return np.asarray(weights / weights.sum())
