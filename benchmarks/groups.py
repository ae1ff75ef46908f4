"""Several groups: false alarms, and power beside Kruskal-Wallis and the k-sample Anderson-Darling.

Usage: python -m benchmarks.groups {size,power,tuning} [REPETITIONS]

The weights were chosen with ``tuning``, which has other sizes and another seed than ``power``.
"""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from benchmarks.designs import MARGINS
from benchmarks.timing import print_table
from divcore import compare_groups
from divcore.arrays import Floats, Ints
from divcore.data.samples import as_sample
from divcore.resampling.pvalues import pvalue
from divcore.univariate.groups.overall import OverallTest
from divcore.univariate.groups.pooled_groups import PooledGroups

# Each group's part of the change, from 0 to 1, for k groups.
PATTERNS: dict[str, Callable[[int], Floats]] = {
    "one group": lambda k: np.eye(k)[0],
    "half": lambda k: (np.arange(k) < k // 2) / 1,
    "graded": lambda k: np.linspace(0, 1, k),
}
# A standard normal sample, changed by so much. The last keeps its mean and SD.
CHANGES: dict[str, Callable[[Floats, float], Floats]] = {
    "shift": lambda z, size: z + size,
    "spread": lambda z, size: z * np.exp(0.75 * size),
    "shape": lambda z, size: (z + 1.1 * size * np.sign(z)) / np.hypot(1 + 0.88 * size, 0.66 * size),
}


def power(cases: list[tuple[int, int]], repetitions: int, rng: np.random.Generator) -> None:
    """Changes are scaled so that a shift has about the same power in every case."""
    rows, everything = [], []
    for change, changed in CHANGES.items():
        for pattern, parts in PATTERNS.items():
            found = []
            for k, n in cases:
                sizes = parts(k) * np.sqrt((5 + k) / n / (k * parts(k).var()))
                for _ in range(repetitions):
                    found.append(_found([changed(rng.normal(size=n), s) for s in sizes], rng))
            everything.append(100 * np.mean(found, axis=0))
            rows.append([change, pattern, *everything[-1].round().astype(int)])
    rows.append(["All", "", *np.mean(everything, axis=0).round(1)])
    print_table(["Change", "In", "Verdict", "Kruskal-Wallis", "Anderson-Darling (SciPy)"], rows)


def _found(groups: list[Floats], rng: np.random.Generator) -> Floats:
    pooled = PooledGroups([as_sample(values, str(g)) for g, values in enumerate(groups)])
    ours = pvalue(OverallTest(pooled).run(199, rng, 1)["combined"])
    with warnings.catch_warnings(action="ignore"):  # SciPy caps its p-value, and says so.
        rivals = stats.kruskal(*groups).pvalue, stats.anderson_ksamp(groups).pvalue
    return np.asarray(np.array([ours, *rivals]) <= 0.05, dtype=float)


def _study(design: str, rng: np.random.Generator) -> tuple[Floats, Ints, dict[str, Any]]:
    """Four groups that do not differ."""
    if design == "Matched":
        group, subject = np.divmod(np.flatnonzero(rng.random(60) > 0.1), 15)
    elif design == "Clusters":
        subject = np.arange(32).repeat(rng.integers(2, 30, 32))
        group = subject % 4
    else:
        stratum = rng.integers(3, size=100)
        group = rng.choice(4, 100, p=[0.1, 0.2, 0.3, 0.4])
        if design == "Independent":
            return rng.normal(size=100), group, {}
        return rng.normal(size=100) + stratum, (group + stratum) % 4, {"strata": stratum}
    values = 0.7 * (rng.normal(size=32)[subject] + rng.normal(size=len(subject)))
    return values, group, {"subjects": subject}


def size(repetitions: int, rng: np.random.Generator) -> None:
    def rates(design: str, margin: Callable[[Floats], Floats]) -> str:
        alarms = []
        for _ in range(repetitions):
            values, group, options = _study(design, rng)
            options |= {"n_resamples": 199, "rng": rng, "workers": 1}
            alike = compare_groups(margin(values), group, **options)
            pairs = compare_groups(margin(values + 3 * (group == 3)), group, **options).pairs
            alarms.append([alike.significant, pairs["significant"][pairs["y"] != "3"].any()])
        return " / ".join(f"{100 * rate:.1f}" for rate in np.mean(np.array(alarms), axis=0))

    print("Percent with a significant verdict / with a false pair, when one group is far off\n")
    designs = ("Independent", "Matched", "Clusters", "Confounded strata")
    rows = ([design, *(rates(design, margin) for margin in MARGINS.values())] for design in designs)
    print_table(["Design", *MARGINS], rows)


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 200
    if sys.argv[1] == "size":
        size(count, np.random.default_rng(1))
    elif sys.argv[1] == "tuning":
        power([(4, 30), (8, 20)], count, np.random.default_rng(2))
    else:
        power([(3, 50), (6, 25), (12, 40)], count, np.random.default_rng(3))
