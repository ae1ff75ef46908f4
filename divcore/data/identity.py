"""Which row of the user's data each value is, whatever is dropped or sorted on the way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from divcore.arrays import Bools, Ints

Role = Literal["group", "subject", "stratum", "count"]


@dataclass(frozen=True, eq=False)
class Identity:
    """Each row's line in its file, and an array for each of its ``roles`` that is known.

    Where the data have no lines, as in an array or in Parquet, the rows count from 1.
    """

    line: pd.Index
    roles: Mapping[Role, Any] = field(default_factory=dict)

    @classmethod
    def numbered(cls, count: int) -> "Identity":
        return cls(pd.RangeIndex(1, count + 1))

    def __getitem__(self, rows: Bools | Ints) -> "Identity":
        return Identity(self.line[rows], {role: cells[rows] for role, cells in self.roles.items()})


def identity_table(x: Identity, y: Identity) -> pd.DataFrame:
    """The rows of x over those of y: the sample ("x" or "y"), the line, and the known roles."""
    parts = [pd.DataFrame(part.roles, part.line).reset_index(names="line") for part in (x, y)]
    table = pd.concat(parts, ignore_index=True)
    sides = pd.Categorical(["x", "y"]).repeat([len(x.line), len(y.line)])
    table.insert(0, "sample", pd.Series(sides))
    return table
