from datetime import timedelta

import numpy as np
import pytest
from scipy import stats

from benchmarks.differences import PAIRS, coverage, margin_claims
from divcore import InputError, compare
from divcore.data.units import DAY, Units
from divcore.pairs import logarithms, pair_of
from tests.samples import with_units
from tests.slow import quantiles as q

LEVELS = {"q10": 0.1, "q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}


def quick(x, y, **options):
    return compare(x, y, n_resamples=99, rng=0, **options)


@pytest.mark.parametrize("decimals", [0, 9])
def test_the_estimates_are_numpys_and_those_of_all_pairs(decimals):
    rng = np.random.default_rng(0)
    x, y = rng.gamma(4, size=90).round(decimals), rng.gamma(3, size=1500).round(decimals)
    table = quick(x, y).differences
    assert list(table.index) == ["mean", *LEVELS, "superiority"]
    assert list(table) == ["x", "y", "difference", "low", "high"]
    for side, own, other in (("x", x, y), ("y", y, x)):
        higher = (own[:, None] > other).mean()
        np.testing.assert_allclose(
            table[side], [own.mean(), *np.quantile(own, [*LEVELS.values()]), higher]
        )
    np.testing.assert_allclose(table["difference"], table["x"] - table["y"], atol=1e-12)
    assert (table["low"] <= table["difference"]).all()
    assert (table["difference"] <= table["high"]).all()


def test_the_tails_go_as_far_as_ten_values_of_the_smaller_sample():
    assert list(quick(q(1000), q(20_000)).differences.index[-3:]) == ["q95", "q99", "superiority"]


def test_on_gaussian_data_the_intervals_are_the_textbooks():
    x, y = q(4000) + 0.1, 2 * q(3000)
    table = quick(x, y).differences
    welch = stats.ttest_ind(x, y, equal_var=False).confidence_interval()
    np.testing.assert_allclose(table.loc["mean", ["low", "high"]], welch, atol=1e-4)
    for name, p in LEVELS.items():
        error = np.sqrt(p * (1 - p) * (1 / 4000 + 4 / 3000)) / stats.norm.pdf(stats.norm.ppf(p))
        assert table["high"][name] - table["low"][name] == pytest.approx(3.92 * error, rel=0.05)
    placements = [np.searchsorted(b, a) / len(b) for a, b in ((x, y), (y, x))]
    error = 2 * np.sqrt(sum(part.var(ddof=1) / len(part) for part in placements))
    assert np.ptp(table.loc["superiority", ["low", "high"]]) == pytest.approx(
        3.92 * error, rel=0.01
    )


def test_swapping_and_rescaling_the_samples_does_the_same_to_the_differences():
    x, y = np.random.default_rng(1).lognormal(size=(2, 120))
    table, turned = (
        quick(x, y).differences[:-1],
        quick(1e9 + 1e3 * y, 1e9 + 1e3 * x).differences[:-1],
    )
    np.testing.assert_allclose(turned[["low", "high"]], -1e3 * table[["high", "low"]], rtol=1e-6)


@pytest.mark.parametrize("name", ["Lognormal (log SD 1), factor 1.5", "Two scales", "Poisson"])
def test_intervals_and_the_band_cover(name):
    assert coverage(PAIRS[name], 100, 200).min() >= 0.9


def test_claims_about_a_margin_are_seldom_wrong_at_the_margin():
    claims = margin_claims(PAIRS["Gaussian, shift 0.5"], 300, 300)
    assert max(claims.values()) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 300)


@pytest.mark.parametrize(
    ("margin", "words", "equivalent", "differ"),
    [
        (5, "differ by more than 5", False, True),
        (11, "cannot tell", False, False),
        (20, "equivalent within 20", True, False),
    ],
)
def test_a_margin_gives_three_outcomes(margin, words, equivalent, differ):
    result = quick(100 + 10 * q(200), 112 + 10 * q(200), margin=margin)
    assert words in result.verdict()
    assert (result.equivalent, result.differ, result.significant) == (equivalent, differ, True)
    assert "p = 0.01" in result.sentences()[1]


def test_small_samples_are_not_equivalent_however_alike():
    assert quick(q(12), q(12), margin=100).equivalent is False
    assert quick(q(12), q(12)).equivalent is None


def test_a_changed_rate_is_not_equivalent_though_no_quantile_moves():
    x, y = np.arange(5000) < 100, np.arange(5000) < 400
    assert quick(x, y, margin=0.02).differ
    assert quick(x, y, margin=0.1).equivalent


@pytest.mark.parametrize("margin", [0, -1, np.nan, "wide", "0,5", True, timedelta(days=1)])
def test_a_bad_margin_is_refused(margin):
    with pytest.raises(InputError, match="margin"):
        quick(q(9), q(9), margin=margin)


def test_a_margin_on_dates_needs_its_unit():
    x, y = (with_units(DAY * (19_000 + np.arange(300) + late), Units("date")) for late in (0, 2))
    for margin in ("90 days", timedelta(days=90), np.timedelta64(90, "D")):
        assert "equivalent within 90 days" in quick(x, y, margin=margin).verdict()
    with pytest.raises(InputError, match="unit of time"):
        quick(x, y, margin=90)


def test_nothing_depends_on_what_stands_in_for_values_under_a_limit():
    x, y = np.exp(q(100)), np.exp(q(100) - 0.9)
    first, second = (
        quick(*(with_units(np.where(v < 0.5, stand_in, v), Units(below=0.5)) for v in (x, y)))
        for stand_in in (0.4, -7)
    )
    assert first.differences.equals(second.differences)
    assert first.direction() == second.direction()
    assert first.differences.loc["mean"].isna().all()
    assert first.samples[["mean", "sd"]].isna().all(axis=None)
    assert first.differences["low"]["median"] <= np.median(x) - np.median(y)
    assert first.differences["high"]["median"] == np.inf


def test_with_logarithms_everything_is_told_in_the_datas_units():
    pair = pair_of((20 * np.exp(q(300))).round(1), (40 * np.exp(q(300))).round(1), ("a", "b"), "ms")
    logs = logarithms(pair)
    plain, logged = quick(pair.x, pair.y), quick(logs.x, logs.y)
    assert logged.differences.equals(plain.differences)
    assert logged.regions.equals(plain.regions)
    assert logged.direction() == plain.direction()
    assert logged.tests["statistic"]["t"] == pytest.approx(
        stats.ttest_ind(logs.x.values, logs.y.values)[0]
    )
    assert any("logarithms" in note for note in logged.notes)


def test_a_limit_of_detection_leaves_only_the_tests_that_do_not_need_sizes():
    x, y = (with_units(np.maximum(np.exp(q(100) - s), 0.4), Units(below=0.5)) for s in (0, 0.9))
    result = quick(x, y)
    assert list(result.tests.index[result.tests["pvalue"].isna()]) == ["t", "f", "kanamori"]
    shown = result.tables()["Tests"]
    assert (len(shown), shown["From"].iloc[0]) == (5, "shuffles, at limit")
    assert "tied at <0.5" in " ".join(result.notes)
