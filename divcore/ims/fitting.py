"""Starting values for EM, and the choice of the number of components."""

from dataclasses import replace

import numpy as np
import scipy

from divcore.arrays import Floats, Ints
from divcore.ims.em import Em, Estimate
from divcore.ims.mixture import Mixture
from divcore.ims.slices import Slice, group_means
from divcore.ims.spectrogram import WIDTH_PER_SD

MAX_COMPONENTS = 20
_MOST_BY_GAIN, MOST_AUTOMATIC = 14, 17
# The numbers of broad components to start from.
_TAILS = 0, 1, 3
_MOST_MAXIMA = 10
# A peak's least height: in noise SDs, and as a share of the top in the data and in the residual.
_LEAST_IN_NOISE, _CLEAR_SHARE, _FAINT_SHARE = 4, 0.01, 0.005
# What one more component must add to the mean log-likelihood. Intensities are not counts, so
# there is no sample size for an information criterion.
_LEAST_GAIN = 1e-3
_GAIN_OVER_NOISE = 100
_START_TOLERANCE, _SEARCH_TOLERANCE, _FINAL_TOLERANCE = 3e-4, 1e-4, 5e-6
_SMOOTHER = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
# Cells in the SD of the narrowest peak: few while components are chosen, more for the last climb.
_SEARCH_CELLS, _FINAL_CELLS = 1, 3
_LEAST_CELLS, _MOST_CELLS = 256, 2500
START_SKEWNESS, _START_BACKGROUND = 0.3, 0.03
# A peak is narrow up to this many widths of the strongest.
_NARROW = 3
# Widths to try for one more component, from 3 cells to a third of the window in even ratios.
_SIZE_STEPS = np.linspace(0, 1, 10)


def fit_mixture(signal: Slice, n_components: int | None = None) -> Mixture:
    """Fit a slice that is not blank, with a given number of components or as many as pay.

    Each clear maximum starts one component, and a few broad ones may take the tailing. Further
    ones go where the model falls shortest. The result is a density on the window.
    """
    maxima = _maxima(signal, signal.y, _least_height(signal, _CLEAR_SHARE))
    narrowest = maxima[2].min()
    em, price = binned(signal, _SEARCH_CELLS / narrowest), _price(signal)
    if n_components is None:
        best = _best_start(em, [(maxima, tails) for tails in _TAILS], price)
    else:
        counts = [tails for tails in _TAILS if tails <= n_components]
        starts = [(maxima[:, : n_components - tails], tails) for tails in counts]
        best = _best_start(em, starts, 0.0)
    while len(best) < (n_components or _MOST_BY_GAIN):
        larger = em.run(_with_one_more(em, best), _SEARCH_TOLERANCE)
        if n_components is None and larger.likelihood - best.likelihood < price:
            break
        best = larger
    if n_components is None:
        faint = _faint_peaks(signal, best, usual=maxima[2, 0])
        best = Estimate(np.hstack([best.components, faint])[:, :MOST_AUTOMATIC], best.background)
    best = binned(signal, _FINAL_CELLS / narrowest).run(best, _FINAL_TOLERANCE)
    fit = best.mixture(signal.edges[0], signal.length)
    inside = float(fit.density(signal.x) @ signal.widths)
    return replace(fit, weight=fit.weight / inside, floor=fit.floor / inside)


def _least_height(signal: Slice, share_of_top: float) -> float:
    return max(_LEAST_IN_NOISE * signal.noise, share_of_top * float(signal.y.max()))


def _price(signal: Slice) -> float:
    """What a component must gain: more in a faint slice, where it could gain by fitting noise."""
    noise = signal.noise_distance(np.maximum(_smoothed(signal.y), 1e-9 * signal.y.max()))
    return max(_LEAST_GAIN, _GAIN_OVER_NOISE * noise**2 / len(signal.x))


