"""Logistic regression of the label on some cells, averaged over Gaussian-process priors.

Each prior is weighted by its marginal likelihood in Laplace's approximation (Rasmussen and
Williams, 2006, section 3.4). The first Newton step from "no difference" has a Hessian that the
labels only scale, so a few matrix products take it for a whole batch of splits. That step is close
to the mode unless the samples plainly differ, and only such splits are iterated to convergence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from divcore.arrays import Bools, Floats

# Between these log Bayes factors the converged fit takes over from the first step, without a jump.
# A few in a thousand free shuffles get that far.
_HANDOVER = (3.0, 5.0)
# The first step understates a hard edge. A run of one sample at an end counts for its surprise,
# less this. A smaller penalty gains little, and sends too many shuffles to the converged fit.
_RUN_PENALTY = 3.0
_INTERCEPT_SD = 10.0
# The log ratio that stands for infinity, where one sample has no mass.
_EMPTY = 16.0
# An end of a range costs the log of the number of cells where it could lie, plus this (tuned).
_END_PENALTY = 0.5
_MOST_STEPS, _TOLERANCE = 40, 0.05


class Prior(NamedTuple):
    """A covariance of the log ratio between cells, at ``steps`` scales up to the ``largest``."""

    covariance: Floats
    largest: float
    steps: int
    weight: float


class LogisticProcess:
    """Fits the log density ratio in cells that hold ``totals`` values, from x's counts in them.

    ``breaks`` marks the cells that follow a gap, where a sample's range is likely to end.
    """

    def __init__(self, totals: Floats, breaks: Bools, priors: Sequence[Prior]) -> None:
        self._totals, self._size, self._breaks = totals, totals.sum(), breaks
        owner = np.repeat(np.arange(len(priors)), [prior.steps for prior in priors])
        self._largest = np.array([prior.largest for prior in priors])[owner]
        self._exponents = np.concatenate([np.linspace(0, 1, prior.steps) for prior in priors])
        weights = np.array([prior.weight / prior.steps for prior in priors])[owner]
        self._log_weights = np.log(weights / weights.sum())

        # Principal components under the pooled sample, which the likelihood treats independently.
        root = np.sqrt(totals)
        whiten = root[:, None] * (np.eye(len(totals)) - totals / self._size)
        spectra, vectors = np.linalg.eigh([whiten @ one.covariance @ whiten.T for one in priors])
        # One is dropped if it is both a small part of its prior and too faint for the data to show.
        kept = spectra > np.minimum(2e-3 * spectra[:, -1:], 1) + 1e-9 * self._size
        spectra, vectors = np.where(kept, spectra, 0), vectors / root[:, None]
        shape, component = np.nonzero(kept)
        self._basis = vectors[shape, :, component]
        self._variances = np.where(owner[:, None] == shape, spectra[kept], 0)

        # The same as each prior's features, after one empty column for the intercept.
        first = len(totals) - 1 - kept.sum(axis=1).max()
        self._loadings = (vectors * np.sqrt(spectra)[:, None])[owner, :, first:]
        self._fits: dict[bytes, Floats] = {}

    def log_ratios(self, in_x: Floats, n_x: float | None = None) -> Floats:
        """The posterior mean, up to a constant in each split. Both have shape (cells, splits).

        Weighted counts give ``n_x``, around which the size of x only wavers. One first step then
        serves all splits, and a run of one sample, which a stratum can cause, is no evidence.
        """
        fitted, log_bayes = np.empty(in_x.shape), np.empty(in_x.shape[1])
        sizes = in_x.sum(axis=0)
        for n in [n_x] if n_x else np.unique(sizes):
            alike = slice(None) if n_x or (sizes == n).all() else sizes == n
            fitted[:, alike], log_bayes[alike] = self._first_step(in_x[:, alike], n / self._size)
        if not n_x:
            log_bayes = np.maximum(log_bayes, self._edge_evidence(in_x, sizes / self._size))
        handover = np.interp(log_bayes, _HANDOVER, (0, 1))
        for split in np.flatnonzero(handover):
            # The observed split is asked for again and again.
            key = in_x[:, split].tobytes()
            if key not in self._fits:
                self._fits[key] = self._converged(in_x[:, split])
            fitted[:, split] += handover[split] * (self._fits[key] - fitted[:, split])
        return fitted

    def _edge_evidence(self, in_x: Floats, shares: Floats) -> Floats:
        """Roughly the log Bayes factor for one sample's range ending inside the other's."""
        evidence = np.zeros_like(shares)
        for alone, chance in ((in_x == self._totals[:, None], shares), (in_x == 0, 1 - shares)):
            for end in (slice(None), slice(None, None, -1)):
                run = np.append(0, self._totals[end].cumsum())[alone[end].argmin(axis=0)]
                evidence += np.maximum(-run * np.log(chance) - _RUN_PENALTY, 0)
        return evidence

    def _scales(self, share: float) -> Floats:
        """Each prior's SD, in even ratios from three standard errors of a slope upwards."""
        least = 3 / np.sqrt(self._size * share * (1 - share))
        return np.asarray(least * np.maximum(self._largest / least, 2) ** self._exponents)

    def _first_step(self, in_x: Floats, share: float) -> tuple[Floats, Floats]:
        """The fit, and the log Bayes factor against no difference, with a normal likelihood."""
        scores = self._basis @ (in_x - share * self._totals[:, None])
        variances = self._scales(share)[:, None] ** 2 * self._variances
        signal = variances * (share * (1 - share))
        posterior = variances / (1 + signal)
        log_bayes = posterior / 2 @ scores**2
        log_bayes += (self._log_weights - np.log1p(signal).sum(axis=1) / 2)[:, None]
        top = log_bayes.max(axis=0)
        weights = np.exp(np.maximum(log_bayes - top, -50))
        total = weights.sum(axis=0)
        scores *= posterior.T @ (weights / total)
        fitted, overstated = _corrected(self._basis.T @ scores, self._totals, share)
        return fitted, top + np.log(total) - overstated

    def _converged(self, in_x: Floats) -> Floats:
        """One split's fit, averaged also over whether a sample's range ends inside the other's."""
        share = in_x.sum() / self._size
        features = self._scales(share)[:, None, None] * self._loadings
        features[:, :, 0] = _INTERCEPT_SD
        modes, evidence = _laplace(features, in_x, self._totals, share)
        evidence += self._log_weights
        sides, log_prior = self._one_sided_runs(in_x)
        if sides.any():
            mixed = sides == 0
            rest, support = _laplace(features, in_x * mixed, self._totals * mixed, share)
            modes = np.vstack([modes, np.where(mixed, rest, _EMPTY * sides)])
            evidence = np.append(evidence, support + self._log_weights + log_prior)
        # The mean of root shares, since a few extreme fits would dominate a mean of log ratios.
        roots = softmax(evidence) @ np.sqrt(expit([modes, -modes]))
        return np.asarray(2 * np.log(roots[0] / roots[1]))

    def _one_sided_runs(self, in_x: Floats) -> tuple[Floats, float]:
        """1 or -1 in runs of cells with only x or only y that are too long for chance.

        The log prior of their being empty of the other sample allows for the choice of their ends.
        """
        totals, share = self._totals, in_x.sum() / self._size
        sides = (in_x == totals).astype(float) - (in_x == 0)
        run = np.cumsum(np.diff(sides, prepend=sides[0]) != 0)
        surprise = -totals * np.abs(sides) * np.log(np.where(sides > 0, share, 1 - share))
        sides *= (np.bincount(run, surprise) > np.log(len(totals)) + 1)[run]
        ends = np.count_nonzero((np.diff(sides) != 0) & ~self._breaks[1:])
        return sides, -ends * (np.log(len(totals)) + _END_PENALTY)


