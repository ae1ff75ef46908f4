"""``divcore ims``."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import pandas as pd

from divcore import ims
from divcore.cli import shared
from divcore.cli.outputs import check_outputs, write, write_files
from divcore.errors import InputError
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.ims.groups import read_groups, with_groups
from divcore.ims.peaks.alignment import PeakMap, describe_alignment
from divcore.ims.peaks.finding import MIN_HEIGHT
from divcore.ims.settings import LEAST_DRAWS, MAX_DRAWS, Settings
from divcore.ims.slices import DIRECTIONS
from divcore.options import check_between
from divcore.report.formats import csv_bytes, json_text
from divcore.report.ims import ScreeningReport
from divcore.report.ims_peaks import PeaksReport
from divcore.wording import listed

_RANGE: dict[str, Any] = {"type": (float, float), "metavar": "LOW HIGH"}
_SIGNS = {None: None, "positive": 1, "negative": -1}
# The name in the exports of the table that each option writes.
_TABLES = {"csv": "results", "peaks": "peaks", "peak_list": "peak-list"}


@click.command("ims", short_help="Test fits to IMS spectra, and find their peaks.")
@click.argument("files", nargs=-1, required=True, type=shared.INPUT, metavar="FILE...")
@click.option(
    "--components",
    "n_components",
    type=click.IntRange(1, MAX_COMPONENTS),
    help="Components in each fit.  [default: as many as pay]",
)
@click.option("--model", type=shared.INPUT, help="Test this table of fits or model matrix instead.")
@click.option("--along", type=click.Choice(list(DIRECTIONS)), default="drift", show_default=True)
@click.option("--drift", help="The window in ms.  [default: where there are ions]", **_RANGE)
@click.option("--retention", help="The part of the run in s.  [default: all]", **_RANGE)
@click.option("--every", default=1, help="Screen only every so many spectra.")
@click.option("--compensate-rip", is_flag=True, help="Subtract the reactant ion peak first.")
@click.option(
    "--sign", type=click.Choice(["positive", "negative"]), help="How the file stores its signal."
)
@click.option(
    "--draws",
    "n",
    type=click.IntRange(LEAST_DRAWS, MAX_DRAWS),
    default=Settings.n,
    show_default=True,
    help="From data, and from model.",
)
@shared.testing_options
@click.option("--workers", type=int, help="Processes.  [default: one for each core]")
@shared.output_options
@click.option("--csv", type=shared.OUTPUT, help="Also write a row for each spectrum.")
@click.option("--peaks", type=shared.OUTPUT, help="Also write a row for each component.")
@click.option(
    "--peak-list", type=shared.OUTPUT, help="Find peaks in 2-D, and write a row for each."
)
@click.option("--peak-matrix", type=shared.OUTPUT, help="Write aligned peak heights, a row a file.")
@click.option("--groups", type=shared.INPUT, help="Files' names and groups, for the peak matrix.")
@click.option(
    "--min-height", type=float, help=f"Of a peak, in noise SDs.  [default: {MIN_HEIGHT:g}]"
)
@click.option("--peaks-only", is_flag=True, help="Find peaks in 2-D, and fit no single spectra.")
@click.option("--whole-header", is_flag=True, help="Export operator, sample and patient fields.")
def command(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Fit and test each spectrum, and find and align the peaks of IMS measurements.

    A FILE is a standard IMS CSV, a G.A.S. .mea or .mea.gz, or a plain matrix. With several, the
    tables gain a column for the file, each report gains its name, and a file that cannot be
    read does not stop the others.

    \b
    Examples:
      divcore ims breath_ims.csv --report breath.html --peak-list peaks.csv
      divcore ims day/*.mea --every 5 --csv fits.csv
      divcore ims day/*.mea --peaks-only --peak-matrix matrix.csv --groups groups.csv
      divcore ims breath_ims.csv --model my_fits.csv --json
    """
    _check_combination(options)
    paths = shared.take(options, "csv", "peaks", "peak_list")
    report, matrix, labels = shared.take(options, "report", "peak_matrix", "groups").values()
    names = _names(files)
    reports = [_report_path(report, index, files) for index in range(len(files))]
    check_outputs([*reports, *paths.values(), matrix], [*files, options["model"], labels])
    groups = _groups(labels, names)
    work = _Work.of(options, finds_peaks=bool(paths["peak_list"] or matrix))
    records, maps = [], {}
    tables: dict[str, dict[str, pd.DataFrame]] = {kind: {} for kind, path in paths.items() if path}
    for file, name, path in zip(files, names, reports, strict=True):
        try:
            done = work.run(file, name)
        except InputError as error:
            if len(files) == 1:
                raise
            click.echo(f"Skipped {name}: {error}", err=True)
            records.append({"file": name, "error": str(error)})
            continue
        records.append(done.record())
        for kind, by_file in tables.items():
            by_file[name] = done.table(kind)
        if matrix and done.peaks:
            maps[name] = PeakMap.of(done.peaks.result)
        if not as_json:
            click.echo(done.text())
        write_files(done.parts[0], {"report.html": path})
    if as_json:
        click.echo(json_text({"measurements": records}))
    for kind, by_file in tables.items():
        if by_file:
            joined = pd.concat(by_file, names=["file"]).reset_index("file", drop=len(files) == 1)
            write(paths[kind], csv_bytes(joined))
    if maps:
        aligned = ims.align(maps)
        click.echo(" ".join(describe_alignment(aligned)), err=as_json)
        write(matrix, csv_bytes(with_groups(aligned, groups)))
    if failed := sum("error" in record for record in records):
        raise InputError(f"{failed} of {len(files)} files could not be screened.")


