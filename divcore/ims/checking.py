"""Fit one slice and test the fit, as in section 3.3 of Wornowizki and Fried (2014)."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.errors import InputError
from divcore.ims.fitting import fit_mixture
from divcore.ims.mixture import Mixture
from divcore.ims.settings import Settings
from divcore.ims.slices import Slice
from divcore.inference.ranks import RankCells, Ranks
from divcore.inference.statistic import DivergenceStatistic, as_method
from divcore.permutation.pvalues import as_extreme, critical_value
from divcore.permutation.splits import Splits

# A mixture, or a model's values at the points of the slice.
Model = Mixture | Floats

TESTED, BLANK, FAILED, NO_MODEL = "tested", "blank", "failed", "no model"
NOISE_FACTOR = 1.5


@dataclass(frozen=True, eq=False)
class Check:
    """One slice's fit and tests. Pairs hold the divergence test, then Anderson-Darling.

    ``reached`` of ``shuffles`` were as extreme as the samples. ``chance`` is the share of
    shuffles that the first test, the second and both would reject.
    """

    index: int
    status: str
    area: float
    clipped: float
    model: Model | None = None
    distance: float = np.nan
    noise_distance: float = np.nan
    divergence: float = np.nan
    reached: Ints = field(default_factory=lambda: np.zeros(2, dtype=int))
    shuffles: Ints = field(default_factory=lambda: np.zeros(2, dtype=int))
    chance: Floats = field(default_factory=lambda: np.zeros(3))

    @property
    def pvalues(self) -> Floats:
        if self.status != TESTED:
            return np.full(2, np.nan)
        return (1 + self.reached) / (1 + self.shuffles)

    @property
    def beyond_noise(self) -> bool:
        """Whether the model is further from the data than noise accounts for."""
        return self.distance > NOISE_FACTOR * self.noise_distance


def model_curve(signal: Slice, model: Model) -> Floats:
    """The model at the slice's points, scaled to the slice's area.

    Clipping at zero turns noise into a floor. A fitted background takes it up; a model without
    one is raised to it, or it would be rejected for our own preprocessing.
    """
    values = model.density(signal.x) if isinstance(model, Mixture) else model
    curve = signal.shares(values) / signal.widths * signal.area
    if isinstance(model, Mixture) and model.floor > 0:
        return np.asarray(curve)
    return np.asarray(np.maximum(curve, signal.noise / np.sqrt(2 * np.pi)))


def draw_samples(
    signal: Slice, curve: Floats, index: int, settings: Settings
) -> tuple[Floats, Floats]:
    """A sample from the slice and one from its model. Cropping other slices changes neither."""
    # Without the slice's own pattern, a seed's unlucky draw would hit one number in every file.
    pattern = zlib.crc32((np.diff(signal.y) > 0).tobytes())
    rng = np.random.default_rng([settings.seed, index, 0, pattern])
    return signal.draw(signal.y, settings.n, rng), signal.draw(curve, settings.n, rng)


def shuffle_seed(index: int, settings: Settings, done: int = 0) -> np.random.SeedSequence:
    """The seed of the shuffles that follow the first ``done``."""
    return np.random.SeedSequence([settings.seed, index, 1 + done])


def unchecked(signal: Slice, index: int, status: str) -> Check:
    clipped = float(np.maximum(-signal.y, 0) @ signal.widths)
    return Check(index, status, signal.area, clipped)


def check(signal: Slice, index: int, settings: Settings, model: Model | None = None) -> Check:
    """Test a model, by default one fitted here. What cannot be tested gets another status."""
    if signal.blank:
        return unchecked(signal, index, BLANK)
    try:
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            model = fit_mixture(signal, settings.n_components) if model is None else model
            curve = model_curve(signal, model)
        values = _shuffled(signal, curve, index, settings, 0, settings.n_resamples)
    except (FloatingPointError, InputError):
        return unchecked(signal, index, FAILED)
    rejects = np.array([column > critical_value(column, settings.alpha) for column in values.T])
    return replace(
        unchecked(signal, index, TESTED),
        model=model,
        distance=signal.hellinger_distance(curve),
        noise_distance=signal.noise_distance(curve),
        divergence=float(values[0, 0]),
        reached=_reached(values),
        shuffles=np.full(2, len(values) - 1),
        chance=np.append(rejects.mean(axis=1), rejects.all(axis=0).mean()),
    )


def shuffle_more(signal: Slice, before: Check, settings: Settings, tests: Ints, more: int) -> Check:
    """Add shuffles of the same two samples to some of the two tests."""
    assert before.model is not None
    curve, done = model_curve(signal, before.model), int(before.shuffles.max())
    values = _shuffled(signal, curve, before.index, settings, done, more, divergence=bool(tests[0]))
    reached, shuffles = before.reached + tests * _reached(values), before.shuffles + tests * more
    return replace(before, reached=reached, shuffles=shuffles)


def _shuffled(
    signal: Slice,
    curve: Floats,
    index: int,
    settings: Settings,
    done: int,
    count: int,
    *,
    divergence: bool = True,
) -> Floats:
    """Both statistics, a row a split with the observed one first. The slower may be left as 0."""
    rng = np.random.default_rng(shuffle_seed(index, settings, done))
    x, y = draw_samples(signal, curve, index, settings)
    statistic = DivergenceStatistic(x, y, as_method("hellinger", "numerical", "kde"), rng)
    cells = RankCells.of(statistic.pooled)

    def both(splits: Splits) -> Floats:
        first = statistic(splits) if divergence else np.zeros(len(splits))
        return np.column_stack([first, Ranks(cells, splits).anderson_darling()])

    return statistic.permute(both, n_resamples=count, rng=rng, workers=1).values


def _reached(values: Floats) -> Ints:
    return np.array([as_extreme(column[1:], column[0]).sum() for column in values.T])
