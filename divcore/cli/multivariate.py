"""``divcore multivariate``."""

from pathlib import Path
from typing import Any

import click

from divcore import TABLE_METHODS, io
from divcore.cli import shared
from divcore.cli.outputs import check_outputs, write_files
from divcore.report.multivariate import TableReport
from divcore.table_pairs import TablePair, split_rows, whole_tables


@click.command("multivariate", short_help="Compare two samples of many columns.")
@shared.table_files
@click.option("--group", help="The column that says which sample a row is in.")
@click.option("--x", help="The first group.")
@click.option("--y", help="The second group. With --x alone, all the other rows.")
@click.option("--column", "only", multiple=True, help="Use only this column. Can be repeated.")
@click.option("--without", multiple=True, help="Leave this column out. Can be repeated.")
@click.option("--keep", multiple=True, help="Compare this column though it looks like an ID.")
@click.option("--subject", help="The column that says whose row it is, for pairs and clusters.")
@click.option("--strata", help="The column of sites or batches to compare within.")
@click.option(
    "--independent",
    is_flag=True,
    help="Rows are independent, though an ID repeats. With --subject: each sample has its own.",
)
@click.option("--margin", type=float, help="The largest effect, from 0 to 1, that does not matter.")
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 3 if the columns changed, or the tables differ (by more than the margin).",
)
@shared.reading_options
@click.option(
    "--ratio", type=click.Choice(list(TABLE_METHODS)), default="multiscale", show_default=True
)
@shared.testing_options
@shared.output_options
@click.option("--csv", type=shared.OUTPUT, help="Also write the table of all columns.")
@click.option("--weights", type=shared.OUTPUT, help="Also write each row's ratio and weight.")
def command(
    files: tuple[Path, ...],
    as_json: bool,
    report: Path | None,
    csv: Path | None,
    weights: Path | None,
    check: bool,
    **options: Any,
) -> None:
    """Compare two files, or two groups of one file's rows, on all their columns at once.

    \b
    Examples:
      divcore multivariate train.csv live.csv --without timestamp --margin 0.1 --check
      divcore multivariate visits.csv --group arm --subject patient --strata site
      divcore multivariate tissues.csv --group class --csv genes.csv --report tissues.html
      divcore multivariate survey.xlsx --group wave --x 2019 --y 2024 --weights weights.csv
    """
    check_outputs((report, csv, weights), files)
    choice = shared.take(options, "group", "x", "y", "only", "without", "keep")
    choice |= shared.take(options, "subject", "strata", "independent")
    pair = _pair(shared.load_tables(files, options), **choice)
    with shared.progress_line("Shuffles") as progress:
        result = pair.compare(progress=progress, **options)
    export = TableReport(result)
    click.echo(export.json() if as_json else str(result))
    write_files(export, {"report.html": report, "columns.csv": csv, "weights.csv": weights})
    if weights:
        click.echo(export.about_weights(), err=True)
    if check and result.differ:
        raise click.exceptions.Exit(3)


def _pair(
    tables: list[io.Table], group: str | None, x: str | None, y: str | None, **columns: Any
) -> TablePair:
    if len(tables) == 1:
        return split_rows(tables[0], group, x, y, **columns)
    if group or x or y:
        raise click.UsageError("--group, --x and --y split one file, and two were given.")
    return whole_tables(tables[0], tables[1], **columns)
