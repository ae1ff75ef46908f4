"""Every ratio method. ``RATIOS`` are those for one variable, and ``TABLE_METHODS`` for tables."""

from divcore.ratios.adaptive import AdaptiveRatio
from divcore.ratios.kde import KdeRatio
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.kmm import ConstrainedKmm, Kmm
from divcore.ratios.learner import Settings
from divcore.ratios.lhss import Lhss
from divcore.ratios.moment import MomentRatio
from divcore.ratios.multiscale import Multiscale
from divcore.ratios.nonnegative import Kliep, Lsif
from divcore.ratios.normal_scores import NormalScoreKernels
from divcore.ratios.product import ProductRatio
from divcore.ratios.protocol import TableMethod, VariableMethod
from divcore.ratios.spectral import Spectral
from divcore.ratios.ulsif import Ulsif

_LASSOS, _SCORE_LASSOS = (0.03, 3e-3, 3e-4), (3e-3, 1e-4)
# Wide enough that the default fit seldom has to widen it, which would cost a second pass.
_RIDGES = (1e4, 10, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10)
_MATCHING = (0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6)
_TERMS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48)

# The first method of each kind is the default.
_METHODS = (
    KdeRatio(
        "kde",
        "Kernel density ratio",
        "Assumes nothing about the shape. The adaptive estimator fits a smooth ratio of its own, "
        "and the others divide one kernel density estimate by the other.",
    ),
    MomentRatio(
        "moment",
        "Moment matching, quadratic",
        "Takes log r to be quadratic, as for two Gaussians. Blind to other changes of shape.",
        degree=2,
    ),
    MomentRatio(
        "moment_linear",
        "Moment matching, linear",
        "Takes log r to be linear, as for two exponentials.",
        degree=1,
    ),
    Multiscale(
        "multiscale",
        "Multiscale",
        "Looks at all scales at once, and at single columns and pairs. Quick at any size.",
        Ulsif,
        Settings(mix=0.5),
        penalties=_RIDGES,
        widths=5,
    ),
    KernelMethod(
        "spectral",
        "Spectral",
        "A series in the kernel's eigenfunctions, made for many columns.",
        Spectral,
        penalties=tuple(1 / terms for terms in _TERMS),
        own_options=("components",),
        baselines=("one", "zero"),
    ),
    NormalScoreKernels("ulsif", "uLSIF", "A sum of kernels, fitted by least squares.", Ulsif),
    NormalScoreKernels(
        "rulsif",
        "Relative uLSIF",
        "uLSIF against a mixture of both samples, which is steadier where one of them is rare.",
        Ulsif,
        Settings(mix=0.5),
        own_options=("penalty", "mix"),
    ),
    NormalScoreKernels(
        "lsif",
        "LSIF",
        "Least squares with kernel weights that cannot be negative.",
        Lsif,
        Settings("zero"),
        _LASSOS,
        baselines=("zero", "fitted"),
        score_penalties=_SCORE_LASSOS,
    ),
    NormalScoreKernels(
        "kliep",
        "KLIEP",
        "A sum of kernels, fitted by maximum likelihood.",
        Kliep,
        Settings("fitted"),
        _LASSOS,
        baselines=("zero", "fitted"),
        score_penalties=_SCORE_LASSOS,
    ),
    KernelMethod(
        "kmm",
        "Kernel mean matching",
        "Reweighs the second sample until its kernel means match the first's.",
        Kmm,
        penalties=_MATCHING,
    ),
    KernelMethod(
        "kmm_constrained",
        "Kernel mean matching, constrained",
        "The same, with weights that cannot be negative and that average about 1.",
        ConstrainedKmm,
        Settings("fitted"),
        _MATCHING[::2],
        baselines=("zero", "fitted"),
    ),
    KernelMethod(
        "lhss",
        "LHSS",
        "Searches for the few directions in which the samples differ, and fits uLSIF there.",
        Lhss,
        penalties=(1, 0.1, 0.01),
        own_options=("penalty", "components"),
        centres=40,
        widths=3,
    ),
    ProductRatio(
        "kde",
        "Product of KDEs",
        "Multiplies one-column ratios along the principal axes. A baseline to beat.",
    ),
)
RATIOS: dict[str, VariableMethod] = {m.name: m for m in _METHODS if isinstance(m, VariableMethod)}
TABLE_METHODS: dict[str, TableMethod] = {m.name: m for m in _METHODS if isinstance(m, TableMethod)}
ADAPTIVE = AdaptiveRatio("adaptive", "Adaptive", "A smooth curve that adapts its resolution.")
# Every curve that a chart can show. The adaptive one is chosen as an estimator, not as a ratio.
RATIO_CURVES: dict[str, VariableMethod] = {ADAPTIVE.name: ADAPTIVE} | RATIOS
