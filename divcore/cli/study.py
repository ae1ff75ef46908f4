"""``divcore study``."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from divcore.cli import shared
from divcore.cli.outputs import check_distinct, check_outputs, write_files
from divcore.divergences.functions import DIVERGENCES
from divcore.report.studies import StudyExport, StudyResult
from divcore.studies import printed
from divcore.studies.accuracy import Accuracy, plan_accuracy
from divcore.studies.engine import Outcomes, Study
from divcore.studies.journal import stored_names
from divcore.studies.methods import METHODS
from divcore.studies.power import DEFAULT_TESTS, Power, plan_power
from divcore.studies.procedures import PROCEDURES
from divcore.studies.reproduction import TABLES, Reproduction, plan_paper, run_times
from divcore.studies.sample_size import search_sample_size
from divcore.studies.scenarios import SCENARIOS, Scenario
from divcore.studies.settings import Setting

Decorator = Callable[[Any], Any]


class _Several(click.ParamType):  # type: ignore[type-arg]
    """Values with commas between them."""

    name = "A,B,..."

    def __init__(self, each: Any) -> None:
        self._each = click.types.convert_type(each)

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        parts = (self._each.convert(part.strip(), param, ctx) for part in value.split(","))
        return tuple(dict.fromkeys(parts))


def _common(repetitions: int) -> Decorator:
    return shared.options(
        click.option(
            "--repetitions", default=repetitions, show_default=True, help="For each setting."
        ),
        click.option("--seed", default=0, show_default=True, help="Fixes samples and shuffles."),
        click.option("--workers", type=int, help="Processes.  [default: one for each core]"),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler."),
        click.option("--csv", type=shared.OUTPUT, help="Also write the table of results."),
        click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    )


_scenario = shared.options(
    click.argument("scenario", type=click.Choice(list(SCENARIOS)), metavar="SCENARIO"),
    click.option("--correlation", type=float, help="Within a pair or a cluster."),
    click.option("--cluster-size", type=int, help="The values in each cluster."),
)
_grid = shared.options(
    _scenario,
    click.option("--parameters", type=_Several(float), help="[default: the scenario's own]"),
    click.option("--sizes", type=_Several(int), help="Of x.  [default: the scenario's own]"),
)
_shuffles = shared.options(
    click.option("--resamples", "n_resamples", default=199, show_default=True, help="Shuffles."),
    click.option("--alpha", default=0.05, show_default=True, help="The false alarm rate."),
)
_output = click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Record progress here; run again to resume from it.",
)


@click.group("study", short_help="Simulate the power of tests and the error of estimators.")
def command() -> None:
    """Simulation studies. The results depend on the seed, and not on the workers.

    \b
    Examples:
      divcore study power gaussian_scale --tests combined,ad,za
      divcore study power skewness --parameters 3 --sizes 100,300,1000 --output skew.jsonl
      divcore study size tails --parameter 4 --power 0.9
      divcore study size paired_location --parameter 0.3 --correlation 0.6
      divcore study estimators laplace_scale --divergence kl --sizes 300
      divcore study report --output paper.jsonl
    """


@command.command("list")
def list_names() -> None:
    """Name the scenarios and the tests."""
    click.echo("Scenarios")
    for name, s in SCENARIOS.items():
        values = f"{s.values[0]:g} to {s.values[-1]:g}"
        counting = f" {s.subjects}" if s.subjects else ""
        click.echo(f"  {name:24} {s.label}. {s.parameter}: {values}; n = {s.n}{counting}")
    click.echo("\nTests. Those named ESTIMATOR_DIVERGENCE[_RATIO] are the estimators too.")
    for name, test in PROCEDURES.items():
        click.echo(f"  {name:42} {test.label}")


@command.command()
@_grid
@click.option("--tests", type=_Several(str), default=",".join(DEFAULT_TESTS), show_default=True)
@_shuffles
@_common(500)
@_output
def power(parameters: Any, sizes: Any, **options: Any) -> None:
    """How often each test finds the difference."""
    scenario = _chosen(options)
    settings = _settings(scenario, parameters or scenario.values, sizes)
    plan = shared.take(options, "tests", "repetitions", "n_resamples", "alpha", "seed")
    _show(Power(_run(plan_power(settings, **plan), options), plan["alpha"]), options)


@command.command()
@_grid
@click.option(
    "--divergence", type=click.Choice(list(DIVERGENCES)), default="hellinger", show_default=True
)
@click.option("--estimators", type=_Several(str), help="[default: all for the divergence]")
@click.option("--confidence", type=float, help="Also measure the coverage of these intervals.")
@_common(500)
@_output
def estimators(parameters: Any, sizes: Any, divergence: str, **options: Any) -> None:
    """How far each estimator falls from the truth."""
    settings = _settings(_chosen(options), parameters or [None], sizes)
    plan = shared.take(options, "estimators", "repetitions", "confidence", "seed")
    every = [name for name, method in METHODS.items() if method.divergence.name == divergence]
    # A release may add estimators, and a stored study has only those of its own.
    stored = stored_names(options["output"]) if options["output"] else []
    plan["estimators"] = plan["estimators"] or [name for name in every if name in stored] or every
    _show(Accuracy(_run(plan_accuracy(settings, **plan), options)), options)


@command.command()
@_scenario
@click.option("--parameter", type=float, help="[default: the scenario's own]")
@click.option("--test", default="combined", show_default=True)
@click.option("--power", "target", default=0.8, show_default=True, help="The power wanted.")
@_shuffles
@_common(500)
def size(parameter: float | None, **options: Any) -> None:
    """How many observations a test needs."""
    shown = shared.take(options, "csv", "as_json")
    check_outputs([shown["csv"]])
    setting = _chosen(options).setting(parameter)
    steps = search_sample_size(setting, **options)
    with shared.progress_line("Repetitions") as progress, closing(steps):
        for step in steps:
            progress(step.outcomes.done, step.outcomes.total)
    _show(step, shown)


@command.command("report")
@click.option("--tables", type=_Several(click.IntRange(1, 10)), help="[default: all ten]")
@click.option("--markdown", is_flag=True, help="Print the tables as Markdown.")
@_common(printed.REPETITIONS)
@_output
def paper(tables: tuple[int, ...] | None, **options: Any) -> None:
    """Reproduce Tables 1 to 10 of Wornowizki and Fried (2014)."""
    chosen, plan = tables or TABLES, shared.take(options, "repetitions", "seed")
    check_outputs([options["csv"]])
    outcomes = _run(plan_paper(chosen, **plan), options) if set(chosen) != {10} else None
    seconds = run_times() if 10 in chosen else None
    _show(Reproduction(outcomes, chosen, seconds), options)


def _chosen(options: dict[str, Any]) -> Scenario:
    scenario = SCENARIOS[options.pop("scenario")]
    return scenario.with_subjects(**shared.take(options, "correlation", "cluster_size"))


def _settings(scenario: Scenario, parameters: Any, sizes: Any) -> list[Setting]:
    return [scenario.setting(value, n) for n in sizes or [None] for value in parameters]


def _run(study: Study, options: dict[str, Any]) -> Outcomes:
    check_distinct([options["output"], options["csv"]])
    check_outputs([options["csv"]])
    stream = study.stream(**shared.take(options, "workers", "scheduler", "output"))
    with shared.progress_line("Repetitions") as progress, closing(stream):
        outcomes = next(stream)
        if outcomes.done and not (outcomes.finished or outcomes.outdated):
            click.echo(f"Resuming at {outcomes.done:,} of {outcomes.total:,}.", err=True)
        for outcomes in stream:
            progress(outcomes.done, outcomes.total)
    return outcomes


def _show(result: StudyResult, options: dict[str, Any]) -> None:
    export = StudyExport(result)
    if options["as_json"]:
        click.echo(export.json())
    elif options.get("markdown"):
        click.echo(" ".join([*result.sentences(), *result.notes]))
        for title, table in result.tables().items():
            rows: list[Any] = [
                list(table),
                ["---"] * table.shape[1],
                *table.astype(str).to_numpy().tolist(),
            ]
            click.echo(f"\n### {title}\n\n" + "\n".join(f"| {' | '.join(r)} |" for r in rows))
    else:
        click.echo(str(result))
    write_files(export, {"study.csv": options["csv"]})
