"""What a reader of a result should know about the data and the fit."""

from collections.abc import Iterator

import numpy as np

from divcore.data.thinning import thinning_note
from divcore.data.units import Units
from divcore.density.pooled import Pooled
from divcore.divergences.interval import is_lower_bound
from divcore.ratios.registry import ADAPTIVE
from divcore.univariate.blocked_samples import BlockedSamples
from divcore.univariate.statistics import Method, PooledSamples, as_method
from divcore.wording import counted, listing, number

_SMALL_SAMPLE = 10


def method_notes(samples: PooledSamples, method: Method) -> Iterator[str]:
    """Dropped values, small samples, ties, samples that do not overlap, and an unusual fit."""
    x, y = samples.whole.x, samples.whole.y
    yield from x.notes + y.notes
    if left_out := samples.whole.pooled.size - samples.pooled.size:
        yield thinning_note(left_out, "value", "the tests, the divergence and the regions")
    if x.units.logged and x.units.have_means:
        tests = "t, F and Kanamori tests"
        if samples.design.study.matched:
            tests = "paired t test, the signed ranks (in the verdict too)"
        yield (
            f"The {tests} and any bandwidths are those of the logarithms to base 10. The values "
            "and differences shown are in the data's own units."
        )
    small = [f"“{s.name}” ({s.size} values)" for s in (x, y) if s.size < _SMALL_SAMPLE]
    if small:
        yield (
            f"{listing(small)} {'are small samples' if small[1:] else 'is a small sample'}: the "
            "p-value is valid, but only a large difference can be seen, and the estimate is rough."
        )
    if (
        isinstance(samples, BlockedSamples)
        and method.ratio != ADAPTIVE
        and not samples.design.balanced
    ):
        yield "This estimate weighs every value alike. The adaptive one weighs every subject alike."
    yield from _tie_notes(samples.whole.pooled, x.units)
    (least_x, most_x), (least_y, most_y) = samples.whole.pooled.ranges
    if most_x < least_y or most_y < least_x:
        yield "The samples do not overlap, so the estimate is no more than a lower bound."
    elif is_lower_bound(samples.pooled, method.divergence):
        yield (
            "Part of one sample lies where the other has no values. The ratio cannot be measured "
            "there, so the estimate of this unbounded divergence is no more than a lower bound."
        )
    yield from samples.model(method).notes(samples.names)
    yield from method.ratio.caveats
    if method.ratio == ADAPTIVE and method.bandwidth_factor != 1:
        yield "The adaptive estimate chooses its own smoothing, and ignores the bandwidth factor."


def interval_notes(
    samples: PooledSamples, method: Method, interval: tuple[float, float]
) -> Iterator[str]:
    """Why an estimate lies at an end of its interval, if that was stretched to reach it."""
    value, default = samples.model(method).value(method), as_method(method.divergence)
    if method.ratio != ADAPTIVE and value in interval and 0 < value < method.divergence.maximum:
        yield (
            f"The {method.estimator.name} estimate is far from the adaptive one, "
            f"{number(samples.model(default).value(default))}, and may be biased on these data. "
            "The interval is wide enough to hold both."
        )


def _tie_notes(pooled: Pooled, units: Units) -> Iterator[str]:
    levels = len(pooled.levels)
    if pooled.discrete:
        yield (
            f"The data are discrete, with {counted(levels, 'distinct value')}: shares "
            "take the place of densities. The permutation p-values allow for the ties."
        )
    elif pooled.is_atom.any():
        atoms = [units.text(value) for value in units.unlogged(pooled.levels[pooled.is_atom])]
        if len(atoms) > 5:
            atoms[5:] = [f"{len(atoms) - 5} more"]
        yield f"So many values are tied at {listing(atoms)} that they count as point masses."
    elif levels < pooled.size:
        tied = pooled.size - int(np.count_nonzero(np.diff(pooled.edges) == 1))
        yield f"{tied:,} of {pooled.size:,} values have ties, which the p-values allow for."
