"""`sitesmith evaluate` and `sitesmith validate`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import sitesmith
from sitesmith.cli import options as o

log = logging.getLogger(__name__)
app = Typer(no_args_is_help=True, help="Cross-validate methods, or test a saved model.")


@app.command()
def sites(
    sites: o.SiteFiles,
    output: o.TableOutput = None,
    genome: o.TrainingGenome = None,
    annotation: o.Annotation = None,
    tf: o.Factors = None,
    method: Annotated[list[str] | None, Option(help=f"{o.METHODS} Repeatable.  [default: profile and pwm]")] = None,
    model: Annotated[list[Path] | None, Option(help="Test a saved model or a motif file on the sites.")] = None,
    protocol: Annotated[str, Option(metavar="nested|paper", help="`paper` is as published, and flatters.")] = "nested",
    recovery: Annotated[bool, Option(help="Under --protocol paper, also train on held-out loci for recovery.")] = True,
    min_sites: Annotated[int, Option(help="Leave out factors with fewer sites.")] = 3,
    tables: o.Tables = None,
    runs: o.Runs = 1,
    folds: o.Folds = 3,
    negatives: o.Negatives = None,
    negative_count: o.NegativeCount = 10_000,
    width: o.Width = None,
    symmetry: o.Symmetry = "auto",
    chrom_alias: o.ChromAlias = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Measure how well each method finds held-out sites of each factor.

    Example: sitesmith evaluate sites sites.bed --genome genome.fa --annotation genes.gff3 -o measures.tsv
    """
    frame = sitesmith.evaluate_sites(**o.passed_on(locals()))
    if output is None:
        from sitesmith.io.results import write_frame

        write_frame(frame, None)
