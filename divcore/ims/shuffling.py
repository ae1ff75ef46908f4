"""The two permutation tests of one fit, which stop shuffling once they can no longer reject."""

import math
import zlib

import numpy as np

from divcore.arrays import Bools, Floats, Ints
from divcore.ims.settings import Settings
from divcore.ims.slices import Slice
from divcore.inference.ranks import RankCells, Ranks
from divcore.inference.statistic import DivergenceStatistic, as_method
from divcore.permutation.pvalues import as_extreme, critical_value
from divcore.permutation.splits import Splits

# No test stops before this many splits, the report's number of shuffles.
_LEAST_SPLITS = 500
# The first stage also shows how often the tests reject together, so this many of it must reject.
_LEAST_REJECTED = 10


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
        self._rng = np.random.default_rng(shuffle_seed(index, settings, done))
        x, y = draw_samples(signal, curve, index, settings)
        method = as_method("hellinger", "numerical", "kde")
        self._divergence = DivergenceStatistic(x, y, method, self._rng)
        self._cells = RankCells.of(self._divergence.pooled)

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
        """Both statistics, a row a split with the observed one first. 0 for a test left out."""

        def statistics(splits: Splits) -> Floats:
            values = np.zeros((len(splits), 2))
            if tests[0]:
                values[:, 0] = self._divergence(splits)
            if tests[1]:
                values[:, 1] = Ranks(self._cells, splits).anderson_darling()
            return values

        run = self._divergence.permute(statistics, n_resamples=count, rng=self._rng, workers=1)
        self.reached += tests * [as_extreme(one[1:], one[0]).sum() for one in run.values.T]
        self.shuffles += tests * count
        return run.values


def chance_of_rejection(values: Floats, alpha: float) -> Floats:
    """The share of the splits that the first test, the second and both would reject."""
    rejects = np.array([column > critical_value(column, alpha) for column in values.T])
    return np.append(rejects.mean(axis=1), rejects.all(axis=0).mean())
