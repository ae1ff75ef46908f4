"""How each sample is spread over the levels of a column, and how far apart that puts them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats, Ints
from divcore.data.levels import COMMON_LEVELS
from divcore.multivariate.row_design import RowDesign

_SHUFFLES = 16


@dataclass(frozen=True, eq=False)
class LevelShares:
    """``shares`` has shape (samples, levels), and is NaN for a sample with no values.

    ``effect`` is the total variation distance, less what chance gives among the rare levels.
    ``least`` is that distance less what chance gives among all levels.
    """

    names: list[str]
    shares: Floats
    effect: float
    least: float

    def most_changed(self) -> tuple[str, float, float]:
        """The level that differs most, and its share in each sample."""
        most = int(np.abs(self.shares[0] - self.shares[1]).round(12).argmax())
        return self.names[most], self.shares[0, most], self.shares[1, most]


def level_shares(design: RowDesign) -> dict[int, LevelShares]:
    """For each categorical column that has values, by its index."""
    rows = design.rows
    columns = np.flatnonzero(rows.categorical & (rows.present > 0)).tolist()
    return {index: _of_column(design, index) for index in columns}


def level_table(design: RowDesign, levels: dict[int, LevelShares]) -> pd.DataFrame:
    """A row for each level of each column, the commonest first."""
    order = sorted(levels, key=design.rows.column_places.__getitem__)
    shares = np.hstack([np.empty((2, 0)), *(levels[index].shares for index in order)])
    table = {
        "column": [design.rows.columns[index] for index in order for _ in levels[index].names],
        "level": pd.array([name for index in order for name in levels[index].names], dtype="str"),
        "share_x": shares[0],
        "share_y": shares[1],
    }
    return pd.DataFrame(table)


def _of_column(design: RowDesign, index: int) -> LevelShares:
    rows = design.rows
    names, filled = rows.levels[rows.columns[index]], rows.ranks[index] > 0
    codes = rows.values[index, filled].astype(int)
    shares = _shares(codes, rows.in_x[filled], rows.shares[filled], len(names))
    common, rare = np.hsplit(shares, [COMMON_LEVELS])
    lumped = np.column_stack([common, rare.sum(axis=1)])
    plain = float(np.abs(lumped[0] - lumped[1]).sum() / 2)
    # A Gaussian error's mean size is 0.8 of its SD, and the distance is half the sum of the gaps.
    noise = design.noise * rows.size / len(codes)
    chance = 0.4 * float(np.sqrt(noise @ (lumped * np.abs(1 - lumped))).sum())
    beyond, scale = _among_rare(design, filled, codes) if rare.size else (0.0, 1.0)
    return LevelShares(names, shares, min(plain + beyond * scale, 1.0), plain + beyond - chance)


def _among_rare(design: RowDesign, filled: Bools, codes: Ints) -> tuple[float, float]:
    """What the rare levels add to the distance beyond chance, and a factor that corrects that.

    With a few rows each, they are far apart in any split. As in Cohen's kappa, the excess is
    scaled by the room that chance leaves, but at most doubled. A level seen once says nothing.
    """
    count = int(np.count_nonzero(np.bincount(codes) > 1))
    if count <= COMMON_LEVELS:
        return 0.0, 1.0
    codes, added, room = np.minimum(codes, count), [], []
    shuffled = design.shuffles.draw(_SHUFFLES, np.random.default_rng(0)).labels
    for in_x in (design.rows.in_x, *shuffled):
        shares = _shares(codes, in_x[filled], design.shares_in(in_x)[filled], count + 1)
        gaps = np.nan_to_num(shares[0] - shares[1])[COMMON_LEVELS:]
        added.append((np.abs(gaps).sum() - abs(gaps.sum())) / 2)
        room.append(np.nan_to_num(shares[:, COMMON_LEVELS:count]).sum() / 2)
    chance = float(np.mean(added[1:]))
    scale = room[0] / max(room[0] - chance, room[0] / 2, 1e-12)
    return max(added[0] - chance, 0.0), scale


def _shares(codes: Ints, in_x: Bools, weights: Floats, count: int) -> Floats:
    sums = np.bincount(codes + count * ~in_x, weights, 2 * count).reshape(2, count)
    totals = sums.sum(axis=1, keepdims=True)
    return np.asarray((sums / np.where(totals > 0, totals, np.nan)).round(14))
