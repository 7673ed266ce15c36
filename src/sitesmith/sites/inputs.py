"""Everything that training and evaluation read, read once."""

from typing import Any, NamedTuple

from sitesmith.errors import InputError
from sitesmith.io.annotation import read_genes
from sitesmith.io.files import PathLike
from sitesmith.io.genome import Genome
from sitesmith.scanning.genes import GeneMap
from sitesmith.sites.factor import Factor
from sitesmith.sites.placing import read_controls, read_factors
from sitesmith.sites.terrain import Terrain


class Inputs(NamedTuple):
    factors: list[Factor]
    terrain: Terrain
    genes: GeneMap | None


def read_inputs(
    sites: Any,
    genome: Any = None,
    annotation: PathLike | None = None,
    tf: Any = None,
    negatives: Any = None,
    chrom_alias: Any = None,
    seed: int = 0,
) -> Inputs:
    if genome is None and annotation is not None:
        raise InputError("--annotation needs --genome.")
    genome = None if genome is None else Genome.of(genome)
    genes = [] if annotation is None else read_genes(annotation, genome, chrom_alias)
    factors = read_factors(sites, genome, tf, chrom_alias)
    controls = None if negatives is None else read_controls(negatives, genome, chrom_alias)
    return Inputs(factors, Terrain.of(genome, genes, seed, controls), GeneMap(genes, genome) if genes else None)
