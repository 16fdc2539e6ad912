"""The commands, and how their errors are shown. Heavy imports wait until a command needs them."""

import io
import sys
from typing import Annotated

import typer

from turncoat.cli.bench import bench
from turncoat.cli.check import check
from turncoat.cli.common import say
from turncoat.cli.explore import explore
from turncoat.cli.export import export
from turncoat.cli.figures import paper, report
from turncoat.cli.host import host
from turncoat.cli.play import play
from turncoat.cli.tune import tune
from turncoat.errors import TurncoatError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(paper)
app.command()(report)
app.command()(bench)
app.command()(tune)
app.command()(check)
app.command()(export)
app.command()(play)
app.command()(host)
app.command()(explore)


def _show_version(asked: bool) -> None:
    if asked:
        import turncoat

        say(f"turncoat {turncoat.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Alignment, groupthink and false claims in social-deduction games."""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A name in a log may be beyond the console's code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="turncoat")
    except TurncoatError as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)
    except OSError as error:
        say(
            f"Error: {error.filename or 'a file'}: {error.strerror or error}. Check the path and the free space.",
            err=True,
        )
        sys.exit(1)
