"""Two samples sorted as one, without losing which sample each value came from."""

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.density.runs import Runs, blocks
from divcore.resampling.counted import Tally
from divcore.resampling.splits import Splits

# Below this size, ordering the values costs less than the calls that tag them.
_LEAST_TAGGED = 4096
_MAGNITUDE = np.int64(2**63 - 1)


def merge(x: Floats, y: Floats) -> tuple[Runs, Splits]:
    """The sorted values and the observed split, which has x before y among tied values."""
    tagged = _sorted_with_tags(x, y) if len(x) + len(y) >= _LEAST_TAGGED else None
    values, in_x = tagged or _sorted_by_order(x, y)
    return Runs.of(values), Splits.from_labels(in_x[None])


def merge_counted(x: Floats, y: Floats, counts: tuple[Ints, Ints]) -> tuple[Runs, Splits]:
    """The same for values that each stand so many times, at least once."""
    both = np.concatenate([x, y])
    order = np.argsort(both, kind="stable")
    ordered, totals = both[order], np.concatenate(counts)[order]
    return Runs.of(ordered, totals), Tally(totals, order < len(x))


def _sorted_by_order(x: Floats, y: Floats) -> tuple[Floats, Bools]:
    both = np.concatenate([x, y])
    both[: len(x)].sort()
    both[len(x) :].sort()
    order = np.argsort(both, kind="stable")
    return both.take(order), order < len(x)


def _sorted_with_tags(x: Floats, y: Floats) -> tuple[Floats, Bools] | None:
    """Sort integers that hold a value and, in their last bit, its sample.

    Sorting is several times quicker than ordering. A float between -2 and 2 has a bit to spare,
    and a power of two brings the values there. That is exact unless it underflows, as it can if
    they span 300 decades, and then the result is None.
    """
    largest = max(max(part.max(initial=1), -part.min(initial=0)) for part in (x, y))
    factor = 2.0 ** int(np.frexp(largest)[1])
    keys = np.empty(len(x) + len(y), dtype=np.int64)
    try:
        with np.errstate(under="raise"):
            _tag(x, 1 / factor, 0, keys[: len(x)])
            _tag(y, 1 / factor, 1, keys[len(x) :])
    except FloatingPointError:
        return None
    keys.sort()
    values, in_y = keys.view(float), np.empty(len(keys), dtype=bool)
    for part in blocks(len(keys)):
        np.bitwise_and(keys[part].astype(np.uint8), 1, out=in_y[part].view(np.uint8))
        keys[part] >>= 1
        _reflect_negatives(keys[part])
        values[part] *= factor
    return values, ~in_y


def _tag(values: Floats, scale: float, tag: int, keys: Ints) -> None:
    for part in blocks(len(values)):
        block = keys[part]
        scaled = np.multiply(values[part], scale, out=block.view(float), dtype=float)
        scaled += 0.0  # This turns -0 into 0, with which it is tied.
        _reflect_negatives(block)
        block <<= 1
        block |= tag


def _reflect_negatives(bits: Ints) -> None:
    """Turn the bits of floats into integers in the same order, or back, in place."""
    flipped = bits >> 63
    flipped &= _MAGNITUDE
    bits ^= flipped
