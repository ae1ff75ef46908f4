"""The adaptive estimator of Hellinger: its error, its interval and its ratio curve.

Usage: python -m benchmarks.estimate [published|tuning] [REPETITIONS]
"""

import sys
from functools import partial

import numpy as np

from benchmarks.known_pairs import PUBLISHED, TUNING, KnownPair
from benchmarks.timing import print_table
from divcore.arrays import Floats
from divcore.parallel.workers import run_tasks
from divcore.univariate.ranks import Ranks
from divcore.univariate.regions import RatioBand
from divcore.univariate.statistics import PooledSamples, as_method

ADAPTIVE, NUMERICAL = as_method(), as_method(estimator="numerical")
ERROR_SIZES, INTERVAL_SIZES, CURVE_SIZES = (50, 300, 3000), (100, 300, 3000), (100, 1000)
SETS = {"published": PUBLISHED, "tuning": TUNING}


def _curve_errors(pair: KnownPair, samples: PooledSamples) -> Floats:
    """Mean squared errors of r / (1 + r) at 100 pooled values: adaptive, and as counted."""
    pooled, model = samples.pooled, samples.model(ADAPTIVE)
    band = RatioBand(samples, 1.0)
    table = band.table(band.angles(Ranks(samples.cells, pooled.observed)), 0.05, model)
    points = pooled.values[pooled.size // 200 :: pooled.size // 100]
    shares = (1 - 1 / (1 + table[name]) for name in ("estimate", "ratio"))
    curves = np.array([np.interp(points, table["value"], share) for share in shares])
    return np.asarray(np.square(curves - pair.share(points)).mean(axis=1))


def _measure(which: str, repetitions: int, name: str) -> dict[str, Floats]:
    """Each measure has a row for each of its sizes, and two columns."""
    pair = SETS[which][name]
    truth, seed = pair.divergence(), list(SETS[which]).index(name)
    means: dict[str, list[Floats]] = {"error": [], "interval": [], "curve": []}
    for n in sorted({*ERROR_SIZES, *INTERVAL_SIZES, *CURVE_SIZES}):
        rng = np.random.default_rng([seed, n])
        squares, limits, curve = [], [], []
        for _ in range(repetitions):
            samples = PooledSamples(*pair.draw(n, rng), 0)
            if n in ERROR_SIZES:
                values = samples.values([ADAPTIVE, NUMERICAL]).values()
                squares.append([(value - truth) ** 2 for value in values])
            if n in INTERVAL_SIZES:
                low, high = samples.interval(ADAPTIVE, 0.95)
                limits.append([low <= truth <= high, high - low])
            if n in CURVE_SIZES:
                curve.append(_curve_errors(pair, samples))
        for own, rows in zip(means.values(), (squares, limits, curve), strict=True):
            if rows:
                own.append(np.array(rows).mean(axis=0))
    return {key: np.array(own) for key, own in means.items()} | {"error": np.sqrt(means["error"])}


def main(which: str = "published", repetitions: str = "300") -> None:
    pairs = SETS[which]
    results = list(run_tasks(partial(_measure, which, int(repetitions)), pairs))
    errors, intervals, curves = (np.array([one[key] for one in results]) for key in results[0])

    rows = [
        [name, f"{pair.divergence():.3f}", *(f"{a:.4f} / {b:.4f}" for a, b in own)]
        for (name, pair), own in zip(pairs.items(), errors, strict=True)
    ]
    # Samples that are far apart leave the numerical estimator no error to divide by.
    ratios = errors[errors[:, :, 1].min(axis=1) > 1e-5]
    means = np.exp(np.log(ratios[:, :, 0] / ratios[:, :, 1]).mean(axis=0))
    rows.append(["Geometric mean of the ratios", "", *means.round(2)])
    print_table(["Pair", "Truth", *(f"RMSE, n = {n}" for n in ERROR_SIZES)], rows)

    rows = [
        [name, *(f"{c:.1%} ({w:.2g})" for c, w in own), *(f"{a / b:.2f}" for a, b in curve)]
        for name, own, curve in zip(pairs, intervals, curves, strict=True)
    ]
    overall = (f"{c:.1%} ({w:.2g})" for c, w in intervals.mean(axis=0))
    rows.append(["All", *overall, *(f"{a / b:.2f}" for a, b in curves.sum(axis=0))])
    header = [f"Coverage (width), n = {n}" for n in INTERVAL_SIZES]
    print_table(["Pair", *header, *(f"Curve, n = {n}" for n in CURVE_SIZES)], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
