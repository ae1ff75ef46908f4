"""The cost of each design beside that of independent samples, and of pairs beside SciPy."""

from functools import partial

import numpy as np
from scipy import stats

from benchmarks.design_scenarios import Layout, clusters, confounded, pairs
from benchmarks.timing import duration, print_table, seconds
from divcore import compare, compare_groups
from divcore.arrays import Floats

TOTALS = (50, 1000, 10_000, 100_000)
# Each with the number of values that its n gives.
DESIGNS = {
    "Pairs": (Layout(pairs, 0, ""), 2),
    "Clusters of 1 to 9": (Layout(partial(clusters, sizes=(1, 9)), 0, ""), 10),
    "Clusters of 5 to 20": (Layout(partial(clusters, sizes=(5, 20)), 0, ""), 25),
    "4 strata": (Layout(confounded, 0, ""), 2),
    "Strata of 10": (Layout(lambda n, rng: confounded(n, rng, n // 5), 0, ""), 2),
}
_PEER_SHUFFLES = 9


def _hellinger(x: Floats, y: Floats) -> float:
    grid = np.linspace(min(x.min(), y.min()) - 1, max(x.max(), y.max()) + 1, 256)
    roots = np.sqrt(stats.gaussian_kde(x)(grid) * stats.gaussian_kde(y)(grid))
    return float(1 - np.trapezoid(roots, grid))


def main() -> None:
    rng, rows = np.random.default_rng(1), []
    for total in TOTALS:
        free = seconds(partial(compare, *rng.normal(size=(2, total // 2)), rng=1))
        costs = []
        for layout, values in DESIGNS.values():
            x, y, options = layout.draw(rng, n=total // values)
            costs.append(seconds(partial(compare, x, y, **options, rng=1)))
        peer = partial(stats.permutation_test, DESIGNS["Pairs"][0].draw(rng, n=total // 2)[:2])
        slow = seconds(
            partial(peer, _hellinger, permutation_type="samples", n_resamples=_PEER_SHUFFLES)
        ) * (1000 / (_PEER_SHUFFLES + 1))
        ratios = (f"{cost / free:.1f}×" for cost in costs)
        rows.append([f"{total:,}", duration(free), *ratios, f"{slow / costs[0]:,.0f}×"])
    print_table(["Values", "Independent", *DESIGNS, "SciPy on pairs, over ours"], rows)
    print_table(
        ["Values a group", "One pair", "Six equal groups", "Six unequal groups"],
        (_groups(n, rng) for n in (25, 500, 5000, 50_000)),
    )


def _groups(n: int, rng: np.random.Generator) -> list[str]:
    """All 15 pairs are tested. The unequal groups differ in size and in location."""
    values, unequal = rng.normal(size=6 * n), rng.integers(6, size=6 * n)
    one = seconds(partial(compare, values[:n], values[-n:], rng=1))
    cases = (values, np.arange(6 * n) % 6), (values + unequal / 5, unequal)
    costs = (seconds(partial(compare_groups, *case, rng=1)) for case in cases)
    return [f"{n:,}", duration(one), *(f"{cost / one:.1f}×" for cost in costs)]


if __name__ == "__main__":
    main()
