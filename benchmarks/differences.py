"""How often the intervals of ``.differences`` and the shift band cover, and margins mislead.

Usage: python -m benchmarks.differences [REPETITIONS]
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.timing import print_table
from divcore.univariate.differences import CENTRAL, QUANTILES, Ordered, differences, shift_function
from divcore.univariate.margin import judge
from divcore.univariate.statistics import PooledSamples

ALPHA = 0.05
# Each population is this many evenly spaced quantiles, so that its truth is known exactly.
_LEVELS = (np.arange(400_001) + 0.5) / 400_001
_NORMAL = stats.norm.ppf(_LEVELS)
Populations = tuple[Any, Any]


def _two_scales(fast: float) -> Any:
    return np.sort(np.r_[fast + 0.1 * _NORMAL[1::5].repeat(3), 300 + 50 * _NORMAL[1::5].repeat(2)])


def _with_zeros(share: float, values: Any) -> Any:
    return np.where(share > _LEVELS, 0, np.interp((_LEVELS - share) / (1 - share), _LEVELS, values))


PAIRS: dict[str, Populations] = {
    "Gaussian, shift 0.5": (_NORMAL + 0.5, _NORMAL),
    "Gaussian, SD 3": (_NORMAL, 3 * _NORMAL),
    "No overlap": (_LEVELS, _LEVELS + 2),
    "Student t (3), shift 0.3": (stats.t.ppf(_LEVELS, 3) + 0.3, stats.t.ppf(_LEVELS, 3)),
    "Gamma, shapes 0.3 and 0.5": (stats.gamma.ppf(_LEVELS, 0.3), stats.gamma.ppf(_LEVELS, 0.5)),
    "Lognormal (log SD 1), factor 1.5": (np.exp(_NORMAL), 1.5 * np.exp(_NORMAL)),
    "Lognormal (log SD 2), factor 2": (np.exp(2 * _NORMAL), 2 * np.exp(2 * _NORMAL)),
    "Lognormal, log SD 2 and 1": (np.exp(2 * _NORMAL), np.exp(_NORMAL)),
    "Pareto, 1.5 and 2.5": ((1 - _LEVELS) ** (-1 / 1.5), (1 - _LEVELS) ** (-1 / 2.5)),
    "Two scales": (_two_scales(1), _two_scales(2)),
    "Zeros and lognormal": (_with_zeros(0.7, np.exp(_NORMAL)), _with_zeros(0.4, np.exp(_NORMAL))),
    "Poisson": (stats.poisson.ppf(_LEVELS, 2), stats.poisson.ppf(_LEVELS, 2.7)),
    "Rates of 1% and 3%": (1.0 * (_LEVELS > 0.99), 1.0 * (_LEVELS > 0.97)),
}


def coverage(pair: Populations, n: int, repetitions: int) -> "pd.Series[float]":
    """The share of 95% intervals that hold the truth, by row, and that of whole bands."""
    x, y = pair
    wins = (y.searchsorted(x, "left") + y.searchsorted(x, "right")).mean() / len(y) - 1
    truth = {name: _gaps(pair, level) for name, level in QUANTILES.items()}
    truth |= {"mean": x.mean() - y.mean(), "superiority": wins}
    rows = []
    for samples, ordered in _draws(pair, n, repetitions):
        table, band = differences(samples, ordered, ALPHA), shift_function(ordered, ALPHA)
        held = _holds(table, table.index.map(truth).to_numpy())
        rows.append({**held, "band": _holds(band, _gaps(pair, band["level"].to_numpy())).all()})
    return pd.DataFrame(rows).mean()


def margin_claims(pair: Populations, n: int, repetitions: int) -> dict[str, float]:
    """How often each claim is made when the largest true difference is just at the margin."""
    margin = np.abs(_gaps(pair, np.array(list(CENTRAL.values())))).max()
    # Data with point masses are judged on their mean too.
    if with_mean := len(np.unique(pair[0][::400])) < 500:
        margin = max(margin, abs(pair[0].mean() - pair[1].mean()))
    # A margin a hair to the wrong side makes each claim false, ties or not.
    tried = {"equivalent": margin * (1 - 1e-9), "different": margin * (1 + 1e-9)}
    made = [
        [judge(ordered, size, ALPHA, with_mean=with_mean) == claim for claim, size in tried.items()]
        for _, ordered in _draws(pair, n, repetitions)
    ]
    return dict(zip(tried, np.mean(made, axis=0).tolist(), strict=True))


def _draws(pair: Populations, n: int, count: int) -> Iterator[tuple[PooledSamples, Ordered]]:
    rng = np.random.default_rng(n)
    for _ in range(count):
        samples = PooledSamples(rng.choice(pair[0], n), rng.choice(pair[1], n), rng)
        yield samples, Ordered.of(samples)


def _gaps(pair: Populations, levels: Any) -> Any:
    x, y = (values[(np.asarray(levels) * len(values)).astype(int)] for values in pair)
    return x - y


def _holds(table: pd.DataFrame, truth: Any) -> Any:
    return (table["low"] <= truth + 1e-12) & (truth - 1e-12 <= table["high"])


def _row(name: str, repetitions: int) -> list[str]:
    sizes = [coverage(PAIRS[name], n, repetitions) for n in (100, 1000)]
    least = pd.concat(sizes, axis=1).min(axis=1)
    shares = [
        least["mean"],
        least.filter(list(QUANTILES)).min(),
        least["superiority"],
        least["band"],
    ]
    claims = pd.DataFrame(margin_claims(PAIRS[name], n, repetitions) for n in (100, 1000)).max()
    return [name, *(f"{100 * share:.1f}" for share in (*shares, *claims))]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    titles = ["Mean", "Quantiles", "Superiority", "Band", "False equivalence", "False difference"]
    print_table(["Pair", *titles], (_row(name, count) for name in PAIRS))
