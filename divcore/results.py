"""What all results share: they print as sentences, and show as tables in a notebook."""

import math
from abc import ABC, abstractmethod
from html import escape

import pandas as pd


class Result(ABC):
    """Subclasses are dataclasses with ``frozen=True, eq=False, repr=False``."""

    notes: tuple[str, ...]

    @abstractmethod
    def sentences(self) -> list[str]:
        """The finding in plain text, the answer first."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Tables for people to read, by title."""
        return {}

    def __repr__(self) -> str:
        tables = [
            f"{title}\n{table.to_string(index=False)}" for title, table in self.tables().items()
        ]
        notes = "\n".join(f"Note: {note}" for note in self.notes)
        return "\n\n".join(filter(None, ["\n".join(self.sentences()), *tables, notes]))

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(' '.join(self.sentences()))}</p>"]
        for title, table in self.tables().items():
            parts += [f"<h4>{escape(title)}</h4>", table.to_html(index=False)]
        return "\n".join(parts + [f"<p><small>{escape(note)}</small></p>" for note in self.notes])


def number(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, without an exponent where people expect none."""
    if pd.isna(value):
        return "undefined"
    if math.isinf(value):
        return "infinite"
    if 10**digits - 0.5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def probability(value: float, alpha: float = 0.05) -> str:
    """A p-value, with enough digits to show on which side of ``alpha`` it falls."""
    if value < 1e-300:
        return "< 1e-300"
    digits = (d for d in range(2, 9) if (float(f"{value:.{d}g}") <= alpha) == (value <= alpha))
    return number(value, next(digits, 9))


def percent(share: float) -> str:
    """A share as a percentage."""
    return f"{number(100 * share, 2 if share < 0.1 else 3)}%"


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
