"""The ratio methods for any number of columns."""

from dataclasses import dataclass, field

from divcore.ratios.kmm import ConstrainedKmm, Kmm
from divcore.ratios.learner import Learner, Settings
from divcore.ratios.lhss import Lhss
from divcore.ratios.nonnegative import Kliep, Lsif
from divcore.ratios.spectral import Spectral
from divcore.ratios.ulsif import Ulsif

_RIDGES = (100, 10, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-5, 1e-6)
_LASSOS = (0.03, 3e-3, 3e-4)
_MATCHING = (0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6)
_TERMS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48)


@dataclass(frozen=True)
class TableMethod:
    """A method, and where its tuning starts. The product of KDEs has no ``learner``.

    ``options`` names what a user may set, beside the width, the centres and the scaling.
    """

    name: str
    label: str
    description: str
    learner: type[Learner] | None
    settings: Settings = field(default_factory=Settings)
    penalties: tuple[float, ...] = _RIDGES
    options: tuple[str, ...] = ("penalty", "baseline")
    baselines: tuple[str, ...] = ("one", "zero", "fitted")
    centres: int = 100
    widths: int = 7


TABLE_METHODS = {
    method.name: method
    for method in (
        TableMethod(
            "multiscale",
            "Multiscale",
            "Looks at all scales at once, and at single columns and pairs. Quick at any size.",
            Ulsif,
            Settings(mix=0.5),
        ),
        TableMethod(
            "spectral",
            "Spectral",
            "A series in the kernel's eigenfunctions, made for many columns.",
            Spectral,
            penalties=tuple(1 / terms for terms in _TERMS),
            options=("components", "baseline"),
            baselines=("one", "zero"),
        ),
        TableMethod("ulsif", "uLSIF", "A sum of kernels, fitted by least squares.", Ulsif),
        TableMethod(
            "rulsif",
            "Relative uLSIF",
            "uLSIF against a mixture of both samples, which bounds the ratio.",
            Ulsif,
            Settings(mix=0.5),
            options=("penalty", "baseline", "mix"),
        ),
        TableMethod(
            "lsif",
            "LSIF",
            "Least squares with kernel weights that cannot be negative.",
            Lsif,
            Settings("zero"),
            _LASSOS,
            baselines=("zero", "fitted"),
        ),
        TableMethod(
            "kliep",
            "KLIEP",
            "A sum of kernels, fitted by maximum likelihood.",
            Kliep,
            Settings("fitted"),
            _LASSOS,
            baselines=("zero", "fitted"),
        ),
        TableMethod(
            "kmm",
            "Kernel mean matching",
            "Reweighs the second sample until its kernel means match the first's.",
            Kmm,
            penalties=_MATCHING,
        ),
        TableMethod(
            "kmm_constrained",
            "Kernel mean matching, constrained",
            "The same, with weights that cannot be negative and that average about 1.",
            ConstrainedKmm,
            Settings("fitted"),
            _MATCHING[::2],
            baselines=("zero", "fitted"),
        ),
        TableMethod(
            "lhss",
            "LHSS",
            "Searches for the few directions in which the samples differ, and fits uLSIF there.",
            Lhss,
            penalties=(1, 0.1, 0.01),
            options=("penalty", "baseline", "components"),
            centres=40,
            widths=3,
        ),
        TableMethod(
            "kde",
            "Product of KDEs",
            "Multiplies one-column ratios along the principal axes. A baseline to beat.",
            None,
            options=(),
        ),
    )
}
