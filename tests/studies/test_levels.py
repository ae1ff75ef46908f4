import numpy as np
import pytest
from scipy import stats

from divcore import InputError
from divcore.figures.studies import power_chart
from divcore.studies.levels import excess_false_alarms
from divcore.studies.pilot import model_pilot
from divcore.studies.power import power_study
from divcore.studies.sample_size import sample_size
from divcore.studies.scenarios import SCENARIOS

LOGNORMAL = SCENARIOS["lognormal_scale"].setting()


def test_f_cannot_win_on_lognormal_data():
    result = power_study([LOGNORMAL], tests=["f", "ad"], repetitions=40, workers=1)
    assert result.table["power"].is_monotonic_decreasing
    assert result.table["keeps_level"].tolist() == [False, True]
    assert result.sentences()[0].startswith("Anderson-Darling finds")
    assert result.sentences()[-1].startswith("F raises")
    assert "F (too many false alarms)" in result.by_test()
    assert "F (too many false alarms)" in [trace.name for trace in power_chart(result).data]


def test_a_lone_invalid_test_gets_no_praise():
    result = power_study([LOGNORMAL], tests="f", repetitions=5, workers=1)
    assert result.sentences()[0] == "No test here can be trusted on these data."


def test_the_false_alarms_are_those_of_a_plain_simulation():
    x, y = np.random.default_rng(0).lognormal(0, 2, (2, 4000, 100)).var(axis=2)
    expected = np.mean(2 * stats.f.sf(np.maximum(x / y, y / x), 99, 99) <= 0.05)
    assert excess_false_alarms([LOGNORMAL], ["f"], 0.05)["f"].rate == pytest.approx(
        expected, abs=0.05
    )


@pytest.mark.parametrize("alpha", [0.001, 0.01, 0.05, 0.2])
def test_tests_pass_on_the_data_that_they_were_made_for(alpha):
    gaussian = [SCENARIOS["gaussian_scale"].setting(2, n) for n in (10, 50, 10**6)]
    assert not excess_false_alarms(gaussian, ["t", "f"], alpha)
    assert not excess_false_alarms([SCENARIOS["exponential"].setting()], ["exponential"], alpha)


def test_no_study_is_planned_with_an_invalid_test():
    pilot = model_pilot(*np.random.default_rng(0).lognormal([[0], [1.5]], 1.5, (2, 60)))
    for source in (LOGNORMAL, pilot):
        with pytest.raises(InputError, match=r"F raises \d+% false alarms in place of 5%"):
            sample_size(source, test="f", workers=1)
