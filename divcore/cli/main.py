"""``divcore``: a subcommand, or else the dashboard."""

import gc
import importlib
import sys
import threading
from io import TextIOWrapper
from pathlib import Path

import click

from divcore.errors import InputError
from divcore.version import __version__

# Each is a module in this package with a click command called ``command``.
COMMANDS = ("compare", "multivariate", "study", "ims")


class _Commands(click.Group):
    """Imports a subcommand only when it is used, and turns bad input into a plain message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # The libraries make many objects and no garbage, so collecting it would only cost time.
        gc.disable()
        command: click.Command = importlib.import_module(f"divcore.cli.{cmd_name}").command
        gc.freeze()
        gc.enable()
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="divcore")
def cli() -> None:
    """Do two samples come from the same distribution, and if not, where do they differ?

    Without a command, divcore opens the dashboard and passes its options on to Streamlit.

    \b
    Examples:
      divcore
      divcore --server.port 8600
      divcore compare before.csv after.csv

    \b
    Exit codes: 0 done, whatever the verdict; 1 an output could not be written;
    2 bad input or options; 3 a difference, with --check; 130 interrupted.
    """


def main() -> None:
    """Streamlit's flags all have a dot in their names, and none of ours does."""
    arguments = sys.argv[1:]
    if arguments and not (arguments[0].startswith("--") and "." in arguments[0].split("=")[0]):
        for stream in (sys.stdout, sys.stderr):
            # Redirected on Windows, they would be in a code page that lacks most letters.
            if isinstance(stream, TextIOWrapper):
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        cli(prog_name="divcore")
    else:
        _dashboard(arguments)


def _dashboard(flags: list[str]) -> None:
    from streamlit.web.cli import main as streamlit

    # The first page's libraries load while the server starts and the browser opens.
    threading.Thread(target=_preload, daemon=True).start()
    package = Path(__file__).parents[1]
    installed = package / "_app" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"
    streamlit(["run", str(app), *flags], prog_name="streamlit")


def _preload() -> None:
    # Whole packages only: two threads that enter one package by different submodules can deadlock.
    for package in ("numpy", "pandas", "scipy.fft", "scipy.sparse", "scipy.special"):
        importlib.import_module(package)
    # Streamlit collects garbage after every rerun, which need not walk the libraries each time.
    gc.freeze()
