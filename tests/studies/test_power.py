import numpy as np
import pytest
from scipy import stats

from divcore import InputError
from divcore.resampling.binomial import wilson
from divcore.studies.engine import Outcomes
from divcore.studies.power import Power, plan_power, power_study
from divcore.studies.scenarios import SCENARIOS

SHIFT = SCENARIOS["gaussian_location"]


def test_the_t_tests_power_and_size_follow_the_theory():
    settings = [SHIFT.setting(0, 50), SHIFT.setting(0.5, 50)]
    table = power_study(settings, tests="t", repetitions=600, workers=1).table
    theory = np.array([0.05, stats.nct.sf(stats.t.isf(0.025, 98), 98, 0.5 * np.sqrt(25))])
    assert (abs(table["power"] - theory) < 3.5 * np.sqrt(theory * (1 - theory) / 600)).all()
    assert table["null"].tolist() == [True, False]


@pytest.mark.parametrize("count", [0, 1, 17, 40])
def test_wilson_against_scipy(count):
    expected = stats.binomtest(count, 40).proportion_ci(method="wilson")
    assert wilson(np.array(count / 40), 40) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("rejections", "headline"),
    [
        ((30, 60, 10), "Kolmogorov-Smirnov is the most powerful here."),
        ((60, 59, 10), "Anderson-Darling and Kolmogorov-Smirnov are the most powerful here."),
        ((60, 60, 59), "No test is clearly more powerful than another here."),
    ],
)
def test_a_lead_within_the_simulations_error_is_no_win(rejections, headline):
    study = plan_power([SHIFT.setting()], tests=["ad", "ks", "t"], repetitions=100)
    pvalues = np.where(np.arange(100)[:, None] < rejections, 0.05, 0.051)
    assert Power(Outcomes(study, (pvalues,))).sentences()[0] == headline


def test_too_few_shuffles_for_alpha():
    with pytest.raises(InputError, match="at least 999"):
        plan_power([SHIFT.setting()], alpha=0.001)
