"""Fit one slice and test the fit, as in section 3.3 of Wornowizki and Fried (2014)."""

from dataclasses import dataclass, field, replace

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.errors import InputError
from divcore.ims.fitting import fit_mixture
from divcore.ims.mixture import Mixture
from divcore.ims.neighbours import ALPHA, Fitted
from divcore.ims.residuals import Residual, largest_residual
from divcore.ims.sequential import Shuffler, chance_of_rejection
from divcore.ims.settings import Settings
from divcore.ims.slices import Slice
from divcore.resampling.runner import MAX_RESAMPLES

# A mixture, or a model's values at the points of the slice.
Model = Mixture | Floats

TESTED, BLANK, FAILED, NO_MODEL = "tested", "blank", "failed", "no model"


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
    residual: Residual = field(default_factory=Residual)
    reached: Ints = field(default_factory=lambda: np.zeros(2, dtype=int))
    shuffles: Ints = field(default_factory=lambda: np.zeros(2, dtype=int))
    chance: Floats = field(default_factory=lambda: np.zeros(3))

    @property
    def pvalues(self) -> Floats:
        if self.status != TESTED:
            return np.full(2, np.nan)
        return (1 + self.reached) / (1 + self.shuffles)

    @property
    def misfit(self) -> bool:
        """Whether the model leaves a residual that noise does not account for."""
        return self.residual.ratio > 1


def model_curve(signal: Slice, model: Model, density: Floats | None = None) -> Floats:
    """The model at the slice's points, scaled to the slice's area. Its ``density`` saves time.

    Clipping at zero turns noise into a floor. A fitted background takes it up; a model without
    one is raised to it, or it would be rejected for our own preprocessing.
    """
    if density is None:
        density = model.density(signal.x) if isinstance(model, Mixture) else model
    curve = signal.shares(density) / signal.widths * signal.area
    if isinstance(model, Mixture) and model.floor > 0:
        return np.asarray(curve)
    return np.asarray(np.maximum(curve, signal.noise / np.sqrt(2 * np.pi)))


def unchecked(signal: Slice, index: int, status: str) -> Check:
    clipped = float(np.maximum(-signal.y, 0) @ signal.widths)
    return Check(index, status, signal.area, clipped)


def check(
    signal: Slice, index: int, settings: Settings, model: Model | Fitted | None = None
) -> Check:
    """Test a model, by default one fitted here. What cannot be tested gets another status."""
    if signal.blank:
        return unchecked(signal, index, BLANK)
    density, residual = None, None
    if isinstance(model, Fitted):
        model, density, residual = model
    try:
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            model = fit_mixture(signal, settings.n_components) if model is None else model
            curve = model_curve(signal, model, density)
        shuffler = Shuffler(signal, curve, index, settings)
        values = shuffler.decide()
    except (ArithmeticError, InputError):
        return unchecked(signal, index, FAILED)
    if residual is None or settings.alpha != ALPHA:
        residual = largest_residual(signal, curve, settings.alpha)
    return replace(
        unchecked(signal, index, TESTED),
        model=model,
        distance=signal.hellinger_distance(curve),
        noise_distance=signal.noise_distance(curve),
        divergence=float(values[0, 0]),
        residual=residual,
        reached=shuffler.reached,
        shuffles=shuffler.shuffles,
        chance=chance_of_rejection(values, settings.alpha),
    )


def shuffle_more(signal: Slice, before: Check, settings: Settings, tests: Bools) -> Check:
    """The check with four times the shuffles of the same two samples, in some of the two tests."""
    assert before.model is not None
    done = int(before.shuffles.max())
    more = Shuffler(signal, model_curve(signal, before.model), before.index, settings, done)
    more.shuffle(tests, min(3 * (done + 1), MAX_RESAMPLES))
    return replace(
        before, reached=before.reached + more.reached, shuffles=before.shuffles + more.shuffles
    )
