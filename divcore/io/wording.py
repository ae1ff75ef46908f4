"""Users' names and cells, as they appear in messages and notes."""

from collections.abc import Collection
from itertools import islice

from divcore.errors import InputError


def quoted(text: object) -> str:
    """In curly quotes, on one line and cut to a readable length."""
    words = " ".join(str(text).split())
    return f"“{words if len(words) <= 60 else words[:59] + '…'}”"


def listed(names: Collection[object], most: int = 12) -> str:
    """The first few names, and a count of the rest."""
    shown = [quoted(name) for name in islice(names, most)]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]])) or "none"


def counted(count: int, noun: str) -> str:
    """“1 row”, “2 rows”."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def not_found(noun: str, name: object, place: str, names: Collection[str]) -> InputError:
    """The error for a wrong name, which lists the right ones."""
    return InputError(
        f"There is no {noun} {quoted(name)} in {quoted(place)}. Its {noun}s: {listed(names)}."
    )
