"""The Hellinger test with 1000 shuffles, beside the paper's recipe in R and SciPy's.

Only the numerical estimator does the recipe's work. The adaptive one is a different statistic.

Usage: python -m benchmarks.speed    It needs Rscript and the bench extra.
"""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from KDEpy import FFTKDE
from scipy import stats

from benchmarks.timing import duration, peak_megabytes, print_table, seconds
from divcore import RATIOS, compare, divergence_test
from divcore.arrays import Floats

SHUFFLES = 1000
ESTIMATORS = "numerical", "adaptive"
# The peers' time is proportional to their shuffles, so at large n they run fewer and are scaled.
PEER_SHUFFLES = {50: 1000, 500: 1000, 10**4: 200, 10**6: 10}


def recipe_in_r(n: int, shuffles: int) -> float:
    script = Path(__file__).with_name("paper_recipe.R")
    return float(subprocess.check_output(["Rscript", script, str(n), str(shuffles)]))


def with_scipy(
    density: Callable[[Floats, Floats], Floats], x: Floats, y: Floats, count: int
) -> float:
    """Seconds for each shuffle. The peers use rule-of-thumb bandwidths, which is less work."""
    grid = np.linspace(min(x.min(), y.min()) - 2, max(x.max(), y.max()) + 2, 256)

    def hellinger(a: Floats, b: Floats) -> float:
        return float(np.sum((np.sqrt(density(a, grid)) - np.sqrt(density(b, grid))) ** 2))

    if len(x) > 10**5:
        # SciPy first spends many seconds counting the splits, which must not be scaled up.
        pooled, rng = np.concatenate([x, y]), np.random.default_rng(0)
        return seconds(lambda: hellinger(*np.split(rng.permutation(pooled), 2)), budget=2)
    test = partial(stats.permutation_test, (x, y), hellinger, vectorized=False, n_resamples=count)
    return seconds(test, budget=0) / (count + 1)


def peers() -> Iterator[list[str]]:
    for n, count in PEER_SHUFFLES.items():
        x, y = np.random.default_rng(n).normal(size=(2, n))
        test = partial(divergence_test, x, y, n_resamples=SHUFFLES)
        ours, adaptive = (seconds(partial(test, estimator=name), budget=2) for name in ESTIMATORS)
        whole = seconds(partial(compare, x, y, n_resamples=SHUFFLES), budget=2)
        r = recipe_in_r(n, count) / count
        few = max(count // 10, 1)
        exact = with_scipy(lambda v, at: stats.gaussian_kde(v)(at), x, y, few)
        binned = with_scipy(lambda v, at: FFTKDE(bw="silverman").fit(v).evaluate(at), x, y, few)
        others = [
            f"{duration(t * SHUFFLES)} ({t * SHUFFLES / ours:,.0f}×)" for t in (r, exact, binned)
        ]
        default = f"{duration(adaptive)} (R: {r * SHUFFLES / adaptive:,.0f}×)"
        yield [f"{n:,}", duration(ours), *others, default, duration(whole)]


def methods() -> Iterator[list[str]]:
    x, y = np.random.default_rng(0).normal(size=(2, 700))
    base = seconds(partial(divergence_test, x, y))
    yield ["kde, adaptive", duration(base), "1"]
    for ratio, estimator in [("kde", "numerical"), *((ratio, "decomposed") for ratio in RATIOS)]:
        taken = seconds(partial(divergence_test, x, y, ratio=ratio, estimator=estimator))
        yield [f"{ratio}, {estimator}", duration(taken), f"{taken / base:.1f}"]


if __name__ == "__main__":
    rivals = ["Recipe in R", "SciPy with gaussian_kde", "SciPy with KDEpy"]
    print_table(["n", "Numerical", *rivals, "Adaptive", "compare"], peers())
    print_table(["Method, n = 700", "Time", "Times the default"], methods())
    rng = np.random.default_rng(0)
    peak = peak_megabytes(lambda: compare(rng.normal(size=10**6), rng.normal(size=10**6)))
    print(f"compare on two samples of a million, the samples included: {peak:.0f} MB")