def _smoothed(y: Floats) -> Floats:
    return np.convolve(np.pad(y, len(_SMOOTHER) // 2, mode="edge"), _SMOOTHER, "valid")


def _best_start(em: Em, starts: list[tuple[Floats, int]], price: float) -> Estimate:
    """Try each set of peaks with its number of tails. With too few, peaks would take the tail."""
    runs = (em.run(_start(em, peaks, tails), _START_TOLERANCE) for peaks, tails in starts)
    best = max(runs, key=lambda run: run.likelihood - price * len(run))
    return em.run(best, _SEARCH_TOLERANCE)


def _start(em: Em, peaks: Floats, tails: int) -> Estimate:
    """The peaks, and broad components that share equally what the peaks leave."""
    left = np.maximum(em.mass - Mixture.from_moments(*peaks).density(em.centres) * em.widths, 1e-12)
    if not tails:
        return Estimate(peaks, max(float(left.sum()), _START_BACKGROUND))
    shares = (np.arange(tails)[:, None] + [0.1, 0.5, 0.9]) / tails
    low, middle, high = np.interp(shares, np.cumsum(left) / left.sum(), em.centres).T
    weight = np.full(tails, max(left.sum(), _START_BACKGROUND) / tails)
    broad = np.array([weight, middle, (high - low) * (0.4 if tails == 1 else 0.7), np.ones(tails)])
    return Estimate(np.hstack([peaks, broad]), _START_BACKGROUND)


def _faint_peaks(signal: Slice, estimate: Estimate, usual: float) -> Floats:
    """The narrow peaks that are left over. On a tail's slope they make no maximum."""
    least = _least_height(signal, _FAINT_SHARE)
    model = estimate.mixture(signal.edges[0], signal.length).density(signal.x) * signal.area
    found = _maxima(signal, signal.y - model, least)
    weight, _, sd, _ = found
    height = weight / (sd * np.sqrt(2 * np.pi)) * signal.area / signal.length
    found = found[:, (height >= least) & (sd < _NARROW * usual)]
    if not found.size:
        return found
    known = estimate.mixture()
    # What is left over beside a peak is a flaw in its shape, not another compound.
    beside = np.abs(found[1, :, None] - known.mode) < 1.5 * known.width
    beside &= known.width < WIDTH_PER_SD * _NARROW * usual
    return found[:, ~beside.any(axis=1)]


def _maxima(signal: Slice, y: Floats, least: float) -> Floats:
    """A starting component for each maximum of a curve, the most prominent first."""
    curve = np.maximum(_smoothed(y), 1e-9 * least)
    top, prominence, start, stop = (part[:_MOST_MAXIMA] for part in prominent_maxima(curve, least))
    edges = (signal.edges - signal.edges[0]) / signal.length
    sd = (edges[stop] - edges[start]) / WIDTH_PER_SD
    weight = prominence * sd * np.sqrt(2 * np.pi) * signal.length / signal.area
    centre = (edges[top] + edges[top + 1]) / 2
    return np.array([np.minimum(weight, 1), centre, sd, np.full(len(sd), START_SKEWNESS)])


def prominent_maxima(y: Floats, least: float) -> tuple[Ints, Floats, Ints, Ints]:
    """The top of a curve above zero, then the other maxima with a prominence of ``least``.

    Each has its place, its prominence, and the start and stop of the points in its upper half.
    """
    # Equal maxima would each be as prominent as one alone, so a slight tilt favours the first.
    y = np.pad(y, 1)
    tilted = y * (1 - 1e-14 * np.arange(len(y)))
    tops, found = scipy.signal.find_peaks(tilted, prominence=min(least, tilted.max()))
    before, after = found["left_bases"], found["right_bases"]
    prominences = (y[tops] - np.maximum(y[before], y[after])).astype(np.float64)
    *_, left, right = scipy.signal.peak_widths(y, tops, 0.5, (prominences, before, after))
    order = np.argsort(-prominences, kind="stable")
    start, stop = np.floor(left).astype(int), np.ceil(right).astype(int) - 1
    return tops[order] - 1, prominences[order], start[order], stop[order]


def binned(signal: Slice, cells: float) -> Em:
    """EM on the points merged into no fewer than so many cells, which is faster."""
    points = len(signal.x)
    size = max(int(points / min(max(cells, _LEAST_CELLS), _MOST_CELLS)), 1)
    starts = np.arange(0, points, size)
    edges = (signal.edges[np.append(starts, points)] - signal.edges[0]) / signal.length
    centres = (group_means(signal.x, starts) - signal.edges[0]) / signal.length
    return Em(centres, np.diff(edges), np.add.reduceat(signal.mass, starts))


def _with_one_more(em: Em, estimate: Estimate) -> Estimate:
    """Add a component at the place and of the width where the data most exceed the model."""
    model = estimate.mixture().density(em.centres) * em.widths
    excess = np.append(0, np.cumsum(em.mass - model))
    level = np.append(0, np.cumsum(em.mass + model))
    best, added = -np.inf, []
    for size in np.unique((3 * (len(model) / 9) ** _SIZE_STEPS).astype(int)):
        gained = excess[size:] - excess[:-size]
        scores = gained / np.sqrt(level[size:] - level[:-size] + 1e-9)
        start = int(scores.argmax())
        if scores[start] > best:
            low, high = em.centres[[start, start + size - 1]]
            weight = max(2 * gained[start], 1e-3)
            best, added = (
                scores[start],
                [weight, (low + high) / 2, (high - low) / 3, START_SKEWNESS],
            )
    return Estimate(np.column_stack([estimate.components, added]), estimate.background)
