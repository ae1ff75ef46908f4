"""A batch whose splits have different sizes gives what each split gives alone."""

import numpy as np
import pytest

from divcore import RATIOS, TABLE_METHODS
from divcore.data.encoding import Encoder
from divcore.data.rows import pool_rows
from divcore.multivariate.row_design import RowDesign
from divcore.resampling.splits import Splits
from divcore.univariate.hypothesis_tests import RANK_STATISTICS
from divcore.univariate.ranks import Ranks
from divcore.univariate.statistics import PooledSamples, as_method

_RNG = np.random.default_rng(0)
VALUES = np.r_[np.zeros(30), _RNG.gamma(2, size=40)]
SPLITS = Splits.from_labels(np.array([_RNG.permutation(70) < n for n in (15, 35, 55, 20)]))
METHODS = [(ratio, name) for ratio in RATIOS for name in RATIOS[ratio].estimators]


def assert_alike_alone(statistic):
    alone = [statistic(SPLITS[row : row + 1])[0] for row in range(len(SPLITS))]
    np.testing.assert_allclose(statistic(SPLITS), alone, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize(("ratio", "estimator"), METHODS)
def test_divergences(ratio, estimator):
    method = as_method("kl", estimator, ratio)
    model = PooledSamples(VALUES[15:], VALUES[:15], 0).model(method)
    assert_alike_alone(lambda splits: model.estimates(splits, [method])[0])


@pytest.mark.parametrize("ratio", ["kde", "moment"])
def test_a_split_is_estimated_as_if_it_had_been_observed(ratio):
    method, samples = as_method(ratio=ratio), PooledSamples(VALUES[15:], VALUES[:15], 0)
    values = samples.pooled.values
    direct = [
        PooledSamples(values[x], values[~x], 0).values([method])[method] for x in SPLITS.labels
    ]
    np.testing.assert_allclose(samples.model(method).estimates(SPLITS, [method])[0], direct, 0.01)


@pytest.mark.parametrize("name", RANK_STATISTICS)
def test_rank_statistics(name):
    cells = PooledSamples(VALUES[15:], VALUES[:15], 0).cells
    assert_alike_alone(lambda splits: RANK_STATISTICS[name](Ranks(cells, splits)))


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_statistics_of_tables(ratio):
    points = np.random.default_rng(1).normal(size=(70, 2))
    rows = pool_rows(points[:30], points[30:])
    encoded, rng = Encoder.of(rows).pooled(rows), np.random.default_rng(2)
    differences = RowDesign(rows).differences(rng, may_bundle=False)
    assert_alike_alone(TABLE_METHODS[ratio].statistic(rows, encoded, differences, rng))
