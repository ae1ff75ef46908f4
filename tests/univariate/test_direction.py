"""The sentences after the verdict pick what matters, and agree with their numbers."""

import numpy as np
import pytest

from divcore import compare
from divcore.data.units import DAY, Units
from divcore.wording import against
from tests.samples import with_units
from tests.slow import quantiles as q

LATENCY = 50 * np.exp(0.3 * q(2000))
SLOW_TAIL = np.r_[0.9 * 50 * np.exp(0.3 * q(1920)), 500 * np.exp(0.3 * q(80))]
SPEND = np.r_[np.zeros(1600), 30 * np.exp(q(400))], np.r_[np.zeros(1400), 10 * np.exp(q(600))]


def words(x, y):
    return " ".join(compare(x, y, n_resamples=199, rng=0).direction())


@pytest.mark.parametrize(
    ("x", "y", "start", "more"),
    [
        (10 * q(200), 12 + 10 * q(200), "“y” is typically 12 higher than “x” (95% interval 9.", ""),
        (2 * q(300) + 1e-6, q(300), "“x” is more spread out: its middle 80% span 5.", "In these"),
        (LATENCY, SLOW_TAIL, "“y” is typically 4.", "Its top 1% are 5"),
        (*SPEND, "“x” is on average", "larger share of values at 0: 80% against 70%"),
        (
            np.arange(2000) < 40,
            np.arange(2000) < 100,
            "“y” is on average 0.03",
            "at 1: 5% against 2%",
        ),
        (q(40), q(50) + 0.1, "In these samples, the median of “y” is 0.1 higher", "lower to"),
    ],
    ids=["shift", "spread", "tail", "zeros", "rate", "nothing"],
)
def test_it_picks_what_matters(x, y, start, more):
    said = words(x, y)
    assert said.startswith(start)
    assert more in said


def test_a_lower_median_never_hides_a_higher_mean():
    for said in (words(LATENCY, SLOW_TAIL), words(SLOW_TAIL, LATENCY)):
        assert " lower than" in said
        assert f"Its mean is {SLOW_TAIL.mean() - LATENCY.mean():.3g} higher" in said


def test_dates_are_later_and_regions_are_dates():
    x, y = (with_units(DAY * (19_000 + np.arange(300) + n), Units("date"), str(n)) for n in (0, 90))
    said = str(compare(x, y, rng=0))
    assert "“90” is typically 90 days later than “0”" in said
    assert "from 2022-01-" in said


def test_categories_have_no_mean():
    units = Units("ordinal", ("poor", "fair", "good"))
    x, y = (with_units(np.repeat([0, 1, 2], n), units) for n in ([40, 60, 20], [15, 60, 45]))
    result = compare(x, y, rng=0)
    assert "of random draws of one value from each" in result.direction()[0]
    assert "at good" in str(result)
    assert "mean" not in " ".join(result.sentences())


def test_no_region_is_told_from_a_handful_of_values():
    result = compare([1] * 12 + [2] * 4, [1] * 200 + [3] * 100, rng=0)
    assert 2 in result.regions["low"].tolist()
    assert "at 2" not in " ".join(result.sentences())
    rare = compare(np.zeros(500), np.arange(500) < 9, rng=0)
    assert rare.significant
    assert "against" not in " ".join(rare.sentences())


@pytest.mark.parametrize(
    ("shares", "text"),
    [
        ((0.99996, 0.9996), "99.996% against 99.96%"),
        ((1, 0.99999), "100% against 99.999%"),
        ((0.50004, 0.5), "50.004% against 50%"),
    ],
)
def test_two_shares_that_differ_read_differently(shares, text):
    assert against(*shares) == text


def test_a_margin_that_the_median_keeps_to_says_where_it_is_passed():
    result = compare(3 * q(500) + 0.1, q(500), margin=1, n_resamples=99, rng=0)
    assert result.differ
    assert "exceeds the margin at the 90th percentile, where “x” is 2.6" in result.direction()[-1]
    assert "margin" not in str(compare(q(500) + 3, q(500), margin=1, n_resamples=99).direction())


def test_a_share_of_zeros_is_told_before_ranks_that_repeat_it():
    x = np.r_[np.zeros(1800), 15.5 * np.exp(q(200))]
    said = words(x, np.r_[np.zeros(1700), 10 * np.exp(q(300))])
    assert said.startswith("“x” has a larger share of values at 0: 90% against 85%. In these")


def test_a_difference_and_its_limits_share_a_unit_and_read_differently():
    assert Units("time").amounts(5400, 3600, 10_800) == ["1.5 h", "1 h", "3 h"]
    assert Units().amounts(1000.02, 999.97, 1000.07) == ["1000.02", "999.97", "1000.07"]


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(200, "200 s"), (1, "1 s"), (0.25, "250 ms"), (-DAY, "-1 day"), (5400, "90 min"), (0, "0 s")],
)
def test_an_exact_length_of_time_is_not_a_fraction(seconds, text):
    assert Units("duration").text(seconds) == text
