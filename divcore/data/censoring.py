"""Values known only to lie beyond a limit of detection, such as <0.5 or >64.

A frame holds each as a number just beyond its limit, and lists the limits in its ``attrs``, which
pandas hands on to columns and subsets. Once both samples are known, all that lies below the
highest lower limit becomes one tie, since <1 cannot be ranked against <0.5 or 0.7. Rank tests
stay valid, because the rule ignores which sample a value is in. A word such as <LOD states no
limit, so it is placed beyond all the other values.
"""

import math
from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.errors import InputError
from divcore.wording import counted

SIDES = {"below": -1, "above": 1}
Limits = tuple[float | None, float | None]

# Too small to show, and too large to come from a rounding error.
_OFFSET = 2.0**-40


class Unstated(float):
    """The limit of a word such as <LOD. The outermost of the other values stands in for it."""


def just_beyond(limit: Any, sign: Any) -> Any:
    """What a frame holds for a value below (``sign`` -1) or above (1) a limit."""
    return limit + sign * (np.abs(limit) * _OFFSET + 1e-300)


def place_beyond(values: Floats, sides: Ints, others: Floats, attrs: dict[Any, Any]) -> Floats:
    """Move each value just beyond itself on its side, and list these limits in ``attrs``.

    A side is -1 for <, 1 for >, and twice that for ≤ and ≥. Where no limit is stated the value is
    NaN, and goes beyond the rest or, if there are none, beyond the ``others``.
    """
    placed, known = values.copy(), values if np.isfinite(values).any() else others
    for side, sign in SIDES.items():
        rows = (np.sign(sides) == sign) & ~np.isinf(values)
        limits = np.where(sides == 2 * sign, np.nextafter(values, -sign * np.inf), values)[rows]
        # A set keeps the first of equals, so a stated limit is never taken for an unstated one.
        found = {*limits[~np.isnan(limits)].tolist(), *attrs.get(side, ())}
        if np.isnan(limits).any():
            limits[np.isnan(limits)] = outermost = _outermost(known, sign)
            found.add(outermost)
        placed[rows], attrs[side] = just_beyond(limits, sign), sorted(found)
    return placed


def beyond_both(pooled: Floats, *limits: Limits) -> tuple[Floats, list[Limits]]:
    """Move what each sample holds for an unstated limit beyond the other sample's values too."""
    moved = [list(own) for own in limits]
    for place, sign in enumerate(SIDES.values()):
        if unstated := [own for own in moved if isinstance(own[place], Unstated)]:
            rows = np.isin(pooled, [just_beyond(own[place], sign) for own in unstated])
            limit = _outermost(pooled[~rows], sign)
            pooled = np.where(rows, just_beyond(limit, sign), pooled)
            for own in unstated:
                own[place] = limit
    return pooled, [(below, above) for below, above in moved]


def _outermost(values: Floats, sign: int) -> Unstated:
    finite = values[np.isfinite(values)]
    return Unstated(sign * np.max(sign * finite) if len(finite) else 0)


def stated(limit: float, side: str) -> float:
    """The number that was written. ≤2 is held as below the next float after 2, and gives 2."""
    neighbour = math.nextafter(limit, SIDES[side] * math.inf)
    is_round = [float(f"{number:.14g}") == number for number in (limit, neighbour)]
    return neighbour if is_round[1] and not (is_round[0] and neighbour) else limit


def measured_only(values: Floats, attrs: Mapping[Any, Any]) -> Floats:
    """The values of a frame's column, with NaN for those beyond a limit."""
    held = [just_beyond(limit, SIDES[side]) for side in SIDES for limit in attrs.get(side, ())]
    return np.where(np.isin(values, held), np.nan, values) if held else values


def limits_in(values: Floats, attrs: Mapping[Any, Any]) -> Limits:
    """The innermost of a frame's limits that some of these values are beyond."""
    found: dict[str, list[float]] = {}
    for side in SIDES.keys() & attrs.keys():
        used = np.isin(just_beyond(np.asarray(attrs[side], float), SIDES[side]), values)
        found[side] = list(compress(attrs[side], used))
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
        stand_in = limit + sign * (min(step, limit / 2) if stated(limit, side) > 0 else step)
        if (pooled[beyond] != stand_in).any():
            tied[beyond] = stand_in
            notes.append(_note(pooled, beyond, counts, side, limit))
    return tied, notes


def _note(pooled: Floats, beyond: Bools, counts: Ints | None, side: str, limit: float) -> str:
    repeats = np.ones(beyond.sum(), dtype=int) if counts is None else counts[beyond]
    where = f"{side} the limit of {stated(limit, side):g}"
    if isinstance(limit, Unstated):
        where = f"with no stated limit {side} all the others"
    elif stated(limit, side) != limit:
        where = f"at or {where}"
    note = f"Kept {counted(int(repeats.sum()), 'value')} {where} as one tie."
    if others := int(repeats[pooled[beyond] != just_beyond(limit, SIDES[side])].sum()):
        note += (
            f" That includes {others:,} that were measured or had another limit, since they "
            "cannot be ranked against the rest."
        )
    return note
