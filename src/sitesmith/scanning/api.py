"""`scan`: models and a genome in, hits out."""

import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sitesmith.errors import counted, require_choice, require_range
from sitesmith.io.annotation import read_genes
from sitesmith.io.files import PathLike
from sitesmith.io.genome import Genome
from sitesmith.io.hits import hits_format, write_hits
from sitesmith.models.store import PSEUDOCOUNT, load_all
from sitesmith.parallel import start_workers
from sitesmith.scanning.background import read_background
from sitesmith.scanning.chunk_hits import Reporting
from sitesmith.scanning.genes import GeneMap
from sitesmith.scanning.hit_table import HitTable
from sitesmith.scanning.search import Rule, Search

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def scan(
    models: Any,
    genome: Any,
    *,
    annotation: PathLike | None = None,
    chrom_alias: Any = None,
    output: PathLike | None = None,
    format: str | None = None,
    pvalue: float | None = None,
    top: int | None = None,
    decision: bool = False,
    relative_score: float | None = None,
    consensus: int | None = None,
    overlaps: str | None = None,
    background: Any = "genome",
    pseudocount: float = PSEUDOCOUNT,
    seed: int = 0,
    threads: int | None = None,
    ray: str | None = None,
    chunk_size: int | None = None,
) -> "pd.DataFrame | None":
    """Find the sites of `models` (Model objects, model files, motif files or folders) in `genome`.

    The hits come back as a DataFrame, or stream to `output` (`"-"` is standard output). The options are those of
    `sitesmith scan`. `chunk_size` changes how the work is cut up, never the hits.
    """
    target = None if output == "-" else output
    format_name = hits_format(target, format)
    require_choice("--overlaps", overlaps or "all", ("all", "best"))
    require_range("--seed", seed, 0)
    require_range("chunk_size", chunk_size, 1)
    loaded = load_all(models, pseudocount)
    rule = Rule(pvalue, top, decision, relative_score, consensus)
    rule.check(loaded)
    genome = Genome.of(genome)
    genes = None if annotation is None else GeneMap(read_genes(annotation, genome, chrom_alias), genome)
    frequencies = read_background(background, genome)

    search = Search(
        loaded, genome, frequencies, rule, Reporting(loaded, overlaps, format_name == "fimo", consensus, decision)
    )
    with start_workers(threads, ray) as workers:
        search.run(seed, workers, chunk_size)
    shares = dict(zip("ACGT", frequencies.tolist(), strict=True))
    hits = HitTable(
        search, genes, genome=genome.source, background=shares, rule=asdict(rule), pseudocount=pseudocount, seed=seed
    )
    frame = None
    if output is None:
        frame = hits.whole().to_pandas()
        frame.attrs["background"] = shares
    else:
        write_hits(hits, hits.schema, target, format_name)

    bases = int(genome.lengths.sum())
    ambiguous = bases - int(genome.base_counts.sum())
    skipped = f"; windows that hold any of the {ambiguous:,} ambiguous bases were skipped" if ambiguous else ""
    log.info(
        f"{counted(hits.rows, 'hit')} of {counted(len(loaded), 'model')} in {bases:,} bases, against a background of "
        f"{shares['C'] + shares['G']:.1%} GC{skipped}."
    )
    return frame
