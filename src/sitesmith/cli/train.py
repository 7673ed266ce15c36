"""`sitesmith train`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import sitesmith
from sitesmith.cli import options as o

app = Typer(no_args_is_help=True, help="Learn a model from examples.")


@app.command()
def sites(
    sites: o.SiteFiles,
    output: Annotated[Path, Option("--output", "-o", help="A folder for the models, or one .model file.")],
    genome: o.TrainingGenome = None,
    annotation: o.Annotation = None,
    tf: o.Factors = None,
    method: Annotated[str, Option(help=o.METHODS)] = "profile",
    tables: o.Tables = None,
    runs: o.Runs = 1,
    folds: o.Folds = 3,
    negatives: o.Negatives = None,
    negative_count: o.NegativeCount = 10_000,
    width: o.Width = None,
    symmetry: o.Symmetry = "auto",
    motifs: Annotated[int, Option(help="In peaks, how many motifs to find.")] = 1,
    chrom_alias: o.ChromAlias = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Learn each transcription factor from its known sites, or from peaks or fragments that hold them.

    Example: sitesmith train sites sites.bed --genome genome.fa --annotation genes.gff3 -o models
    """
    sitesmith.train_sites(**o.passed_on(locals()))
