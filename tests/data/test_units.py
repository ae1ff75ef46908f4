"""What library input stands for, and which of its values are equal."""

import datetime

import numpy as np
import pandas as pd
import pytest
import scipy

from divcore import InputError, compare, compare_multivariate
from divcore.data.samples import as_samples
from divcore.data.units import Units

DAYS = np.array(["1970-01-02", "NaT", "1970-01-04"], "M8[D]")
LEVELS = ["low", "mid", "high"]


@pytest.mark.parametrize(
    ("data", "values", "units"),
    [
        (DAYS, [86_400, 259_200], Units("date")),
        (pd.Series(DAYS).dt.tz_localize("Etc/GMT-1"), [82_800, 255_600], Units("date")),
        ([datetime.date(1970, 1, 2), None, datetime.date(1970, 1, 1)], [86_400, 0], Units("date")),
        (np.array([1500, 250], "m8[ms]"), [1.5, 0.25], Units("duration")),
        ([datetime.time(0, 1), None, datetime.time(2)], [60, 7200], Units("time")),
        (pd.Categorical(["high", None, "low"], LEVELS, True), [2, 0], Units("ordinal", (*LEVELS,))),
        (np.array([2**60 + 1, 2**60]), [1, 0], Units(origin=2**60)),
        ([2**60 + 1, None, 2**60], [1, 0], Units(origin=2**60)),
    ],
)
def test_kinds_of_input(data, values, units):
    for sample in as_samples(*as_samples(data, data)):
        assert (sample.values.tolist(), sample.units) == (values, units)


def test_samples_share_an_origin_and_an_order():
    x, y = as_samples(np.array([5, 7]) + 2**60, np.array([2, 6]) + 2**60)
    assert ([*x.values, *y.values], x.units) == ([3, 5, 0, 4], y.units)
    full, part = pd.Categorical(LEVELS, LEVELS, True), pd.Categorical(LEVELS[1:], LEVELS[1:], True)
    assert as_samples(part, full)[0].values.tolist() == [1, 2]
    with pytest.raises(InputError, match="categories differ"):
        as_samples(full, full.reorder_categories(LEVELS[::-1]))


COPIES = {
    "float32": lambda x: x.astype(np.float32),
    "float32 as text": lambda x: [float(f"{v:.9g}") for v in x.astype(np.float32)],
    "arithmetic": lambda x: x * 0.1 * 10,
    "a difference": lambda x: (x + 7000.3) - 7000.1 - 0.2,
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize(("mean", "decimals", "n"), [(0, 1, 60), (1234, 2, 500), (5, 1, 60_000)])
def test_a_copy_with_float_error_is_equal(copy, mean, decimals, n):
    x = np.random.default_rng(0).normal(mean, 1, n).round(decimals)
    first, second = as_samples(x, COPIES[copy](x))
    assert first.values.tolist() == second.values.tolist()
    assert len(np.unique(first.values)) == len(np.unique(x))
    assert "rounding error" in second.notes[0]


def test_a_round_trip_through_text():
    x = np.random.default_rng(0).integers(1, 20, 100) / 3
    assert compare(x, [float(f"{value:.10g}") for value in x]).pvalue == 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(2, 15_000)),
        lambda rng: rng.normal(size=(2, 30_000)),
        lambda rng: rng.normal(size=(2, 500_000)),
        lambda rng: (rng.normal(size=15_000), rng.normal(size=15_000).astype(np.float32)),
        lambda rng: rng.normal(size=(2, 200)) * 1e-12,
        lambda rng: rng.normal(size=(2, 200)) + np.array([[1e12], [2e12]]),
        lambda rng: rng.integers(0, 20, (2, 200)) + 10**15,
        lambda rng: 1.7e9 + 86_400 * np.arange(50) + rng.random((2, 50)) / 2,
        lambda rng: (1.7e12 + 3e10 * np.arange(50) + rng.integers(9, size=(2, 50))) / 1000,
        lambda rng: (rng.integers(0, 99, 300) + 10**7, rng.uniform(0, 99, 300) + 10**7),
        lambda rng: scipy.stats.norm.sf(rng.normal(size=(2, 200)) + 9 * rng.integers(2, size=200)),
    ],
)
def test_real_values_stay_distinct(draw):
    x, y = draw(np.random.default_rng(0))
    first, second = as_samples(x, y)
    assert (first.values.tolist(), second.values.tolist()) == (x.tolist(), y.tolist())


def test_a_float32_copy_of_a_table_does_not_differ():
    x = pd.DataFrame(np.random.default_rng(0).integers(1, 5, (300, 2)) / 10, columns=["u", "v"])
    result = compare_multivariate(x, x.astype(np.float32), n_resamples=99, rng=0)
    assert result.pvalue == 1
    assert "rounding error" in " ".join(result.notes)
