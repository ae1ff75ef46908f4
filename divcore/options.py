"""Checks on the options that the public functions share."""

import re
import secrets
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

from divcore.errors import InputError

T = TypeVar("T")
Seed = int | np.random.Generator | np.random.SeedSequence | None
# Called with (done, total).
Progress = Callable[[int, int], object]


def choose(registry: Mapping[str, T], name: object, option: str) -> T:
    """Look a name up in a registry."""
    if not isinstance(name, str) or name not in registry:
        raise InputError(f"Unknown {option} {name!r}. Choose from: {', '.join(registry)}.")
    return registry[name]


def check_count(value: object, option: str, most: int, *, least: int = 1) -> int:
    """A whole number from ``least`` to ``most``."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{option} must be a whole number from {least} to {most:,}, not {value!r}."
        )
    return int(value)


def check_between(value: object, option: str, low: float, high: float) -> float:
    """A number strictly between ``low`` and ``high``."""
    if not isinstance(value, Real) or not low < float(value) < high:
        raise InputError(f"{option} must be above {low:g} and below {high:g}, not {value!r}.")
    return float(value)


def generator(rng: Seed) -> np.random.Generator:
    """NumPy's generator for a seed."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"The seed must be a whole number from 0 up, or a NumPy Generator, not {rng!r}."
        ) from None


def seeded(rng: Seed) -> tuple[np.random.Generator, int | None]:
    """A generator and the seed that repeats it, if any. Without ``rng``, a seed is drawn."""
    rng = secrets.randbits(32) if rng is None else rng
    return generator(rng), int(rng) if isinstance(rng, int | np.integer) else None


def line_numbers(text: str) -> tuple[int, ...]:
    """The lines that a text such as “5, 12-14” names."""
    lines: list[int] = []
    for part in re.sub(r" *[-–] *", "-", text).replace(",", " ").split():
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not 0 < len(span) <= 10_000:
            raise InputError(f"“{part[:30]}” is not a line, or a range of up to 10,000 like 12-14.")
        lines += span
    return tuple(lines)
