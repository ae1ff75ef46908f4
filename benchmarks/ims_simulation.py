"""Simulated measurements whose peaks are known in both dimensions, with noise like the real files'.

The shapes come from SciPy, so they do not share any mistake with the code that fits them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage, stats

from divcore import ims
from divcore.arrays import Floats

STEP_MS, STEP_S, _FIRST_MS, _RIP_MS, _RIP_SD = 0.02, 0.5, 10.0, 16.9, 0.18
# The SD in points of the filter that correlates the noise. Neighbouring points then correlate by
# 0.4, as in the MCC/IMS files, or by 0.93, as in the GC-IMS file.
MCC, GC = 0.6, 1.9


@dataclass(frozen=True, eq=False)
class Truth:
    """A measurement, its signal without noise, and a row for each of its peaks."""

    spectrogram: ims.Spectrogram
    clean: Floats
    peaks: pd.DataFrame


def noise_sd(level: Floats) -> Floats:
    """From 1 count without signal to 3 on the RIP."""
    return np.sqrt(1 + level / 150 + (level / 250) ** 2)


def density(axis: Floats, mode: float, sd: float, skewness: float) -> Floats:
    mu = 3 * sd / skewness
    lam = mu**3 / sd**2
    top = mu * (np.sqrt(1 + (1.5 * mu / lam) ** 2) - 1.5 * mu / lam)
    return np.asarray(stats.invgauss.pdf(axis, mu / lam, mode - top, lam))


def measured(clean: Floats, rng: np.random.Generator, correlation: float = MCC) -> ims.Spectrogram:
    """Whole counts on a wandering baseline, with noise that is correlated and grows."""
    spectra, points = clean.shape
    noise = ndimage.gaussian_filter1d(rng.normal(size=clean.shape), correlation, mode="wrap")
    counts = clean + noise / noise.std() * noise_sd(clean) + rng.normal(3, 0.3, (spectra, 1))
    axes = STEP_S * np.arange(spectra), _FIRST_MS + STEP_MS * np.arange(points)
    return ims.Spectrogram(counts.round().astype(np.int16), *axes, "simulated", "simulated")


def simulate(
    seed: int,
    singles: int = 12,
    pairs: int = 4,
    *,
    spectra: int = 200,
    points: int = 1300,
    correlation: float = MCC,
) -> Truth:
    """Peaks of 5 to 100 noise SDs that take charge from the RIP and its tail.

    The two of a pair lie 1 to 1.5 widths apart in any direction, and differ up to threefold.
    """
    rng = np.random.default_rng(seed)
    times, drifts = STEP_S * np.arange(spectra), _FIRST_MS + STEP_MS * np.arange(points)
    reactants = 250 * density(drifts, _RIP_MS, _RIP_SD, 0.3) + 450 * density(drifts, 20, 3.6, 1.3)
    rows, signal = [], np.zeros((spectra, points))
    for time, drift, size, paired in _places(rng, singles, pairs, times[-1], drifts[-1]):
        sds = (
            _retention_sd(time) * rng.uniform(0.85, 1.15),
            _drift_sd(drift) * rng.uniform(0.9, 1.1),
        )
        shape = np.outer(
            density(times, time, sds[0], rng.uniform(0.3, 1.2)),
            density(drifts, drift, sds[1], rng.uniform(0.1, 0.5)),
        )
        height = size * noise_sd(np.interp([drift], drifts, reactants))[0]
        signal += (volume := height / shape.max()) * shape
        rows.append((time, drift, height, volume, size, paired))
    clean = signal + np.outer(np.exp(-signal.sum(axis=1) / reactants.sum()), reactants)
    columns = ["retention_time", "drift_time", "height", "volume", "in_noise_sds", "paired"]
    return Truth(measured(clean, rng, correlation), clean, pd.DataFrame(rows, columns=columns))


def _retention_sd(time: float) -> float:
    return 1.2 + 0.015 * time


def _drift_sd(drift: float) -> float:
    return _RIP_SD * (1 + 0.03 * (drift - _RIP_MS))


def _places(
    rng: np.random.Generator, singles: int, pairs: int, last_s: float, last_ms: float
) -> list[tuple[float, float, float, bool]]:
    """Each peak's time, drift, height in noise SDs, and whether it is one of a pair."""
    places: list[tuple[float, float, float, bool]] = []
    while len(places) < singles + 2 * pairs:
        time, drift = rng.uniform(8, last_s - 12), rng.uniform(_RIP_MS + 1.5, last_ms - 4)
        widths = 2.355 * np.array([_retention_sd(time), _drift_sd(drift)])
        if any(np.hypot(*(np.subtract(p[:2], (time, drift)) / widths)) < 3 for p in places):
            continue
        size, paired = 5 * 20 ** rng.random(), len(places) < 2 * pairs
        places.append((time, drift, size, paired))
        if paired:
            angle = rng.uniform(0, 2 * np.pi)
            away = rng.uniform(1, 1.5) * widths * [np.cos(angle), np.sin(angle)]
            places.append((time + away[0], drift + away[1], max(size / 3 ** rng.random(), 5), True))
    return places


def matches(truth: pd.DataFrame, found: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The true peaks with their errors, and the number of listed peaks that match none.

    A listed peak matches one true peak at most, within half a width of it.
    """
    from scipy.optimize import linear_sum_assignment

    in_time, in_drift = (
        truth[name].to_numpy()[:, None] - found[name].to_numpy()
        for name in ("retention_time", "drift_time")
    )
    apart = np.hypot(in_time / 2.0, in_drift / 0.25)
    i, j = linear_sum_assignment(np.minimum(apart, 1))
    i, j = i[apart[i, j] < 1], j[apart[i, j] < 1]
    errors = pd.DataFrame(
        {
            "spectra": np.abs(in_time[i, j]) / STEP_S,
            "steps": np.abs(in_drift[i, j]) / STEP_MS,
            "volume_error": np.abs(
                found["volume"].to_numpy()[j] / truth["volume"].to_numpy()[i] - 1
            ),
        },
        index=truth.index[i],
    )
    scored = truth.join(errors)
    return scored.assign(placed=(scored[["spectra", "steps"]] <= 1).all(axis=1)), len(found) - len(
        j
    )
