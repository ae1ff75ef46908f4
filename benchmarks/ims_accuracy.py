"""How well IMS spectra are fitted and tested, on simulated and on real measurements.

Run as ``python -m benchmarks.ims_accuracy [FOLDER]``. The folder holds real measurements, with
any peak lists from PEAX beside them as ``<measurement>_peax_peaks.tsv``.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import erf

from benchmarks.timing import print_table
from divcore import ims
from divcore.arrays import Floats
from divcore.wording import percent

REAL_DATA = Path(__file__).parents[2] / "shared" / "ims" / "data"
RATES = ["Fits", "Median distance", "Divergence test rejects", "AD rejects", "Misfits"]
# A peak is clear from twice PEAX's own threshold, and isolated if no other listed peak lies within
# about two peak widths in 1/K0 and PEAX's own tolerance in retention time.
_CLEAR_HEIGHT, _APART = 20, 0.025
# The simulation's noise, with that of rounding to whole counts.
_NOISE_VARIANCE = 1 + 1 / 12


def rates(result: ims.Screening) -> list[object]:
    rows = result.tested
    rejected = (percent((rows[f"pvalue_{test}"] <= 0.05).mean()) for test in ("divergence", "ad"))
    return [
        len(rows),
        f"{rows['hellinger_distance'].median():.3f}",
        *rejected,
        rows["misfit"].sum(),
    ]


def mode_errors(example: ims.Simulation, result: ims.Screening) -> pd.DataFrame:
    """Each true narrow peak's height, its grid steps to the nearest fitted peak, and the bound."""
    step = np.diff(example.spectrogram.drift_time).mean()
    truth = example.peaks.query("width < 1 and spectrum in @result.table.index")
    fitted = result.peaks.query("kind == 'peak'")
    pairs = truth.reset_index().merge(fitted, how="left", on="spectrum", suffixes=("", "_fit"))
    errors = ((pairs["mode"] - pairs["mode_fit"]).abs() / step).groupby(pairs["index"]).min()
    return truth[["height"]].assign(error=errors.fillna(np.inf), bound=mode_bound(truth, step))


def mode_bound(peaks: pd.DataFrame, step: float) -> Floats:
    """The Cramér-Rao bound on the SD of each mode, in grid steps.

    Mode, SD, skewness and area are unknown, and all else in the spectrum is taken as known.
    """
    mu, lam, height = (peaks[name].to_numpy() for name in ("mu", "lambda", "height"))
    shapes = ims.Mixture(np.ones(len(mu)), -mu, mu, lam)
    truth = np.array([0 * mu, shapes.sd, 3 * np.sqrt(mu / lam), height / shapes.height])
    x = np.arange(-10 * shapes.sd.max(), 10 * shapes.sd.max(), step)

    def curves(values: Floats) -> Floats:
        mode, sd, skewness, area = values
        lead = ims.Mixture.from_moments(area, 0 * mode, sd, skewness).mode
        return ims.Mixture.from_moments(area, mode - lead, sd, skewness).components(x)

    nudges = 1e-5 * np.eye(4)[:, :, None]
    slopes = np.array([curves(truth + nudge) - curves(truth - nudge) for nudge in nudges]) / 2e-5
    information = np.einsum("ipx,jpx->pij", slopes, slopes) / _NOISE_VARIANCE
    return np.asarray(np.sqrt(np.linalg.inv(information)[:, 0, 0]) / step)


def measurements(folder: Path) -> Iterator[tuple[Path, Path | None]]:
    """Each measurement in a folder, with PEAX's list if there is one. Small files are tables."""
    for path in sorted([*folder.glob("*.csv*"), *folder.glob("*.mea*")]):
        listed = path.with_name(f"{path.name.split('_ims.')[0]}_peax_peaks.tsv")
        if path.stat().st_size > 10_000:
            yield path, listed if listed.exists() else None


def clear_peaks(measurement: ims.Spectrogram, listed: Path) -> pd.DataFrame:
    """The clear, isolated peaks in a list from PEAX."""
    peaks = pd.read_csv(listed, sep="\t")
    time, place = peaks["retention_time"].to_numpy(), peaks["inverse_reduced_mobility"].to_numpy()
    near = np.abs(place[:, None] - place) < _APART
    near &= np.abs(time[:, None] - time) < 3 + 0.1 * time[:, None]
    rip = measurement.inverse_mobility[measurement.rip_index]
    alone = (near.sum(axis=1) == 1) & (np.abs(place - rip) >= _APART)
    chosen: pd.DataFrame = peaks[alone & (peaks["intensity"] >= _CLEAR_HEIGHT)]
    return chosen


def peax_errors(measurement: ims.Spectrogram, listed: Path) -> pd.DataFrame:
    """PEAX's clear, isolated peaks, each with the 1/K0 gap to our nearest in its spectrum."""
    chosen, errors = clear_peaks(measurement, listed), []
    for at, mobility in chosen[["retention_time", "inverse_reduced_mobility"]].to_numpy():
        ours = ims.screen(measurement, retention=(at - 0.1, at + 0.1), n_resamples=19, rng=0).peaks
        errors.append((ours.query("kind == 'peak'")["inverse_mobility"] - mobility).abs().min())
    return chosen.assign(error=errors)


def _simulated() -> None:
    large = ims.simulate(n_spectra=1500, misfits=False, rng=1)
    true = ims.screen(large.spectrogram, model=large.peaks, n_resamples=199, rng=1)
    fitted = ims.screen(large.spectrogram, n_resamples=199, rng=1)
    print_table(["Simulated", *RATES], [["True model", *rates(true)], ["Fitted", *rates(fitted)]])
    errors = mode_errors(large, fitted)
    errors["allowed"] = erf(1 / (np.sqrt(2) * errors["bound"]))
    heights = pd.cut(errors["height"], [5, 10, 20, np.inf])
    print_table(
        ["Height in noise SDs", "Peaks", "Mode within one step", "At the Cramér-Rao bound"],
        (
            [band, len(rows), percent((rows["error"] <= 1).mean()), percent(rows["allowed"].mean())]
            for band, rows in errors.groupby(heights)
        ),
    )


def _real(folder: Path) -> Iterator[list[object]]:
    for path, _ in measurements(folder):
        measurement = ims.read(path)
        for count in (None, 2):
            result = ims.screen(measurement, n_components=count, n_resamples=499, rng=0)
            yield [path.name, count or "automatic", *rates(result)]


def main(folder: Path) -> None:
    _simulated()
    if not folder.is_dir():
        print(f"No real measurements: {folder} is not a folder.")
        return
    print_table(["File", "Components", *RATES], _real(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else REAL_DATA)
