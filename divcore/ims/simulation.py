"""A simulated breath measurement, with known peaks and a few spectra that no mixture fits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.ims.mixture import Mixture
from divcore.ims.spectrogram import Spectrogram
from divcore.options import Seed, check_count, generator

_SECONDS_APART, _LAST_MS, _MOBILITY_PER_MS = 0.5, 40.0, 0.02878
_CHARGE, _BASELINE, _SPIKE = 620.0, 3.0, 120.0
# Mean and SD in ms, skewness, and share of the charge: a pre-RIP, the RIP, and its tailing.
_REACTANTS = np.array([[15.5, 0.18, 0.3, 0.015], [16.9, 0.19, 0.3, 0.45], [22.0, 3.6, 1.3, 0.535]])
# Mean and SD in ms, then the apex and SD as parts of the run, and the pull on the charge.
_COMPOUNDS = np.array(
    [
        [19.1, 0.20, 0.08, 0.025, 0.30],
        [24.0, 0.23, 0.13, 0.020, 0.12],
        [22.3, 0.22, 0.33, 0.030, 0.45],
        [29.4, 0.27, 0.34, 0.020, 0.90],
        [20.6, 0.21, 0.55, 0.040, 0.16],
        [26.2, 0.25, 0.70, 0.045, 0.30],
        [32.0, 0.29, 0.86, 0.050, 0.14],
    ]
)
_COMPOUND_SKEWNESS = 0.3
_IN_PATIENTS = np.array([1, 1, 1, 1, 2.5, 1, 0.3])
# Bursts of electrical interference: when, as a part of the run, and the ms between their spikes.
_BURSTS = ((0.23, 1.8), (0.62, 1.75), (0.79, 1.85))


@dataclass(frozen=True, eq=False)
class Simulation:
    """A ``spectrogram``, the true ``peaks`` as a table of fits, and the disturbed spectra."""

    spectrogram: Spectrogram
    peaks: pd.DataFrame
    misfits: tuple[int, ...]


def simulate(
    *,
    n_spectra: int = 60,
    n_points: int = 1250,
    misfits: bool = True,
    amounts: Floats | float = 1.0,
    rng: Seed = None,
) -> Simulation:
    """Simulate an MCC/IMS measurement in which seven compounds take charge from the RIP.

    Each spectrum is an inverse Gaussian mixture on a wandering baseline, with a gate artefact
    and Gaussian noise, in whole counts. With ``misfits``, three spectra carry a burst of
    interference, with more spikes than a mixture has components. ``amounts`` scales the seven.

    Examples
    --------
    >>> example = simulate(rng=1)
    >>> example.spectrogram.intensity.shape, example.misfits
    ((60, 1250), (13, 37, 47))
    """
    check_count(n_spectra, "n_spectra", 20_000)
    check_count(n_points, "n_points", 10_000, least=200)
    source, drift = generator(rng), np.linspace(0, _LAST_MS, n_points)
    compounds = np.column_stack([_COMPOUNDS[:, :2], np.full(len(_COMPOUNDS), _COMPOUND_SKEWNESS)])
    moments = np.vstack([_REACTANTS[:, :3], compounds]).T
    shapes = Mixture.from_moments(np.ones(moments.shape[1]), *moments)
    weights = _weights(np.arange(n_spectra) / n_spectra, amounts)
    signal = _CHARGE * weights @ shapes.components(drift)
    bursts = {int(when * n_spectra): period for when, period in _BURSTS if misfits}
    for row, period in bursts.items():
        signal[row] += _SPIKE * np.sin(np.pi * drift / period) ** 80
    signal += 40 * np.exp(-drift / 0.15) * np.sin(drift / 0.04)
    signal += source.normal(_BASELINE, 0.3, (n_spectra, 1)) + source.normal(size=signal.shape)
    spectrogram = Spectrogram(
        signal.round().astype(np.int16),
        np.arange(n_spectra) * _SECONDS_APART,
        drift,
        "Simulated breath sample",
        "simulated",
        _MOBILITY_PER_MS,
    )
    return Simulation(spectrogram, _truth(weights, shapes), tuple(bursts))


def simulate_groups(*, rng: Seed = None) -> Iterator[tuple[Spectrogram, str]]:
    """Six controls and six patients, with their groups. Every amount varies by about 15%."""
    source = generator(rng)
    for number, group in enumerate(6 * ["control"] + 6 * ["patient"]):
        amounts = source.lognormal(0, 0.15, len(_COMPOUNDS))
        if group == "patient":
            amounts *= _IN_PATIENTS
        one = simulate(misfits=False, amounts=amounts, rng=source).spectrogram
        yield replace(one, name=f"simulated {number + 1}"), group


def _weights(run: Floats, amounts: Floats | float) -> Floats:
    """Each ion's share of the charge through the run: shape (spectra, ions)."""
    apex, sd, pull = _COMPOUNDS[:, 2:].T
    elution = Mixture.from_moments(np.ones(len(sd)), apex, sd, np.full(len(sd), 0.9))
    taken = elution.components(run).T * pull * amounts / elution.height
    weights = np.hstack([np.tile(_REACTANTS[:, 3], (len(run), 1)), taken])
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _truth(weights: Floats, shapes: Mixture) -> pd.DataFrame:
    spectrum, ion = np.nonzero(weights > 1e-6)
    weight = weights[spectrum, ion]
    columns = {"spectrum": spectrum, "mode": shapes.mode[ion], "width": shapes.width[ion]}
    columns |= {"height": _CHARGE * weight * shapes.height[ion], "weight": weight}
    parameters = {"offset": shapes.offset[ion], "mu": shapes.mu[ion], "lambda": shapes.lam[ion]}
    return pd.DataFrame(columns | parameters)
