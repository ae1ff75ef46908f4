"""How long IMS files take to open, fit and test: ``python -m benchmarks.ims [FILE [OTHER]]``.

FILE is the measurement to screen. By default it is a real one if there is one, and otherwise a
simulated one of the same size. OTHER is a checkout of another release, to time in turns with this.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import ims_files
from benchmarks.browser import DASHBOARD, ROOT, chromium, serve, settle
from benchmarks.ims_accuracy import REAL_DATA
from benchmarks.timing import duration, print_table, seconds
from divcore import ims

# Run in a process of its own, so that the peak memory is that of this work alone. Linux only.
_OPEN = """
import re, sys, time
from divcore import ims
from divcore.figures.ims_map import heat_map
from divcore.ims.raster import raster
from divcore.ims.screening import begin, screen_in_steps
from divcore.ims.settings import Settings
start = time.perf_counter()
first = begin(ims.read(sys.argv[1]), Settings())
heat_map(first, raster(first)).to_json()
kilobytes = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - start, int(kilobytes) / 1024)
"""
_WORK = """
import re, sys, time
from divcore import ims
source = ims.read(sys.argv[1])
ims.screen(ims.simulate(n_spectra=2).spectrogram, workers=1)  # for the imports
start = time.process_time()
{}
kilobytes = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time() - start, int(kilobytes) / 1024)
"""
_SCREEN, _FIND = "ims.screen(source, rng=0, workers=1, every={})", "ims.find_peaks(source).table"
_MAP = "document.querySelector('.st-key-ims_map .hm image')?.getAttribute('href')"

Row = tuple[str, str]


def _opening(folder: Path, measurement: Path) -> Iterator[tuple[str, str, str, str]]:
    write_large(folder / "large.mea")
    (folder / "matrix.csv").write_bytes(ims_files.matrix_csv(ims.read(measurement)))
    for path in (measurement, folder / "matrix.csv", folder / "large.mea"):
        taken, memory = subprocess.check_output([sys.executable, "-c", _OPEN, path]).split()
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        yield path.name, size, duration(float(taken)), f"{float(memory):.0f} MB"


def _work(call: str, path: Path, checkout: Path = ROOT) -> tuple[float, float]:
    """The CPU seconds of one call on one core, and the peak memory in MB."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _WORK.format(call), str(path.resolve())]
    taken, memory = subprocess.check_output(command, cwd=checkout, env=environment).split()
    return float(taken), float(memory)


def on_one_core(measurement: Path, large: Path, other: Path | None) -> Iterator[tuple[str, ...]]:
    """The median of three turns for the measurement, and one turn for the large file."""
    jobs = {f"Screen {measurement.name}": (_SCREEN.format(1), measurement, ROOT)}
    if other:
        jobs[f"The same with {other}"] = _SCREEN.format(1), measurement, other
    jobs["Find its peaks"] = _FIND, measurement, ROOT
    results = dict(
        zip(jobs, np.median([[_work(*j) for j in jobs.values()] for _ in range(3)], 0), strict=True)
    )
    results[f"Screen every 17th spectrum of {large.name}"] = _work(_SCREEN.format(17), large)
    results[f"Find the peaks of {large.name}"] = _work(_FIND, large)
    if (gc := REAL_DATA / "small.mea.gz").exists():
        short = ims.read(gc)
        counts = np.tile(short.intensity, (16, 1))
        times = short.retention_time[1] * np.arange(len(counts))
        crowded = large.with_name("crowded.mea")
        crowded.write_bytes(ims_files.mea(replace(short, intensity=counts, retention_time=times)))
        results[f"Find the peaks of {gc.name}, 16 times in a row"] = _work(_FIND, crowded)
    for name, (taken, memory) in results.items():
        yield name, duration(taken), f"{memory:.0f} MB"


def write_large(path: Path) -> None:
    """A full-size .mea: 16,800 spectra of 4,500 points."""
    small = ims.simulate(n_spectra=1200, n_points=4500, misfits=False, rng=0).spectrogram
    counts = np.repeat(small.intensity, 14, axis=0)
    # Copies of a spectrum would share its noise, as real spectra never do.
    counts += np.random.default_rng(0).integers(-4, 5, counts.shape, dtype=np.int16)
    large = replace(small, intensity=counts, retention_time=0.15 * np.arange(len(counts)))
    path.write_bytes(ims_files.mea(large))


def _screening(measurement: Path) -> Iterator[Row]:
    command = [*DASHBOARD, "ims", str(measurement)]
    whole = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    yield "`divcore ims`: start, read, fit, test with up to 999 shuffles", duration(whole)
    result = ims.screen(ims.read(measurement), every=50, rng=0)
    index = result.worst.index[0]
    yield "Refit and test one spectrum", duration(seconds(lambda: result.inspect(index, 6)))


def _page(measurement: Path, large: Path) -> Iterator[Row]:
    with serve() as (address, server), chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(180_000)
        finished = page.get_by_text("Take it with you")

        def opened(path: Path) -> str:
            before, start = page.evaluate(_MAP), time.perf_counter()
            page.locator("input[type=file]").first.set_input_files(path)
            page.wait_for_function(f"(before) => ({_MAP} ?? before) != before", arg=before)
            return duration(time.perf_counter() - start)

        start = time.perf_counter()
        page.goto(f"{address}/ims")
        finished.wait_for()
        yield "Page: first visit to a fresh server, finished", duration(time.perf_counter() - start)
        settle(page, charts=6)
        start = time.perf_counter()
        yield "Page: upload to heat map", opened(measurement)
        finished.wait_for(state="detached")
        finished.wait_for()
        yield "Page: upload to verdict", duration(time.perf_counter() - start)
        # Replacing a file shows the example in between, which would pass for the new heat map.
        page.reload()
        finished.wait_for()
        settle(page, charts=6)
        yield f"Page: upload of {large.name} to heat map", opened(large)
        status = Path(f"/proc/{server}/status").read_text().split("VmHWM:")[1]
        yield "Page: the server's peak memory", f"{int(status.split()[0]) / 1024:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measurement = Path(sys.argv[1]) if sys.argv[1:] else REAL_DATA / "BD18_1408280834_ims.csv"
        if not sys.argv[1:] and not measurement.exists():
            simulated = ims.simulate(n_spectra=300, n_points=2499, rng=0).spectrogram
            measurement = folder / "simulated_ims.csv"
            measurement.write_bytes(ims_files.standard_csv(simulated))
        header = ["File", "Size", "Read to heat map", "Peak memory"]
        print_table(header, _opening(folder, measurement))
        print_table([measurement.name, "Time"], _screening(measurement))
        other = Path(sys.argv[2]) if sys.argv[2:] else None
        header = ["On one core", "CPU time", "Peak memory"]
        print_table(header, on_one_core(measurement, folder / "large.mea", other))
        print_table(["In Chromium", "Time"], _page(measurement, folder / "large.mea"))


if __name__ == "__main__":
    main()
