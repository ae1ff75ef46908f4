"""Even out the subjects' numbers of values, where these differ from one sample to another.

A shuffle takes units to be alike if nothing differs. But a unit of 2 values is noisier and more
skewed than one of 40, and a test would report that as a difference between the samples. Random
subsets of equal size are alike again, whatever the statistic.
"""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from divcore.arrays import Bools, Ints
from divcore.data.blocks import Blocks
from divcore.wording import counted

# How often sizes that have nothing to do with the samples are evened out all the same. Three
# subjects against five, or six pairs, can still reach it.
_LEVEL = 0.025


def sizes_differ(blocks: Blocks) -> bool:
    """Whether some sample's units are larger or smaller than shuffles of the labels explain."""
    if len(blocks.label) == len(blocks.unit):
        return False
    logs, units = blocks.centred(np.log(blocks.unit_sizes)), blocks.block_sizes[blocks.block]
    samples = int(blocks.label.max()) + 1
    limit = -ndtri(_LEVEL / 2 / (samples - 1))
    for own in blocks.label == np.arange(samples)[:, None]:
        chance = np.bincount(blocks.block, own)[blocks.block] / units
        variance = logs**2 @ (chance * (1 - chance) * units / (units - 1))
        if abs(logs @ own) > limit * np.sqrt(variance) + 1e-9:
            return True
    return False


def thinned(blocks: Blocks, content: Ints) -> tuple[Bools, Blocks]:
    """The rows to keep and their blocks. Every unit keeps at least one.

    ``content`` numbers the rows by what they hold, so that their order does not matter.
    """
    ordered = blocks.canonical(content)
    unit = ordered.unit
    rows = np.lexsort((content, unit))
    # A fixed seed would pick the same order statistics in every study of these sizes.
    rng = np.random.default_rng(zlib.crc32(content[rows].astype("<i8").tobytes()))
    rows = rows[np.lexsort((rng.random(len(rows)), unit[rows]))]
    sizes = ordered.unit_sizes
    place = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)
    kept = np.zeros(len(rows), dtype=bool)
    kept[rows] = place < np.repeat(_common_sizes(ordered), sizes)
    return kept, replace(blocks.of_rows(np.flatnonzero(kept)), whole=blocks.study)


def thinning_note(left_out: int, noun: str, what: str) -> str:
    """Why ``what`` leaves out so many values or rows."""
    return (
        f"Subjects have more {noun}s in one sample than in another, which a test would mistake for "
        f"a difference. To even that out, {what} leave out {counted(left_out, noun)}, picked at "
        "random within subjects."
    )


def _common_sizes(blocks: Blocks) -> Ints:
    """For each unit, the least size that any sample of its block has at the unit's quantile."""
    count = int(blocks.label.max()) + 1
    cell, sizes = blocks.block * count + blocks.label, blocks.unit_sizes
    members = np.bincount(cell, minlength=len(blocks.block_sizes) * count)
    starts, rising = members.cumsum() - members, sizes[np.lexsort((sizes, cell))]
    level = (pd.Series(sizes).groupby(cell).rank(method="first").to_numpy() - 0.5) / members[cell]
    common = sizes.copy()
    for label in range(count):
        other = blocks.block * count + label
        present = members[other] > 0
        places = (starts[other] + level * members[other]).astype(int)[present]
        common[present] = np.minimum(common[present], rising[places])
    return common
