"""Power: how often does each test find a difference, and how many observations does it need?"""

from functools import partial

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from divcore.data.study import INDEPENDENT
from divcore.figures.studies import power_chart, sample_size_chart, setting_chart
from divcore.studies.pilot import Pilot, model_pilot
from divcore.studies.power import Power, plan_power
from divcore.studies.sample_size import SampleSize, search_sample_size
from divcore.studies.settings import Setting
from divcore.ui import study_controls as controls
from divcore.ui.controls import IN_URL, choice
from divcore.ui.display import input_errors, show_side_by_side, show_table
from divcore.ui.navigation import open_page
from divcore.ui.study_runs import show_steps, show_study
from divcore.wording import percent

CURVE_SIZES = (10, 20, 50, 100, 200, 300, 500, 1000)
CURVE_SUBJECTS = (4, 6, 10, 15, 20, 30, 50, 100)
PROMPTS = {
    "Compare page": "Load two samples on the Compare page, then come back here.",
    "Upload": "Upload the pilot in the sidebar: values and groups, or a column for each sample.",
}


def power_curves() -> None:
    with source_place:
        scenario = controls.scenario_control()
        if choice("Curve over", ["The difference", "Sample size"], "over") == "Sample size":
            value, axis = controls.parameter_control(scenario), None
            sizes = CURVE_SUBJECTS if scenario.subjects else CURVE_SIZES
            settings = [scenario.setting(value, n) for n in sizes]
        else:
            value, axis = scenario.typical, scenario.parameter
            n = controls.size_control(scenario.setting(), scenario.name)
            settings = [scenario.setting(parameter, n) for parameter in scenario.values]
    with test_place:
        tests = controls.procedures_control(settings[0].design)
    with st.sidebar:
        options = controls.power_options(100, "power")
    shown = scenario.setting(value)
    about = f"{'One point of the curve: ' if axis else ''}x is {shown.p}; y is {shown.q}."
    simulated = setting_chart(shown, about)

    def draw(power: Power) -> None:
        show_side_by_side({"power": power_chart(power, axis), "simulated": simulated}, [3, 2])
        if power.outcomes.finished:
            show_table(f"Power at the {percent(power.alpha)} level", power.by_test(axis))

    study = plan_power(settings, tests=tests, **options)
    alpha = options["alpha"]
    show_study(study, partial(Power, alpha=alpha), draw, f"power-at-{alpha:g}")


def pilot_source(origin: str, main: DeltaGenerator) -> tuple[Pilot, go.Figure] | None:
    """The populations modelled on the user's samples, with their chart; None without samples."""
    pair = controls.pilot_control(origin, main)
    if pair is None:
        return None
    pilot = model_pilot(pair.x, pair.y)
    about = (
        f"Modelled on your {pair.x.size:,} and {pair.y.size:,} values, keeping only the part of "
        "their difference that exceeds chance."
    )
    return pilot, setting_chart(pilot.setting, about, pair.variable)


def sample_size() -> None:
    main, setting = st.container(), None
    with source_place:
        origin = choice("Plan from", ["Scenario", *PROMPTS], "plan")
        if origin == "Scenario":
            scenario = controls.scenario_control()
            setting = scenario.setting(controls.parameter_control(scenario))
    with test_place:
        test = controls.procedure_control(setting.design if setting else INDEPENDENT)
        target = st.slider("Power wanted", 50, 99, 80, format="%d%%", key="target", **IN_URL) / 100
    with st.sidebar:
        options = controls.power_options(200, "plan")
    options |= {"test": test, "target": target}
    found: tuple[Setting | Pilot, go.Figure] | None
    if setting:
        found = setting, setting_chart(setting, f"x is {setting.p}; y is {setting.q}.")
    else:
        with source_place:
            found = pilot_source(origin, main)
    if found is None:
        st.info(PROMPTS[origin], icon=":material/info:")
        return
    source, simulated = found

    def draw(result: SampleSize) -> None:
        show_side_by_side({"power": sample_size_chart(result), "simulated": simulated}, [3, 2])

    show_steps(
        f"{source.key} {source!r} {options}",
        lambda start: search_sample_size(source, start=start, **options),
        draw,
        "sample-size",
        own=isinstance(source, Pilot),
    )


open_page()
QUESTIONS = {
    "Which test finds the difference?": power_curves,
    "How many observations do I need?": sample_size,
}
question = st.sidebar.radio("Question", list(QUESTIONS), key="question", **IN_URL)
source_place, test_place = st.sidebar.container(), st.sidebar.container()
with input_errors():
    QUESTIONS[question]()
