import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri

from divcore import InputError, compare_multivariate


def gated(x, y, margin=0.1, **options):
    return compare_multivariate(x, y, margin=margin, n_resamples=39, rng=0, **options)


def shift_for(effect):
    return 2 * ndtri((1 + effect) / 2)


def test_only_a_column_beyond_the_margin_counts():
    x, y = np.random.default_rng(0).normal(size=(2, 4000, 3))
    y[:, 0] += shift_for(0.07)
    small = gated(x, y)
    assert (small.significant, small.differ, len(small.differing)) == (True, False, 0)
    assert small.verdict().endswith("is shown to exceed the margin of 0.1.")
    y[:, 1] += shift_for(0.2)
    large = gated(x, y)
    assert (large.differ, list(large.differing.index)) == (True, [1])
    assert large.verdict() == "“x” and “y” differ by more than the margin of 0.1."


def test_a_large_effect_in_few_rows_is_left_open():
    x, y = np.random.default_rng(0).normal(size=(2, 20, 1))
    result = gated(x, y + shift_for(0.35), 0.2)
    assert not result.differ
    assert "The data cannot tell for “0”" in repr(result)


def test_the_bound_covers_effects_of_every_kind_and_is_not_far_below_them():
    rng, lows = np.random.default_rng(0), []

    def table(effect, n=500):
        levels = rng.choice(list("abc"), n, p=[0.3 + effect, 0.4 - effect, 0.3])
        gaps = np.where(rng.random(n) < 0.2 + effect, np.nan, rng.normal(size=n))
        return pd.DataFrame({"u": rng.normal(shift_for(effect), 1, n), "c": levels, "g": gaps})

    for _ in range(20):
        lows.append(gated(table(0), table(0.25)).features["effect_low"])
    assert (np.max(lows, axis=1) > 0.25).sum() <= 2
    assert np.mean(lows) > 0.1


def test_a_change_in_dependence_counts_though_both_columns_moved_a_little():
    x, y = np.random.default_rng(0).normal(size=(2, 5000, 3))
    y[:, 1] = 0.8 * y[:, 0] + 0.6 * y[:, 1]
    result = gated(x, y + 0.1)
    assert (result.differ, len(result.differing), result.dependence.pair) == (True, 0, (0, 1))
    # Sheppard's formula for how often two Gaussians agree in sign, less the shifts' own effects.
    expected = np.arcsin(0.8) / np.pi - 2 * (2 * ndtr(0.05) - 1)
    assert result.dependence.effect == pytest.approx(expected, abs=0.04)
    assert not gated(x, y + 0.1, 0.3).differ


def test_a_dependence_that_no_pair_shows_counts_too():
    x, y = np.random.default_rng(0).choice([-1, 1], (2, 1500, 3))
    y[:, 2] = y[:, 0] * y[:, 1]
    result = gated(x, y)
    assert (result.differ, result.dependence.pair) == (True, None)
    assert result.dependence.effect == pytest.approx(0.5, abs=0.1)


def test_small_shifts_in_many_columns_do_not_pass_for_dependence():
    x, y = np.random.default_rng(0).normal(size=(2, 2000, 30))
    assert not gated(x, y + shift_for(0.06)).differ


def test_copies_of_a_subjects_rows_give_no_more_confidence():
    x, y = np.random.default_rng(0).normal(size=(2, 40, 1))
    subjects = np.arange(800).reshape(2, -1) // 10
    copied = gated(x.repeat(10, axis=0), y.repeat(10, axis=0) + 2, subjects=tuple(subjects))
    assert copied.features["effect_low"][0] == pytest.approx(
        gated(x, y + 2).features["effect_low"][0]
    )


@pytest.mark.parametrize("margin", [0, 1, 10, "0.1"])
def test_a_margin_off_the_scale_is_refused(margin):
    with pytest.raises(InputError, match="margin must be above 0 and below 1"):
        gated([1, 2, 3], [4, 5, 6], margin)
