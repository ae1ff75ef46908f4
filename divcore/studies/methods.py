"""Every divergence estimator by name, and several of them on one pair with their fits shared."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from divcore.arrays import Floats
from divcore.density.densities import Densities
from divcore.density.kde import Fit
from divcore.divergences import DIVERGENCES
from divcore.inference.statistic import DivergenceStatistic, Method, as_method, estimators_for
from divcore.options import generator
from divcore.permutation.splits import Splits
from divcore.ratios.base import DataRatios, RatioModel, modelled_divergence
from divcore.ratios.kde import KdeDivergence
from divcore.ratios.registry import RATIOS


def method_name(divergence: str, estimator: str, ratio: str = "kde") -> str:
    """A key of ``METHODS``. The KDE ratio goes without saying, as in the report's tables.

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
    for estimator in estimators_for(ratio)
}
RECOMMENDED = method_name("hellinger", "numerical")


def estimator_label(method: Method) -> str:
    """A method's title among others of the same divergence."""
    return f"{method.ratio.label} ({method.estimator.name})"


class SharedStatistics:
    """Several methods on two samples. Each ratio method is fitted once for a batch of splits."""

    def __init__(self, x: Floats, y: Floats, names: Sequence[str], seed: int) -> None:
        self._methods = {name: METHODS[name] for name in names}
        # The default statistic's pooled sample serves the other methods, and the rank tests.
        self.default = DivergenceStatistic(x, y, METHODS[RECOMMENDED], generator(seed))
        any_of_each = {method.ratio.name: method for method in self._methods.values()}
        self.by_ratio = {
            ratio: self.default.by(method, generator(seed))
            if method.ratio.prepare
            else self.default
            for ratio, method in any_of_each.items()
        }

    @property
    def row_elements(self) -> int:
        return max((statistic.row_elements for statistic in self.by_ratio.values()), default=0)

    def __call__(self, splits: Splits | None = None) -> list[Floats]:
        """Each method's estimate for each split or, without splits, for the samples themselves."""
        fitted = {ratio: _fit(statistic, splits) for ratio, statistic in self.by_ratio.items()}
        return [fitted[method.ratio.name](method) for method in self._methods.values()]


def _fit(statistic: DivergenceStatistic, splits: Splits | None) -> Callable[[Method], Floats]:
    if statistic.model is None:
        fit = statistic.observed_fit if splits is None else statistic.kde.fit(splits)
        kept = _KeptFit(fit.batch, fit.widths, fit.fallback, fit.limited)
        return lambda method: KdeDivergence(method.divergence, method.estimator)(kept)
    batch = statistic.pooled.observed if splits is None else splits
    model = _KeptModel(statistic.model, batch)
    return lambda method: modelled_divergence(
        model, method.divergence, method.estimator, batch, method.ratio.parametric
    )


@dataclass(frozen=True, eq=False)
class _KeptFit(Fit):
    """A fit that smooths once, however many estimators read it."""

    def densities(self) -> Iterator[Densities]:
        return iter(self._kept)

    @cached_property
    def _kept(self) -> list[Densities]:
        return list(Fit.densities(self))


class _KeptModel:
    """A model that has fitted one batch, for every estimator to read."""

    def __init__(self, model: RatioModel, splits: Splits) -> None:
        self._model, self._fitted = model, model.at_data(splits)
        self.row_elements = model.row_elements
        self.notes: tuple[str, ...] = ()

    def at_data(self, splits: Splits) -> DataRatios:
        return self._fitted

    def at(self, points: Floats) -> Floats:
        return self._model.at(points)
