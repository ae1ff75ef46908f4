"""Every divergence estimator by name."""

from divcore.divergences.functions import DIVERGENCES
from divcore.ratios.registry import RATIOS
from divcore.univariate.statistics import Method, as_method


def method_name(divergence: str, estimator: str, ratio: str = "kde") -> str:
    """A key of ``METHODS``. The KDE ratio goes without saying, as in the paper's tables.

    Examples
    --------
    >>> method_name("hellinger", "numerical"), method_name("kl", "natural", "ulsif")
    ('numerical_hellinger', 'natural_kl_ulsif')
    """
    return f"{estimator}_{divergence}" + ("" if ratio == "kde" else f"_{ratio}")


METHODS = {
    method_name(divergence, estimator, ratio): as_method(divergence, estimator, ratio)
    for ratio in RATIOS
    for divergence in DIVERGENCES
    for estimator in RATIOS[ratio].estimators
}
# The paper's recommendation, and the method that ``compare`` takes by default.
RECOMMENDED = method_name("hellinger", "numerical")
DEFAULT_METHOD = method_name("hellinger", "adaptive")


def estimator_label(method: Method) -> str:
    """A method's title among others of the same divergence."""
    if len(method.ratio.estimators) == 1:
        return method.ratio.label
    return f"{method.ratio.label} ({method.estimator.name})"
