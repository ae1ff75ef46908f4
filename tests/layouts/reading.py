"""Made-up studies as files, and what is proposed for them."""

import numpy as np
import pandas as pd

from divcore import io
from divcore.layouts.choices import Choices
from divcore.layouts.columns import propose_columns, propose_in_files
from divcore.layouts.design import propose_design
from divcore.layouts.levels import level_order
from divcore.report.selection import samples_call


def table(content, name="study.csv"):
    text = content if isinstance(content, str) else pd.DataFrame(content).to_csv(index=False)
    return io.load_table(text.encode(), name=name)


def propose(*contents, **choices):
    """The selection and the design for one file or two, and the samples that they give."""
    tables = [table(content, f"{name}.csv") for content, name in zip(contents, "ab", strict=False)]
    choices = Choices(**choices)
    if tables[1:]:
        selection = propose_in_files(tables, (None, None), choices)
    else:
        selection = propose_columns(tables[0], choices=choices)
    design = propose_design(tables, selection, choices)
    samples = samples_call(tables, selection, design, level_order(tables, selection)).run()
    return selection, design, samples


def design(*contents, **choices):
    return propose(*contents, **choices)[1]


def matched(n, correlation, seed=0, samples=2):
    """Rows of values with this correlation, rounded as in a file."""
    rng = np.random.default_rng(seed)
    own, noise = rng.normal(size=n), rng.normal(size=(samples, n))
    return (50 + 10 * (correlation**0.5 * own + (1 - correlation) ** 0.5 * noise)).round(2)


def long(values, **labels):
    """A column of values and one of groups. Each label is listed for the first group only."""
    columns = {name: np.tile(cells, len(values)) for name, cells in labels.items()}
    arms = np.repeat(list("abcdef")[: len(values)], len(values[0]))
    return pd.DataFrame(columns | {"arm": arms, "mm": np.ravel(values)})


def clusters(count=12, size=10, seed=0):
    """Whole clusters in two arms, with an intraclass correlation of a half."""
    rng = np.random.default_rng(seed)
    unit = np.repeat(np.arange(count), size)
    values = (50 + 5 * rng.normal(size=count)[unit] + 5 * rng.normal(size=len(unit))).round(2)
    return pd.DataFrame(
        {"unit": unit + 1, "arm": np.where(unit < count / 2, "a", "b"), "mm": values}
    )
