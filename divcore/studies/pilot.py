"""Two populations modelled on a user's samples, to plan a larger study from.

Resampling each sample would take its noise for a real difference, and promise too much power.
So both populations are the pooled sample, tilted apart by only what exceeds chance.
"""

import hashlib
from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial.legendre import legvander

from divcore.arrays import Floats
from divcore.data.blocks import in_blocks
from divcore.data.samples import SampleLike, as_samples
from divcore.density.pooled import Pooled, pool_samples
from divcore.errors import InputError
from divcore.studies.settings import MAX_SIZE, Setting
from divcore.univariate.ranks import RankCells, Ranks

_MOST_TERMS = 16
# What a term must add to the chi-squared sum to be kept. Noise adds 1 on average.
_PENALTY = 3.0


@dataclass(frozen=True)
class Histogram:
    """A population that is uniform from ``low`` to ``high`` in each cell, with these shares."""

    digest: str
    name: str = field(compare=False)
    low: Floats = field(compare=False, repr=False)
    high: Floats = field(compare=False, repr=False)
    shares: Floats = field(compare=False, repr=False)

    def __str__(self) -> str:
        return f"a population like “{self.name}”"

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """n independent values."""
        cells = rng.choice(len(self.shares), n, p=self.shares)
        return np.asarray(rng.uniform(self.low[cells], self.high[cells]))


@dataclass(frozen=True)
class Pilot:
    """The modelled populations at the pilot's sizes, and their difference in standard errors."""

    setting: Setting
    strength: float

    @property
    def key(self) -> str:
        """Tells pilots apart. The setting's key does not: it is the same for logarithms."""
        p = self.setting.p
        assert isinstance(p, Histogram)
        return f"{self.setting.key} {hashlib.sha256(p.low.tobytes()).hexdigest()}"


def model_pilot(x: SampleLike, y: SampleLike) -> Pilot:
    """Fit the chance that a pooled value is in x by a polynomial in its rank or normal score.

    The standardised coefficients z are the components of Neyman's smooth test. The degree k
    maximises sum(z^2) - 3 k, and the fit is shrunk until its sum of squares is sum(z^2) - k.

    Examples
    --------
    >>> pilot = model_pilot([0] * 30 + [1] * 10, [0] * 10 + [1] * 30)
    >>> pilot.setting.p.shares.round(2)
    array([0.74, 0.26])
    """
    (first, second), blocks = in_blocks(as_samples(x, y))
    if blocks:
        raise InputError(
            f"A pilot must have independent values, and these are {blocks.study.kind}. A plan that "
            "ignored this could be far off. For pairs or clusters, plan from a scenario, and give "
            "it your own correlation."
        )
    pooled = pool_samples(first, second)
    cells = RankCells.of(pooled)
    share = first.size / pooled.size
    standardised = Ranks(cells, pooled.observed).in_cells[:, 0] / np.sqrt(share * (1 - share))
    fits = (_fit(cells, axis, standardised) for axis in (cells.scores, cells.midranks))
    _, excess, tilt = max(fits, key=lambda fit: fit[0])
    if excess <= 0:
        raise InputError(
            f"“{first.name}” and “{second.name}” differ no more than chance alone gives, so they "
            "show no difference to plan for. Plan with a simulated scenario instead."
        )
    in_x = np.clip(share + np.sqrt(share * (1 - share)) * tilt, 0, 1)
    p, q = (
        _histogram(sample.name, *_bounds(pooled, cells), cells.totals * weights)
        for sample, weights in ((first, in_x), (second, 1 - in_x))
    )
    shrink = min(MAX_SIZE / max(pooled.sizes), 1)
    sizes = [max(int(sample.size * shrink), 2) for sample in (first, second)]
    return Pilot(Setting(p, q, sizes[0], sizes[1], "pilot"), float(np.sqrt(excess)))


def _fit(cells: RankCells, axis: Floats, surplus: Floats) -> tuple[float, float, Floats]:
    """The best degree's criterion, its sum of squares beyond chance, and its shrunken curve."""
    degree = min(_MOST_TERMS, len(axis) - 1)
    if not degree:
        return 0.0, 0.0, np.zeros(1)
    root = np.sqrt(cells.totals)[:, None]
    unit = np.interp(axis, axis[[0, -1]], [-1, 1])
    basis = (np.linalg.qr(legvander(unit, degree) * root)[0] / root)[:, 1:]
    z = surplus @ basis
    criterion = np.cumsum(z * z - _PENALTY)
    kept = z[: criterion.argmax() + 1]
    excess = max(float(kept @ kept) - len(kept), 0)
    shrunken = kept * np.sqrt(excess / (excess + len(kept)))
    return float(criterion.max()), excess, basis[:, : len(kept)] @ shrunken


def _bounds(pooled: Pooled, cells: RankCells) -> tuple[Floats, Floats]:
    """Each cell reaches halfway to its neighbours, unless it holds a tie or a category."""
    first, last = pooled.runs[cells.edges[:-1]], pooled.runs[cells.edges[1:] - 1]
    between = np.concatenate([first[:1], (last[:-1] + first[1:]) / 2, last[-1:]])
    gridded = pooled.discrete or pooled.resolution > 0
    fixed = (first == last) & ((cells.totals > 1) | gridded)
    return np.where(fixed, first, between[:-1]), np.where(fixed, first, between[1:])


def _histogram(name: str, low: Floats, high: Floats, weights: Floats) -> Histogram:
    shares = weights / weights.sum()
    # Without the bounds, so that the simulation's seed does not depend on the units.
    digest = hashlib.sha256(shares.astype(np.float32).tobytes()).hexdigest()[:16]
    return Histogram(digest, name, low, high, shares)
