"""What a reader of a result should know about the data and the fit."""

from collections.abc import Iterator

import numpy as np

from divcore.density.pooled import Pooled
from divcore.inference.statistic import DivergenceStatistic
from divcore.wording import counted, listing, number

_SMALL_SAMPLE = 10


def data_notes(statistic: DivergenceStatistic) -> Iterator[str]:
    """Dropped values, small samples, ties and samples that do not overlap."""
    x, y = statistic.x, statistic.y
    yield from x.notes + y.notes
    small = [f"“{s.name}” ({len(s)} values)" for s in (x, y) if len(s) < _SMALL_SAMPLE]
    if small:
        yield (
            f"{listing(small)} {'are small samples' if small[1:] else 'is a small sample'}: the "
            "p-value is valid, but only a large difference can be seen, and the estimate is rough."
        )
    yield from _tie_notes(statistic.pooled)
    if x.values.max() < y.values.min() or y.values.max() < x.values.min():
        yield "The samples do not overlap, so the estimate is no more than a lower bound."
    elif statistic.is_lower_bound:
        yield (
            "Part of one sample lies where the other has no values. The ratio cannot be measured "
            "there, so the estimate of this unbounded divergence is no more than a lower bound."
        )


def fit_notes(statistic: DivergenceStatistic) -> Iterator[str]:
    """Wherever the fit is not the plain one that the method describes."""
    if statistic.model is not None:
        yield from statistic.model.notes
        if statistic.method.ratio.parametric:
            yield "The estimate relies on the ratio model; the p-value does not."
        return
    if _skewed(statistic.pooled):
        yield (
            "The data are strongly skewed, which inflates the estimate (not the false alarm rate). "
            "Their logarithms have the same true divergence, and give a better estimate of it."
        )
    fit, kde, scale = statistic.observed_fit, statistic.kde, statistic.pooled.scale
    for densities in fit.densities():
        for side, sample in enumerate((statistic.x, statistic.y)):
            used = densities.pair[side].widths[0]
            width = number(used * scale)
            if not fit.batch.continuous_sizes[side, 0]:
                continue
            if fit.fallback[side, 0]:
                yield (
                    f"The Sheather-Jones equation has no solution for “{sample.name}”, whose "
                    f"quartiles coincide. It gets a fallback bandwidth of {width}."
                )
            elif fit.limited[side, 0] or densities.pair[side].coarsened[0]:
                yield (
                    f"“{sample.name}” has finer detail than the largest grid can hold, so its "
                    f"bandwidth was raised to {width}. A logarithm of the data may suit better."
                )
            elif used == kde.least * statistic.method.bandwidth_factor:
                yield f"The bandwidth of “{sample.name}” is {width}, to span the rounding."


def _skewed(pooled: Pooled) -> bool:
    low, middle, high = pooled.values[(np.array([0.05, 0.5, 0.95]) * pooled.size).astype(int)]
    return bool(
        pooled.values[0] > 0 and not pooled.is_atom.any() and high - middle > 7 * (middle - low) > 0
    )


def _tie_notes(pooled: Pooled) -> Iterator[str]:
    levels = len(pooled.levels)
    if pooled.discrete:
        yield (
            f"The data are discrete, with {counted(levels, 'distinct value')}: shares "
            "take the place of densities. The permutation p-values allow for the ties."
        )
    elif pooled.is_atom.any():
        atoms = [number(value, 6) for value in pooled.levels[pooled.is_atom]]
        listed = listing(atoms[:5] + [f"{len(atoms) - 5} more"] * (len(atoms) > 5))
        yield f"So many values are tied at {listed} that they count as point masses."
    elif levels < pooled.size:
        tied = pooled.size - int(np.count_nonzero(np.diff(pooled.edges) == 1))
        yield f"{tied:,} of {pooled.size:,} values have ties, which the p-values allow for."


def split_notes(splits: int, *, exhaustive: bool, alpha: float = 1.0) -> Iterator[str]:
    """Whether there were so few splits that all were used, or that none can be significant."""
    if exhaustive:
        yield f"There are only {splits:,} ways to split the data, and all were used."
    if 1 / splits > alpha:
        yield f"With {splits:,} splits, no p-value can reach {alpha:g}, whatever the data are."
