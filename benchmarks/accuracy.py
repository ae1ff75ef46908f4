"""Estimation error on the paper's settings and for KL, and false alarms.

Usage: python -m benchmarks.accuracy [error] [size]
"""

import sys
from collections.abc import Callable

import numpy as np

from benchmarks.timing import print_table
from divcore import compare
from divcore.arrays import Floats
from divcore.parallel.workers import run_tasks
from divcore.studies.accuracy import accuracy_study
from divcore.studies.distributions import Distribution as D
from divcore.studies.settings import Setting

ESTIMATORS = ("adaptive", "numerical")
# The paper's four settings, with its numerical estimator's MSE for KL and for Hellinger.
GAUSSIAN = {
    D(): (0.0015, 0.22e-4),
    D(location=3): (3.9507, 18.03e-4),
    D(scale=2): (0.1801, 3.53e-4),
    D(location=3, scale=2): (0.6996, 11.99e-4),
}
SKEWED = [
    *((D("laplace"), D("laplace", shift)) for shift in (0.6, 1.6)),
    *((D("laplace"), D("laplace", 0, scale)) for scale in (2, 4)),
    *((D("exponential"), D("exponential", 0, scale)) for scale in (2, 2.5, 4, 4.75)),
    *((D("gamma", shape=a), D("gamma", shape=b)) for a, b in ((2, 3), (1.5, 3.5), (5, 9))),
    *((D("gamma", shape=3), D("gamma", 0, scale, 3)) for scale in (1.5, 2.5)),
]
NULLS: dict[str, tuple[Callable[[np.random.Generator, int], Floats], int, int]] = {
    "Gaussian": (lambda rng, n: rng.normal(size=n), 15, 200),
    "Cauchy": (lambda rng, n: rng.standard_cauchy(n), 30, 90),
    "Poisson counts": (lambda rng, n: rng.poisson(6, n).astype(float), 100, 30),
    "Half zeros, half lognormal": (
        lambda rng, n: rng.lognormal(size=n) * rng.integers(2, size=n),
        60,
        120,
    ),
}


def error() -> None:
    names = [f"{estimator}_{f}" for estimator in ESTIMATORS for f in ("kl", "hellinger")]
    table = accuracy_study(
        [Setting(D(), q, 300, 300) for q in GAUSSIAN], estimators=names, repetitions=2000
    ).table
    ratios = table["mse"].to_numpy().reshape(-1, 4) / np.tile(list(GAUSSIAN.values()), 2)
    rows = [[str(q), *ratio.round(2)] for q, ratio in zip(GAUSSIAN, ratios, strict=True)]
    overall = ["Geometric mean", *np.exp(np.log(ratios).mean(axis=0)).round(2)]
    print_table(["Q, with P standard Gaussian", *names], [*rows, overall])

    settings = [Setting(*pair, 300, 300) for pair in SKEWED]
    table = accuracy_study(settings, estimators=names[::2]).table
    errors = (table["mse"] ** 0.5 / table["truth"]).to_numpy().reshape(-1, 2)
    print_table(
        ["P", "Q", "True KL", *(f"Relative RMS error, {name}" for name in ESTIMATORS)],
        (
            [*pair, f"{truth:.2f}", *(f"{one:.0%}" for one in both)]
            for pair, truth, both in zip(SKEWED, table["truth"][::2], errors, strict=True)
        ),
    )


def _false_alarms(name: str) -> list[str]:
    (draw, n_x, n_y), rng, alarms = NULLS[name], np.random.default_rng(0), []
    for _ in range(2000):
        result = compare(draw(rng, n_x), draw(rng, n_y), n_resamples=199, rng=rng, workers=1)
        rejected = result.tests["pvalue"][["combined", "divergence", "ad", "ks"]] <= 0.05
        alarms.append([*rejected, result.band["side"].any(), not result.regions.empty])
    return [
        f"{name}, {n_x} against {n_y}",
        *(f"{rate:.1%}" for rate in np.array(alarms).mean(axis=0)),
    ]


def size() -> None:
    header = ["Both samples", "Combined", "Divergence", "AD", "KS", "Band left", "Any region"]
    print_table(header, run_tasks(_false_alarms, NULLS))


if __name__ == "__main__":
    for part in (error, size):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
