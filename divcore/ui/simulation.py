"""The controls of a simulated pair of samples. All of them are in the URL."""

from typing import Any

import streamlit as st

from divcore.data.samples import Pair
from divcore.examples.simulated import PRESETS, Preset, simulate
from divcore.report.snippet import Call, call
from divcore.studies.distributions import Distribution
from divcore.studies.families import FAMILIES
from divcore.ui.controls import IN_URL, pick
from divcore.wording import capitalised

_SIZES = (5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10**4, 10**5, 10**6)
_OPENING = next(iter(PRESETS.values()))


def simulation_controls() -> tuple[Call[Pair], str]:
    """The call that simulates the samples, and a line that says what they are."""
    menu = st.container()
    with st.expander("Distributions and sizes"):
        first, second = st.tabs(["Sample A", "Sample B"])
        with first:
            p, n_x = distribution_controls("a", Distribution()), _size("a")
        with second:
            q, n_y = distribution_controls("b", _OPENING.y), _size("b")
    seed = st.number_input("Seed of the data", 0, 2**32, _OPENING.seed, key="data_seed", **IN_URL)

    # The menu follows the controls, so it never names a scenario that has been changed.
    chosen = (p, q, n_x, n_y)
    matches = (k for k, v in PRESETS.items() if chosen == (Distribution(), v.y, v.n, v.n))
    st.session_state["preset"] = name = next(matches, None)
    menu.selectbox(
        "Scenario",
        list(PRESETS),
        None,
        lambda name: PRESETS[name].label,
        "preset",
        placeholder="Your own",
        on_change=lambda: _load(PRESETS.get(st.session_state["preset"])),
    )
    about = f"Simulated: A is {p}; B is {q}. {PRESETS[name].description if name else ''}"
    return call(simulate, *chosen, seed=seed), about


def distribution_controls(key: str, default: Distribution) -> Distribution:
    """A family with its sliders."""
    family = FAMILIES[pick("Family", FAMILIES, f"{key}_family", default.family)]
    location, scale, shape = 0.0, 1.0, None
    if not family.discrete:
        names = [capitalised(term) for term in family.terms]
        location = _slider(names[0], -5.0, 5.0, default.location, 0.05, key=f"{key}_location")
        scale = _slider(names[1], 0.1, 5.0, default.scale, 0.05, key=f"{key}_scale")
    if own := family.shape:
        shape = _slider(
            own.label, own.low, own.high, own.default, own.step, key=f"{key}_{family.name}"
        )
    return Distribution(family.name, location, scale, shape)


def _slider(*arguments: Any, key: str) -> float:
    return round(float(st.slider(*arguments, key=key, **IN_URL)), 6)


def _size(key: str) -> int:
    return int(st.select_slider("Sample size", _SIZES, _OPENING.n, key=f"{key}_n", **IN_URL))


def _load(preset: Preset | None) -> None:
    if preset is None:
        return
    st.session_state["data_seed"] = preset.seed
    for key, source in (("a", Distribution()), ("b", preset.y)):
        values = {"family": source.family, "location": source.location, "scale": source.scale}
        values |= {"n": preset.n} | ({source.family: source.shape} if source.shape else {})
        st.session_state.update({f"{key}_{name}": value for name, value in values.items()})
