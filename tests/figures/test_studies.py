from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from divcore.figures import studies, studies_accuracy
from divcore.studies.accuracy import Accuracy, plan_accuracy, with_ratio_curves
from divcore.studies.distributions import true_divergence
from divcore.studies.engine import Outcomes
from divcore.studies.pilot import model_pilot
from divcore.studies.power import power_study
from divcore.studies.sample_size import sample_size
from divcore.studies.scenarios import SCENARIOS


def validated(figure):
    return {trace.name: trace for trace in go.Figure(figure.to_dict()).data}


def test_power_curves_carry_the_printed_points():
    settings = [SCENARIOS["gaussian_scale"].setting(sd) for sd in (0.5, 1.5, 2)]
    power = power_study(settings, tests=["ad", "za"], repetitions=4)
    figure = studies.power_chart(power, "SD")
    assert "Zhang's ZA, printed" not in validated(figure)
    traces = {trace.name: trace for trace in figure.data}
    assert list(traces["Anderson-Darling, printed"].y) == [0.75, 0.23]
    assert list(traces["Anderson-Darling"].y) == power.table["power"][::2].tolist()
    other_level = studies.power_chart(replace(power, alpha=0.2), "SD")
    assert not [name for name in validated(other_level) if "printed" in str(name).lower()]


def test_the_sample_size_is_marked():
    result = sample_size(SCENARIOS["counts"].setting(), test="t", repetitions=20, workers=1)
    figure = studies.sample_size_chart(result)
    assert validated(figure)
    assert figure.layout.shapes[-1].x0 == result.needed[0]


@pytest.mark.parametrize("name", ["counts", "lognormal_scale", "side_peak"])
def test_charts_of_a_setting_and_its_estimators(name):
    setting = SCENARIOS[name].setting()
    kinds = {trace.type for trace in validated(studies.setting_chart(setting, "")).values()}
    assert kinds == {"bar" if name == "counts" else "scatter"}
    study = plan_accuracy([setting], estimators=["natural_kl", "natural_kl_ulsif"], repetitions=3)
    result = Accuracy(with_ratio_curves(study).run(workers=1))
    spread = studies_accuracy.spread_chart(result)
    assert validated(spread)
    assert spread.layout.shapes[0].x0 == result.table["truth"][0]
    assert "Ours" in validated(studies_accuracy.error_chart(result))
    assert len(validated(studies_accuracy.typical_ratio_chart(result))) == 3
    assert list(validated(studies_accuracy.ratio_spread_chart(result, "ulsif"))) == [
        "uLSIF",
        "Truth",
    ]


def test_a_pilots_names_stay_text():
    pilot = model_pilot(pd.Series(range(200), name="<b>%{y}"), range(100, 300))
    assert "&lt;b&gt;&#37;{y}" in validated(studies.setting_chart(pilot.setting, ""))


def test_the_error_axis_has_numbers_when_the_errors_are_alike():
    setting = SCENARIOS["gaussian_scale"].setting()
    study = plan_accuracy([setting], estimators=["natural_kl", "numerical_kl"], repetitions=2)
    truth = true_divergence(setting.p, setting.q, "kl")
    estimates = truth + np.sqrt([[0.002, 0.008]] * 2)
    axis = studies_accuracy.error_chart(Accuracy(Outcomes(study, (estimates,)))).layout.xaxis
    assert list(axis.ticktext) == ["0.002", "0.004", "0.008"]
