import numpy as np
import pandas as pd
import pytest

from benchmarks.multivariate_weights import logistic_weights, worst_difference
from divcore import compare_multivariate
from divcore.multivariate.weights import effective_size
from tests.tables import COLON, survey

LALONDE = COLON.with_name("lalonde.csv")


def weighted(x, y, seed=0):
    result = compare_multivariate(x, y, n_resamples=19, rng=seed)
    return result, result.rows["weight"].to_numpy()[len(x) :]


def assert_usable(x, y):
    """Dropping a row changes every centre and fold, so it tests more than another seed does."""
    weights = [weighted(x, y, 0)[1], weighted(x, y, 1)[1], weighted(x[1:], y, 2)[1]]
    numbers = [pd.get_dummies(pd.DataFrame(t), drop_first=True).to_numpy(float) for t in (x, y)]
    assert worst_difference(*numbers, weights[0]) <= 0.1
    assert effective_size(weights[0]) >= 0.8 * effective_size(logistic_weights(*numbers))
    np.testing.assert_array_equal(weights[0], weights[1])
    assert np.corrcoef(weights)[0, 2] > 0.98


@pytest.mark.skipif(not LALONDE.exists(), reason="../shared/data/lalonde.csv is absent")
def test_lalonde():
    table = pd.read_csv(LALONDE).drop(columns="re78")
    treated = table.pop("treat") == 1
    assert_usable(table[treated], table[~treated])


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_simulated_shifts(shape):
    x, y = np.random.default_rng(0).normal(size=(2, 400, 4))
    assert_usable(shape(x + 0.35), shape(y))


def test_the_balance_is_that_of_the_weights():
    x, y = survey(0, 300), survey(1, 300, changed=True)
    result, weights = weighted(x, y)
    balance = result.balance
    assert {"income", "height", "height missing", "region = north"} <= set(balance.index)
    for name, values in (
        ("height", lambda frame: frame["height"]),
        ("region = north", lambda frame: 1.0 * (frame["region"] == "north")),
    ):
        first, second = values(x).dropna(), values(y).dropna()
        means = np.array([second.mean(), np.average(second, weights=weights[second.index])])
        spread = np.sqrt((first.var(ddof=0) + second.var(ddof=0)) / 2)
        np.testing.assert_allclose(balance.loc[name], (first.mean() - means) / spread, atol=1e-9)


def test_a_plain_change_in_spread_is_weighted_away_too():
    x, y = np.random.default_rng(0).normal(size=(2, 1000, 1))
    assert np.average(y[:, 0] ** 2, weights=weighted(0.6 * x, y)[1]) == pytest.approx(0.36, abs=0.1)


def test_columns_that_are_constant_in_each_sample_cannot_be_balanced():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    result, _ = weighted(pd.DataFrame({"u": x, "k": 1, "c": "a"}), {"u": y, "k": 2, "c": "b"})
    np.testing.assert_allclose(result.balance.drop("u").abs(), 2)


def test_without_overlap_no_few_rows_get_all_the_weight_and_the_balance_says_so():
    x, y = np.random.default_rng(0).normal(size=(2, 100, 2))
    result, weights = weighted(x + 8, y)
    assert effective_size(weights) >= 10
    assert result.balance["after"].min() > 5
