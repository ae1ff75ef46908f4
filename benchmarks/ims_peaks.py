"""How well peaks are found in two dimensions, and how well misfits are told from noise.

Run as ``python -m benchmarks.ims_peaks [FOLDER]``, with the folder of ``ims_accuracy``.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import ims_simulation as simulation
from benchmarks.ims_accuracy import REAL_DATA, clear_peaks, measurements
from benchmarks.timing import print_table
from divcore import ims
from divcore.arrays import Bools, Floats
from divcore.ims.checking import model_curve
from divcore.ims.residuals import largest_residual
from divcore.ims.screening import begin
from divcore.ims.settings import Settings
from divcore.wording import percent

NOISES = {"MCC/IMS": simulation.MCC, "GC-IMS": simulation.GC}
# The search was developed on seeds below this.
_FIRST_SEED = 1000
_PLANTED_SDS, _PLANTED_EVERY = 6, 5


def recovery(seeds: range, correlation: float) -> tuple[pd.DataFrame, int, int]:
    """All true peaks with their errors, and the numbers of false and of all listed peaks."""
    scored, false, listed = [], 0, 0
    for seed in seeds:
        truth = simulation.simulate(seed, correlation=correlation)
        table = ims.find_peaks(truth.spectrogram).table
        peaks, unmatched = simulation.matches(truth.peaks, table)
        scored.append(peaks)
        false, listed = false + unmatched, listed + len(table)
    return pd.concat(scored, ignore_index=True), false, listed


def peax_gaps(peaks: ims.Peaks, listed: Path) -> Floats:
    """For PEAX's clear, isolated peaks, the 1/K0 gap to our nearest within 3 s + 10%."""
    theirs, ours = clear_peaks(peaks.signal.spectrogram, listed), peaks.table
    time, place = theirs[["retention_time", "inverse_reduced_mobility"]].to_numpy().T[:, :, None]
    near = np.abs(ours["retention_time"].to_numpy() - time) <= 3 + 0.1 * time
    gaps = np.where(near, np.abs(ours["inverse_mobility"].to_numpy() - place), np.inf)
    return np.asarray(gaps.min(axis=1))


def misfits(measurement: ims.Spectrogram, model: Floats) -> Bools:
    """Which spectra ``screen`` calls misfits. The shuffles play no part, and are left out."""
    first = begin(measurement, Settings(), model)
    assert first.models is not None
    slices = ((first.signal.cut(index), curve) for index, curve in first.models.items())
    ratios = [largest_residual(s, model_curve(s, c), 0.05).ratio for s, c in slices]
    return np.array(ratios) > 1


def planted(seed: int, correlation: float) -> Bools:
    """Whether each planted peak is flagged. They lie anywhere in the window, the RIP included."""
    truth, rng = (
        simulation.simulate(seed, correlation=correlation),
        np.random.default_rng([seed, 1]),
    )
    drifts, counts = truth.spectrogram.drift_time, truth.clean.copy()
    window = begin(truth.spectrogram, Settings()).signal.drift_time
    for spectrum in counts[::_PLANTED_EVERY]:
        shape = simulation.density(drifts, rng.uniform(window[0] + 0.5, window[-1] - 0.5), 0.2, 0.3)
        spectrum += (
            _PLANTED_SDS * simulation.noise_sd(spectrum)[shape.argmax()] * shape / shape.max()
        )
    return misfits(simulation.measured(counts, rng, correlation), truth.clean)[::_PLANTED_EVERY]


def _simulated() -> Iterator[list[object]]:
    for name, correlation in NOISES.items():
        peaks, false, listed = recovery(range(_FIRST_SEED, _FIRST_SEED + 50), correlation)
        parts = {"all": peaks, "in pairs": peaks.query("paired")}
        for part, rows in (parts | {"5 to 10 SDs": peaks.query("in_noise_sds < 10")}).items():
            shares = rows["steps"].notna().mean(), rows["placed"].mean()
            errors = percent(rows["volume_error"].median()), f"{false} of {listed}"
            yield [name, part, len(rows), *map(percent, shares), *errors]


def _misfits() -> Iterator[list[object]]:
    seeds = range(_FIRST_SEED, _FIRST_SEED + 100)
    for name, correlation in NOISES.items():
        truths = (simulation.simulate(seed, correlation=correlation) for seed in seeds)
        alarms = sum(misfits(truth.spectrogram, truth.clean).any() for truth in truths)
        flagged = np.concatenate([planted(seed, correlation) for seed in seeds[:25]])
        yield [name, f"{alarms} of {len(seeds)}", f"{percent(flagged.mean())} of {len(flagged):,}"]


def _real(folder: Path) -> Iterator[list[object]]:
    for path, listed in measurements(folder):
        peaks = ims.find_peaks(measurement := ims.read(path))
        sizes = len(peaks.table), f"{peaks.reduction:,.0f}", f"{peaks.unexplained:.0%}"
        highest = f"{peaks.table['height'].max():,.0f} of {measurement.intensity.max():,}"
        gaps = peax_gaps(peaks, listed) if listed else np.empty(0)
        yield [
            path.name,
            *sizes,
            highest,
            f"{(gaps <= 0.003).sum()} of {len(gaps)}" if listed else "",
        ]


def main(folder: Path) -> None:
    header = ["Noise", "Peaks", "Number", "Found", "Within a step and a spectrum"]
    print_table([*header, "Median error in volume", "False, of all listed"], _simulated())
    print_table(["Noise", "True models with any misfit", "Planted peaks flagged"], _misfits())
    if folder.is_dir():
        header = ["File", "Peaks", "Times smaller", "Unexplained", "Highest", "PEAX's peaks found"]
        print_table(header, _real(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else REAL_DATA)
