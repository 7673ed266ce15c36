"""`sitesmith tables`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import sitesmith
from sitesmith.cli.build import build
from sitesmith.cli.options import Quiet, TableOutput

app = Typer(no_args_is_help=True, help="List, import and build the k-mer tables of DNA features.")


@app.command("list")
def list_tables(
    sources: Annotated[list[str] | None, Argument(help="Folders or files.  [default: the shipped tables]")] = None,
    output: TableOutput = None,
) -> None:
    """Show tables with their k and their features."""
    from sitesmith.io.results import write_frame

    write_frame(sitesmith.list_tables(sources), output)


@app.command("import")
def import_tables(
    files: Annotated[list[Path], Argument(help="Tables with a column of k-mers and columns of numbers.")],
    output: Annotated[Path, Option("--output", "-o", help="Folder for the Parquet tables.")],
    same: Annotated[list[str] | None, Option(metavar="COLUMN", help="Is the same on the other strand.")] = None,
    flip: Annotated[list[str] | None, Option(metavar="COLUMN", help="Changes sign on the other strand.")] = None,
    swap: Annotated[list[str] | None, Option(metavar="A,B", help="Trade places on the other strand.")] = None,
    quiet: Quiet = False,
) -> None:
    """Store k-mer tables for use with --tables.

    A table that lists one k-mer of each reverse-complement pair is completed. For columns whose names are not known,
    say how with --same, --flip and --swap, each repeatable.

    Example: sitesmith tables import pentamer.tsv tetramer.tsv -o published
    """
    sitesmith.import_tables(files, output, same=same, flip=flip, swap=swap)


app.command()(build)
