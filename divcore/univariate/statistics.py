"""Two samples made ready for shuffling, with divergences and rank statistics on their splits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from divcore.arrays import Floats, Ints
from divcore.data.samples import SampleLike, as_samples
from divcore.density.pooled import pool_samples
from divcore.divergences.estimators import Estimand, as_estimator
from divcore.divergences.functions import Divergence, as_divergence
from divcore.divergences.interval import confidence_interval
from divcore.errors import InputError
from divcore.options import Seed, check_between, choose, generator
from divcore.ratios.adaptive import AdaptiveModel
from divcore.ratios.kde import KdeModel
from divcore.ratios.protocol import RatioModel, VariableMethod
from divcore.ratios.registry import ADAPTIVE, RATIOS
from divcore.resampling.counted import LEAST_COUNTED, quickest
from divcore.resampling.designs import Design, FreeShuffling
from divcore.resampling.runner import Permutations, permute
from divcore.resampling.splits import Splits
from divcore.univariate.ranks import RankCells, Ranks, TextbookRanks

RankStatistic = Callable[[Ranks], Floats]


@dataclass(frozen=True)
class Method(Estimand):
    """What is estimated, and how."""

    ratio: VariableMethod
    bandwidth_factor: float = 1.0

    @property
    def ratio_option(self) -> str:
        """The value of ``ratio`` that chooses this method, together with its estimator."""
        return "kde" if self.ratio == ADAPTIVE else self.ratio.name


def as_method(
    divergence: str | Divergence = "hellinger",
    estimator: str | None = None,
    ratio: str = "kde",
    bandwidth_factor: float = 1.0,
    smooth: bool = False,
) -> Method:
    """Check the options. Without an estimator, take the best that the ratio method allows."""
    method = choose(RATIOS, ratio, "ratio")
    default = (
        "numerical" if smooth and "numerical" in method.estimators else method.default_estimator
    )
    chosen = as_estimator(default if estimator is None else estimator)
    if chosen.name not in method.estimators:
        raise InputError(
            f"The {estimator} estimator makes its own estimates of both densities, and "
            f"ratio={ratio!r} estimates only their ratio. Use {' or '.join(method.estimators)}."
        )
    if smooth and chosen.name != "numerical":
        raise InputError("smooth=True smooths an integrand, so it needs the numerical estimator.")
    factor = check_between(bandwidth_factor, "bandwidth_factor", 0.01, 100)
    if chosen.name == ADAPTIVE.name:
        method = ADAPTIVE
    return Method(as_divergence(divergence), chosen, method, factor, smooth=smooth)


class PooledSamples:
    """Two samples, sorted once. Each ratio method is prepared once, and fitted once on a batch.

    ``rng`` goes on to draw the shuffles, so one seed gives every method the same ones.
    """

    def __init__(self, x: SampleLike, y: SampleLike, rng: Seed) -> None:
        self.x, self.y = as_samples(x, y)
        self.names = self.x.name, self.y.name
        self.pooled = pool_samples(self.x, self.y)
        self.design: Design = FreeShuffling(self.pooled.observed)
        self.rng = generator(rng)
        self._model_seed = self.rng.integers(2**63)
        self._models: dict[tuple[str, float], RatioModel] = {}
        self.thinned_from: PooledSamples | None = None

    @property
    def whole(self) -> "PooledSamples":
        """All the values, of which the shuffles may use only some."""
        return self.thinned_from or self

    @cached_property
    def cells(self) -> RankCells:
        return RankCells.of(self.pooled)

    @cached_property
    def ranks(self) -> TextbookRanks:
        return TextbookRanks.of(self.pooled)

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """How many independent values each sample is worth."""
        return self.pooled.sizes

    @contextmanager
    def describing(self, workers: int | None) -> Iterator[None]:
        """Meanwhile, let another thread make the passes over many values that need no shuffles."""
        if workers == 1 or len(self.pooled.levels) < LEAST_COUNTED:
            yield
            return
        with ThreadPoolExecutor(1) as thread:
            passes = thread.submit(lambda: (self.ranks, [x.moments for x in self.pooled.sides]))
            yield
            passes.result()

    def ranks_of(self, splits: Splits) -> Ranks:
        return Ranks(self.cells, splits)

    def shares_between(self, starts: Ints, stops: Ints) -> Floats:
        """The shares of x and of y from some of the cells' edges up to others."""
        in_x, (n_x, n_y) = self.pooled.observed.between(starts, stops)[:, 0], self.pooled.sizes
        return np.array([in_x / n_x, (stops - starts - in_x) / n_y])

    def model(self, method: Method) -> RatioModel:
        key = method.ratio.name, method.bandwidth_factor
        if key not in self._models:
            self._models[key] = self._prepare(method)
        return self._models[key]

    def kde(self, bandwidth_factor: float = 1.0) -> KdeModel:
        """The model that has densities, for charts."""
        model = self.model(as_method(estimator="numerical", bandwidth_factor=bandwidth_factor))
        assert isinstance(model, KdeModel)
        return model

    def interval(self, method: Method, level: float) -> tuple[float, float]:
        """Limits for the true divergence, which always hold the method's estimate.

        Only the adaptive estimator's bias is small on any data. Another's is unknown, so its
        interval is the adaptive one, stretched as far as its estimate.
        """
        own = method if method.ratio == ADAPTIVE else as_method(method.divergence)
        adaptive, value = self.model(own), self.model(method).value(method)
        assert isinstance(adaptive, AdaptiveModel)
        low, high = confidence_interval(adaptive, method.divergence, level)
        return min(low, value), max(high, value)

    def values(self, methods: Iterable[Method]) -> dict[Method, float]:
        """Each method's estimate for the two samples themselves."""
        values: dict[Method, float] = {}
        for model, own in self._by_model(methods).items():
            values.update(zip(own, model.values(own), strict=True))
        return values

    def permute(
        self,
        methods: Mapping[str, Method],
        ranks: Mapping[str, RankStatistic] | None = None,
        **options: Any,
    ) -> Permutations:
        """Divergences and rank statistics by name. The options are the runner's."""
        models = self._by_model(methods.values())
        if ranks:  # What the batches share is prepared before their threads start.
            self.ranks_of(self.design.observed)

        def statistics(splits: Splits) -> dict[str, Floats]:
            estimates: dict[Method, Floats] = {}
            for model, own in models.items():
                estimates.update(zip(own, model.estimates(splits, own), strict=True))
            values = {name: estimates[method] for name, method in methods.items()}
            if ranks:
                batch = self.ranks_of(splits)
                values |= {name: statistic(batch) for name, statistic in ranks.items()}
            return values

        longest = max((model.row_elements for model in models), default=0)
        defaults: dict[str, Any] = {"rng": self.rng, "row_elements": longest}
        design = quickest(self.design, lambda one: [m.estimates(one, models[m]) for m in models])
        return permute(statistics, design, **(defaults | options))

    def _prepare(self, method: Method) -> RatioModel:
        own = np.random.default_rng(self._model_seed)
        return method.ratio.prepare(self.pooled, own, method.bandwidth_factor)

    def _by_model(self, methods: Iterable[Method]) -> dict[RatioModel, list[Method]]:
        models: dict[RatioModel, list[Method]] = {}
        for method in dict.fromkeys(methods):
            models.setdefault(self.model(method), []).append(method)
        return models


def ratio_curve(
    x: SampleLike, y: SampleLike, points: Floats, *, rng: Seed = None, **options: Any
) -> Floats:
    """One method's density ratio at some points, as the estimators use it."""
    return PooledSamples(x, y, rng).model(as_method(**options)).at(points)
