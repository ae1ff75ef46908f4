"""Each part of the default test earns its weight on the kind of difference that it is for."""

import numpy as np
import pytest

from divcore import TABLE_METHODS
from divcore.data.rows import pool_rows
from divcore.multivariate.joint_test import PARTS, JointTest
from divcore.multivariate.row_design import RowDesign
from divcore.resampling.pvalues import pvalue


def wavy(y, rng):
    """The second column's sign follows a wave along the first, which no single column shows."""
    turned = (np.sin(5 * y[:, 0]) * y[:, 1] < 0) & (rng.random(len(y)) < 0.7)
    y[turned, 1] *= -1
    return y


def unequal_radii(y, rng):
    """The columns keep their SDs, but each row has a scale of its own."""
    return y * np.sqrt(rng.gamma(40, 1 / 40, (len(y), 1)))


def some_wider_some_narrower(y, rng):
    return y * np.resize([1.11, 1 / 1.11], y.shape[1])


def skewed(y, rng):
    return (rng.gamma(16, size=y.shape) - 16) / 4


def chained(y, rng):
    return (y + 0.13 * np.roll(y, 1, axis=1)) / np.hypot(1, 0.13)


def one_pair(y, rng):
    y[:, 1] = 0.65 * y[:, 0] + np.sqrt(1 - 0.65**2) * y[:, 1]
    return y


def in_clusters(rows):
    """Half of them moved far along every column, so that the centre lies between two clusters."""
    return rows + 6 * (np.arange(len(rows)) % 2)[:, None]


SIGNS = np.resize([1, -1], 600)
# Rows in each sample, columns, and what is done to standard Gaussian rows for the second sample.
CHANGES = {
    "kernels": (200, 2, wavy),
    "distance from the centre": (100, 100, unequal_radii),
    "local density": (150, 8, lambda y, rng: in_clusters(1.1 * y)),
    "all means": (60, 30, lambda y, rng: y + 0.2 * SIGNS[:30]),
    "all locations": (60, 200, lambda y, rng: np.sinh(2 * y + 0.2 * SIGNS[:200])),
    "all tails": (100, 10, lambda y, rng: np.c_[rng.uniform(-1.73, 1.73, (100, 3)), y[:, 3:]]),
    "far rows": (150, 7, lambda y, rng: y * np.where(np.arange(150) < 12, 2.5, 1)[:, None]),
    "a few locations": (60, 600, lambda y, rng: y + 0.48 * (np.arange(600) < 8) * SIGNS),
    "a common shift": (50, 100, lambda y, rng: y + 0.06),
    "all spreads": (100, 60, some_wider_some_narrower),
    "all skews": (100, 60, skewed),
    "all pairs": (300, 40, chained),
    "one column": (
        100,
        100,
        lambda y, rng: np.c_[rng.choice([-1, 1], len(y)) + y[:, 0] / 4, y[:, 1:]],
    ),
    "one pair": (100, 30, one_pair),
}


# What is done to the first sample, where that is not Gaussian.
ALSO_X = {"local density": in_clusters, "all locations": lambda x: np.sinh(2 * x)}


def losses(part, monkeypatch, first=0):
    """By how much the log p-value rises without the part, on each of some pairs of tables."""
    n, columns, change = CHANGES[part]
    for seed in range(first, first + 20):
        rng = np.random.default_rng(seed)
        x, y = rng.normal(size=(2, n, columns))
        x, y = ALSO_X.get(part, np.positive)(x), change(y, rng)
        test = JointTest(TABLE_METHODS["multiscale"], RowDesign(pool_rows(x, y)), rng)
        run = test.permute(499, rng=rng)
        whole = pvalue(test.score(run)[0])
        with monkeypatch.context() as patch:
            patch.setitem(PARTS, part, 1e-300)
            yield np.log(pvalue(test.score(run)[0]) / whole)


@pytest.mark.parametrize("part", PARTS)
def test_pvalues_are_larger_without_a_part(part, monkeypatch):
    assert np.mean(list(losses(part, monkeypatch))) > 0.15


def test_no_part_has_gone():
    assert set(PARTS) == set(CHANGES)
