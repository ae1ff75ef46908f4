"""The exports of an IMS screening."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from divcore.ims.inspection import Inspection
from divcore.ims.raster import raster
from divcore.ims.residuals import LEAST_IN_NOISE, SHAPE_TOLERANCE
from divcore.ims.result import Screening
from divcore.report.compare import REFERENCES
from divcore.report.export import Charts, Report, Tables
from divcore.results import Result
from divcore.version import __version__

PEAK_MODEL_REFERENCE = (
    "Kopczynski, D., Baumbach, J. I. and Rahmann, S. (2012). Peak modeling for ion mobility "
    "spectrometry measurements. Proceedings of EUSIPCO 2012, 1801-1805."
)


@dataclass(frozen=True, eq=False)
class ScreeningReport(Report[Screening]):
    """The report looks closely at the ``picked`` fit, by default the worst.

    The ``whole_header`` may name people, so it must be asked for.
    """

    picked: Inspection | None = None
    unit: str = "1/K0"
    whole_header: bool = False
    json_name = "results.json"
    references = (*REFERENCES, PEAK_MODEL_REFERENCE)

    def title(self) -> str:
        return f"IMS fits: {self.result.signal.spectrogram.name}"

    def parts(self) -> tuple[Result, ...]:
        close = [replace(self._close, unit=self.unit)] if self._close else []
        return self.result, self.result.signal.spectrogram, *close

    def charts(self) -> Charts:
        from divcore.figures.ims_map import heat_map, quality_chart
        from divcore.figures.ims_slice import slice_charts

        result, unit, close = self.result, self.unit, self._close
        index = close.check.index if close else None
        yield heat_map(result, raster(result), unit, index, clickable=False)
        yield quality_chart(result, unit, index, clickable=False)
        yield from slice_charts(close, unit).values() if close else ()

    def tables(self) -> Tables:
        results = "Test results", self.result.table.reset_index
        return {"peaks": ("Peaks", lambda: self.result.peaks), "results": results}

    def record(self) -> dict[str, Any]:
        result = self.result
        source, tested = result.signal.spectrogram, result.tested
        return {
            "file": source.name,
            "format": source.kind,
            "shape": source.intensity.shape,
            "rip_drift_time": source.rip_time,
            "window": result.signal.x[[0, -1]],
            "n_tested": len(tested),
            "misfits": tested.index[tested["misfit"]].tolist(),
            "median_hellinger_distance": tested["hellinger_distance"].median(),
            "refitted": result.refitted,
            "summary": " ".join(result.sentences()),
            "agreement": result.agreement.to_dict("index"),
            "notes": result.notes,
            "measurement": self._measurement,
            "settings": asdict(result.settings),
            "table": result.table.reset_index(),
        }

    def methods(self) -> str:
        result, settings = self.result, self.result.settings
        noun = result.signal.direction.noun
        count = settings.n_components or "an automatically chosen number of"
        fitted = (
            "compared with a model fitted elsewhere"
            if result.supplied
            else f"fitted by weighted EM with {count} shifted inverse Gaussian components and a "
            "flat background (after Kopczynski et al., 2012)"
        )
        removed = "baseline and the reactant ion peak" if settings.compensate_rip else "baseline"
        return (
            f"With divcore {__version__}, we subtracted the {removed} and set negative values to "
            f"zero. Each {noun} was {fitted}. {result.window()} Following Wornowizki and Fried "
            f"(2014), {settings.n:,} values were drawn from the {noun} and as many from its model, "
            "and compared by the numerical Hellinger test and by the Anderson-Darling test on "
            f"{settings.n_resamples:,} permutations (seed {settings.seed}), stopping early where a "
            "test could no longer reject. P-values were adjusted by the Benjamini-Hochberg method, "
            "with more permutations for the smallest where it needed them. A misfit has a "
            f"smoothed residual of over {LEAST_IN_NOISE:g} SDs of the local noise, over "
            f"{SHAPE_TOLERANCE:.0%} of any peak that it lies on, and beyond chance at the level "
            f"{settings.alpha:g} for the whole measurement (Bonferroni)."
        )

    def settings(self) -> dict[str, object]:
        """The instrument, and the options under the names that the page gives them."""
        result = self.result
        settings, direction = result.settings, result.signal.direction
        crops = {"Crop drift (ms)": settings.drift, "Crop retention (s)": settings.retention}
        components = (
            "from a supplied fit" if result.supplied else settings.n_components or "automatic"
        )
        every = f"one {direction.noun} in {settings.every:,}"
        return {
            **self._measurement,
            "Fitted": every if settings.every > 1 else f"every {direction.noun}",
            "Components in each fit": components,
            **{
                name: f"{ends[0]:g} to {ends[1]:g}"
                for name, ends in crops.items()
                if ends is not None
            },
            **(
                {"Refitted by hand": ", ".join(map(str, result.refitted))}
                if result.refitted
                else {}
            ),
            "Reactant ion peak subtracted": "yes" if settings.compensate_rip else "no",
            "Draws": settings.n,
            "Shuffles": settings.n_resamples,
            "False alarm rate (alpha)": settings.alpha,
            "Seed": settings.seed,
        }

    @property
    def _measurement(self) -> Mapping[str, str]:
        source = self.result.signal.spectrogram
        return source.header if self.whole_header else source.instrument

    @cached_property
    def _close(self) -> Inspection | None:
        worst = self.result.worst
        return self.picked or (None if worst.empty else self.result.inspect(worst.index[0]))
