"""The combined test's power beside its rivals', on scenarios that it was not chosen on.

Usage: python -m benchmarks.power [REPETITIONS [tuning]]

With ``tuning``, the scenarios are those that it was chosen on.
"""

import sys
from collections.abc import Iterable, Iterator

from benchmarks.power_tuning import tuning_alternatives
from benchmarks.timing import print_table
from divcore.studies.power import power_study
from divcore.studies.procedures import PROCEDURES
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.settings import Setting

TESTS = ["combined", "ad", "za", "numerical_hellinger"]


def alternatives() -> Iterator[Setting]:
    """Every alternative of the paper's Tables 5 to 9, and four kinds that it lacks."""
    grids = {
        "location": {50: (-0.5, 0.5), 300: (-0.2, 0.2)},
        "scale": {50: (0.5, 1.5), 300: (0.8, 1.2)},
        "location_scale": {50: (0.6, 1.4), 300: (0.8, 1.2)},
    }
    plan: dict[str, dict[int, tuple[float, ...]]] = {
        f"{family}_{kind}": dict(grid)
        for kind, grid in grids.items()
        for family in ("gaussian", "t20", "t5")
    }
    plan |= {
        "skewness": {300: (-5, -3, -1, 1, 3, 5)},
        "tails": {300: (3, 4, 5, 10)},
        "exponential": {300: (0.7, 0.8, 0.9, 1.1, 1.2, 1.3)},
        "two_peaks": {60: (4.5,), 400: (2.6,)},
        "side_peak": {100: (0.25,), 600: (0.1,)},
        "lognormal_scale": {100: (2,), 50: (0.9,)},
        "lognormal_factor": {50: (1.75,)},
        "counts": {50: (4,), 200: (2.6,)},
        "unequal_location": {20: (0.6,)},
        "unequal_scale": {20: (0.5,), 60: (1.3,)},
    }
    for name, sizes in plan.items():
        for n, values in sizes.items():
            yield from (SCENARIOS[name].setting(value, n) for value in values)


def main(settings: Iterable[Setting], repetitions: int) -> None:
    table = power_study(settings, tests=TESTS, repetitions=repetitions, seed=1).table
    power = 100 * table.pivot_table("power", ["scenario", "n_x", "parameter"], "test", sort=False)
    shortfall = power[["ad", "numerical_hellinger"]].max(axis=1) - power["combined"]
    rows = [
        [
            SCENARIOS[str(name)].label if name in SCENARIOS else name,
            len(part),
            *part[TESTS].mean().round(1),
            round(shortfall[name].max(), 1),
        ]
        for name, part in power.groupby("scenario", sort=False)
    ]
    total = ["All", len(power), *power[TESTS].mean().round(1), round(shortfall.max(), 1)]
    labels = [PROCEDURES[test].label for test in TESTS]
    print_table(["Scenario", "Settings", *labels, "Worst shortfall"], [*rows, total])
    print(shortfall.nlargest(10).round(1).to_string())


if __name__ == "__main__":
    chosen = tuning_alternatives() if sys.argv[2:] == ["tuning"] else alternatives()
    main(chosen, int(sys.argv[1]) if sys.argv[1:] else 500)
