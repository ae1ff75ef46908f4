"""What a sample's numbers stand for, so that results can be told in the user's own terms."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "date", "time", "duration", "ordinal"]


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
