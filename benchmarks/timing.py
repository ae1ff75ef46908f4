"""Timing and Markdown tables for the benchmarks."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence


def seconds(work: Callable[[], object], *, budget: float = 1.0, most: int = 51) -> float:
    """The median time of as many runs as fit the budget, after a first run to warm up.

    A first run that is over the budget is the only one.
    """
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) <= most):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most memory that the work held at once, NumPy's arrays included."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(value: float) -> str:
    """Seconds, in the unit that reads best."""
    return (
        f"{value * 1000:.3g} ms"
        if value < 0.9995
        else f"{value:.3g} s"
        if value < 999.5
        else f"{value:,.0f} s"
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
