"""The command line. It parses and prints; each command makes one call to the library."""

import logging
import os
import signal
import sys
from typing import Annotated

import typer

from sitesmith import __version__
from sitesmith.cli import evaluate, tables, train, use
from sitesmith.errors import InputError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(use.app)
app.command()(evaluate.validate)
app.add_typer(tables.app, name="tables")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sitesmith {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Learn where a protein binds DNA, and find those places in a genome. Try `sitesmith demo`."""


def main() -> None:
    log = logging.getLogger("sitesmith")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    # Unwind on a scheduler's SIGTERM, so that partial files and a local Ray are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="sitesmith")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {os.strerror(error.errno)}." if error.filename and error.errno else str(error))


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
