"""Values that differ only by float error, made equal.

In rounded data such errors split each tie in two, and a rank test then sees a difference between
a sample and its own copy. Values are joined only where chance cannot explain how close they are.
"""

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.wording import counted

# Relative errors: of float32, of a difference of large numbers or ten digits of text, and of a
# few operations or fifteen digits.
_SINGLE, _LOOSE, _TIGHT = 2.0**-23, 1e-9, 1e-13
# A cluster of errors has few members, and is this many times narrower than the gaps around it.
_MOST_MEMBERS, _ISOLATION = 32, 1e5
# Among many continuous values a few are that close by chance, but never this share of them.
_LEAST_SHARE = 0.01
_PROBE = 20_000
# Past this many values, the quick checks look at a random part of them.
PROBED = 2 * _PROBE


def equalised(pooled: Floats, n_x: int) -> tuple[Floats, int]:
    """The finite values of x and then y with their errors removed, and how many changed."""
    if not suspected(pooled[:n_x], pooled[n_x:]):
        return pooled, 0
    return joined(pooled, n_x)


def suspected(x: Floats, y: Floats) -> bool:
    """Whether two samples may have errors, judged by a random part of them if they are large."""
    if len(x) + len(y) <= PROBED:
        return bool(may_have_errors(np.concatenate([x, y])[None])[0])
    x, y = _probe(x), _probe(y)
    probe = np.concatenate([x, y])
    return bool(_any_close(np.sort(probe)[None])[0]) and joined(probe, len(x))[1] > 0


def joined(pooled: Floats, n_x: int, counts: Ints | None = None) -> tuple[Floats, int]:
    """As ``equalised``, without its quick check. Each value may stand ``counts`` times."""
    counts = np.broadcast_to(1, len(pooled)) if counts is None else counts
    values = _join_clusters(_zeroed(pooled), counts)
    x, y = values[:n_x], values[n_x:]
    values = np.concatenate([_widened(x, y, counts[:n_x]), _widened(y, x, counts[n_x:])])
    return values, int(counts[values != pooled].sum())


def may_have_errors(columns: Floats) -> Bools:
    """For shape (columns, rows), a quick check for unequal values that are nearly equal."""
    return _any_close(np.sort(_probe(columns), axis=1))


def _any_close(ordered: Floats) -> Bools:
    gaps, sizes = np.diff(ordered, axis=1), np.abs(ordered[:, 1:])
    largest = np.fmax.reduce(sizes, axis=1, keepdims=True, initial=0)
    return np.asarray(((gaps > 0) & (gaps <= _SINGLE * sizes + _LOOSE * largest)).any(axis=1))


def error_note(count: int) -> str:
    return (
        "Values that differ only by the rounding error of floating-point numbers count as equal, "
        f"which changed {counted(count, 'value')}."
    )


def _probe(values: Floats) -> Floats:
    """All the values, or a random few: a stride could keep missing every second one."""
    if values.shape[-1] <= PROBED:
        return values
    return values[..., np.random.default_rng(0).integers(values.shape[-1], size=_PROBE)]


def _zeroed(values: Floats) -> Floats:
    """What 0.1 + 0.2 - 0.3 leaves is tiny and, unlike a tiny measurement, has only a few bits."""
    sizes = np.abs(values)
    tiny = np.flatnonzero((sizes > 1e-20 * sizes.max()) & (sizes < 1e-11 * sizes.max()))
    bits = np.frexp(values[tiny])[0] * 2**12
    if not len(tiny) or (np.abs(bits - np.rint(bits)) > 1e-6).any() or sizes[tiny].max() > _LOOSE:
        return values
    zeroed = values.copy()
    zeroed[tiny] = 0
    return zeroed


def _join_clusters(values: Floats, repeats: Ints) -> Floats:
    """Give each narrow, isolated cluster of values its commonest member."""
    levels, codes = np.unique(values, return_inverse=True)
    counts = np.bincount(codes, repeats)
    opens = np.diff(levels, prepend=-np.inf) > _LOOSE * np.abs(levels)
    starts, cluster = np.flatnonzero(opens), np.cumsum(opens) - 1
    members = np.diff(starts, append=len(levels))
    low, high = levels[starts], levels[starts + members - 1]
    gaps = np.concatenate([[np.inf], low[1:] - high[:-1], [np.inf]])
    # A large origin, as in timestamps, must not make real differences look small.
    loose = _LOOSE * np.minimum(np.abs(low), levels[-1] - levels[0]) if len(starts) > 2 else 0
    widest = np.maximum(loose, _TIGHT * np.abs(low))
    narrow = high - low <= np.minimum(widest, np.minimum(gaps[:-1], gaps[1:]) / _ISOLATION)
    # An error leaves a long tail of digits, which IDs and milliseconds lack.
    short = np.logical_and.reduceat((levels % 1 == 0) | (levels == levels.round(3)), starts)
    errors = narrow & ~short & (members > 1) & (members <= _MOST_MEMBERS)
    # Where most clusters are real, as in bursts of readings, a few are narrow by chance.
    wrong, by_chance = errors[cluster], 2 * errors.sum() < (members > 1).sum()
    if by_chance or counts[wrong].sum() < _LEAST_SHARE * counts.sum():
        return values
    commonest = levels[np.lexsort((-counts, cluster))[starts]]
    return np.asarray(np.where(wrong, commonest[cluster], levels)[codes])


def _widened(single: Floats, double: Floats, repeats: Ints) -> Floats:
    """If one sample went through float32, give it the other's values that round to its own."""
    if not (len(single) and len(double)) or not _is_single(single) or _is_single(double, 0):
        return single
    if (single == np.rint(single)).all() and np.abs(single).max() < 2 / _SINGLE:
        return single  # any such counts are float32 numbers, so that shows nothing
    levels = np.unique(double)
    images, first, counts = np.unique(_single(levels), return_index=True, return_counts=True)
    places = np.searchsorted(images, _single(single)).clip(max=len(images) - 1)
    matched = (images[places] == _single(single)) & (counts[places] == 1)
    if repeats[matched := matched & (single != 0)].sum() < _LEAST_SHARE * repeats.sum():
        return single
    return np.where(matched, levels[first[places]], single)


def _is_single(values: Floats, tolerance: float = 5e-9) -> bool:
    """Whether all are float32 numbers or, if not whole, those written with nine digits."""
    # Nine digits leave no room for a fraction from 1e8 up, where timestamps are.
    fractions = (values != np.rint(values)) & (np.abs(values) < 1e8)
    allowed = np.where(fractions, tolerance * np.abs(values), 0)
    return bool((np.abs(values - _single(values)) <= allowed).all())


@np.errstate(over="ignore")
def _single(values: Floats) -> Floats:
    return values.astype(np.float32).astype(float)
