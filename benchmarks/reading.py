"""Time ``load_table`` beside ``pandas.read_csv`` on clean CSV files.

Run ``python -m benchmarks.reading [--megabytes 100] [--repeats 3]``. The exit code is 1 if
``load_table`` takes more than 1.5 times as long as pandas on any file.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from divcore.io import load_table

TARGET = 1.5
BLOCK_ROWS = 100_000


def blocks() -> dict[str, pd.DataFrame]:
    """The rows that each file repeats until it is large enough."""
    rng = np.random.default_rng(0)
    groups = rng.choice(["control", "treated"], BLOCK_ROWS)
    values = rng.normal(10, 3, (BLOCK_ROWS, 5))
    return {
        "long, 17 digits": pd.DataFrame({"group": groups, "value": values[:, 0]}),
        "long, 3 decimals": pd.DataFrame({"group": groups, "value": values[:, 0].round(3)}),
        "numeric, 17 digits": pd.DataFrame(values, columns=list("abcde")),
        "numeric, 3 decimals": pd.DataFrame(values.round(3), columns=list("abcde")),
    }


def write(block: pd.DataFrame, path: Path, megabytes: float) -> None:
    header, rows = block.to_csv(index=False).encode().split(b"\n", 1)
    path.write_bytes(header + b"\n" + rows * max(1, round(megabytes * 1e6 / len(rows))))


def seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    ratios = []
    print(f"{'file':<22}{'MB':>5}{'load_table':>12}{'read_csv':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, block in blocks().items():
            write(block, path, options.megabytes)
            # In turns, so that a busy moment of the machine slows both alike.
            runs = [
                (seconds(load_table, path), seconds(pd.read_csv, path))
                for _ in range(options.repeats)
            ]
            ours, theirs = np.min(runs, axis=0)
            ratios.append(ours / theirs)
            size = path.stat().st_size / 1e6
            print(f"{name:<22}{size:>5.0f}{ours:>11.2f}s{theirs:>9.2f}s{ratios[-1]:>7.2f}")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
