"""The table of the components that were fitted to single slices."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from divcore.arrays import Bools, Floats
from divcore.ims.checking import Check
from divcore.ims.em import SKEWNESS
from divcore.ims.mixture import Mixture
from divcore.ims.preprocessing import Signal
from divcore.ims.provenance import provenance
from divcore.ims.slices import Slice

PEAK, TAILING, FILLER, BACKGROUND = "peak", "tailing", "filler", "background"
_LEAST_SHARE = 1e-6
# EM stops a hair short of a bound as often as on it.
_NEAR_BOUND = 0.99


def component_table(signal: Signal, checks: Sequence[Check]) -> pd.DataFrame:
    """A row for each component of each mixture, then one for its background.

    Lengths are in the slices' own unit. ``share`` and ``height`` are of what lies in the window,
    ``weight`` of the whole component. The background's width is that of the window.
    """
    fits = [(check, check.model) for check in checks if isinstance(check.model, Mixture)]
    grid = Slice(signal.x, signal.x)
    rows = np.hstack([np.empty((9, 0)), *(_rows(check, mixture, grid) for check, mixture in fits)])
    index, component, weight, offset, mu, lam, share, highest, scale = rows
    flat = component == 0
    every = Mixture(weight, offset, np.where(flat, 1.0, mu), np.where(flat, 1.0, lam))
    width = np.where(flat, grid.length, every.width)
    inside = (every.mode >= grid.x[0]) & (every.mode <= grid.x[-1])
    broad = inside & (width > signal.broad_width)
    filler = ~inside | _at_bound(every, grid) | (share < _LEAST_SHARE)
    filler |= scale * highest < signal.noise
    kind = np.select([flat, broad, filler], [BACKGROUND, TAILING, FILLER], PEAK)
    direction, position = signal.direction, signal.positions[index.astype(int)]
    mode = np.where(inside, every.mode, np.nan)
    drift = mode if signal.along_drift else position
    columns = {
        direction.key: index.astype(int),
        direction.position: position,
        "component": component.astype(int),
        "kind": kind,
        "mode": mode,
        "inverse_mobility": drift * signal.spectrogram.per_ms("1/K0"),
        "rip_relative": drift * signal.spectrogram.per_ms("RIP"),
        "width": width,
        "height": scale * highest,
        "share": share,
    }
    parameters = {"weight": weight, "offset": offset, "mu": mu, "lambda": lam}
    return pd.DataFrame(columns | parameters | {"unit": direction.unit} | provenance(signal))


def _at_bound(every: Mixture, grid: Slice) -> Bools:
    """As skewed or as narrow as EM allows. The least skewness is just a symmetric peak."""
    skewed = 3 * every.sd / every.mu >= _NEAR_BOUND * SKEWNESS[1]
    return np.asarray(skewed | (_NEAR_BOUND * every.sd <= np.median(grid.widths)))


def _rows(check: Check, mixture: Mixture, grid: Slice) -> Floats:
    background, curves = mixture.floor * grid.length, mixture.components(grid.x)
    inside = np.append(curves @ grid.widths, background)
    return np.array(
        np.broadcast_arrays(
            check.index,
            np.append(np.arange(len(mixture)) + 1, 0),
            np.append(mixture.weight, background),
            *(np.append(values, np.nan) for values in (mixture.offset, mixture.mu, mixture.lam)),
            inside / inside.sum(),
            np.append(curves.max(axis=1), mixture.floor),
            check.area / inside.sum(),
        )
    )
