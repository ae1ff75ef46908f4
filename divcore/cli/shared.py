"""Options and progress that the subcommands share."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from divcore import io
from divcore.options import Progress
from divcore.resampling.runner import MAX_RESAMPLES

Command = TypeVar("Command", bound=Callable[..., Any])

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_QUIET_SECONDS = 1.0


def options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _one_or_two(context: click.Context, _: click.Parameter, files: tuple[Path, ...]) -> object:
    if len(files) > 2:
        raise click.UsageError(f"Give one file or two, not {len(files)}.", context)
    return files


table_files = click.argument(
    "files", nargs=-1, required=True, type=INPUT, metavar="FILE [FILE]", callback=_one_or_two
)
reading_options = options(
    click.option("--sheet", help="The sheet of a workbook.  [default: the first with data]"),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option(
        "--suspects",
        type=click.Choice(["drop", "keep"]),
        help="What to do with codes such as -999, and totals that have no label.",
    ),
)
testing_options = options(
    click.option(
        "--resamples",
        "n_resamples",
        type=click.IntRange(1, MAX_RESAMPLES),
        default=999,
        show_default=True,
        help="Shuffles of the labels.",
    ),
    click.option("--alpha", default=0.05, show_default=True, help="The false alarm rate."),
    click.option(
        "--seed",
        "rng",
        type=click.IntRange(0),
        default=0,
        show_default=True,
        help="For the shuffles.",
    ),
)
output_options = options(
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    click.option("--report", type=OUTPUT, help="Also write a self-contained HTML report."),
)


def take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove some options, and give them by name."""
    return {name: options.pop(name) for name in names}


def load_tables(files: Iterable[Path], options: dict[str, Any]) -> list[io.Table]:
    """Read the files, with the ``reading_options`` that it takes out of ``options``."""
    reading = take(options, "sheet", "decimal", "header", "suspects")
    return [io.load_table(file, **reading) for file in files]


@contextmanager
def progress_line(label: str) -> Iterator[Progress]:
    """Progress on stderr, once work takes over a second: one line, or one a second in a log."""
    terminal, shown = sys.stderr.isatty(), ""
    due = time.monotonic() + _QUIET_SECONDS

    def update(done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due = time.monotonic() + (0.1 if terminal else _QUIET_SECONDS)
            shown = f"{label}: {done:,} of {total:,}"
            click.echo(f"\r{shown}" if terminal else shown, nl=not terminal, err=True)

    try:
        yield update
    finally:
        if terminal and shown:
            click.echo(f"\r{' ' * len(shown)}\r", nl=False, err=True)
