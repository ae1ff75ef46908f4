"""The ratio methods that can estimate and test a divergence in one dimension."""

from divcore.ratios.base import RatioMethod
from divcore.ratios.learner import Settings
from divcore.ratios.line import OnLine
from divcore.ratios.moment import MomentModel
from divcore.ratios.nonnegative import Kliep, Lsif
from divcore.ratios.ulsif import Ulsif

_RIDGES = (10, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4)
_LASSOS = (3e-3, 1e-4)

RATIOS = {
    method.name: method
    for method in (
        RatioMethod(
            "kde",
            "Kernel density ratio",
            "Divides one kernel density estimate by the other. Assumes nothing about the shape.",
            None,
        ),
        RatioMethod(
            "moment",
            "Moment matching, quadratic",
            "Takes log r to be quadratic, as for two Gaussians. Blind to other changes of shape.",
            lambda pooled, _: MomentModel(pooled, 2),
            parametric=True,
        ),
        RatioMethod(
            "moment_linear",
            "Moment matching, linear",
            "Takes log r to be linear, as for two exponentials.",
            lambda pooled, _: MomentModel(pooled, 1),
            parametric=True,
        ),
        RatioMethod(
            "ulsif",
            "uLSIF",
            "Fits a sum of kernels to the ratio by least squares, tuned by leave-one-out.",
            OnLine(Ulsif, Settings(), _RIDGES),
        ),
        RatioMethod(
            "rulsif",
            "Relative uLSIF",
            "uLSIF against an even mixture of the samples. Steadier where one sample is rare.",
            OnLine(Ulsif, Settings(mix=0.5), _RIDGES),
        ),
        RatioMethod(
            "lsif",
            "LSIF",
            "Least squares with kernel weights that cannot be negative, tuned on five folds.",
            OnLine(Lsif, Settings("zero"), _LASSOS),
        ),
        RatioMethod(
            "kliep",
            "KLIEP",
            "Fits a sum of kernels to the ratio by maximum likelihood, tuned on five folds.",
            OnLine(Kliep, Settings("fitted"), _LASSOS),
        ),
    )
}