def _corrected(step: Floats, totals: Floats, share: float) -> tuple[Floats, Floats]:
    """A first step brought closer to the mode, and how far its log likelihood was overstated.

    It takes shares to be linear in the log ratio. So it goes too far where the smaller sample is
    in excess, which a logarithm corrects, and elsewhere falls short, which a secant along it does.
    """
    skew, fitted = 1 - 2 * share, step
    if skew:
        fitted = np.where(skew * step > 0, np.log1p(np.abs(skew * step)) / skew, step)
    information = totals * (share * (1 - share))
    linear = information @ (fitted * step)
    secant = linear / np.maximum(explained(fitted, totals, share), 1e-200)
    return fitted * secant, (information @ np.square(step) - linear) / 2


def explained(log_ratios: Floats, totals: Floats, share: float | Floats) -> Floats:
    """The sum of each split's log ratios over the surplus of x that they predict in the cells."""
    excess = np.expm1(log_ratios.clip(-_EMPTY, _EMPTY))
    return np.asarray(totals @ (log_ratios * excess / (1 + share * excess)) * (share * (1 - share)))


def _laplace(features: Floats, in_x: Floats, totals: Floats, share: float) -> tuple[Floats, Floats]:
    """Posterior modes by Newton's method, and log marginal likelihoods.

    ``features`` has the shape (priors, cells, coefficients), and coefficients are standard normal.
    """
    offset, (count, _, rank) = np.log(share / (1 - share)), features.shape
    modes = np.tile(np.log((in_x + share) / (totals - in_x + 1 - share)) - offset, (count, 1))
    coefficients, hessians = np.empty((count, rank)), np.empty((count, rank, rank))
    active = np.arange(count)
    for _ in range(_MOST_STEPS):
        own, mode = features[active], modes[active]
        shares = expit(mode + offset)
        information = totals * shares * (1 - shares)
        hessians[active] = hessian = own.mT * information[:, None] @ own + np.eye(rank)
        working = information * mode + in_x - totals * shares
        solved = np.linalg.solve(hessian, own.mT @ working[:, :, None])
        coefficients[active], step = solved[:, :, 0], (own @ solved)[:, :, 0] - mode
        # Undamped, a step out of a saturated cell can overshoot ever further.
        change = np.abs(expit(mode + step + offset) - shares).max(axis=1, keepdims=True)
        modes[active] += step * (0.5 / np.maximum(change, 0.5))
        active = active[(information * step**2).sum(axis=1) > _TOLERANCE]
        if not len(active):
            break
    modes = (features @ coefficients[:, :, None])[:, :, 0]
    likelihood = (modes + offset) @ in_x - np.logaddexp(0, modes + offset) @ totals
    penalty = np.square(coefficients).sum(axis=1) + np.linalg.slogdet(hessians)[1]
    return modes, likelihood - penalty / 2
