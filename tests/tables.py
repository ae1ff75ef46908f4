"""Tables that several test modules use."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

COLON = Path(__file__).parents[2] / "shared" / "data" / "colon.csv"
needs_colon = pytest.mark.skipif(not COLON.exists(), reason="../shared/data/colon.csv is absent")


def survey(seed, n=80, changed=False):
    """Every kind of column. If ``changed``, income is higher and the region more often north."""
    rng = np.random.default_rng(seed)
    regions = [0.75, 0.15, 0.1] if changed else [0.3, 0.3, 0.4]
    return pd.DataFrame(
        {
            "income": rng.lognormal(10 + changed, 0.7, n),
            "height": np.where(rng.random(n) < 0.2, np.nan, rng.normal(170, 9, n)),
            "children": rng.poisson(1.3, n),
            "region": rng.choice(["north", "south", "east"], n, p=regions),
            "smoker": rng.random(n) < 0.3,
        }
    )


def survey_file(folder, names=("before", "after")):
    """Both surveys in one CSV file, with a column of IDs and one of groups."""
    both = pd.concat(
        [survey(0).assign(wave=names[0]), survey(1, changed=True).assign(wave=names[1])]
    )
    path = folder / "survey.csv"
    both.assign(id=range(len(both))).to_csv(path, index=False)
    return path


FORMATS = ("csv", "xlsx", "parquet")


def saved(frame, path):
    """Write a frame in the format that the path's ending names, and give the path."""
    write = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    write[path.suffix](path, index=False)
    return path
