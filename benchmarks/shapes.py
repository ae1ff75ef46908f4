"""``compare`` on data of awkward shapes, on large samples, and on counts.

Usage: python -m benchmarks.shapes
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.timing import duration, peak_megabytes, print_table, seconds
from divcore import compare
from divcore.arrays import Floats

SIZES = [(50, 50), (500, 500), (20, 20_000), (10**4, 10**4), (10**5, 10**5), (10**6, 10**6)]
TOTALS = 10**5, 10**7, 10**9
SHAPES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "Gaussian": lambda rng, n: rng.normal(size=n),
    "Lognormal, log SD 1": lambda rng, n: rng.lognormal(0, 1, n),
    "Lognormal, log SD 2": lambda rng, n: rng.lognormal(0, 2, n),
    "Lognormal, log SD 3": lambda rng, n: rng.lognormal(0, 3, n),
    "Gamma (0.3)": lambda rng, n: rng.gamma(0.3, size=n),
    "Pareto (1.5)": lambda rng, n: rng.pareto(1.5, n),
    "Pareto (1)": lambda rng, n: rng.pareto(1, n),
    "Student t (3)": lambda rng, n: rng.standard_t(3, n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
    "Sharp mixture": lambda rng, n: rng.normal(size=n) * rng.choice([1, 0.02], n, p=[0.8, 0.2]),
    "Poisson counts": lambda rng, n: rng.poisson(20, n).astype(float),
    "Rounded to 0.1": lambda rng, n: rng.normal(size=n).round(1),
    "Half zeros": lambda rng, n: rng.normal(size=n) * rng.integers(2, size=n),
}


def _work(shape: str, sizes: tuple[int, int]) -> Callable[[], object]:
    rng = np.random.default_rng(sizes)
    return partial(compare, SHAPES[shape](rng, sizes[0]), SHAPES[shape](rng, sizes[1]), rng=0)


def shapes() -> Iterator[list[str]]:
    gaussian = [seconds(_work("Gaussian", sizes)) for sizes in SIZES]
    yield ["Gaussian", *map(duration, gaussian)]
    for shape in list(SHAPES)[1:]:
        times = (seconds(_work(shape, sizes), budget=0.3) for sizes in SIZES)
        yield [shape, *(f"{t / base:.1f}×" for t, base in zip(times, gaussian, strict=True))]


def growth() -> Iterator[list[str]]:
    for power in range(4, 8):
        both = np.random.default_rng(power).normal(size=(2, 10**power))
        work = partial(compare, *both, rng=0)
        taken, alone = (seconds(partial(work, workers=n), budget=4) for n in (None, 1))
        sorting = seconds(partial(np.sort, both))
        peak = peak_megabytes(work) + both.nbytes / 1e6
        yield [
            f"{10**power:,}",
            *(f"{duration(t)} ({t / sorting:,.1f}×)" for t in (taken, alone)),
            f"{peak:,.0f} MB ({peak * 1e6 / both.nbytes:,.1f}×)",
        ]


def counts() -> Iterator[list[str]]:
    """Counts of 10,000 values in each sample, over the time for two plain samples of 10,000."""
    rng, values = np.random.default_rng(0), np.linspace(-4, 4, 10**4)
    plain = seconds(_work("Gaussian", (10**4, 10**4)))
    bell, moved = (np.exp(-((values - mean) ** 2) / 2) for mean in (0, 0.5))
    ragged = rng.exponential(size=len(values))
    cases = {"Equal": (bell, bell), "Shifted": (bell, moved), "Ragged and unlike": (ragged, bell)}
    for name, both in cases.items():
        times = []
        for total in TOTALS:
            x, y = (rng.multinomial(total // 2, shares / shares.sum()) for shares in both)
            times.append(seconds(partial(compare, values, values, counts=(x, y), rng=0)))
        yield [name, *(f"{duration(t)} ({t / plain:.1f}×)" for t in times)]


if __name__ == "__main__":
    print_table(["Data", *("{:,} and {:,}".format(*sizes) for sizes in SIZES)], shapes())
    header = ["Time (over sorting both)", "On one thread", "Peak memory with the input (over it)"]
    print_table(["Gaussian, n", *header], growth())
    print_table(["Counts that total", *(f"{total:,}" for total in TOTALS)], counts())
