"""False alarms, power and coverage under each design.

Usage: python -m benchmarks.designs {size,power,coverage} [REPETITIONS [SEED]]
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr

from benchmarks.design_scenarios import LAYOUTS, Change, Layout
from benchmarks.timing import print_table
from divcore import Comparison, compare
from divcore.arrays import Floats
from divcore.univariate.differences import CENTRAL

MARGINS: dict[str, Callable[[Floats], Floats]] = {
    "Gaussian": lambda values: values,
    "lognormal": np.exp,
    "rounded": np.rint,
}


def _two_peaks(values: Floats, _: np.random.Generator) -> Floats:
    """The same mean and SD, with a gap in the middle."""
    return np.asarray((0.45 * values + 0.61 * np.sign(values)) / 1.005)


def changes(layout: Layout) -> dict[str, Change]:
    return {
        "shift": lambda values, _: values + 0.55 * layout.effect,
        "spread": lambda values, _: values * 1.5,
        "shape": _two_peaks,
    }


def size(repetitions: int, rng: np.random.Generator) -> None:
    def rates(layout: Layout, margin: Callable[[Floats], Floats]) -> str:
        results = _results(layout, repetitions, rng, margin=margin)
        alarms = np.array([(one.significant, one.band["side"].any()) for one in results])
        return " / ".join(f"{100 * rate:.1f}" for rate in np.mean(alarms, axis=0))

    print("Percent of studies with a significant verdict / with the ratio outside its band\n")
    rows = ([name, *(rates(one, m) for m in MARGINS.values())] for name, one in LAYOUTS.items())
    print_table(["Design", *MARGINS], rows)


def power(repetitions: int, rng: np.random.Generator) -> None:
    def rates(layout: Layout, change: Change) -> str:
        results = _results(layout, repetitions, rng, change=change)
        found = [one.tests["pvalue"][["combined", layout.rival]] <= 0.05 for one in results]
        return " / ".join(f"{100 * rate:.0f}" for rate in np.mean(found, axis=0))

    print("Percent found by the verdict / by the classical test\n")
    rows = (
        [name, one.rival, *(rates(one, change) for change in changes(one).values())]
        for name, one in LAYOUTS.items()
        if one.rival
    )
    print_table(["Design", "Classical test", "Shift", "Spread", "Shape"], rows)


def coverage(repetitions: int, rng: np.random.Generator) -> None:
    """From 20 subjects, or 40 values in strata, with x shifted by half an SD before the margin."""

    def rates(name: str, layout: Layout, margin: str) -> list[str]:
        def shift(values: Floats, _: np.random.Generator) -> Floats:
            return values + 0.5

        n, covered = 10 if "lusters" in name else 20, []
        for _ in range(repetitions):
            x, y, options = layout.draw(rng, shift, MARGINS[margin], n)
            result = compare(x, y, **options, n_resamples=1, rng=rng)
            truth, table = _truth(result, MARGINS[margin]), result.differences
            limits = [*table[["low", "high"]].loc[_MEASURES].to_numpy(), result.confidence_interval]
            low, high = np.transpose(limits)
            covered.append((low - 1e-3 <= truth) & (truth <= high + 1e-3))
        return [name, margin, *(f"{100 * rate:.0f}" for rate in np.mean(covered, axis=0))]

    rows = (rates(name, one, margin) for name, one in LAYOUTS.items() for margin in MARGINS)
    print_table(["Design", "Values", *_MEASURES, "Hellinger"], rows)


_MEASURES = ["mean", *CENTRAL, "superiority"]
_GRID = np.linspace(-7, 11, 3601)


def _truth(result: Comparison, margin: Callable[[Floats], Floats]) -> Floats:
    """The differences and the divergence of the two populations, with this study's strata."""
    offsets, weights, rows = np.zeros(1), np.ones(1), result.rows
    if "stratum" in rows:
        units = rows.drop_duplicates("subject") if "subject" in rows else rows
        counts = units.groupby(["stratum", "sample"]).size().unstack()
        overlap = counts.prod(axis=1) / counts.sum(axis=1)
        offsets, weights = overlap.index.to_numpy() % 4, (overlap / overlap.sum()).to_numpy()
    values, level = np.unique(margin((_GRID[1:] + _GRID[:-1]) / 2), return_inverse=True)
    p, q = (
        np.bincount(level, np.diff(weights @ ndtr(_GRID - shift - offsets[:, None])))
        for shift in (0.5, 0)
    )
    of_x, of_y = (values[own.cumsum().searchsorted(list(CENTRAL.values()))] for own in (p, q))
    superiority = p @ q.cumsum() - q @ p.cumsum()
    return np.array(
        [(p - q) @ values, *(of_x - of_y), superiority, 1 - np.sqrt(np.abs(p * q)).sum()]
    )


def _results(
    layout: Layout, repetitions: int, rng: np.random.Generator, **how: object
) -> Iterator[Comparison]:
    for _ in range(repetitions):
        x, y, options = layout.draw(rng, **how)  # type: ignore[arg-type]
        yield compare(x, y, **options, n_resamples=199, rng=rng, workers=1)


if __name__ == "__main__":
    table, repetitions, seed = [*sys.argv[1:], *["size", "500", "1"][len(sys.argv) - 1 :]]
    tables = {"size": size, "power": power, "coverage": coverage}
    tables[table](int(repetitions), np.random.default_rng(int(seed)))
