"""The commands that use a model: `scan`, `predict`, and the demo."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import sitesmith
from sitesmith.cli import options as o

app = Typer()

_MODELS = "A model, a folder of them, or a MEME, JASPAR, TRANSFAC or HOMER file."


@app.command()
def scan(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help=_MODELS)],
    genome: Annotated[Path, Option(help="FASTA or GenBank, plain or compressed.")],
    output: Annotated[
        str, Option("--output", "-o", help="A .tsv, .csv, .parquet, .bed or .gff3 file; - is standard output.")
    ] = "-",
    format: Annotated[
        str | None, Option(help="tsv, csv, parquet, bed, gff3 or fimo, whatever the file's name.")
    ] = None,
    annotation: o.Annotation = None,
    chrom_alias: o.ChromAlias = None,
    pvalue: Annotated[float | None, Option(help="Report hits at or below this p-value.  [default: 1e-4]")] = None,
    top: Annotated[int | None, Option(help="Report each model's best N hits instead.")] = None,
    decision: Annotated[bool, Option("--decision", help="Report what the classifier itself calls a site.")] = False,
    relative_score: Annotated[
        float | None, Option(help="Report PWM scores at least this far from worst (0) to best (1).")
    ] = None,
    consensus: Annotated[int | None, Option(help="Keep only hits that this many training runs call.")] = None,
    overlaps: Annotated[
        str | None, Option(metavar="all|best", help="[default: best for trained models, all for motif files]")
    ] = None,
    background: Annotated[str, Option(metavar="genome|uniform|FASTA", help="Composition for p-values.")] = "genome",
    pseudocount: o.Pseudocount = 0.1,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Find sites on both strands of a genome.

    Example: sitesmith scan models --genome genome.fa -o hits.tsv
    """
    sitesmith.scan(**o.passed_on(locals()))


@app.command()
def predict(
    model: Annotated[Path, Argument(help=_MODELS)],
    sequences: Annotated[Path, Argument(help="FASTA, one sequence a line, or a table with a sequence column.")],
    output: o.TableOutput = None,
    pseudocount: o.Pseudocount = 0.1,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Score each sequence by its best window on either strand.

    Example: sitesmith predict models/LexA.model promoters.fa -o scores.tsv
    """
    from sitesmith.io.results import format_of, write_frame

    format_of(output)
    write_frame(sitesmith.predict(model, sequences, pseudocount=pseudocount, threads=threads, ray=ray), output)


@app.command()
def demo(
    output: Annotated[Path, Option("--output", "-o", help="Folder for the inputs, model and hits.")] = Path(
        "sitesmith-demo"
    ),
    seed: o.Seed = 0,
    threads: o.Threads = None,
    ray: o.Ray = None,
    quiet: o.Quiet = False,
) -> None:
    """Learn LexA from a dozen SOS genes of E. coli, and find more of its regulon."""
    from sitesmith.demo import run_demo

    print(run_demo(output, seed, threads, ray))
