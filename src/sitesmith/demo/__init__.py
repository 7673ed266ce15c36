"""The main job on real biology: learn LexA from textbook SOS genes of E. coli, and find more of its regulon."""

import logging
import re
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from sitesmith.alphabet import decode
from sitesmith.io.annotation import Gene, read_genes
from sitesmith.io.files import PathLike, replacing
from sitesmith.io.genome import Genome
from sitesmith.io.results import open_output
from sitesmith.scanning.api import scan
from sitesmith.sites.training import train_sites

log = logging.getLogger(__name__)

SOS_GENES = ("recA", "lexA", "sulA", "umuD", "uvrA", "uvrB", "uvrD", "dinB", "dinI", "recN", "ruvA", "polB")
_DATA = Path(__file__).parent / "data"
_BOX = re.compile("(?=..CTG.{10}CAG..)")  # with two bases of flank, which makes the usual 20
_PROMOTER = 150
_SHOWN = 12


def run_demo(output: PathLike, seed: int = 0, threads: int | None = None, ray: str | None = None) -> str:
    """Write the inputs, the model and the hits to `output`, and return the best new hits as text."""
    folder = Path(output)
    for name in ("genome.fa.xz", "genes.gff3.gz"):
        with replacing(folder / name) as partial:
            shutil.copyfile(_DATA / name, partial)
    genome, annotation = Genome(folder / "genome.fa.xz"), folder / "genes.gff3.gz"
    genes = {gene.name: gene for gene in read_genes(annotation, genome)}
    boxes = [line for name in SOS_GENES for line in _boxes(genes[name], genome)]
    with open_output(folder / "LexA.bed") as stream:
        stream.write("".join(boxes).encode())
    log.info(
        f"Derived {len(boxes)} LexA sites, as the CTG-N10-CAG boxes in the promoters of {len(SOS_GENES)} SOS genes of "
        "E. coli K-12. They come from that rule, not from experiments."
    )

    shared: dict[str, Any] = {"annotation": annotation, "seed": seed, "threads": threads, "ray": ray}
    models = train_sites(folder / "LexA.bed", genome, output=folder / "LexA.model", **shared)
    scan(models, genome, output=folder / "hits.tsv", **shared)
    hits = pd.read_csv(folder / "hits.tsv", sep="\t", keep_default_na=False)
    new = hits[~hits.known].nlargest(_SHOWN, "score")[["start", "sequence", "score", "pvalue", "gene", "distance"]]
    table = new.to_string(index=False, formatters={"score": "{:.1f}".format, "pvalue": "{:.0e}".format})
    return f"\nThe best new hits, and the genes they lie before:\n\n{table}\n\nAll hits are in {folder / 'hits.tsv'}."


def _boxes(gene: Gene, genome: Genome) -> list[str]:
    first = gene.end - 10 if gene.reverse else gene.start - _PROMOTER
    starts = [first + box.start() for box in _BOX.finditer(decode(genome.fetch(0, first, first + _PROMOTER + 10)))]
    return [f"{gene.chrom}\t{start}\t{start + 20}\tLexA\t0\t{'+-'[gene.reverse]}\n" for start in starts]
