"""Values known only to lie beyond a limit of detection, such as <0.5 or >64.

A frame holds each as a number just beyond its limit, and lists the limits in its ``attrs``, which
pandas hands on to columns and subsets. Once both samples are known, all that lies below the
highest lower limit becomes one tie, since <1 cannot be ranked against <0.5 or 0.7. Rank tests
stay valid, because the rule ignores which sample a value is in.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.errors import InputError
from divcore.wording import counted

SIDES = {"below": -1, "above": 1}
Limits = tuple[float | None, float | None]

# Too small to show, and too large to come from a rounding error.
_OFFSET = 2.0**-40


def just_beyond(limit: Any, sign: Any) -> Any:
    """What a frame holds for a value below (``sign`` -1) or above (1) a limit."""
    return limit + sign * (np.abs(limit) * _OFFSET + 1e-300)


def limits_in(values: Floats, attrs: Mapping[Any, Any]) -> Limits:
    """The innermost of a frame's limits that some of these values are beyond."""
    found: dict[str, list[float]] = {}
    for side in SIDES.keys() & attrs.keys():
        limits = np.asarray(attrs[side], float)
        found[side] = limits[np.isin(just_beyond(limits, SIDES[side]), values)].tolist()
    return max(found.get("below", []), default=None), min(found.get("above", []), default=None)


def shared_limits(first: Limits, second: Limits) -> Limits:
    """The limits that hold for two samples together."""
    below, above = ({*limits} - {None} for limits in zip(first, second, strict=True))
    return max(below, default=None), min(above, default=None)  # type: ignore[type-var]


def tie_beyond(
    pooled: Floats, limits: Limits, counts: Ints | None = None
) -> tuple[Floats, list[str]]:
    """Give the values beyond each limit one stand-in, and say so unless they had it already."""
    low = -np.inf if limits[0] is None else limits[0]
    high = np.inf if limits[1] is None else limits[1]
    if just_beyond(low, -1) > just_beyond(high, 1):
        raise InputError(
            f"Some values are only known to be below {low:g}, and others to be above {high:g}, so "
            "they cannot be put in order. Leave out the rows with one of these limits."
        )
    inside = pooled[(pooled >= low) & (pooled <= high)]
    # The stand-in is close enough to share a chart, and stays positive for logarithms.
    step = (float(np.ptp(inside)) / 10 if len(inside) else 0) or 1.0
    tied, notes = pooled.copy(), []
    for (side, sign), limit in zip(SIDES.items(), (low, high), strict=True):
        beyond = sign * pooled > sign * limit
        stand_in = limit + sign * (min(step, limit / 2) if limit > 0 else step)
        if (pooled[beyond] != stand_in).any():
            tied[beyond] = stand_in
            notes.append(_note(pooled, beyond, counts, side, limit))
    return tied, notes


def _note(pooled: Floats, beyond: Bools, counts: Ints | None, side: str, limit: float) -> str:
    repeats = np.ones(beyond.sum(), dtype=int) if counts is None else counts[beyond]
    note = f"Kept {counted(int(repeats.sum()), 'value')} {side} the limit of {limit:g} as one tie."
    if others := int(repeats[pooled[beyond] != just_beyond(limit, SIDES[side])].sum()):
        note += (
            f" That includes {others:,} that were measured or had another limit, since they "
            "cannot be ranked against the rest."
        )
    return note
