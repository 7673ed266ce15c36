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
    method: Annotated[str, Option(help="bvh, svm-lmm, sitesleuth, svm-pmm, svm-pmm-fs or svmr-pmm-fs.")] = "bvh",
    tables: o.Tables = None,
    runs: o.Runs = 1,
    folds: o.Folds = 3,
    negatives: o.Negatives = 10_000,
    width: o.Width = None,
    chrom_alias: o.ChromAlias = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Learn each transcription factor from its known sites.

    Example: sitesmith train sites sites.bed --genome genome.fa --annotation genes.gff3 -o models
    """
    sitesmith.train_sites(**o.passed_on(locals()))
