"""Options that several commands share."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option


def _set_quiet(quiet: bool) -> None:
    if quiet:
        logging.getLogger("sitesmith").setLevel(logging.WARNING)


Seed = Annotated[int, Option(min=0, help="Seed of every random choice.")]
Threads = Annotated[int | None, Option(help="Cores to use.  [default: all that this process may use]")]
Ray = Annotated[str | None, Option(metavar="local|auto|ADDRESS", help="Run on Ray instead of threads.")]
Quiet = Annotated[bool, Option("--quiet", "-q", callback=_set_quiet, help="Print only warnings and errors.")]
TableOutput = Annotated[
    Path | None, Option("--output", "-o", help="A .tsv, .csv or .parquet file.  [default: TSV on standard output]")
]
ChromAlias = Annotated[
    list[str] | None,
    Option(metavar="NAME=GENOME_NAME", help="Read a sequence name as one of the genome's. Repeatable."),
]
