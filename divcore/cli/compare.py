"""``divcore compare``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from divcore import DIVERGENCES, ESTIMATORS, RATIOS, io
from divcore.cli import shared
from divcore.cli.outputs import check_outputs, write_files
from divcore.data.samples import Pair
from divcore.layouts.choices import Choices, DesignColumns, Selection
from divcore.layouts.columns import propose_columns, propose_in_files, sample_names
from divcore.layouts.design import propose_design
from divcore.layouts.levels import level_order
from divcore.layouts.several import SampleSet
from divcore.pairs import compare_pair, compare_set, logarithms
from divcore.report.compare import ComparisonReport
from divcore.report.groups import GroupsReport
from divcore.report.selection import samples_call
from divcore.wording import listed, listing


@click.command("compare", short_help="Compare two or more samples of one variable.")
@shared.table_files
@click.option(
    "--column",
    "columns",
    multiple=True,
    help="The column of values. Repeat it if each sample has its own.",
)
@click.option("--group", help="The column that says which sample a row is in.")
@click.option("--x", help="The first sample: a group or, without --group, a column.")
@click.option("--y", help="The second sample. With --group and --x alone, all the other rows.")
@click.option("--reference", metavar="GROUP", help="Of several groups, compare each with this one.")
@shared.design_options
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
    """Compare two files, or the columns or the groups of rows in one file.

    Pairs, clusters, strata and counts are used where the file clearly shows them. Where it is
    doubtful, the command stops and names the options that settle it.

    \b
    Examples:
      divcore compare before.csv after.csv --column weight
      divcore compare trial.xlsx --column weight --group diet --report trial.html
      divcore compare trial.xlsx --column weight --group diet --x A --y C --json
      divcore compare wide.csv --x control --y treated
      divcore compare visits.csv --subject patient --strata site
      divcore compare ratings.csv --column stars --group shop --count n
      divcore compare doses.csv --reference placebo
      divcore compare old.csv new.csv --column ms --margin 5 --check
    """
    check_outputs((report, csv), files)
    choices = shared.design_choices(options)
    choice = shared.take(options, "columns", "group", "x", "y")
    tables = shared.load_tables(files, options)
    with shared.questions_as_flags():
        selection = _selection(tables, choices, **choice)
        levels = level_order(tables, selection)
        design = propose_design(tables, selection, choices)
    data = samples_call(tables, selection, design, levels).run()
    notes = (*_explained(selection, design, choices), *data.notes)
    data = replace(logarithms(data) if options.pop("log") else data, notes=notes)
    origin = listing([file.name for file in files])
    with shared.progress_line("Shuffles") as progress:
        options["progress"] = progress
        if isinstance(data, Pair):
            export: ComparisonReport | GroupsReport = _two(data, origin, options)
        else:
            export = _all(data, origin, options)
    click.echo(export.json() if as_json else f"Variable: {data.variable}\n{export.result}")
    write_files(export, {"report.html": report, "tests.csv": csv})
    if check and export.result.differ:
        raise click.exceptions.Exit(3)


def _explained(selection: Selection, design: DesignColumns, choices: Choices) -> list[str]:
    """The notes on the design, and how to overrule what was only proposed."""
    notes = [f"{selection.reason} To overrule this, use --count none."] if selection.reason else []
    chosen = choices.subject, choices.strata or None, choices.paired
    if (design.subject, design.strata, design.paired) == chosen:
        return [*notes, *design.notes]
    return [*notes, *design.notes, "To treat all values as independent, use --independent."]


def _two(pair: Pair, origin: str, options: dict[str, Any]) -> ComparisonReport:
    if options.pop("reference"):
        raise click.UsageError("--reference needs three or more groups, and no --x or --y.")
    return ComparisonReport(compare_pair(pair, **options), pair.variable, data=origin)


def _all(groups: SampleSet, origin: str, options: dict[str, Any]) -> GroupsReport:
    given = click.get_current_context().get_parameter_source
    for name in shared.take(options, "margin", "estimator", "ratio", "bandwidth_factor"):
        if given(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(
                f"--{name.replace('_', '-')} is for two samples, and there are "
                f"{len(groups.samples)}: {listed(groups.names, 6)}. Choose two with --x and --y."
            )
    return GroupsReport(compare_set(groups, **options), groups.variable, data=origin)


def _selection(
    tables: list[io.Table],
    choices: Choices,
    columns: tuple[str, ...],
    group: str | None,
    x: str | None,
    y: str | None,
) -> Selection:
    """The samples that the options name. What they leave open is filled in as the page would."""
    if len(tables) == 2:
        if group or columns[1:]:
            raise click.UsageError(
                "--group and a second --column split one file, and two were given."
            )
        column = columns[0] if columns else None
        return propose_in_files(tables, (x or column, y or column), choices)
    table = tables[0]
    names = {name.casefold() for name in table.value_columns}
    free = not (columns or group or choices.counts)
    if x and y and free and {x.casefold(), y.casefold()} <= names:
        columns, x, y = (x, y), None, None
    selection = propose_columns(table, columns, group, choices)
    samples = sample_names(table, selection)
    if selection.group or selection.counts:
        if x or y:
            return replace(selection, chosen=(x, y))
        return replace(selection, chosen=(None, None)) if len(samples) < 3 else selection
    if not (x or y):
        return selection
    x, y = (name and table.find(name) for name in (x, y))
    other = next(name for name in samples if name not in (x, y)) if not (x and y) else ""
    return Selection((x or other, y or other))
