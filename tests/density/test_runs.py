"""Runs and the merged sample, against plain sorted arrays."""

import numpy as np
import pytest

from divcore.density.merging import merge
from divcore.density.pooled import pool
from divcore.density.runs import Runs
from divcore.errors import InputError

RNG = np.random.default_rng(0)
VALUES = {
    "distinct": RNG.standard_cauchy(70_000),
    "tied": RNG.standard_cauchy(200_000).round(4),
    "few": RNG.lognormal(size=40).round(1),
    "far from 0": 1e9 + RNG.exponential(size=5000),
}


@pytest.mark.parametrize("case", VALUES)
def test_runs_read_like_the_sorted_values(case):
    values = np.sort(VALUES[case])
    runs, probes = Runs.of(values), np.r_[values[::7], -np.inf, 0.123, np.inf]
    np.testing.assert_array_equal(runs, values)
    np.testing.assert_array_equal(runs[3::11], values[3::11])
    np.testing.assert_array_equal(runs[[0, -1, 5, -6]], values[[0, -1, 5, -6]])
    for side in ("left", "right"):
        assert (runs.searchsorted(probes, side) == values.searchsorted(probes, side)).all()
    for length in (1e-4, 0.15, 20):
        assert runs.after_gaps(length).tolist() == list(
            np.flatnonzero(np.diff(values) > length) + 1
        )
    edges = np.append(runs.edges[:-1:9], len(values))
    means = [part.mean() for part in np.split(values, edges[1:-1])]
    np.testing.assert_allclose(runs.means(edges), means, rtol=1e-12, atol=1e-15)
    unit = (values - values[0]) / np.ptp(values)
    sums = [((unit - unit.mean()) ** power).sum() for power in (2, 3, 4)]
    np.testing.assert_allclose(runs.moments, [np.ptp(values), unit.mean(), *sums], rtol=1e-9)


def test_runs_refuse_to_fill_the_memory():
    with pytest.raises(InputError, match="total 1,000,000,000"):
        np.asarray(Runs(np.array([1.0, 2.0]), np.array([5 * 10**8] * 2)))


@pytest.mark.parametrize(
    "extra", [[], [0.0, -0.0, -0.0], [1e150, -1e150, 1e-100], [1e150, 1e-200, -5e-324], [2.0, -4.0]]
)
@pytest.mark.parametrize("scale", [1, 1e-300])
def test_merging_keeps_every_bit_and_puts_x_first_among_ties(extra, scale):
    rng = np.random.default_rng(1)
    draws = (np.r_[rng.uniform(-1, 1, n), rng.uniform(-1, 1, n).round(2)] for n in (30_000, 9000))
    x, y = (np.r_[scale * values, extra] for values in draws)
    x[:100] = np.nextafter(y[:100], 1)
    both = np.concatenate([x, y])
    order, (runs, observed) = np.argsort(both, kind="stable"), merge(x, y)
    np.testing.assert_array_equal(runs, both[order])
    np.testing.assert_array_equal(observed.labels[0], order < len(x))


def test_only_the_hundred_largest_spikes_are_point_masses():
    values, counts = np.arange(1000.0), np.ones(1000, dtype=int)
    counts[::5] = 10_000 + np.arange(200)
    pooled = pool(values, values, counts=(counts, counts))
    assert pooled.levels[pooled.is_atom].tolist() == values[500::5].tolist()
