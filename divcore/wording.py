"""Numbers, lists and users' names, as they appear in sentences."""

import math
from collections.abc import Collection
from itertools import islice

import pandas as pd

from divcore.errors import InputError


def number(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, without an exponent where people expect none."""
    if pd.isna(value):
        return "undefined"
    if math.isinf(value):
        return "infinite"
    if 10**digits - 0.5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:{',' if abs(value) >= 10_000 else ''}.{digits}g}"


def probability(value: float, alpha: float = 0.05) -> str:
    """A p-value, with enough digits to show on which side of ``alpha`` it falls."""
    if value < 1e-300:
        return "< 1e-300"
    digits = (d for d in range(2, 9) if (float(f"{value:.{d}g}") <= alpha) == (value <= alpha))
    return number(value, next(digits, 9))


def percent(share: float, more: int = 0) -> str:
    """A share as a percentage, which is 100% only if the share is 1."""
    digits = 2 if share < 0.1 else 3
    if 0.999 < share < 1:
        digits = min(1 - math.floor(math.log10(1 - share)), 12)
    return f"{number(100 * share, digits + more)}%"


def against(first: float, second: float) -> str:
    """Two shares, with enough digits to tell them apart."""
    more = next((more for more in range(8) if percent(first, more) != percent(second, more)), 0)
    return f"{percent(first, more)} against {percent(second, more)}"


def capitalised(text: str) -> str:
    """The text with its first letter in upper case, and the rest as it is."""
    return text[:1].upper() + text[1:]


def digits_for(value: float, spread: float, more: int) -> int:
    """Significant digits that show a value down to about ``more`` digits of a spread."""
    ratio = min(abs(value) / spread, 1e13) if spread else 1e7
    return max(3, more + round(math.log10(max(ratio, 1))))


def span(low: float, high: float) -> str:
    """An interval in words, with enough digits to show its width."""
    if low == high:
        return f"at {number(low, 10)}"
    digits = digits_for(max(abs(low), abs(high)), high - low, 2)
    return f"from {number(low, digits)} to {number(high, digits)}"


def listing(items: list[str]) -> str:
    """Items joined as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(text: object) -> str:
    """In curly quotes, on one line and cut to a readable length."""
    words = " ".join(str(text).split())
    return f"“{words if len(words) <= 60 else words[:59] + '…'}”"


def listed(names: Collection[object], most: int = 12) -> str:
    """The first few names, and a count of the rest."""
    shown = [quoted(name) for name in islice(names, most)]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return listing(shown) or "none"


def counted(count: int, noun: str) -> str:
    """“1 row”, “2 rows”."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def not_found(noun: str, name: object, place: str, names: Collection[str]) -> InputError:
    """The error for a wrong name, which lists the right ones."""
    return InputError(
        f"There is no {noun} {quoted(name)} in {quoted(place)}. Its {noun}s: {listed(names)}."
    )
