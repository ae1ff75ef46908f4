"""What a sample's numbers stand for, so that results can be told in the user's own terms."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from divcore.arrays import Bools, Floats
from divcore.data.censoring import stated
from divcore.wording import digits_for, number

Kind = Literal["number", "date", "time", "duration", "ordinal"]
DAY = 86_400
# Units of time in seconds. Each serves from twice its length up.
_SPANS = {"years": 365.25 * DAY, "days": DAY, "h": 3600, "min": 60, "s": 1, "ms": 1e-3, "µs": 1e-6}
_DIRECTIONS = {"date": ("later", "earlier"), "time": ("later", "earlier")}
_DIRECTIONS["duration"] = ("longer", "shorter")
_SIGNS = {"<": "below", "≤": "at or below", ">": "above", "≥": "at or above"}
# As many digits as survive a round trip through logarithms.
_OWN_DIGITS = 13


def time_unit(seconds: float) -> tuple[str, float]:
    """The unit that suits a length of time, and its own length in seconds."""
    fitting = (unit for unit, length in _SPANS.items() if abs(seconds) >= 2 * length)
    unit = next(fitting, "µs" if seconds else "s")
    return unit, _SPANS[unit]


def singular(unit: str) -> str:
    return unit.removesuffix("s") if unit in ("years", "days", "levels") else unit


def _with_unit(count: str, unit: str) -> str:
    return f"{count} {singular(unit) if count in ('1', '-1') else unit}"


@dataclass(frozen=True)
class Units:
    """Both samples of a comparison have the same units.

    Attributes
    ----------
    kind
        A "date" is in seconds since 1970, a "time" in seconds since midnight, and a "duration" in
        seconds. An "ordinal" value is an index into ``levels``.
    origin
        What was taken off whole numbers too large for a float to keep apart.
    below, above
        Limits of detection. Values under ``below``, or over ``above``, are only known to be
        beyond it. They are all tied at one stand-in there, whose size means nothing.
    logged
        Whether the values are logarithms to base 10 of the user's. The limits never are.
    """

    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    origin: int = 0
    below: float | None = None
    above: float | None = None
    logged: bool = False

    @property
    def temporal(self) -> bool:
        return self.kind in _DIRECTIONS

    @property
    def limited(self) -> bool:
        """Whether there is a limit of detection."""
        return self.below is not None or self.above is not None

    @property
    def have_means(self) -> bool:
        """Whether every value has a size, and not only a rank."""
        return self.kind != "ordinal" and not self.limited

    @property
    def plain(self) -> bool:
        """Whether a value, once it is ``unlogged``, reads as the number that it is."""
        return self.kind == "number" and not (self.origin or self.limited)

    def unlogged(self, values: Floats) -> Floats:
        """A sample's values as the user gave them, without the last digits' rounding error."""
        if not self.logged:
            return values
        unit = 10.0 ** (12 - np.floor(np.clip(values, -290, None)))
        return np.asarray(np.round(10.0**values * unit) / unit)

    def censored(self, values: Floats) -> tuple[Bools, Bools]:
        """Which values are only known to be under the lower limit, and which over the upper."""
        below = -np.inf if self.below is None else self.below
        return values < below, values > (np.inf if self.above is None else self.above)

    def known(self, values: Floats) -> Floats:
        """The values, with NaN for those beyond a limit."""
        return np.where(np.logical_or(*self.censored(values)), np.nan, values)

    def direction(self, difference: float) -> str:
        """The word for a positive or a negative difference."""
        return _DIRECTIONS.get(self.kind, ("higher", "lower"))[bool(difference < 0)]

    def text(self, value: float, spread: float = 0.0, digits: int = 2) -> str:
        """A value, exact to about so many digits of a ``spread``. Without one, to all its own."""
        if not math.isfinite(value):
            return number(value)
        if self.below is not None and value < self.below:
            return self._beyond(self.below, "below", "<≤")
        if self.above is not None and value > self.above:
            return self._beyond(self.above, "above", ">≥")
        if self.kind == "ordinal":
            return self.levels[min(max(round(value), 0), len(self.levels) - 1)]
        if self.kind in ("date", "time"):
            return self._moment(value, spread)
        if self.origin:
            return f"{self.origin + round(value):,}"
        if not spread:
            return self.exact(value)
        return self.amount(value, digits_for(value, spread, digits))

    def span(self, low: float, high: float) -> str:
        """An interval in words, with enough digits to show its width."""
        first, last = (self.text(end, high - low) for end in (low, high))
        if low < high:
            return f"from {first} to {last}"
        if self.limited and first[0] in _SIGNS:
            return f"{_SIGNS[first[0]]} {first[1:]}"
        return f"at {first}"

    def amount(self, size: float, digits: int = 3, like: float | None = None) -> str:
        """A difference between values, or a duration, in the unit that suits it or ``like``."""
        if not math.isfinite(size):
            return number(size)
        if self.kind == "ordinal":
            return _with_unit(number(size, digits), "levels")
        if not self.temporal:
            return number(size, digits)
        unit, seconds = time_unit(size if like is None else like)
        return _with_unit(number(size / seconds, digits), unit)

    def amounts(self, difference: float, low: float, high: float) -> list[str]:
        """A difference and its limits in one unit, with enough digits to tell the limits apart."""
        sizes = difference, low, high
        largest = max((abs(size) for size in sizes if math.isfinite(size)), default=0)
        tied = math.isclose(low, high, rel_tol=1e-9)
        digits = 3 if tied or not largest else digits_for(largest, high - low, 2)
        return [self.amount(size, digits, largest) for size in sizes]

    def exact(self, size: float) -> str:
        """An amount to all its own digits. Time takes the largest unit that it is a multiple of."""
        if self.temporal:
            for unit, seconds in _SPANS.items():
                count = round(size / seconds)
                if count and math.isclose(count * seconds, size, rel_tol=1e-12) and seconds >= 1:
                    return _with_unit(f"{count:,}", unit)
        return self.amount(size, _OWN_DIGITS, min(abs(size), 2))

    def _beyond(self, limit: float, side: str, signs: str) -> str:
        written = stated(limit, side)
        return f"{signs[written != limit]}{self.exact(written)}"

    def _moment(self, seconds: float, spread: float) -> str:
        """A date or a time of day, down to the day, the minute, the second or the millisecond."""
        if self.kind == "date" and (spread >= 10 * DAY or seconds % DAY == 0):
            return str(np.datetime64(math.floor(seconds / DAY), "D"))
        text = str(np.datetime64(round(1000 * seconds), "ms")).replace("T", " ")
        if spread >= 600 or seconds % 60 == 0:
            text = text[:-7]
        elif spread >= 10 or seconds % 1 == 0:
            text = text[:-4]
        return text if self.kind == "date" else text.partition(" ")[2]
