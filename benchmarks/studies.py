"""The speed of studies: the Power page, the paper's tables, and the engine beside SciPy's.

The paper's tables are timed on a twentieth of their repetitions, unless ``--full`` is given.
``--pilots`` measures instead how well a pilot predicts the power.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from benchmarks.browser import chromium, serve, settle
from benchmarks.timing import duration, print_table, seconds
from divcore import InputError
from divcore.arrays import Floats
from divcore.studies.pilot import model_pilot
from divcore.studies.power import power_study
from divcore.studies.reproduction import plan_paper
from divcore.studies.sample_size import sample_size
from divcore.studies.scenarios import SCENARIOS

_PILOT_SCENARIOS = ("gaussian_location", "gaussian_scale", "skewness", "side_peak", "counts")


def power_page() -> Iterator[list[str]]:
    """From the click in the menu of a fresh server, whose workers have yet to start."""
    with serve() as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(address)
        settle(page, 4)
        start = time.perf_counter()
        page.get_by_test_id("stTopNavLink").filter(has_text="Power").first.click()
        page.locator(".st-key-power .point").first.wait_for(state="attached")
        first = time.perf_counter() - start
        page.get_by_text("Finished:").wait_for(timeout=120_000)
        last = time.perf_counter() - start
    yield ["Power page: first points", duration(first), "2 s"]
    yield ["Power page: the whole default curve", duration(last), "10 s"]


def paper_tables(share: int) -> list[str]:
    start = time.perf_counter()
    plan_paper(range(1, 10), repetitions=500 // share).run()
    minutes = share * (time.perf_counter() - start) / 60
    scaled = f" ({share} times a run of {500 // share} repetitions)" * (share > 1)
    return [f"Tables 1 to 9{scaled}", f"{minutes:.1f} min", "30 min"]


def against_scipy() -> Iterator[list[str]]:
    """The same study by ``scipy.stats.power``: Anderson-Darling with 199 shuffles, n = 50."""
    setting, rng, repetitions = SCENARIOS["gaussian_scale"].setting(), np.random.default_rng(0), 50
    method = stats.PermutationMethod(199, rng=rng)

    def anderson(x: Floats, y: Floats) -> float:
        return float(stats.anderson_ksamp([x, y], variant="midrank", method=method).pvalue)

    draws: Any = [partial(rng.normal, 0, sd) for sd in (1, 1.5)]
    runs: dict[str, Callable[[], object]] = {
        "power_study": lambda: power_study(
            [setting], tests="ad", repetitions=repetitions, workers=1
        ),
        "scipy.stats.power": lambda: stats.power(
            anderson, draws, [50, 50], n_resamples=repetitions, vectorized=False
        ),
    }
    for name, run in runs.items():
        yield [name, duration(seconds(run) / repetitions)]


def pilots() -> Iterator[list[object]]:
    """At the size that truly gives 80% power, the power that 40 simulated pilots predict."""
    rng = np.random.default_rng(0)
    for name in _PILOT_SCENARIOS:
        needed = sample_size(SCENARIOS[name].setting()).needed
        assert needed
        row: list[object] = [name, n := needed[0]]
        for size in (n // 2, 2 * n):
            modelled = []
            for _ in range(40):
                with suppress(InputError):
                    pilot = model_pilot(*SCENARIOS[name].setting(n=size).draw(rng))
                    modelled.append(replace(pilot.setting, n_x=n, n_y=n))
            power = power_study(modelled, tests="combined", repetitions=20).table["power"]
            low, median, high = 100 * power.quantile([0.25, 0.5, 0.75])
            row.append(f"{median:.0f} ({low:.0f} to {high:.0f}); {40 - len(modelled)} refused")
        yield row


def main() -> None:
    if "--pilots" in sys.argv:
        print_table(["Scenario", "n for 80%", "Pilot of n / 2", "Pilot of 2 n"], pilots())
        return
    print_table(["Job", "Time", "Limit"], power_page())
    print_table(["Job", "Time", "Limit"], [paper_tables(1 if "--full" in sys.argv else 20)])
    print_table(["Power of Anderson-Darling, one core", "Time a repetition"], against_scipy())


if __name__ == "__main__":
    main()
