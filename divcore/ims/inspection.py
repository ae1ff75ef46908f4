"""One slice looked at closely: its model, its components, and where the two differ."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from divcore.arrays import Floats
from divcore.data.samples import finite_sample
from divcore.ims.checking import Check
from divcore.ims.components import BACKGROUND, component_table
from divcore.ims.mixture import Mixture
from divcore.ims.preprocessing import Signal
from divcore.ims.sequential import draw_samples, shuffle_seed
from divcore.ims.settings import Settings
from divcore.ims.slices import Slice
from divcore.results import Result
from divcore.univariate.compare_samples import compare
from divcore.univariate.sample_comparison import Comparison
from divcore.wording import capitalised, number, percent, probability


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Result):
    """A slice's ``data`` and its ``model``, both in counts at ``data.x``, with the fit's tests.

    Its table of components has the drift axis in ``unit``.
    """

    signal: Signal
    settings: Settings
    check: Check
    data: Slice
    model: Floats
    notes: tuple[str, ...]
    unit: str = "ms"

    @property
    def title(self) -> str:
        direction, index = self.signal.direction, self.check.index
        place = f"{number(self.signal.positions[index], 4)} {direction.position_unit}"
        return f"{capitalised(direction.noun)} {index}, at {place}"

    @cached_property
    def peaks(self) -> pd.DataFrame:
        """This slice's rows of the peak table."""
        return component_table(self.signal, [self.check])

    @property
    def components(self) -> Floats:
        """Each component in counts: shape (components, points). A model matrix has none."""
        mixture, x = self.check.model, self.data.x
        if not isinstance(mixture, Mixture):
            return self.model[None][:0]
        return mixture.components(x) * (self.data.area / (mixture.density(x) @ self.data.widths))

    def comparison(self, scale: float = 1.0) -> Comparison:
        """``compare`` on the samples that were tested, with their values times ``scale``."""
        index, settings = self.check.index, self.settings
        x, y = draw_samples(self.data, self.model, index, settings)
        return compare(
            finite_sample(x * scale, "Data"),
            finite_sample(y * scale, "Model"),
            estimator="numerical",
            n_resamples=settings.n_resamples,
            alpha=settings.alpha,
            rng=shuffle_seed(index, settings),
        )

    def sentences(self) -> list[str]:
        alpha, pvalues = self.settings.alpha, self.check.pvalues
        floors = 1 / (1 + self.check.shuffles)
        first, second = (
            f"{'rejects' if p <= alpha else 'does not reject'} {what} "
            f"(p = {probability(p, alpha)}{', the resolution limit' if p <= floor else ''})"
            for p, floor, what in zip(pvalues, floors, ("the fit", "it"), strict=True)
        )
        finding = "no residual stands out from the noise"
        if self.check.misfit:
            finding = describe_residual(self.signal, self.check, self.unit)
        return [
            f"{self.title}: {finding}.",
            f"The divergence test {first}.",
            f"Anderson-Darling {second}.",
            f"The Hellinger distance between data and model is {number(self.check.distance)}.",
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.peaks.empty:
            return {}
        rows, scale = self.peaks, self.signal.scale(self.unit)
        unit, flat = self.unit if self.signal.along_drift else "s", rows["kind"] == BACKGROUND
        placeless = rows["mode"].isna()
        columns = {
            "Kind": rows["kind"],
            f"Mode ({unit})": (rows["mode"] * scale)
            .map(lambda x: number(x, 4))
            .mask(placeless, ""),
            f"Width ({unit})": (rows["width"] * scale).map(number).mask(flat, ""),
            "Height": rows["height"].map(lambda height: number(round(height, 1))),
            "Share": rows["share"].round(4).map(percent),
        }
        title = f"Components of {self.signal.direction.noun} {self.check.index}"
        return {title: pd.DataFrame(columns)}


def describe_residual(signal: Signal, check: Check, unit: str = "1/K0") -> str:
    """A misfit's fault as a clause: “a peak of 13 counts at 1/K0 = 0.980 is not in the model”."""
    size, place = f"{number(abs(check.residual.height), 2)} counts", _place(signal, check, unit)
    if check.residual.height > 0:
        return f"a peak of {size} at {place} is not in the model"
    return f"the model is {size} too high at {place}"


def residual_in_brief(signal: Signal, check: Check, unit: str = "1/K0") -> str:
    height = check.residual.height
    sign = "+" if height > 0 else "−"
    return f"{sign}{number(abs(height), 2)} at {_place(signal, check, unit)}"


def _place(signal: Signal, check: Check, unit: str) -> str:
    if not signal.along_drift:
        return f"{number(check.residual.place, 4)} s"
    place = check.residual.place * signal.scale(unit)
    forms = {"1/K0": f"1/K0 = {place:.3f}", "ms": f"{place:.2f} ms", "RIP": f"{place:.3f} × RIP"}
    return forms[unit]
