"""The f-divergences, D(P, Q) = integral of q f(p / q), and what is known about each f."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any

import cloudpickle
import numpy as np

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.options import choose

# Densities are kept within this factor of 1, so f only ever sees ratios inside its square.
TINY = 1e-12


@dataclass(frozen=True)
class Divergence:
    """An f-divergence, given by a convex function f with f(1) = 0 (Ali and Silvey, 1966).

    Parameters
    ----------
    f
        Takes an array of density ratios r = p / q, all above 0, and returns an array.
    name, label, title
        A key for programs, its name in sentences, and that in menus if it is shorter.
    formula, description
        f in LaTeX, and what the divergence is good for.

    Examples
    --------
    >>> triangular = Divergence(lambda r: (r - 1) ** 2 / (r + 1), name="triangular")
    >>> round(triangular.maximum, 6)
    2.0
    """

    f: Callable[[Floats], Floats]
    name: str = "custom"
    _: KW_ONLY
    label: str = ""
    title: str = ""
    formula: str = ""
    description: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or f"{self.name} divergence")
        _check_convex(self.f)

    def __call__(self, ratio: Floats) -> Floats:
        """f less its tangent at 1: the same divergence from terms that are never negative."""
        values = self.f(ratio)
        return values - self._slope * (ratio - 1) if self._slope else values

    def __reduce__(self) -> tuple[Any, ...]:
        """A registered divergence pickles by name. Another's f may be a lambda."""
        if self._registered:
            return as_divergence, (self.name,)
        texts = {key: getattr(self, key) for key in ("label", "title", "formula", "description")}
        return partial(_unpickled, **texts), (cloudpickle.dumps(self.f), self.name)

    def checked(self, ratio: Floats) -> Floats:
        """Its values for an estimate. Only a registered f is trusted in single precision."""
        if self._registered:
            return self(ratio)
        with np.errstate(all="ignore"):
            values = np.array(self(ratio.astype(float)), dtype=float)
        if not np.isfinite(values).all():
            raise InputError(
                f"f is not finite at the ratio {ratio[~np.isfinite(values)][0]:.3g}, which these "
                "data reach. Write it so that no step overflows, for instance as a power of "
                "(r - 1) / (r + 1)."
            )
        return values

    @property
    def _registered(self) -> bool:
        return DIVERGENCES.get(self.name) is self

    @cached_property
    def maximum(self) -> float:
        """The divergence of distributions that do not overlap: f(0) + f(r)/r at infinity."""
        return np.inf if any(self.unbounded) else round(float(self._extremes[:, 1].sum()), 9)

    @cached_property
    def unbounded(self) -> tuple[bool, bool]:
        """Whether it is infinite if P has mass where Q has none, and if Q has where P has none."""
        far, further = self._extremes.T
        first, second = ~(np.isfinite(further) & (further <= 1.01 * far + 1e-3))
        return bool(first), bool(second)

    @cached_property
    def grows_fast(self) -> bool:
        """Whether an extreme ratio counts as a power of it, as in Pearson's, not as its log."""
        far, further = self._extremes.sum(axis=0)
        return not further < 10 * far

    @cached_property
    def curvature(self) -> float | None:
        """The second derivative of f at 1, or None if it is 0 or does not exist."""
        steps = np.array([1e-3, 1e-4])
        coarse, fine = (self(1 - steps) + self(1 + steps)) / steps**2
        return round(float(fine), 6) if fine > 0 and abs(coarse - fine) < 1e-3 * fine else None

    @cached_property
    def _extremes(self) -> Floats:
        """f(r)/r, and f(1/r), at two very large ratios."""
        far = np.array([1e12, 1e24])
        with np.errstate(all="ignore"):
            return np.array([self(far) / far, self(1 / far)])

    @cached_property
    def _slope(self) -> float:
        below, above = self.f(np.array([1 - 1e-5, 1 + 1e-5]))
        return round(float(above - below) / 2e-5, 8)


def _unpickled(f: bytes, name: str, **texts: str) -> Divergence:
    return Divergence(cloudpickle.loads(f), name, **texts)


def _check_convex(f: Callable[[Floats], Floats]) -> None:
    ratios = 2.0 ** np.arange(-10, 11)
    try:
        with np.errstate(all="ignore"):
            values = np.asarray(f(ratios), dtype=float).reshape(ratios.shape)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"f must map an array of ratios to an array; use NumPy's functions ({error})."
        ) from error
    if not np.isfinite(values).all():
        raise InputError("f must be finite for every ratio above 0.")
    if abs(values[10]) > 1e-12:
        raise InputError(f"f(1) must be 0, not {values[10]:g}. Subtract that from f.")
    slopes = np.diff(values) / np.diff(ratios)
    slack = 1e-9 * (np.abs(slopes[1:]) + np.abs(slopes[:-1]))
    if (np.diff(slopes) < -slack).any() or (np.diff(slopes) <= slack).all():
        raise InputError("f must be convex, and not a straight line.")


DIVERGENCES = {
    divergence.name: divergence
    for divergence in (
        Divergence(
            lambda r: 0.5 * (np.sqrt(r) - 1) ** 2,
            "hellinger",
            label="squared Hellinger distance",
            formula=r"\tfrac12 (\sqrt r - 1)^2",
            description="From 0 to 1, and steady in the tails. The paper's recommendation.",
        ),
        Divergence(
            lambda r: (r - 1) * np.log(r),
            "kl",
            label="symmetric Kullback-Leibler divergence",
            formula=r"(r - 1) \log r",
            description="Unbounded. Stresses places where one sample is rare.",
        ),
        Divergence(
            lambda r: r * np.log(r),
            "kl_asymmetric",
            label="asymmetric Kullback-Leibler divergence",
            formula=r"r \log r",
            description="The information lost by using the second sample for the first.",
        ),
        Divergence(
            lambda r: (r - 1) ** 2,
            "pearson",
            label="Pearson chi-squared divergence",
            title="Pearson divergence",
            formula=r"(r - 1)^2",
            description="Chi-squared, from 0 up. Stresses places where the second sample is rare.",
        ),
        Divergence(
            lambda r: 0.5 * (r * np.log(2 * r / (r + 1)) + np.log(2 / (r + 1))),
            "jensen_shannon",
            label="Jensen-Shannon divergence",
            formula=r"\tfrac12 \left(r \log\tfrac{2r}{r + 1} + \log\tfrac{2}{r + 1}\right)",
            description="From 0 to log 2: how much one value tells about its sample.",
        ),
        Divergence(
            lambda r: 0.5 * np.abs(r - 1),
            "total_variation",
            label="total variation distance",
            formula=r"\tfrac12 |r - 1|",
            description="From 0 to 1: the share of one sample that would have to move.",
        ),
    )
}


def as_divergence(divergence: str | Divergence) -> Divergence:
    """A registered divergence by name, or the user's own."""
    if isinstance(divergence, Divergence):
        return divergence
    return choose(DIVERGENCES, divergence, "divergence")
