"""The table of fitted components."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from divcore.ims.checking import Check
from divcore.ims.mixture import Mixture
from divcore.ims.preprocessing import Signal
from divcore.ims.slices import Slice

FORMAT_VERSION = 1
PEAK, TAILING, BACKGROUND = "peak", "tailing", "background"


def peak_table(signal: Signal, checks: Sequence[Check]) -> pd.DataFrame:
    """A row for each component of each mixture, then one for its background.

    Lengths are in the slices' own unit. ``share`` counts what lies in the window, ``weight``
    the whole component. The background's width is that of the window.
    """
    fits = [(check, check.model) for check in checks if isinstance(check.model, Mixture)]
    grid = Slice(signal.x, signal.x)
    parts = [_rows(check, mixture, grid) for check, mixture in fits]
    index, component, weight, offset, mu, lam, share, scale = np.hstack([np.empty((8, 0)), *parts])
    flat = component == 0
    every = Mixture(weight, offset, np.where(flat, 1.0, mu), np.where(flat, 1.0, lam))
    width = np.where(flat, grid.length, every.width)
    direction, position = signal.direction, signal.positions[index.astype(int)]
    drift = every.mode if signal.along_drift else position
    columns = {
        direction.key: index.astype(int),
        direction.position: position,
        "component": component.astype(int),
        "kind": np.select([flat, width > signal.broad_width], [BACKGROUND, TAILING], PEAK),
        "mode": every.mode,
        "inverse_mobility": drift * signal.spectrogram.per_ms("1/K0"),
        "rip_relative": drift * signal.spectrogram.per_ms("RIP"),
        "width": width,
        "height": scale * np.where(flat, weight / grid.length, every.height),
        "share": share,
    }
    parameters = {"weight": weight, "offset": offset, "mu": mu, "lambda": lam}
    constants = {"unit": direction.unit, "format_version": FORMAT_VERSION}
    return pd.DataFrame(columns | parameters | constants)


def _rows(check: Check, mixture: Mixture, grid: Slice) -> np.ndarray:
    background = mixture.floor * grid.length
    inside = np.append(mixture.components(grid.x) @ grid.widths, background)
    return np.array(
        np.broadcast_arrays(
            check.index,
            np.append(np.arange(len(mixture)) + 1, 0),
            np.append(mixture.weight, background),
            *(np.append(values, np.nan) for values in (mixture.offset, mixture.mu, mixture.lam)),
            inside / inside.sum(),
            check.area / inside.sum(),
        )
    )
