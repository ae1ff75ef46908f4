"""The command line, from start to exit, on a small file and a large one.

Usage: python -m benchmarks.commands
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.browser import ROOT
from benchmarks.timing import duration, print_table, seconds

# Rows in the small and the large file.
COMMANDS = {
    "compare {} --column a --group arm": (200, 2_000_000),
    "compare {} --column a --group arm --report {}.html": (200, 2_000_000),
    "multivariate {} --group arm": (200, 100_000),
}
STUDIES = ("study power lognormal_scale", "study estimators counts", "study size two_peaks")


def _time(*arguments: str) -> str:
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return duration(seconds(partial(run, cwd=ROOT), budget=3))


def commands(folder: Path) -> Iterator[list[str]]:
    yield ["Python with pandas and SciPy's FFT loaded", _time("-c", "import pandas, scipy.fft"), ""]
    yield ["`--version`", _time("-m", "divcore", "--version"), ""]
    for command, sizes in COMMANDS.items():
        cells = []
        for rows in sizes:
            if not (path := folder / f"{rows}.csv").exists():
                values = np.random.default_rng(0).lognormal(size=(rows, 3)).round(5)
                frame = pd.DataFrame(values, columns=["a", "b", "c"])
                frame.assign(arm=np.resize(["old", "new"], rows)).to_csv(path, index=False)
            words = [word.format(path) for word in command.split()]
            cells.append(f"{_time('-m', 'divcore', *words)} ({rows:,} rows)")
        yield [f"`{command.replace('{}', 'FILE')}`", *cells]
    for study in STUDIES:
        words = ["-m", "divcore", *study.split(), "--repetitions"]
        yield [f"`{study}`", *(f"{_time(*words, str(n))} ({n} repetitions)" for n in (20, 200))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(["Command", "Small", "Large"], commands(Path(name)))
