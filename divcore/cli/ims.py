"""``divcore ims``."""

from collections import Counter
from pathlib import Path
from typing import Any

import click
import pandas as pd

from divcore import ims
from divcore.cli import shared
from divcore.cli.outputs import check_outputs, write, write_files
from divcore.errors import InputError
from divcore.ims.fitting import MAX_COMPONENTS
from divcore.ims.settings import LEAST_DRAWS, MAX_DRAWS, Settings
from divcore.ims.slices import DIRECTIONS
from divcore.report.formats import csv_bytes, json_text
from divcore.report.ims import ScreeningReport

_RANGE: dict[str, Any] = {"type": (float, float), "metavar": "LOW HIGH"}
_SIGNS = {None: None, "positive": 1, "negative": -1}


@click.command("ims", short_help="Fit and test the spectra of IMS measurements.")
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
@click.option("--whole-header", is_flag=True, help="Export operator, sample and patient fields.")
def command(files: tuple[Path, ...], as_json: bool, whole_header: bool, **options: Any) -> None:
    """Fit each spectrum with an inverse Gaussian mixture, test the fits, and list the worst.

    A FILE is a standard IMS CSV, a G.A.S. .mea or .mea.gz, or a plain matrix. With several, the
    tables gain a column for the file, each report gains its name, and a file that cannot be
    read does not stop the others.

    \b
    Examples:
      divcore ims breath_ims.csv --report breath.html --peaks peaks.csv
      divcore ims day/*.mea --every 5 --csv fits.csv
      divcore ims breath_ims.csv --model my_fits.csv --json
    """
    report, csv, peaks = shared.take(options, "report", "csv", "peaks").values()
    names, sign = _names(files), _SIGNS[options.pop("sign")]
    reports = [_report_path(report, index, files) for index in range(len(files))]
    check_outputs([*reports, csv, peaks], [*files, options["model"]])
    # What would fail for every file is refused once.
    Settings(every=options["every"], alpha=options["alpha"])
    options["model"] = options["model"] and ims.read_fit(options["model"])
    records, rows, components = [], {}, {}
    for file, name, path in zip(files, names, reports, strict=True):
        result = _screened(file, name, sign, options, alone=len(files) == 1)
        if isinstance(result, InputError):
            records.append({"file": name, "error": str(result)})
            continue
        export = ScreeningReport(result, whole_header=whole_header)
        records.append(export.record())
        rows[name], components[name] = result.table.reset_index(), peaks and result.peaks
        if not as_json:
            about = [*result.signal.spectrogram.sentences(), result.window()]
            click.echo("\n".join([*about, str(result), ""]))
        write_files(export, {"report.html": path})
    if as_json:
        click.echo(json_text({"measurements": records}))
    for path, tables in ((csv, rows), (peaks, components)):
        if path and tables:
            joined = pd.concat(tables, names=["file"]).reset_index("file", drop=len(files) == 1)
            write(path, csv_bytes(joined))
    if len(rows) < len(files):
        raise InputError(f"{len(files) - len(rows)} of {len(files)} files could not be screened.")


def _screened(
    file: Path, name: str, sign: int | None, options: dict[str, Any], *, alone: bool
) -> ims.Screening | InputError:
    """The file's screening or, if other files are waiting, what went wrong with it."""
    try:
        with shared.progress_line(name) as progress:
            return ims.screen(ims.read(file, name=name, sign=sign), progress=progress, **options)
    except InputError as error:
        if alone:
            raise
        click.echo(f"Skipped {name}: {error}", err=True)
        return error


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
