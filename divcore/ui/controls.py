"""Controls for a method and its settings, read from the registries."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from divcore import DIVERGENCES, ESTIMATORS, RATIOS
from divcore.resampling.runner import MAX_RESAMPLES
from divcore.wording import capitalised

# A value that is part of the URL also survives a page switch. The browser stops writing it to the
# URL if its control moves to another container, or its container to another position. So give
# controls that come and go a container of their own.
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}
KEPT: dict[str, Any] = {"persist_state": "session"}


def pick(label: str, registry: Mapping[str, Any], key: str, default: str | None = None) -> str:
    """A menu of a registry's names, in the URL, with their descriptions as its help."""
    titles = {
        name: capitalised(getattr(entry, "title", "") or getattr(entry, "label", name))
        for name, entry in registry.items()
    }
    lines = [
        f"**{titles[name]}.** {entry.description}"
        for name, entry in registry.items()
        if hasattr(entry, "description")
    ]
    index = list(registry).index(default) if default else 0
    about = "\n\n".join(lines) or None
    return str(st.selectbox(label, list(registry), index, titles.__getitem__, key, about, **IN_URL))


def choice(
    label: str, options: Iterable[str], key: str, default: str | None = None, **more: Any
) -> str:
    """A row of buttons of which one is always chosen: by default the first, and in the URL."""
    names = list(options)
    chosen = default or names[0]
    return str(
        st.segmented_control(
            label, names, default=chosen, required=True, key=key, **(IN_URL | more)
        )
    )


def keep_in_url(key: str, name: str, length: int) -> None:
    """Keep so many numbers from the session's ``key`` in the URL, where no control holds them."""
    if f"{key}.seen" not in st.session_state:
        st.session_state[f"{key}.seen"] = True
        with suppress(ValueError):
            numbers = tuple(map(float, st.query_params.get_all(name)))
            if len(numbers) == length and all(map(math.isfinite, numbers)):
                st.session_state[key] = numbers
    texts = [str(number) for number in st.session_state.get(key, ())]
    if texts != st.query_params.get_all(name):
        st.query_params[name] = texts


def method_options() -> dict[str, Any]:
    """The divergence, the ratio method, and one of the estimators that it allows."""
    divergence = pick("Divergence", DIVERGENCES, "divergence")
    ratio = pick("Density ratio", RATIOS, "ratio")
    method = RATIOS[ratio]
    allowed = {name: ESTIMATORS[name] for name in method.estimators}
    # A menu with other options is another widget, with its own place in the URL.
    key = "estimator" if allowed == ESTIMATORS else "model_estimator"
    estimator = pick("Estimator", allowed, key, method.default_estimator)
    return {"divergence": divergence, "estimator": estimator, "ratio": ratio}


def testing_options() -> dict[str, Any]:
    """Resamples, alpha and the shuffles' seed, under their names in the library."""
    finer = "More shuffles give a finer p-value, and take longer."
    risk = "The share of comparisons of equal distributions that may be called different."
    return {
        "n_resamples": st.number_input(
            "Shuffles", 19, MAX_RESAMPLES, 999, 1000, key="shuffles", help=finer, **IN_URL
        ),
        "alpha": st.number_input(
            "False alarm rate (alpha)", 0.001, 0.5, 0.05, 0.01, "%g", "alpha", risk, **IN_URL
        ),
        "rng": st.number_input("Seed of the shuffles", 0, 2**32, 0, key="seed", **IN_URL),
    }
