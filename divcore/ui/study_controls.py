"""The controls of the Power and Estimators pages."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from divcore.data.samples import Pair
from divcore.data.study import INDEPENDENT, StudyDesign
from divcore.errors import InputError
from divcore.figures.theme import SERIES_COLOURS
from divcore.studies.methods import DEFAULT_METHOD
from divcore.studies.power import DEFAULT_TESTS
from divcore.studies.procedures import PROCEDURES, procedures_for
from divcore.studies.scenarios import SCENARIOS, Scenario
from divcore.studies.settings import Setting
from divcore.ui.controls import IN_URL, pick
from divcore.ui.display import show_notes
from divcore.ui.import_view import show_import
from divcore.ui.layouts import one_table
from divcore.ui.memory import run
from divcore.ui.sources import current_pair
from divcore.ui.uploads import table_call, upload

_SIZES = (10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000, 5000)
_CLUSTERS, _LARGEST_CLUSTER = (4, 5, 6, 8, 10, 15, 20, 30, 50, 100), 500


def scenario_control() -> Scenario:
    """A scenario, with the user's own correlation and cluster size where it has subjects."""
    scenario = SCENARIOS[pick("Scenario", SCENARIOS, "scenario", "gaussian_scale")]
    if (own := scenario.subjects) is None:
        return scenario
    unit = "pair" if own.paired else "cluster"
    about = "The share of the variance that lies between subjects, or the intraclass correlation."
    label, key = f"Correlation within a {unit}", f"{unit}_correlation"
    correlation = st.slider(label, 0.0, 0.95, own.correlation, 0.05, key=key, help=about, **IN_URL)
    size = own.cluster_size and st.number_input(
        "Values in each cluster",
        2,
        _LARGEST_CLUSTER,
        own.cluster_size,
        key="cluster_size",
        **IN_URL,
    )
    return scenario.with_subjects(round(correlation, 6), size)


def parameter_control(scenario: Scenario) -> float:
    values, key = sorted({*scenario.values, scenario.typical}), f"{scenario.name}_parameter"
    return float(
        st.select_slider(scenario.parameter, values, scenario.typical, "{:g}".format, key, **IN_URL)
    )


def size_control(opening: Setting, key: str) -> int:
    sizes = sorted({*(_CLUSTERS if opening.values_each > 1 else _SIZES), opening.n_x})
    return int(st.select_slider(opening.size_label, sizes, opening.n_x, key=f"{key}_n", **IN_URL))


def procedure_control(design: StudyDesign) -> str:
    """One of the tests that suit a design."""
    return pick("Test", procedures_for(design), _key("test", design))


def procedures_control(design: StudyDesign) -> list[str]:
    """Several of the tests that suit a design, at first with its own classical ones."""
    suited, opening = procedures_for(design), [*DEFAULT_TESTS, DEFAULT_METHOD]
    if design != INDEPENDENT:
        own = [name for name, test in suited.items() if not test.suits(INDEPENDENT)]
        opening = ["combined", DEFAULT_METHOD, *own]
    return st.multiselect(
        "Tests",
        list(suited),
        opening,
        lambda name: PROCEDURES[name].label,
        _key("tests", design),
        "Combined gives the Compare page's verdict, and Hellinger (adaptive) its effect size. "
        "Hellinger (numerical) is the test that the paper recommends.",
        max_selections=len(SERIES_COLOURS),
        **IN_URL,
    )


def _key(name: str, design: StudyDesign) -> str:
    """A menu with other options is another widget, with its own place in the URL."""
    return name if design == INDEPENDENT else f"{design.kind}_{name}"


def repetition_options(default: int, key: str) -> dict[str, Any]:
    """The repetitions and the seed, under their names in the library."""
    more = "Pairs of samples for each result. Four times as many halve the simulation's error."
    return {
        "repetitions": st.number_input(
            "Repetitions", 10, 10_000, default, 100, key=f"{key}_repetitions", help=more, **IN_URL
        ),
        "seed": st.number_input("Seed", 0, 2**32, 0, key="study_seed", **IN_URL),
    }


def power_options(repetitions: int, key: str) -> dict[str, Any]:
    """The folded options of a power study."""
    with st.expander("Repetitions, shuffles and alpha"):
        return repetition_options(repetitions, key) | {
            "n_resamples": st.number_input(
                "Shuffles", 19, 9999, 199, 100, key="study_shuffles", **IN_URL
            ),
            "alpha": st.number_input(
                "False alarm rate (alpha)", 0.001, 0.4, 0.05, 0.01, "%g", "study_alpha", **IN_URL
            ),
        }


def pilot_control(source: str, main: DeltaGenerator) -> Pair | None:
    """The Compare page's samples, or an upload's, whose cells and notes are shown in ``main``."""
    pair = _compared_pair() if source == "Compare page" else _uploaded_pair(main)
    if pair:
        with main:
            show_notes(dict.fromkeys([*pair.notes, *pair.x.notes, *pair.y.notes]), "pilot_notes")
    return pair


def _compared_pair() -> Pair | None:
    try:
        return current_pair()
    except InputError as error:
        raise InputError(f"Fix the data on the Compare page first. {error}") from None


def _uploaded_pair(main: DeltaGenerator) -> Pair | None:
    file = upload("A file with both pilot samples", "pilot")
    if file is None:
        return None
    reading = table_call(file, "pilot")
    with main:
        show_import(reading)
    return run(one_table(reading, "pilot"))
