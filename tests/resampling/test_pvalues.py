import numpy as np

from divcore.resampling.pvalues import (
    benjamini_hochberg,
    critical_value,
    pvalue,
)


def test_rounding_noise_counts_as_a_tie():
    assert pvalue(np.array([0.3, 0.3 - 1e-7, 0.29, 0.1])) == 0.5


def test_exactly_alpha_of_the_values_exceed_the_critical_value():
    values = np.arange(200.0)
    assert (values > critical_value(values, 0.05)).sum() == 10
    assert (values > critical_value(values, 0.001)).sum() == 0


def test_the_false_discovery_adjustment_counts_only_what_was_tested():
    adjusted = benjamini_hochberg(np.array([0.04, np.nan, 0.01, 0.03]))
    np.testing.assert_allclose(adjusted, [0.04, np.nan, 0.03, 0.04])
    assert np.isnan(benjamini_hochberg(np.full(2, np.nan))).all()
