"""The exports of a measurement's peaks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from divcore.ims.peaks.result import Peaks
from divcore.ims.raster import peak_raster
from divcore.report.export import Charts, Report, Tables
from divcore.report.ims import PEAK_MODEL_REFERENCE
from divcore.results import Result
from divcore.version import __version__


@dataclass(frozen=True, eq=False)
class PeaksReport(Report[Peaks]):
    """The report looks closely at the ``picked`` peak, by default the worst fitted.

    The ``whole_header`` may name people, so it must be asked for.
    """

    picked: int | None = None
    unit: str = "1/K0"
    whole_header: bool = False
    json_name = "peaks.json"
    references = (PEAK_MODEL_REFERENCE,)

    def title(self) -> str:
        return f"IMS peaks: {self.result.signal.spectrogram.name}"

    def parts(self) -> tuple[Result, ...]:
        return self.result, self.result.signal.spectrogram

    def charts(self) -> Charts:
        from divcore.figures.ims_peaks import box_charts, peak_map

        peaks = self.result
        picked = self.picked or next(iter(peaks.worst["peak"]), None)
        for layer in ("Data", "Residual"):
            yield peak_map(peaks, peak_raster(peaks, layer), self.unit, picked)
        if picked:
            yield from box_charts(peaks, picked, self.unit).values()

    def tables(self) -> Tables:
        return {"peak-list": ("Peak list", lambda: self.result.table)}

    def record(self) -> dict[str, Any]:
        peaks = self.result
        return {
            "file": peaks.signal.spectrogram.name,
            "n_peaks": len(peaks.numbers),
            "unexplained": peaks.unexplained,
            "background_share": peaks.background_share,
            "reduction": peaks.reduction,
            "summary": " ".join(peaks.sentences()),
            "notes": peaks.notes,
            "measurement": self._measurement,
            "min_height": peaks.min_height,
            "table": peaks.table,
        }

    def methods(self) -> str:
        peaks = self.result
        return (
            f"With divcore {__version__}, we modelled each peak as a volume times a shifted "
            "inverse Gaussian in retention time and in drift time (after Kopczynski et al., 2012). "
            "All peaks were fitted together by weighted least squares, over a background of the "
            f"reactant ion peak, its tail and a spline in each spectrum. {peaks.window()} Peaks of "
            f"at least {peaks.min_height:g} SDs of the local noise were kept. Of these, "
            f"{len(peaks.removed):,} were removed and {len(peaks.added):,} were added by hand."
        )

    def settings(self) -> dict[str, object]:
        peaks = self.result
        drift, time = peaks.signal.drift_time, peaks.signal.retention_time
        return {
            **self._measurement,
            "Drift (ms)": f"{drift[0]:g} to {drift[-1]:g}",
            "Retention (s)": f"{time[0]:g} to {time[-1]:g}",
            "Least height (noise SDs)": peaks.min_height,
        }

    @property
    def _measurement(self) -> Mapping[str, str]:
        source = self.result.signal.spectrogram
        return source.header if self.whole_header else source.instrument
