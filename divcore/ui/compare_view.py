"""A comparison on the page: running it, and more curves for its ratio chart."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from divcore import Comparison
from divcore.arrays import Floats
from divcore.data.samples import Pair
from divcore.pairs import compare_pair
from divcore.ratios.registry import ADAPTIVE, RATIO_CURVES
from divcore.ui.controls import IN_URL
from divcore.ui.memory import remember, remember_long
from divcore.univariate.statistics import ratio_curve


def compared(pair: Pair, options: Mapping[str, Any], key: Hashable) -> Comparison:
    """The comparison, computed once for each key."""
    work = partial(compare_pair, pair, **options)
    return remember_long("comparison", key, "Shuffles", lambda done: work(progress=done), keep=4)


def margin_option() -> dict[str, Any]:
    """The margin, if the user gives one. It is text, so that it can be “3 days”."""
    about = (
        "The largest difference that does not matter to you, in the data's units. The verdict "
        "then says whether the samples differ by more, are equivalent, or cannot tell."
    )
    text = st.text_input("Margin", key="margin", help=about, placeholder="None", **IN_URL).strip()
    return {"margin": text} if text else {}


def bandwidth_option() -> dict[str, Any]:
    """A factor for the kernel estimates' bandwidths."""
    label = "Bandwidth, times the automatic one"
    factors = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 4.0)
    return {"bandwidth_factor": st.select_slider(label, factors, 1.0, key="bandwidth", **IN_URL)}


def overlay_control() -> list[str]:
    """Which ratio methods to draw over the estimate."""
    return st.multiselect(
        "More curves on the ratio chart",
        list(RATIO_CURVES),
        format_func=lambda name: RATIO_CURVES[name].label,
        key="overlays",
        placeholder="None",
        **IN_URL,
    )


def overlays(pair: Pair, result: Comparison, names: list[str], key: Hashable) -> dict[str, Floats]:
    """The chosen ratio curves by label, except the one that the chart draws in any case."""
    method, points = result.divergence.method, result.band["value"].to_numpy()
    if result.units.logged:
        points = np.log10(points)

    def curve(name: str) -> Floats:
        options = {} if name == ADAPTIVE.name else {"ratio": name, "estimator": "decomposed"}
        factor = method.bandwidth_factor
        return ratio_curve(
            pair.x, pair.y, points, rng=result.seed, bandwidth_factor=factor, **options
        )

    return {
        RATIO_CURVES[name].label: remember(
            "overlay", (key, name), partial(curve, name), keep=len(RATIO_CURVES)
        )
        for name in names
        if name != method.ratio.name
    }
