import numpy as np
import pytest

from divcore import InputError
from divcore.studies.scenarios import SCENARIOS


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_every_point_of_a_scenario_is_its_own_setting(scenario):
    assert len({scenario.setting(value).key for value in scenario.values}) == len(scenario.values)
    assert scenario.typical in scenario.values
    setting = scenario.setting()
    assert setting.p != setting.q
    x, y = setting.draw(np.random.default_rng(0))
    assert (len(x), len(y)) == (scenario.n * setting.values_each, len(x) * scenario.size_ratio)


@pytest.mark.parametrize(
    ("name", "value", "mean", "sd"),
    [("t20_location_scale", 1.4, 0.4, 1.4), ("exponential", 0.8, 1.25, 1.25), ("tails", 10, 0, 1)],
)
def test_parameters_mean_what_the_report_says(name, value, mean, sd):
    _, y = SCENARIOS[name].setting(value, 200_000).draw(np.random.default_rng(0))
    assert (y.mean(), y.std()) == pytest.approx((mean, sd), abs=0.02)


@pytest.mark.parametrize(
    ("name", "value"), [("exponential", 0), ("tails", 1), ("t5_scale", np.nan)]
)
def test_impossible_parameters(name, value):
    with pytest.raises(InputError, match="cannot be"):
        SCENARIOS[name].setting(value)
