"""Options and progress that the subcommands share."""

import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from divcore import io
from divcore.errors import InputError
from divcore.layouts.choices import Choices, Question
from divcore.options import Progress, line_numbers
from divcore.resampling.runner import MAX_RESAMPLES

Command = TypeVar("Command", bound=Callable[..., Any])

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_QUIET_SECONDS = 1.0
_NONE = "none"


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
    click.option("--header/--no-header", default=None, help="Whether there is a row of names."),
    click.option("--header-row", type=click.IntRange(1), help="The line of the names."),
    click.option("--last-row", type=click.IntRange(1), help="The last line of the data."),
    click.option("--skip-rows", default="", metavar="LINES", help="Leave out, such as 5,12-14."),
    click.option("--keep-rows", default="", metavar="LINES", help="Restore left-out lines."),
    click.option("--separator", help="A character, or comma, semicolon, tab, space, bar or none."),
    click.option("--encoding", help="Of a text file, such as utf-8 or cp1251."),
    click.option("--day-first/--month-first", default=None, help="For dates such as 01/02/2024."),
    click.option("--minutes-first/--hours-first", default=None, help="For times such as 26:13."),
    click.option("--below", multiple=True, metavar="WORD", help="Means too low to measure."),
    click.option("--above", multiple=True, metavar="WORD", help="Means too high to measure."),
    click.option("--missing", multiple=True, metavar="WORD", help="Means not measured."),
    click.option(
        "--suspects",
        type=click.Choice(["drop", "keep"]),
        help="What to do with codes such as -999, and totals that have no label.",
    ),
)
design_options = options(
    click.option("--subject", metavar="COLUMN", help="Says which values are of one subject."),
    click.option("--strata", metavar="COLUMN", help="Compare within each of these, or 'none'."),
    click.option(
        "--count",
        "counts",
        metavar="COLUMN",
        multiple=True,
        help="How often each value occurs, or 'none'. Repeat it if each sample has its own.",
    ),
    click.option("--paired", is_flag=True, help="Values go together row by row."),
    click.option(
        "--independent",
        is_flag=True,
        help="Assume no pairs, subjects or strata. With --subject, each sample has its own.",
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


def design_choices(options: dict[str, Any]) -> Choices:
    """Take the ``design_options`` out of ``options``."""
    given = take(options, "subject", "strata", "counts", "paired", "independent")
    if given["paired"] and (given["independent"] or given["subject"]):
        raise click.UsageError("--paired goes by position, so not with --independent or --subject.")
    given["counts"] = () if given["counts"] == (_NONE,) else given["counts"] or None
    given["strata"] = given["strata"] != _NONE and given["strata"]
    return Choices(**given)


@contextmanager
def questions_as_flags() -> Iterator[None]:
    """Turn a question about a table into an error that gives the options for each answer."""
    try:
        yield
    except Question as question:
        lines = [f"\n  {text}: {_flags(answer)}" for text, answer in question.answers.items()]
        raise InputError(f"{question}{''.join(lines)}") from None


def _flags(answer: Mapping[str, Any]) -> str:
    words = []
    for name, value in answer.items():
        flag = "--count" if name == "counts" else f"--{name}"
        columns = value if isinstance(value, tuple) else [value] if value else []
        if value is True:
            words.append(flag)
        else:
            words += [word for column in columns or [_NONE] for word in (flag, column)]
    return shlex.join(words)


def load_tables(files: Sequence[Path], options: dict[str, Any]) -> list[io.Table]:
    """Read the files, with the ``reading_options`` that it takes out of ``options``."""
    reading = take(options, "sheet", "decimal", "header", "header_row", "last_row")
    reading |= take(options, "separator", "encoding", "day_first", "suspects")
    reading |= take(options, "minutes_first", "below", "above", "missing")
    reading |= {name: line_numbers(options.pop(name)) for name in ("skip_rows", "keep_rows")}
    tables = []
    for file in files:
        try:
            tables.append(io.load_table(file, **reading))
        except InputError as error:
            raise InputError(f"In “{file}”: {error}") if files[1:] else error from None
    return tables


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
