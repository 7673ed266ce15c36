"""Options that several commands share."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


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
Pseudocount = Annotated[float, Option(help="Added to each column of a motif file, shared out by its background.")]

# Training and evaluating on sites
SiteFiles = Annotated[
    list[Path],
    Argument(metavar="SITES...", help="BED, narrowPeak, FASTA, one sequence a line, a table, or RegulonDB's file."),
]
TrainingGenome = Annotated[Path | None, Option(help="FASTA or GenBank: gives flanks and negatives.")]
Annotation = Annotated[Path | None, Option(help="Genes, as GFF3, GenBank, BED or RegulonDB's gene table.")]
Factors = Annotated[list[str] | None, Option(help="A factor to use. Repeatable.  [default: each with 3 sites or more]")]
Tables = Annotated[
    list[str] | None, Option(help="A folder, file or shipped table, in place of the method's own. Repeatable.")
]
Runs = Annotated[int, Option(help="Repeats with different folds.")]
Folds = Annotated[int, Option(help="Folds of cross-validation.")]
Negatives = Annotated[Path | None, Option(help="Unbound sequences or regions.  [default: from the genome]")]
NegativeCount = Annotated[int, Option(help="Background windows to train and test against.")]
Symmetry = Annotated[str, Option(metavar="auto|palindrome|none", help="Whether the site reads alike on both strands.")]
METHODS = "profile, pwm, bvh, svm-lmm, sitesleuth, svm-pmm, svm-pmm-fs or svmr-pmm-fs."
Width = Annotated[int | None, Option(help="Bases in a site.  [default: from the sites]")]


def passed_on(arguments: dict[str, Any], *own: str) -> dict[str, Any]:
    """A command's arguments as its library call takes them: under the same names, less the command's own."""
    return {name: value for name, value in arguments.items() if name not in ("quiet", *own)}
