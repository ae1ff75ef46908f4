"""The IMS page's sidebar: the measurement, and how to screen it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from divcore import ims
from divcore.arrays import Floats
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.ims.peaks.finding import MIN_HEIGHT
from divcore.ims.preprocessing import prepare
from divcore.ims.raster import LAYERS
from divcore.ims.settings import LEAST_DRAWS, MAX_DRAWS, Range, Settings
from divcore.ims.slices import DIRECTIONS
from divcore.ims.spectrogram import UNITS
from divcore.ims.supplied import Fit
from divcore.report.snippet import File
from divcore.ui.controls import IN_URL, KEPT, choice, keep_in_url, testing_options
from divcore.ui.memory import remember
from divcore.ui.uploads import upload

FORMATS = "Standard IMS CSV, G.A.S. .mea or .mea.gz, or a matrix with a spectrum in each row."
_FITS = (
    "A table with spectrum (or retention_time), weight, offset, mu and lambda in ms, such as the "
    "Peaks export; a Peak list export; or a matrix of model values laid out like a measurement."
)
UNIT_NAMES = {"1/K0": "1/K0", "ms": "ms", "RIP": "RIP-relative"}
_SIGNS = {"Automatic": None, "Positive": 1, "Negative": -1}
_SLICES_AT_FIRST = 1000
_EXAMPLE = (
    "Simulated data: seven compounds, and three spectra hit by electrical interference. "
    "Open your own file in the sidebar."
)


@dataclass(frozen=True, eq=False)
class Request:
    """What to screen. ``key`` stands for all of it, and ``file`` for the measurement alone."""

    spectrogram: ims.Spectrogram
    settings: Settings
    model: Fit | None
    file: str
    key: Hashable
    min_height: float = MIN_HEIGHT
    tests_peaks: bool = False

    @property
    def about(self) -> str:
        return _EXAMPLE if self.is_example else " ".join(self.spectrogram.sentences())

    @property
    def is_example(self) -> bool:
        return not self.file


@st.cache_resource
def _example() -> ims.Spectrogram:
    return ims.simulate(rng=0).spectrogram


def sidebar(*, spectra: bool = True) -> tuple[Request, str, str]:
    """The request, the unit of drift and the layer. Bad input leaves the controls in place.

    Without ``spectra``, only the controls that bear on finding peaks are shown.
    """
    file = upload("Open a measurement", "ims.measurement", help=FORMATS)
    unit = choice("Drift axis", UNITS, "axis", format_func=UNIT_NAMES.__getitem__)
    layer = choice("Heat map of", LAYERS, "layer")
    fitting, cropping = st.container(), st.container()
    with st.container():
        fit, tests_peaks = _other_model(file) if spectra else (None, False)
    with fitting:
        options = _fit_options(supplied=bool(fit or tests_peaks)) if spectra else {}
        min_height = least_height() if tests_peaks or not spectra else MIN_HEIGHT
    with st.expander("Draws, shuffles and sign" if spectra else "Sign"):
        options |= _test_options() if spectra else {}
        sign = _SIGNS[st.selectbox("Signal in the file is", _SIGNS, key="sign", **IN_URL)]
    name = f"{file.key}.{sign}" if file else ""
    spectrogram = remember(
        "ims.read",
        name,
        lambda: ims.read(file.content, name=file.name, sign=sign) if file else _example(),
    )
    with cropping:
        options |= _crop_options(spectrogram, name, unit)
        if spectra:
            options["every"] = _thinning(spectrogram, name, options)
    model = remember(
        "ims.model", fit, lambda: ims.read_fit(fit.content, name=fit.name) if fit else None
    )
    settings = Settings(**options)
    key = name, fit and fit.key, settings
    return Request(spectrogram, settings, model, name, key, min_height, tests_peaks), unit, layer


def least_height(key: str = "least") -> float:
    about = "In SDs of the noise at the peak's place. Raise it for a shorter list."
    label = "Least height of a peak"
    return float(st.number_input(label, 1.0, 1000.0, MIN_HEIGHT, 1.0, "%g", key, about, **IN_URL))


def _other_model(measurement: File | None) -> tuple[File | None, bool]:
    """An uploaded fit, or whether to test the model of peaks.

    Each measurement has its own uploader, so a fit never stays in force for the next one.
    """
    key = f"ims.fit.{measurement.key if measurement else 'example'}"
    if (last := st.session_state.get("ims.fit", key)) != key:
        st.session_state.pop(f"{last}.file", None)
    st.session_state["ims.fit"] = key
    with st.expander("Test the peaks or another fit"):
        about = "The model from the view “Peaks”, with your corrections."
        if st.toggle("Test the model of peaks", key="test_peaks", help=about, **IN_URL):
            return None, True
        return upload("Parameters or a model matrix", key, help=_FITS), False


def _fit_options(*, supplied: bool) -> dict[str, Any]:
    count = st.selectbox(
        "Components in each fit",
        ["Automatic", *range(1, MAX_COMPONENTS + 1)],
        key="components",
        disabled=supplied,
        **IN_URL,
    )
    along = choice(
        "What to fit",
        DIRECTIONS,
        "along",
        format_func=lambda name: DIRECTIONS[name].plural.capitalize(),
        help="A spectrum runs along drift time, and a chromatogram along retention time.",
    )
    risk = "Shows faint compounds, but subtracts too much where they take the RIP's charge."
    compensate = st.toggle("Subtract the reactant ion peak", key="compensate", help=risk, **IN_URL)
    fixed = None if supplied or count == "Automatic" else count
    return {"n_components": fixed, "along": along, "compensate_rip": compensate}


def _test_options() -> dict[str, Any]:
    finer = "From the data, and as many from the model. More draws find smaller faults."
    n = st.number_input(
        "Draws", LEAST_DRAWS, MAX_DRAWS, Settings.n, 500, key="draws", help=finer, **IN_URL
    )
    options = testing_options()
    return {"n": n, "seed": options.pop("rng")} | options


def _crop_options(spectrogram: ims.Spectrogram, file: str, unit: str) -> dict[str, Any]:
    """Each file has its own ranges, which start from the automatic window."""
    window = _window(spectrogram, file)
    if not file:
        keep_in_url("ims.drift.", "crop_drift", 2)
        keep_in_url("ims.retention.", "crop_retention", 2)
    scale, times = spectrogram.per_ms(unit), spectrogram.retention_time
    drift = _range(
        f"Crop drift ({UNIT_NAMES[unit]})", spectrogram.drift_time, window, scale, f"drift.{file}"
    )
    retention = _range("Crop retention (s)", times, slice(0, len(times)), 1.0, f"retention.{file}")
    return {"drift": drift, "retention": retention}


def _thinning(spectrogram: ims.Spectrogram, file: str, options: dict[str, Any]) -> int:
    """Every how many slices to screen: all, unless they are very many and not all are asked for."""
    window, times = _window(spectrogram, file), spectrogram.retention_time
    along, drift, retention = (options[name] for name in ("along", "drift", "retention"))
    axis, whole = (times, retention) if along == "drift" else (spectrogram.drift_time, drift)
    usual = len(times) if along == "drift" else window.stop - window.start
    count = int(((axis >= whole[0]) & (axis <= whole[1])).sum()) if whole else usual
    every = 1
    if count > _SLICES_AT_FIRST:
        label = f"Screen all {count:,} {DIRECTIONS[along].plural}"
        key, kept = (f"ims.all.{file}", KEPT) if file else ("screen_all", IN_URL)
        if not st.toggle(label, key=key, **kept):
            every = -(-count // _SLICES_AT_FIRST)
    return every


def _window(spectrogram: ims.Spectrogram, file: str) -> slice:
    return remember("ims.window", file, lambda: prepare(spectrogram, Settings()).columns)


def _range(label: str, axis: Floats, usual: slice, scale: float, key: str) -> Range | None:
    """A slider over an axis times ``scale``; None while it stands at the usual points.

    The crop is kept in the axis's own unit, so that a change of unit changes nothing.
    """
    if axis[0] == axis[-1]:
        return None
    kept, widget = f"ims.{key}", f"ims.{key}.{scale}"
    digits = max(2 - int(np.floor(np.log10(np.ptp(axis) * scale / 2))), 0)
    step = 10.0**-digits

    def shown(low: float, high: float) -> Range:
        ends = np.floor(low * scale / step) * step, np.ceil(high * scale / step) * step
        return round(float(ends[0]), digits), round(float(ends[1]), digits)

    def keep() -> None:
        st.session_state[kept] = tuple(end / scale for end in st.session_state[widget])

    limits: Range | None = st.session_state.get(kept)
    ends = shown(axis[0], axis[-1])
    if widget not in st.session_state:
        start = np.clip(shown(*(limits or axis[usual][[0, -1]])), *ends)
        st.session_state[widget] = tuple(start.tolist())
    st.slider(label, *ends, step=step, format=f"%.{digits}f", key=widget, on_change=keep)
    if limits:
        reset: dict[str, Any] = {"on_click": _forget, "args": (kept, widget)}
        st.button("Undo this crop", key=f"{kept}.undo", type="tertiary", **reset)
    return limits


def _forget(*keys: str) -> None:
    for key in keys:
        del st.session_state[key]
