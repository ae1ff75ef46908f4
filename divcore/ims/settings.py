"""The options of a screening, checked once."""

from dataclasses import dataclass

from divcore.errors import InputError
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.options import check_between, check_count
from divcore.resampling.runner import MAX_RESAMPLES

Range = tuple[float, float]

MAX_DRAWS = 100_000
LEAST_DRAWS = 20


@dataclass(frozen=True)
class Settings:
    """The options of ``screen`` that decide its result."""

    n_components: int | None = None
    along: str = "drift"
    drift: Range | None = None
    retention: Range | None = None
    every: int = 1
    compensate_rip: bool = False
    n: int = 500
    n_resamples: int = 999
    alpha: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        if self.n_components is not None:
            check_count(self.n_components, "n_components", MAX_COMPONENTS)
        check_count(self.every, "every", 1_000_000)
        check_count(self.n, "n", MAX_DRAWS, least=LEAST_DRAWS)
        check_count(self.n_resamples, "n_resamples", MAX_RESAMPLES)
        check_between(self.alpha, "alpha", 0, 1)
        for name in ("drift", "retention"):
            if (limits := getattr(self, name)) is not None:
                object.__setattr__(self, name, _two_numbers(limits, name))


def _two_numbers(limits: Range, option: str) -> Range:
    try:
        low, high = map(float, limits)
    except (TypeError, ValueError):
        raise InputError(f"{option} must be two numbers, low and high, not {limits!r}.") from None
    return low, high
