"""`sitesmith evaluate` and `sitesmith validate`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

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
    summary: Annotated[Path | None, Option(help="Write means, intervals and paired comparisons to this table.")] = None,
    plots: Annotated[Path | None, Option(help="Write plots to this folder.")] = None,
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
    options = o.passed_on(locals(), "summary", "plots")
    from sitesmith.io.results import format_of, write_frame
    from sitesmith.sites.comparison import as_text

    format_of(summary)
    measures = sitesmith.evaluate_sites(**options, diagnostics=plots is not None)
    if output is None:
        write_frame(measures, None)
    means = sitesmith.summarise(measures, seed=seed)
    log.info(as_text(means))
    if summary:
        write_frame(means, summary)
    if plots:
        sitesmith.plot_evaluation(measures, plots)


def validate(
    hits: Annotated[Path, Argument(help="The output of `sitesmith scan`.")],
    regions: Annotated[Path, Option(help="Bound regions: BED, narrowPeak, GFF or a table.")],
    genome: Annotated[Path, Option(help="The genome that was scanned.")],
    output: o.TableOutput = None,
    skip_known: Annotated[bool, Option("--skip-known", help="Leave out hits at training sites.")] = False,
    bootstrap: Annotated[Path | None, Option(help="Write the bootstrap over training runs to this table.")] = None,
    plots: Annotated[Path | None, Option(help="Write the bootstrap's plot to this folder.")] = None,
    chrom_alias: o.ChromAlias = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Compare hits with ChIP regions: precision, recall and enrichment, by consensus level.

    Example: sitesmith validate hits.parquet --regions peaks.bed --genome genome.fa
    """
    from sitesmith.io.results import format_of, write_frame

    format_of(output)
    format_of(bootstrap)
    inputs = hits, regions, sitesmith.Genome(genome)
    measures = sitesmith.validate(*inputs, skip_known=skip_known, chrom_alias=chrom_alias)
    if bootstrap or plots:
        draws = sitesmith.bootstrap_consensus(*inputs, skip_known=skip_known, chrom_alias=chrom_alias, seed=seed)
        if bootstrap:
            write_frame(draws, bootstrap)
        if plots:
            sitesmith.plot_bootstrap(draws, plots)
    write_frame(measures, output)
