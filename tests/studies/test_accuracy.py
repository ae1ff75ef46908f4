import numpy as np
import pytest

from divcore.studies.accuracy import Accuracy, accuracy_study, plan_accuracy, with_ratio_curves
from divcore.studies.distributions import Distribution
from divcore.studies.engine import Outcomes
from divcore.studies.settings import Setting

WIDER = Setting(Distribution(), Distribution(scale=2), 500, 500)


def test_errors_and_coverage_by_hand():
    names = ["numerical_kl", "numerical_hellinger"]
    study = plan_accuracy([WIDER], estimators=names, repetitions=2, confidence=0.9)
    # Both estimates, both lows, both highs.
    values = np.array([[1.0, 0.1, 0.5, 0.0, 1.5, 0.2], [1.5, 0.1, 1.2, 0.1, np.nan, 0.2]])
    kl, hellinger = Accuracy(Outcomes(study, (values,))).table.to_dict("records")
    assert (kl["truth"], hellinger["truth"]) == pytest.approx((1.125, 1 - np.sqrt(0.8)), rel=1e-4)
    assert kl["bias"] == pytest.approx(0.125, rel=1e-3)
    assert kl["mse"] == pytest.approx((0.125**2 + 0.375**2) / 2, rel=1e-3)
    assert (kl["coverage"], hellinger["coverage"]) == (0.5, 1)
    assert (kl["width"], hellinger["width"]) == (np.inf, pytest.approx(0.15))


def test_the_right_model_beats_the_wrong_one_and_draws_the_true_ratio():
    names = ["decomposed_hellinger_moment_linear", "decomposed_hellinger_moment"]
    study = with_ratio_curves(plan_accuracy([WIDER], estimators=names, repetitions=20))
    result = Accuracy(study.run(workers=1))
    assert result.sentences()[0].startswith("Moment matching, quadratic (decomposed) comes closest")
    assert len(result.sentences()) == 2
    curves = result.ratio_curves()["moment"]
    points = curves.columns.to_numpy()
    true = np.log(2) - 3 / 8 * points**2
    assert np.log(curves.median().to_numpy()) == pytest.approx(true, rel=0.15, abs=0.1)


def test_an_infinite_truth_is_said_to_be():
    edge = Setting(Distribution(), Distribution("exponential"), 30, 30)
    result = accuracy_study([edge], estimators="numerical_kl", repetitions=3)
    assert "is infinite" in result.sentences()[0]
    assert "falls short" in str(result)
