"""``load_table`` beside ``pandas.read_csv``, on CSV files as programs write them.

Usage: python -m benchmarks.reading [MEGABYTES]    Exits with 1 if a ratio is above the target.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import duration, print_table, seconds
from divcore.io import load_table

BLOCK_ROWS = 100_000
TARGET = 1.5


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


def files() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any], dict[str, Any]]]:
    """Each file's name, its rows, and the options that pandas needs to write and to read it."""
    european = {"sep": ";", "decimal": ","}
    for name, block in blocks().items():
        yield name, block, {}, {}
        gaps = np.random.default_rng(1).random(block.shape) < 0.05
        with_gaps = block.mask(gaps & (block.dtypes == "float64").to_numpy())
        yield f"{name}, with NA", with_gaps, {"na_rep": "NA"}, {}
        yield f"{name}, decimal commas", block, european, european


def write(block: pd.DataFrame, path: Path, megabytes: float, **style: Any) -> None:
    header, rows = block.to_csv(index=False, **style).encode().split(b"\n", 1)
    path.write_bytes(header + b"\n" + rows * max(1, round(megabytes * 1e6 / len(rows))))


def main(megabytes: float) -> int:
    rows, ratios = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, block, style, options in files():
            write(block, path, megabytes, **style)
            readers = (load_table, partial(pd.read_csv, **options))
            ours, theirs = (seconds(partial(read, path), budget=5) for read in readers)
            ratios.append(ours / theirs)
            rows.append([name, duration(ours), duration(theirs), f"{ratios[-1]:.2f}"])
    print_table([f"File of {megabytes:g} MB", "`load_table`", "`pandas.read_csv`", "Ratio"], rows)
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 100))
