"""The two permutation tests of one fit, with only as many shuffles as their decisions need."""

import math
import zlib

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.ims.settings import Settings
from divcore.ims.slices import Slice
from divcore.resampling.pvalues import as_extreme, benjamini_hochberg, critical_value
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples, as_method

# No test stops before this many splits, the paper's number of shuffles.
_LEAST_SPLITS = 500
# The first stage also shows how often the tests reject together, so this many of it must reject.
_LEAST_REJECTED = 10
# With this few shuffles as extreme, a p-value is too coarse to be trusted near its floor.
_FEW = 4
_METHOD = as_method("hellinger", "numerical", "kde")


def draw_samples(
    signal: Slice, curve: Floats, index: int, settings: Settings
) -> tuple[Floats, Floats]:
    """A sample from the slice and one from its model. Cropping other slices changes neither."""
    # Without the slice's own pattern, a seed's unlucky draw would hit one number in every file.
    pattern = zlib.crc32((np.diff(signal.y) > 0).tobytes())
    rng = np.random.default_rng([settings.seed, index, 0, pattern])
    return signal.draw(signal.y, settings.n, rng), signal.draw(curve, settings.n, rng)


def shuffle_seed(index: int, settings: Settings, done: int = 0) -> np.random.SeedSequence:
    """The seed of the shuffles that follow the first ``done``."""
    return np.random.SeedSequence([settings.seed, index, 1 + done])


class Shuffler:
    """Shuffles a slice's two samples. Pairs hold the divergence test, then Anderson-Darling.

    So far, ``reached`` of ``shuffles`` were as extreme as the samples.
    """

    def __init__(
        self, signal: Slice, curve: Floats, index: int, settings: Settings, done: int = 0
    ) -> None:
        self.reached: Ints = np.zeros(2, dtype=int)
        self.shuffles: Ints = np.zeros(2, dtype=int)
        self._settings = settings
        samples = draw_samples(signal, curve, index, settings)
        self._samples = PooledSamples(*samples, shuffle_seed(index, settings, done))

    def decide(self) -> Floats:
        """Shuffle until both tests are decided. Gives the first stage, which both go through.

        A test stops once so many shuffles have reached the samples that all ``n_resamples`` could
        not reject (after Besag and Clifford, 1991). That changes no decision and no p-value up to
        alpha. Only small p-values go further, so the others are coarser but stay valid.
        """
        alpha, most = self._settings.alpha, self._settings.n_resamples + 1
        early = min(max(_LEAST_SPLITS, math.ceil(_LEAST_REJECTED / alpha)), most)
        first = self.shuffle(np.ones(2, dtype=bool), early - 1)
        open_tests = (1 + self.reached) / most <= alpha
        if early < most and open_tests.any():
            self.shuffle(open_tests, most - early)
        return first

    def shuffle(self, tests: Bools, count: int) -> Floats:
        """The chosen tests' statistics: a row a test, with the observed split first."""
        run = self._samples.permute(
            {"divergence": _METHOD} if tests[0] else {},
            {"ad": Ranks.anderson_darling} if tests[1] else {},
            n_resamples=count,
            # The same batches, and so the same shuffles, whichever tests are still open.
            row_elements=self._samples.model(_METHOD).row_elements,
            workers=1,
        )
        values = np.array(list(run.values.values()))
        self.reached[tests] += as_extreme(values[:, 1:], values[:, :1]).sum(axis=1)
        self.shuffles[tests] += count
        return values


def chance_of_rejection(values: Floats, alpha: float) -> Floats:
    """The share of the splits that the first test, the second and both would reject."""
    rejects = np.array([row > critical_value(row, alpha) for row in values])
    return np.append(rejects.mean(axis=1), rejects.all(axis=0).mean())


def undecided(pvalues: Floats, reached: Ints, shuffles: Ints, alpha: float) -> Bools:
    """The slices to shuffle further for one test: all with a coarse p-value, or none.

    A lone misfit among m slices must reach alpha / m, far below the usual floor of a p-value.
    Shuffling goes on until the coarse ones are all rejected, or can reach a quarter of that. The
    rule takes only small p-values further, which keeps each of them valid.
    """
    tested = np.isfinite(pvalues)
    coarse = tested & (reached < _FEW) & (shuffles == shuffles.max(initial=0))
    coarse &= (shuffles + 1) * alpha < _FEW * tested.sum()
    return np.asarray(coarse & (benjamini_hochberg(pvalues)[coarse] > alpha).any())
