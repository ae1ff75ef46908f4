"""What an exported table says of how it was made, so that it is read back the same way."""

from dataclasses import replace

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.errors import InputError
from divcore.ims.preprocessing import Signal
from divcore.ims.settings import Range, Settings
from divcore.ims.spectrogram import Spectrogram
from divcore.wording import quoted, span

# Format 1 has no crop. Format 2 added it, and the table of peaks in two dimensions.
FORMAT_VERSION = 2
OTHER_MEASUREMENT = "The supplied fit was made for another measurement."
_UNITS = {"drift": "ms", "retention": "s"}


def provenance(signal: Signal) -> dict[str, object]:
    """The columns that are the same in every row of an exported table."""
    source = signal.spectrogram
    drift = _ends(source.drift_time, signal.columns)
    retention = _ends(source.retention_time, signal.rows)
    return {
        "drift_from": drift[0],
        "drift_to": drift[1],
        "retention_from": retention[0],
        "retention_to": retention[1],
        "rip_subtracted": int(signal.rip.any()),
        "fingerprint": source.fingerprint,
        "format_version": FORMAT_VERSION,
    }


def _ends(axis: Floats, part: slice) -> Range:
    """A quarter of a step beyond the window's points, so that rounding cannot lose one."""
    steps = np.diff(axis)
    margin = float(np.min(steps[steps > 0], initial=1.0)) / 4
    return float(axis[part][0] - margin), float(axis[part][-1] + margin)


def own_rows(table: pd.DataFrame, source: Spectrogram) -> pd.DataFrame:
    """The measurement's rows from a table of several files, once its version is checked."""
    if "file" in table and table["file"].nunique() > 1:
        # An export puts an apostrophe before a name that a spreadsheet would run as a formula.
        table = table[table["file"].astype(str).isin([source.name, f"'{source.name}"])]
    if table.empty:
        raise InputError(f"The table of fits has no rows for {quoted(source.name)}.")
    if "format_version" in table and (column(table, "format_version") > FORMAT_VERSION).any():
        raise InputError("The table of fits comes from a newer divcore. Upgrade to read it.")
    return table


def as_fitted(
    table: pd.DataFrame, source: Spectrogram, settings: Settings
) -> tuple[Settings, tuple[str, ...]]:
    """The settings under which a table was fitted, and notes on where they overrule the user's.

    A fit says nothing of what lay outside its crop, so a crop can only be narrowed.
    """
    notes, crops = [], {}
    if "fingerprint" in table and (table["fingerprint"] != source.fingerprint).all():
        notes.append(OTHER_MEASUREMENT)
    for name, unit in _UNITS.items():
        crops[name] = wanted = getattr(settings, name)
        if {f"{name}_from", f"{name}_to"} <= set(table):
            low, high = column(table, f"{name}_from").max(), column(table, f"{name}_to").min()
            if not low < high:
                raise InputError(f"In the table of fits, {name}_from must be below {name}_to.")
            crops[name] = _narrowed(wanted, (float(low), float(high)), name)
            if wanted is not None and crops[name] != tuple(wanted):
                covered = f"{name} times {span(low, high)} {unit}"
                notes.append(f"The supplied fit covers only {covered}, so the crop ends there.")
    subtracted = settings.compensate_rip
    if "rip_subtracted" in table:
        subtracted = bool(column(table, "rip_subtracted")[0] == 1)
        if subtracted != settings.compensate_rip:
            how = "subtracted" if subtracted else "left in"
            notes.append(f"The reactant ion peak was {how}, as it was for the supplied fit.")
    settings = replace(settings, drift=crops["drift"], retention=crops["retention"])
    return replace(settings, compensate_rip=subtracted), tuple(notes)


def _narrowed(wanted: Range | None, fitted: Range, name: str) -> Range:
    if wanted is None:
        return fitted
    low, high = max(wanted[0], fitted[0]), min(wanted[1], fitted[1])
    if low > high:
        raise InputError(
            f"The crop lies outside the supplied fit, which covers {name} times {span(*fitted)} "
            f"{_UNITS[name]}. Undo the crop."
        )
    return low, high


def column(table: pd.DataFrame, name: str) -> Floats:
    """The column as numbers, with NaN for anything else."""
    values = pd.to_numeric(table[name], errors="coerce").to_numpy(dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def require(right: np.ndarray, name: str, wanted: str) -> None:
    if not right.all():
        raise InputError(f"In row {right.argmin() + 1:,} of the fits, {name} must be {wanted}.")
