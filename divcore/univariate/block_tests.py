"""The classical tests for pairs, clusters and strata. Each gives its statistic and p-value."""

import numpy as np

from divcore.arrays import Floats
from divcore.resampling.pvalues import pvalue
from divcore.resampling.runner import Permutations
from divcore.univariate import classical
from divcore.univariate.block_ranks import BlockRanks, SignedRanks
from divcore.univariate.blocked_samples import BlockedSamples
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples


def signed_rank_z(ranks: Ranks) -> Floats:
    assert isinstance(ranks, BlockRanks)
    assert ranks.scores.signed_ranks
    return np.abs(ranks.scores.signed_ranks.z_scores(ranks.splits))


def van_elteren_z(ranks: Ranks) -> Floats:
    assert isinstance(ranks, BlockRanks)
    assert ranks.scores.stratum_ranks
    return np.abs(ranks.scores.stratum_ranks.z_scores(ranks.splits))


def signed_rank(samples: PooledSamples, run: Permutations) -> tuple[float, float]:
    """The statistic is the sum of the positive ranks, which R calls V."""
    return _signed_ranks(samples).positive, pvalue(run["signed_rank"])


def paired_t(samples: PooledSamples, run: Permutations) -> tuple[float, float]:
    return classical.one_sample_t(_signed_ranks(samples).differences)


def subject_t(samples: PooledSamples, run: Permutations) -> tuple[float, float]:
    assert isinstance(samples, BlockedSamples)
    design, values = samples.design, samples.pooled.values
    means = design.blocks.means(values - values[0])
    x, y = means[design.in_x], means[~design.in_x]
    return classical.welch_t(x, y) if min(len(x), len(y)) > 1 else (np.nan, np.nan)


def van_elteren(samples: PooledSamples, run: Permutations) -> tuple[float, float]:
    """The statistic is its z-score, which is positive if x is higher."""
    assert isinstance(samples, BlockedSamples)
    assert samples.scores.stratum_ranks
    z = samples.scores.stratum_ranks.z_scores(samples.design.observed)
    return float(z[0]), pvalue(run["van_elteren"])


def _signed_ranks(samples: PooledSamples) -> SignedRanks:
    assert isinstance(samples, BlockedSamples)
    assert samples.scores.signed_ranks
    return samples.scores.signed_ranks
