"""Each part of the combined test earns its weight on the kind of difference that it is for."""

import numpy as np
import pytest

from divcore import compare
from divcore.studies.distributions import Distribution
from divcore.studies.settings import Setting
from divcore.univariate.hypothesis_tests import COMBINED

GAUSSIAN = Distribution()
SETTINGS = {
    "divergence": Setting(GAUSSIAN, Distribution("side_peak", shape=0.3), 100, 100),
    "ad": Setting(Distribution("laplace"), Distribution("laplace", 0.4), 100, 100),
    "location_scale": Setting(GAUSSIAN, Distribution(scale=1.7), 25, 25),
    "shape": Setting(GAUSSIAN, Distribution("t", scale=1.4, shape=2.5), 200, 200),
}


def mean_log_pvalue(setting, first=0):
    samples = (setting.draw(np.random.default_rng(seed)) for seed in range(first, first + 30))
    return np.mean([np.log(compare(x, y, n_resamples=499, rng=0).pvalue) for x, y in samples])


@pytest.mark.parametrize("part", COMBINED)
def test_pvalues_are_larger_without_a_part(part, monkeypatch):
    whole = mean_log_pvalue(SETTINGS[part])
    monkeypatch.setitem(COMBINED, part, 0)
    assert mean_log_pvalue(SETTINGS[part]) > whole + 0.05


def test_no_part_has_gone():
    assert list(COMBINED) == list(SETTINGS)
