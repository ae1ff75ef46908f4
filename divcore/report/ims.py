"""A screening as tables, a record for JSON, a methods paragraph and an HTML report."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from divcore.ims.checking import NOISE_FACTOR
from divcore.ims.inspection import Inspection
from divcore.ims.picture import picture
from divcore.ims.result import Screening
from divcore.report.compare import REFERENCES as _TEST_REFERENCES
from divcore.results import Result
from divcore.version import __version__

REFERENCES = (
    *_TEST_REFERENCES,
    "Kopczynski, D., Baumbach, J. I. and Rahmann, S. (2012). Peak modeling for ion mobility "
    "spectrometry measurements. Proceedings of EUSIPCO 2012, 1801-1805.",
)


def results_table(result: Screening) -> pd.DataFrame:
    """The table of slices, with their numbers as a column."""
    return result.table.reset_index()


def measurement(result: Screening, *, whole_header: bool = False) -> Mapping[str, str]:
    """What describes the instrument. The whole header may name people, so it must be asked for."""
    source = result.signal.spectrogram
    return source.header if whole_header else source.instrument


def record(result: Screening, *, whole_header: bool = False) -> dict[str, Any]:
    """Everything that a program may want of the result, but for the peaks."""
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
        "summary": " ".join(result.sentences()),
        "agreement": result.agreement.to_dict("index"),
        "notes": result.notes,
        "measurement": measurement(result, whole_header=whole_header),
        "settings": asdict(result.settings),
        "table": results_table(result),
    }


def methods(result: Screening) -> str:
    """A paragraph for a paper's methods section."""
    settings, noun = result.settings, result.signal.direction.noun
    count = settings.n_components or "an automatically chosen number of"
    fitted = (
        "compared with a model fitted elsewhere"
        if result.supplied
        else f"fitted by weighted EM with {count} shifted inverse Gaussian components and a flat "
        "background (after Kopczynski et al., 2012)"
    )
    removed = "baseline and the reactant ion peak" if settings.compensate_rip else "baseline"
    return (
        f"With divcore {__version__}, we subtracted the {removed} and set negative values to zero. "
        f"Each {noun} was {fitted}. {result.window()} "
        f"Following Wornowizki and Fried (2014), {settings.n:,} values "
        f"were drawn from the {noun} and as many from its model, and compared by the numerical "
        f"Hellinger test and by the Anderson-Darling test on {settings.n_resamples:,} "
        f"permutations (seed {settings.seed}), stopping early where a test could no longer reject. "
        "P-values were adjusted by the Benjamini-Hochberg method, with more permutations for the "
        "smallest where it needed them. "
        f"A misfit has a Hellinger distance over {NOISE_FACTOR:g} times that due to "
        f"noise, and either a distance over {result.far:.2g} or an adjusted p-value of at most "
        f"{settings.alpha:g} in the Hellinger test."
    )


def _settings(result: Screening) -> dict[str, object]:
    """The options under the names that the page gives them."""
    settings, direction = result.settings, result.signal.direction
    crops = {"Crop drift (ms)": settings.drift, "Crop retention (s)": settings.retention}
    components = "from a supplied fit" if result.supplied else settings.n_components or "automatic"
    every = f"one {direction.noun} in {settings.every:,}"
    return {
        "Fitted": every if settings.every > 1 else f"every {direction.noun}",
        "Components in each fit": components,
        **{name: f"{ends[0]:g} to {ends[1]:g}" for name, ends in crops.items() if ends is not None},
        "Reactant ion peak subtracted": "yes" if settings.compensate_rip else "no",
        "Draws": settings.n,
        "Shuffles": settings.n_resamples,
        "False alarm rate (alpha)": settings.alpha,
        "Seed": settings.seed,
    }


@dataclass(frozen=True, eq=False, repr=False)
class _Report(Result):
    """Several results, read one after another."""

    parts: tuple[Result, ...]
    shown: dict[str, pd.DataFrame]
    notes: tuple[str, ...]

    def sentences(self) -> list[str]:
        return [sentence for part in self.parts for sentence in part.sentences()]

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.shown


def html(
    result: Screening,
    picked: Inspection | None = None,
    *,
    unit: str = "1/K0",
    whole_header: bool = False,
) -> str:
    """One self-contained HTML report, with a close look at one fit: by default the worst."""
    # Plotly and Jinja load only for a report, so that the command line starts quickly.
    from divcore.figures.ims_map import heat_map, quality_chart
    from divcore.figures.ims_slice import slice_charts
    from divcore.report.html import html_report

    if picked is None and not result.worst.empty:
        picked = result.inspect(result.worst.index[0])
    index, source = picked.check.index if picked else None, result.signal.spectrogram
    charts = [
        heat_map(result, picture(result), unit, index, clickable=False),
        quality_chart(result, unit, index, clickable=False),
        *(slice_charts(picked, unit).values() if picked else ()),
    ]
    parts = (result, source, picked) if picked else (result, source)
    tables = result.tables() | (picked.component_tables(unit) if picked else {})
    return html_report(
        f"IMS fits: {source.name}",
        _Report(parts, tables, result.notes + (picked.notes if picked else ())),
        charts,
        methods=methods(result),
        references=REFERENCES,
        settings={**measurement(result, whole_header=whole_header), **_settings(result)},
    )
