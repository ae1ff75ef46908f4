"""``divcore compare``."""

from pathlib import Path
from typing import Any

import click

from divcore import DIVERGENCES, ESTIMATORS, RATIOS, io
from divcore.cli import shared
from divcore.cli.outputs import check_outputs, write_files
from divcore.data.samples import Pair
from divcore.pairs import compare_pair, logarithms
from divcore.report.compare import ComparisonReport
from divcore.wording import listing


@click.command("compare", short_help="Compare two samples of one variable.")
@shared.table_files
@click.option("--column", help="The column of values.")
@click.option("--group", help="The column that says which sample a row is in.")
@click.option("--x", help="The first sample: a group or, without --group, a column.")
@click.option("--y", help="The second sample. With --group and --x alone, all the other rows.")
@click.option("--log", is_flag=True, help="Run the t and F tests and the KDEs on logarithms.")
@click.option(
    "--margin",
    help="The largest difference that does not matter, in the data's units, or such as '3 days'.",
)
@click.option("--check", is_flag=True, help="Exit with 3 if they differ (by more than the margin).")
@shared.reading_options
@click.option(
    "--divergence", type=click.Choice(list(DIVERGENCES)), default="hellinger", show_default=True
)
@click.option(
    "--estimator",
    type=click.Choice(list(ESTIMATORS)),
    help="[default: adaptive with --ratio kde, else decomposed]",
)
@click.option("--ratio", type=click.Choice(list(RATIOS)), default="kde", show_default=True)
@click.option("--bandwidth-factor", default=1.0, show_default=True, help="Scales the bandwidths.")
@shared.testing_options
@shared.output_options
@click.option("--csv", type=shared.OUTPUT, help="Also write the table of tests.")
def command(
    files: tuple[Path, ...],
    as_json: bool,
    report: Path | None,
    csv: Path | None,
    check: bool,
    **options: Any,
) -> None:
    """Compare two samples: two files, two columns, or two groups of rows.

    \b
    Examples:
      divcore compare before.csv after.csv --column weight
      divcore compare trial.xlsx --column weight --group diet --report trial.html
      divcore compare trial.xlsx --column weight --group diet --x A --y C --json
      divcore compare wide.csv --x control --y treated
      divcore compare old.csv new.csv --column ms --margin 5 --check
    """
    check_outputs((report, csv), files)
    choice = shared.take(options, "column", "group", "x", "y")
    pair = _pair(shared.load_tables(files, options), **choice)
    pair = logarithms(pair) if options.pop("log") else pair
    with shared.progress_line("Shuffles") as progress:
        result = compare_pair(pair, progress=progress, **options)
    export = ComparisonReport(result, pair.variable, data=listing([file.name for file in files]))
    click.echo(export.json() if as_json else f"Variable: {pair.variable}\n{result}")
    write_files(export, {"report.html": report, "tests.csv": csv})
    if check and result.differ:
        raise click.exceptions.Exit(3)


def _pair(
    tables: list[io.Table], column: str | None, group: str | None, x: str | None, y: str | None
) -> Pair:
    """The samples that the options name. What they leave open is filled in as the page would."""
    if len(tables) == 2:
        if group:
            raise click.UsageError("--group splits one file, and two were given.")
        return io.from_tables(tables[0], tables[1], x or column, y or column)
    table = tables[0]
    names = {name.casefold() for name in table.value_columns}
    if x and y and not (column or group) and {x.casefold(), y.casefold()} <= names:
        return io.from_columns(table, x, y)
    if not (column and group):
        layout = io.propose(table)
        if layout.kind == "wide" and not (column or group):
            first, second = (
                (layout.y, layout.x) if x == layout.y or y == layout.x else (layout.x, layout.y)
            )
            return io.from_columns(table, x or first, y or second)
        column, group = column or layout.column or io.likely_column(table), group or layout.group
    if not group:
        raise click.UsageError("Name the column of groups with --group, or two with --x and --y.")
    return io.from_groups(table, column, group, x, y)