@dataclass(frozen=True)
class _Done:
    """One file's screening, its peaks, or both."""

    screening: ScreeningReport | None
    peaks: PeaksReport | None

    @property
    def parts(self) -> list[ScreeningReport | PeaksReport]:
        return [part for part in (self.screening, self.peaks) if part]

    def record(self) -> dict[str, Any]:
        record = self.screening.record() if self.screening else {}
        if self.peaks:
            record |= {
                "file": self.peaks.result.signal.spectrogram.name,
                "peaks": self.peaks.record(),
            }
        return record

    def table(self, kind: str) -> pd.DataFrame:
        """The table for an option: csv, peaks or peak_list."""
        tables = {name: table for part in self.parts for name, table in part.tables().items()}
        return tables[_TABLES[kind]][1]()

    def text(self) -> str:
        lines = self.parts[0].result.signal.spectrogram.sentences()
        for part in self.parts:
            lines += [part.result.window(), str(part.result), ""]
        return "\n".join(lines)


@dataclass(frozen=True)
class _Work:
    """What to do with each file: the options of ``screen`` and ``find_peaks``, where they run."""

    sign: int | None
    whole_header: bool
    screening: dict[str, Any] | None
    finding: dict[str, Any] | None

    @classmethod
    def of(cls, options: dict[str, Any], *, finds_peaks: bool) -> "_Work":
        """What would fail for every file is refused here, once."""
        own = shared.take(options, "sign", "whole_header", "peaks_only", "min_height")
        Settings(every=options["every"], alpha=options["alpha"])
        least = MIN_HEIGHT if own["min_height"] is None else own["min_height"]
        finding = {"min_height": check_between(least, "--min-height", 0, math.inf)}
        finding |= {name: options[name] for name in ("drift", "retention")}
        options["model"] = options["model"] and ims.read_fit(options["model"])
        return cls(
            _SIGNS[own["sign"]],
            own["whole_header"],
            None if own["peaks_only"] else options,
            finding if finds_peaks or own["peaks_only"] else None,
        )

    def run(self, file: Path, name: str) -> _Done:
        source, screening, peaks = ims.read(file, name=name, sign=self.sign), None, None
        if self.finding:
            found = ims.find_peaks(source, **self.finding)
            peaks = PeaksReport(found, whole_header=self.whole_header)
        if self.screening:
            with shared.progress_line(name) as progress:
                result = ims.screen(source, progress=progress, **self.screening)
            screening = ScreeningReport(result, whole_header=self.whole_header)
        return _Done(screening, peaks)


def _check_combination(options: dict[str, Any]) -> None:
    """An option that would have no effect is a mistake."""
    if options["peaks_only"] and any(options[n] for n in ("csv", "peaks", "model", "n_components")):
        raise click.UsageError(
            "--peaks-only fits no single spectra, so it does not go with --csv, --peaks, --model "
            "or --components. For its table, use --peak-list."
        )
    if options["groups"] and not options["peak_matrix"]:
        raise click.UsageError("--groups labels the rows of --peak-matrix. Give that too.")
    finds = any(options[name] for name in ("peak_list", "peak_matrix", "peaks_only"))
    if options["min_height"] is not None and not finds:
        raise click.UsageError("--min-height needs --peak-list, --peak-matrix or --peaks-only.")


def _groups(table: Path | None, names: list[str]) -> dict[str, str]:
    if table is None:
        return {}
    groups = read_groups(table, names)
    if missing := [name for name in names if name not in groups]:
        raise InputError(f"“{table}” gives no group for {listed(missing, 3)}. Add a row for each.")
    return groups


def _names(files: tuple[Path, ...]) -> list[str]:
    """Each file's name, with its folder only where two share a name."""
    if len(set(files)) < len(files):
        raise click.UsageError("A file is given twice.")
    counts = Counter(file.name for file in files)
    return [file.name if counts[file.name] == 1 else str(file) for file in files]


def _report_path(report: Path | None, index: int, files: tuple[Path, ...]) -> Path | None:
    if report is None or len(files) == 1:
        return report
    stems = [file.stem for file in files]
    label = stems[index] if len(set(stems)) == len(stems) else f"{index + 1}-{stems[index]}"
    return report.with_stem(f"{report.stem}-{label}")
