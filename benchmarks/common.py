"""What the benchmarks share: the reference data, a timer and a table."""

import os
import sys
import time
from pathlib import Path

import sitesmith
from sitesmith.sites.inputs import read_inputs

DATA = Path(os.environ.get("SITESMITH_DATA", "../shared/data"))
GENOME = DATA / "ecoli/genome/U00096.2_MG1655-K12.fasta.gz"
NEW_GENOME = DATA / "ecoli/genome/GCF_000005845.2_ASM584v2_genomic.fna.gz"
SITES = DATA / "ecoli/regulondb/6.3/BindingSiteSet.txt"
GENES = DATA / "ecoli/regulondb/6.3/GeneProductSet.txt"


def require_data():
    if not DATA.is_dir():
        print(f"Skipped: no reference data at {DATA}. Set SITESMITH_DATA; docs/data.md says where to get it.")
        sys.exit(0)


def published_tables():
    names = ["dnashape/pentamer_mc.tsv", "steps/miniabc_tetramer.tsv", "orchid/tetramer.tsv"]
    return sitesmith.import_tables([DATA / "dna" / name for name in names])


def regulondb(tf=None):
    """The factors of RegulonDB 6.3, the genome's non-coding DNA, and its genes."""
    return read_inputs(SITES, GENOME, GENES, tf)


def timed(function, repeats=1):
    """The shortest time, and the result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - start)
    return best, result


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
