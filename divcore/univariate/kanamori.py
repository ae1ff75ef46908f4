"""The asymptotic divergence test of Kanamori, Suzuki and Sugiyama (2012)."""

from dataclasses import dataclass

from scipy.special import chdtrc

from divcore.data.samples import SampleLike, as_samples
from divcore.density.pooled import Pooled, pool_samples
from divcore.divergences.estimators import ESTIMATORS, Estimand
from divcore.divergences.functions import Divergence, as_divergence
from divcore.errors import InputError
from divcore.options import choose
from divcore.ratios.moment import MomentModel
from divcore.results import Result
from divcore.wording import number, probability

MODELS = {"quadratic": 2, "linear": 1}
_MOST_CELLS = 2**15
_CAVEAT = "The p-value is valid only for large samples whose ratio follows the model."


@dataclass(frozen=True, eq=False, repr=False)
class KanamoriTest(Result):
    """A statistic that is chi-squared for large samples, if the ratio model holds."""

    statistic: float
    pvalue: float
    degrees_of_freedom: int
    notes: tuple[str, ...]

    def sentences(self) -> list[str]:
        return [
            f"Kanamori's statistic is {number(self.statistic)} on {self.degrees_of_freedom} "
            f"degrees of freedom (p = {probability(self.pvalue)})."
        ]


def kanamori_test(
    x: SampleLike,
    y: SampleLike,
    *,
    divergence: str | Divergence = "hellinger",
    model: str = "quadratic",
) -> KanamoriTest:
    """Test P = Q with T = 2 n m D / ((n + m) f''(1)), against a chi-squared distribution.

    D is the decomposed estimate from moment matching, with log r "quadratic" (any two Gaussians)
    or "linear" (any two exponentials) in the value. See Wornowizki and Fried (2014), section 3.1.

    Examples
    --------
    >>> kanamori_test(range(100), range(30, 130), model="linear").pvalue < 1e-6
    True
    """
    f, degree = as_divergence(divergence), choose(MODELS, model, "model")
    if f.curvature is None:
        raise InputError(
            f"Kanamori's test needs a positive second derivative of f at 1, and the {f.label} has "
            "none. Use another divergence, or divergence_test."
        )
    first, second = as_samples(x, y)
    outcome = kanamori(pool_samples(first, second), f, degree)
    return KanamoriTest(*outcome, (*first.notes, *second.notes, _CAVEAT))


def kanamori(pooled: Pooled, divergence: Divergence, degree: int) -> tuple[float, float, int]:
    """The statistic, its p-value and its degrees of freedom."""
    assert divergence.curvature is not None
    model, (n_x, n_y) = MomentModel(pooled, degree, _MOST_CELLS), pooled.sizes
    estimate = model.value(Estimand(divergence, ESTIMATORS["decomposed"]))
    statistic = 2 * n_x * n_y / pooled.size / divergence.curvature * estimate
    return statistic, float(chdtrc(model.degree, statistic)) if model.degree else 1.0, model.degree
