"""A margin of practical difference, and on which side of it two samples are shown to be."""

from datetime import timedelta
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from divcore.data.units import Units
from divcore.errors import InputError
from divcore.options import check_between
from divcore.univariate.differences import CENTRAL, Ordered

MarginLike = float | str | timedelta | np.timedelta64
Outcome = Literal["different", "equivalent", "undecided"]


def as_margin(margin: MarginLike, units: Units) -> float:
    """A size above 0 in the data's units. A length of time must name its unit, as in "3 days"."""
    size = _number(margin)
    if units.temporal:
        # pandas would take a bare number for nanoseconds.
        size = _seconds(margin) if size is None else None
        if size is None:
            raise InputError(
                "The data are dates or times, so the margin needs a unit of time from ms to days, "
                f"as in “3 days” or “90 s”, not {margin!r}."
            )
    if size is None:
        raise InputError(f"The margin must be a number, such as 0.5, not {margin!r}.")
    return check_between(size, "The margin", 0, np.inf)


def judge(ordered: Ordered, margin: float, alpha: float, *, with_mean: bool) -> Outcome:
    """Whether the differences from q10 to q90 are all within the margin, or one is beyond it.

    Each claim is wrong at most alpha of the time. Equivalence needs every interval, so it needs
    no adjustment; a difference needs only one, so Bonferroni's applies. Quantiles can stand still
    while the share at a point mass changes, so such data are judged ``with_mean`` too.
    """

    def limits(level: float) -> np.ndarray:
        rows = ordered.quantiles(np.array(list(CENTRAL.values())), -ndtri(level / 2))
        return (np.vstack([rows, ordered.mean(level)]) if with_mean else rows)[:, 3:]

    if (np.abs(limits(alpha)) <= margin).all():
        return "equivalent"
    # A true difference lies at one end of the margin at most, so only one tail can err.
    low, high = limits(2 * alpha / (len(CENTRAL) + with_mean)).T
    return "different" if ((low > margin) | (high < -margin)).any() else "undecided"


def _number(margin: object) -> float | None:
    if isinstance(margin, bool | timedelta | np.timedelta64):
        return None
    try:
        return float(margin)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def _seconds(margin: MarginLike) -> float | None:
    try:
        return pd.Timedelta(margin) / pd.Timedelta(seconds=1)
    except (TypeError, ValueError):
        return None
