"""False alarms and power for tables under each design, at the 5% level.

python -m benchmarks.multivariate_designs [--repetitions N] [--only TEXT]
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.timing import print_table
from divcore import TABLE_METHODS
from divcore.arrays import Floats, Ints
from divcore.data.rows import pool_rows
from divcore.multivariate.joint_test import JointTest
from divcore.multivariate.row_design import RowDesign, with_design
from divcore.resampling.pvalues import pvalue, step_down

# Two tables, and the options that give their design.
Drawn = tuple[Floats, Floats, dict[str, Any]]


def row_design(x: Floats, y: Floats, **options: Any) -> RowDesign:
    """The pooled rows of ``compare_multivariate`` with these options."""
    (first, second), blocks, _ = with_design(x, y, ("x", "y"), **{"paired": False} | options)
    return RowDesign(pool_rows(first, second), blocks)


def joint_pvalues(
    x: Floats, y: Floats, options: dict[str, Any], shuffles: int, rng: Generator
) -> tuple[float, float]:
    """The verdict's p-value, and the least adjusted p-value of a column."""
    test = JointTest(TABLE_METHODS["multiscale"], row_design(x, y, **options), rng)
    run = test.permute(shuffles, rng=rng, workers=1)
    return pvalue(test.score(run)[0]), float(step_down(run["columns"])[1].min())


def _tables(x: Floats, y: Floats, shift: float, **options: Any) -> Drawn:
    """A Gaussian column that is shifted in y, a skewed column and one with ties."""
    y[:, 0] += shift
    for table in (x, y):
        table[:, 1], table[:, 2] = np.exp(table[:, 1]), table[:, 2].round()
    return x, y, options


def _of_subjects(subjects: tuple[Ints, Ints], rho: float, rng: Generator, shift: float) -> Drawn:
    own = np.sqrt(rho) * rng.normal(size=(max(map(np.max, subjects)) + 1, 3))
    x, y = (own[some] + np.sqrt(1 - rho) * rng.normal(size=(len(some), 3)) for some in subjects)
    return _tables(x, y, shift, subjects=subjects)


def _clusters(rng: Generator, shift: float) -> Drawn:
    x, y = (np.repeat(np.arange(10) + start, rng.integers(2, 20, 10)) for start in (0, 10))
    return _of_subjects((x, y), 0.3, rng, 2 * shift)


def _strata(rng: Generator, shift: float) -> Drawn:
    strata = np.repeat([0, 1, 2], [60, 25, 10]), np.repeat([0, 1, 2], [10, 25, 60])
    x, y = (own[:, None] + rng.normal(size=(len(own), 3)) for own in strata)
    return _tables(x, y, shift, strata=strata)


def _bundles(rng: Generator, shift: float) -> Drawn:
    return _tables(rng.normal(size=(1001, 3)), rng.normal(size=(1500, 3)), shift / 4)


DESIGNS: dict[str, Callable[[Generator, float], Drawn]] = {
    "pairs": lambda rng, shift: _of_subjects((np.arange(30), np.arange(30)), 0.8, rng, shift),
    "unequal clusters": _clusters,
    "mixed": lambda rng, shift: _of_subjects((np.arange(30), np.arange(10, 45)), 0.8, rng, shift),
    "confounded strata": _strata,
    "independent, in bundles": _bundles,
}


def _row(name: str, repetitions: int) -> list[str]:
    """With 19 shuffles an exact test has 5% false alarms. Power takes 99, on a fifth as many."""

    def share(shift: float, designed: bool, shuffles: int, count: int) -> Floats:
        found = []
        for seed in range(count):
            x, y, options = DESIGNS[name](rng := np.random.default_rng([14, seed]), shift)
            found.append(joint_pvalues(x, y, options if designed else {}, shuffles, rng))
        return np.asarray((np.array(found) <= 0.05).mean(axis=0))

    fewer = repetitions // 5
    others = share(0.5, True, 99, fewer), share(0, False, 19, fewer), share(0.5, False, 99, fewer)
    sizes = (f"{rate:.3f}" for rate in share(0, True, 19, repetitions))
    return [name, *sizes, *(f"{rates[0]:.2f}" for rates in others)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=100)
    parser.add_argument("--only", default="", help="designs with this in their name")
    given = parser.parse_args()
    header = ["Design", "False alarms", "Any column", "Power", "Ignored: false alarms", "Power"]
    print_table(header, (_row(name, given.repetitions) for name in DESIGNS if given.only in name))
