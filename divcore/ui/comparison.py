"""A comparison on the page: running it, its charts and tables, and its exports."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from divcore import RATIOS, Comparison, io
from divcore.arrays import Floats
from divcore.inference.statistic import ratio_curve
from divcore.pairs import compare_pair
from divcore.report import compare as exports
from divcore.report.data import csv_bytes, json_text
from divcore.ui.controls import KEPT
from divcore.ui.downloads import show_code, show_downloads, show_methods
from divcore.ui.memory import remember, remember_long


def compared(pair: io.Pair, options: Mapping[str, Any], key: Hashable) -> Comparison:
    """The comparison, computed once for each key."""
    work = partial(compare_pair, pair, **options)
    return remember_long("comparison", key, "Shuffles", lambda done: work(progress=done), keep=4)


def overlay_control() -> list[str]:
    """Which ratio methods to draw over the estimate."""
    return st.multiselect(
        "More curves on the ratio chart",
        list(RATIOS),
        format_func=lambda name: RATIOS[name].label,
        key="overlays",
        placeholder="None",
        **KEPT,
    )


def overlays(
    pair: io.Pair, result: Comparison, names: list[str], key: Hashable
) -> dict[str, Floats]:
    """Ratio curves by label: the chosen ones, and the model that gave the estimate."""
    method, points = result.divergence.method, result.band["value"].to_numpy()
    names = [method.ratio.name] * bool(method.ratio.prepare) + names
    curve = partial(ratio_curve, pair.x, pair.y, points, rng=result.seed)
    return {
        RATIOS[name].label: remember(
            "overlay",
            (key, name),
            partial(curve, ratio=name, bandwidth_factor=method.bandwidth_factor),
            keep=len(RATIOS),
        )
        for name in names
    }


def show_exports(
    result: Comparison, variable: str, charts: Mapping[str, go.Figure], code: str, data: str
) -> None:
    """The downloads, the methods paragraph and the code."""
    st.markdown("**Take it with you**")
    show_downloads(
        {
            "Report": (
                "report.html",
                lambda: exports.html(result, variable, charts.values(), data=data),
            ),
            "Tests": ("tests.csv", lambda: csv_bytes(result.tests.reset_index())),
            "Regions": ("regions.csv", lambda: csv_bytes(exports.regions(result))),
            "Samples": (
                "samples.csv",
                lambda: csv_bytes(result.samples.reset_index(names="sample")),
            ),
            "JSON": ("result.json", lambda: json_text(exports.record(result, variable))),
            "Python": ("compare_samples.py", lambda: code),
        }
    )
    show_methods(result, exports.methods, exports.REFERENCES)
    show_code(code)
