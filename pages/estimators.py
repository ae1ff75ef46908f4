"""Estimators: how close does each come to a known divergence?"""

from dataclasses import replace

import numpy as np
import streamlit as st

from divcore import DIVERGENCES
from divcore.figures import studies_accuracy as charts
from divcore.ratios.registry import RATIO_CURVES
from divcore.studies.accuracy import Accuracy, plan_accuracy, with_ratio_curves
from divcore.studies.methods import METHODS
from divcore.studies.printed import printed_errors
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.settings import Setting
from divcore.ui import study_controls as controls
from divcore.ui.controls import IN_URL, pick
from divcore.ui.display import input_errors, show_chart, show_table
from divcore.ui.navigation import open_page
from divcore.ui.study_runs import show_study

PRINTED: dict[str, Setting] = {
    f"Paper: Gaussian, {s.scenario}": s for s in printed_errors()["setting"]
}
OPENING = "Paper: Gaussian, mean 0, SD 2"


def setting_control() -> Setting:
    scenarios = {each.label: each for each in SCENARIOS.values() if each.subjects is None}
    labels = [*PRINTED, *scenarios]
    label = st.selectbox("Scenario", labels, labels.index(OPENING), key="setting", **IN_URL)
    if label in PRINTED:
        n = controls.size_control(PRINTED[label], "estimators")
        return replace(PRINTED[label], n_x=n, n_y=n)
    scenario = scenarios[label]
    value = controls.parameter_control(scenario)
    n = controls.size_control(scenario.setting(value, PRINTED[OPENING].n_x), "estimators")
    return scenario.setting(value, n)


def ratio_label(name: str) -> str:
    return RATIO_CURVES[name].label


def draw(accuracy: Accuracy) -> None:
    figures = {"spread": charts.spread_chart(accuracy)}
    if finite := np.isfinite(accuracy.table["truth"][0]):
        figures["error"] = charts.error_chart(accuracy)
    if accuracy.ratio_curves():
        figures["typical"] = charts.typical_ratio_chart(accuracy)
        figures["scatter"] = charts.ratio_spread_chart(accuracy, single)
    cells = [cell for _ in range(2) for cell in st.columns(2, gap="medium")]
    for cell, (key, figure) in zip(cells, figures.items(), strict=False):
        with cell:
            show_chart(figure, key)
    note = "Bias is the mean estimate less the truth. The MSE is its square plus the variance."
    if finite and accuracy.outcomes.finished:
        show_table("Bias and error, the best first", accuracy.ranking(), note)


open_page()

with st.sidebar:
    with st.container():
        setting = setting_control()
    divergence = pick("Divergence", DIVERGENCES, "divergence")
    every = list(RATIO_CURVES)
    ratios = st.pills(
        "Density ratios",
        every,
        selection_mode="multi",
        default=every,
        format_func=ratio_label,
        key="ratios",
        **IN_URL,
    )
    single = st.selectbox(
        "Show sample by sample", ratios or every, format_func=ratio_label, key="single", **IN_URL
    )
    with st.expander("Repetitions and seed"):
        options = controls.repetition_options(100, "estimators")

with input_errors():
    names = [
        name
        for name, method in METHODS.items()
        if method.divergence.name == divergence and method.ratio.name in ratios
    ]
    study = with_ratio_curves(plan_accuracy([setting], estimators=names, **options))
    show_study(study, Accuracy, draw, "estimators")
